trefoil_add_test(runtime_tests
  SOURCES cgroup_test.cpp chunks_test.cpp processor_test.cpp scheduler_test.cpp seats_test.cpp
          settings_test.cpp stress_test.cpp
  LIBRARIES trefoil_core)
target_compile_definitions(runtime_tests PRIVATE TREFOIL_DOCS="${PROJECT_SOURCE_DIR}/docs")
set_target_properties(runtime_tests PROPERTIES UNITY_BUILD ON)
trefoil_test_host_side(runtime_tests)
if(TREFOIL_SANITIZE)
  # They would take a minute, and reach no code that the other tests do not.
  set_tests_properties(runtime_tests PROPERTIES ENVIRONMENT GTEST_FILTER=-LongChain.*)
endif()

# hwloc describes a larger machine, so that teams have as many threads as they would have there.
set(machine64 "HWLOC_SYNTHETIC=numa:2 l3:2 core:8 pu:2")
set(machine256 "HWLOC_SYNTHETIC=numa:4 l3:8 core:8 pu:1")
foreach(threads 1 8 64 256)
  trefoil_register_test(runtime_tests_threads${threads} EXECUTABLE runtime_tests
    ARGS --gtest_filter=Scheduler.*:Seats.*:Stress.*
    ENVIRONMENT TREFOIL_THREADS=${threads} ${machine${threads}})
  set_tests_properties(runtime_tests_threads${threads} PROPERTIES LABELS sanitized)
endforeach()
