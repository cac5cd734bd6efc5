trefoil_add_test(device_enqueue_tests SOURCES block_test.cpp order_test.cpp pipe_test.cpp queue_test.cpp)
