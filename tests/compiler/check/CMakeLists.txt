trefoil_add_test(check_tests
  SOURCES bounds_test.cpp local_memory_test.cpp races_test.cpp reports_test.cpp
  ENVIRONMENT TREFOIL_CHECK=1)
# Checked kernels run in lanes if they use sub-groups, or on request.
trefoil_register_test(check_tests_in_lanes EXECUTABLE check_tests
  ARGS --gtest_filter=-Reports.* ENVIRONMENT TREFOIL_CHECK=1 TREFOIL_VECTOR_WIDTH=8)
