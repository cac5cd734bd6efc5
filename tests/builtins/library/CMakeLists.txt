trefoil_add_test(builtin_library_tests SOURCES
  atomic_test.cpp conversion_test.cpp data_movement_test.cpp elementwise.cpp
  floating_point_test.cpp half_test.cpp image_test.cpp integer_extensions_test.cpp
  integer_test.cpp sampler_test.cpp)

# Without F16C, every conversion of a half is a call of the C runtime.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  trefoil_register_test(half_without_f16c EXECUTABLE builtin_library_tests
                        ARGS --gtest_filter=*Half*:*/half ENVIRONMENT TREFOIL_CPU=x86-64-v2)
endif()
