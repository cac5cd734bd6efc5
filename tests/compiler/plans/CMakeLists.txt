trefoil_add_test(plan_tests
  SOURCES across_groups_test.cpp background_test.cpp bypassing_stores_test.cpp forced_plan_test.cpp
          interior_test.cpp interruption_test.cpp lane_layout_test.cpp narrow_access_test.cpp
          staged_tiles_test.cpp trials_test.cpp ../memory/failing_allocator.cpp)
set_target_properties(plan_tests PROPERTIES UNITY_BUILD ON)
trefoil_register_test(plan_tests_threads1 EXECUTABLE plan_tests ENVIRONMENT TREFOIL_THREADS=1)
