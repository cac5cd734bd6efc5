trefoil_add_test(api_tests SOURCES
  buffer_test.cpp callback_test.cpp device_build_test.cpp event_test.cpp image_test.cpp
  kernel_test.cpp platform_test.cpp program_test.cpp shared_memory_test.cpp storage_test.cpp)
set_target_properties(api_tests PROPERTIES UNITY_BUILD ON)
if(NOT TREFOIL_SANITIZE MATCHES thread)
  trefoil_test_host_side(api_tests)
endif()
