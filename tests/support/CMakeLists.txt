# The fixture and the main function that all tests share.
add_library(trefoil_test_support STATIC cl_test.cpp main.cpp)
target_include_directories(trefoil_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(trefoil_test_support PUBLIC
  GTest::gmock OpenCL::OpenCL Threads::Threads fmt::fmt trefoil_contract trefoil_opencl_headers
  trefoil_sanitizers)
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS TREFOIL_VENDORS="${PROJECT_BINARY_DIR}/etc/OpenCL/vendors")

# Tests reuse the precompiled header, so they must be compiled with the same flags.
target_precompile_headers(trefoil_test_support PRIVATE
  <gmock/gmock.h> <fmt/format.h> <CL/cl.h> <algorithm> <cmath> <numeric> <random> <span> <thread>)
target_compile_options(trefoil_test_support PUBLIC -O1)
set_target_properties(trefoil_test_support PROPERTIES POSITION_INDEPENDENT_CODE OFF)

# trefoil_register_test(NAME EXECUTABLE target [ARGS argument...] [ENVIRONMENT NAME=value...])
# Registers a whole test executable with ctest as one test.
function(trefoil_register_test name)
  cmake_parse_arguments(TEST "" "EXECUTABLE" "ARGS;ENVIRONMENT" ${ARGN})
  add_test(NAME ${name} COMMAND ${TEST_EXECUTABLE} --gtest_brief=1 ${TEST_ARGS})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${TEST_ENVIRONMENT}" TIMEOUT 900)
endfunction()

# trefoil_add_test(NAME SOURCES file... [LIBRARIES library...] [ENVIRONMENT NAME=value...])
# Builds the test executable NAME and registers it under that name.
function(trefoil_add_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES;ENVIRONMENT" ${ARGN})
  add_executable(${name} ${TEST_SOURCES})
  target_link_libraries(${name} PRIVATE trefoil_test_support ${TEST_LIBRARIES})
  target_precompile_headers(${name} REUSE_FROM trefoil_test_support)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  trefoil_register_test(${name} EXECUTABLE ${name} ENVIRONMENT ${TEST_ENVIRONMENT})
endfunction()

# trefoil_test_host_side(NAME...): these tests also run in a build with TREFOIL_SANITIZE, where the
# target `sanitized_tests` builds them without the compiler, and the label `sanitized` selects them.
add_custom_target(sanitized_tests)
function(trefoil_test_host_side)
  add_dependencies(sanitized_tests trefoil ${ARGN})
  set_tests_properties(${ARGN} PROPERTIES LABELS sanitized)
endfunction()
