trefoil_add_test(command_buffer_tests SOURCES replay_test.cpp update_test.cpp)
set_target_properties(command_buffer_tests PROPERTIES UNITY_BUILD ON)
if(NOT TREFOIL_SANITIZE MATCHES thread)
  trefoil_test_host_side(command_buffer_tests)
endif()
trefoil_register_test(command_buffer_tests_threads8 EXECUTABLE command_buffer_tests
  ARGS --gtest_filter=Replay.* ENVIRONMENT TREFOIL_THREADS=8)
