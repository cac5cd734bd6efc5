trefoil_add_test(language_tests
  SOURCES atomics_test.cpp cxx_test.cpp generic_pointers_test.cpp program_variables_test.cpp
          versions_test.cpp)
