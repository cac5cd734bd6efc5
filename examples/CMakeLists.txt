# Ordinary OpenCL programs: they link the ICD loader and know nothing of the driver.
find_package(CLI11 REQUIRED CONFIG)
find_package(Eigen3 REQUIRED CONFIG)
find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)
find_library(STB_LIBRARY stb REQUIRED)

# embed_kernels(TARGET NAME FILE...) compiles the files' text into TARGET as the KernelFiles NAME.
function(embed_kernels target name)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/common/embed_kernels.cmake)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels.cpp)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE files)
  add_custom_command(OUTPUT ${output} DEPENDS ${script} ${files} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DNAME=${name} "-DFILES=${files}" -P ${script})
  target_sources(${target} PRIVATE ${output})
endfunction()

add_library(example_common STATIC
  common/command_line.cpp common/opencl.cpp common/plot.cpp common/svg.cpp)
target_include_directories(example_common PUBLIC .)
target_include_directories(example_common SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(example_common
  PUBLIC trefoil_opencl_headers OpenCL::OpenCL fmt::fmt PRIVATE CLI11::CLI11 ${STB_LIBRARY})
# Parsing arguments needs no speed, and optimizing CLI11 takes longer than all the rest.
set_source_files_properties(common/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_library(example_solar STATIC solar/atmosphere.cpp solar/scheme.cpp solar/serial.cpp)
target_link_libraries(example_solar PUBLIC example_common)
embed_kernels(example_solar kSolarKernels solar/physics.h solar/solar.cl)

add_executable(trefoil-solar solar/main.cpp solar/picture.cpp)
target_link_libraries(trefoil-solar PRIVATE example_solar)

# Not installed, so that the package does not depend on MPI.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(MPI_FOUND)
  add_executable(trefoil-solar-mpi solar/mpi_main.cpp)
  target_link_libraries(trefoil-solar-mpi PRIVATE example_solar MPI::MPI_CXX)
endif()

add_library(example_portfolio STATIC portfolio/analysis.cpp portfolio/market.cpp)
target_link_libraries(example_portfolio PUBLIC example_common)
embed_kernels(example_portfolio kPortfolioKernels portfolio/portfolio.cl)

add_executable(trefoil-portfolio portfolio/main.cpp portfolio/picture.cpp portfolio/tangency.cpp)
target_link_libraries(trefoil-portfolio PRIVATE example_portfolio Eigen3::Eigen)

# The kernels of docs/debugging.md. Not installed, since one is wrong on purpose.
add_executable(debugging-example debugging/main.cpp)
target_link_libraries(debugging-example PRIVATE example_common)
embed_kernels(debugging-example kDebuggingKernels debugging/advance.cl debugging/smooth.cl)

install(TARGETS trefoil-solar trefoil-portfolio)
