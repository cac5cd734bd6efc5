# The examples and the benchmark, run as a user runs them.
trefoil_add_test(examples_tests SOURCES benchmark_test.cpp physics_test.cpp programs_test.cpp
  LIBRARIES benchmark_harness)
set_source_files_properties(programs_test.cpp PROPERTIES
  COMPILE_DEFINITIONS PROGRAM_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_dependencies(examples_tests trefoil-solar trefoil-portfolio trefoil-benchmark)

# One iteration may not earn the most optimized code, so the second test asks for it.
set(check trefoil-benchmark --check
  --driver Trefoil=${PROJECT_BINARY_DIR}/etc/OpenCL/vendors/trefoil.icd)
add_test(NAME benchmark_results COMMAND ${check} --limits)
add_test(NAME benchmark_results_optimized COMMAND ${check})
set_tests_properties(benchmark_results_optimized PROPERTIES ENVIRONMENT TREFOIL_EFFORT=2)

if(TARGET trefoil-solar-mpi)
  add_test(NAME solar_mpi COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mpi_test.sh ${MPIEXEC_EXECUTABLE}
                                  $<TARGET_FILE:trefoil-solar-mpi>)
  set_tests_properties(solar_mpi PROPERTIES TIMEOUT 300
                       ENVIRONMENT OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/etc/OpenCL/vendors)
endif()
