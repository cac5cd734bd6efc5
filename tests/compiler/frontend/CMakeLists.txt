trefoil_add_test(frontend_tests
  SOURCES binary_test.cpp cache_test.cpp linking_test.cpp options_test.cpp printf_test.cpp
          process_test.cpp recursion_test.cpp source_test.cpp
  LIBRARIES ${CMAKE_DL_LIBS})
set_source_files_properties(binary_test.cpp PROPERTIES
  COMPILE_DEFINITIONS TREFOIL_STORED_BINARIES="${CMAKE_CURRENT_SOURCE_DIR}/binaries")
set_source_files_properties(cache_test.cpp PROPERTIES
  COMPILE_DEFINITIONS TREFOIL_COMPILER="$<TARGET_FILE:trefoil-compiler>")
