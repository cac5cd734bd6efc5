# The examples and the benchmark, run as a user runs them.
trefoil_add_test(examples_test SOURCES benchmark_test.cpp physics_test.cpp programs_test.cpp
  LIBRARIES benchmark_harness)
set_source_files_properties(programs_test.cpp PROPERTIES
  COMPILE_DEFINITIONS PROGRAM_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_dependencies(examples_test trefoil-solar trefoil-portfolio trefoil-benchmark)

add_test(NAME benchmark_results COMMAND trefoil-benchmark --check --limits
  --driver Trefoil=${PROJECT_BINARY_DIR}/etc/OpenCL/vendors/trefoil.icd)
