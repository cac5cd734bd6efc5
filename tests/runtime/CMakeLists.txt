trefoil_add_test(runtime_tests
  SOURCES parts_test.cpp scheduler_test.cpp stress_test.cpp
  LIBRARIES trefoil_core)
target_compile_definitions(runtime_tests PRIVATE TREFOIL_DOCS="${PROJECT_SOURCE_DIR}/docs")
set_target_properties(runtime_tests PROPERTIES UNITY_BUILD ON)
trefoil_test_host_side(runtime_tests)
if(TREFOIL_SANITIZE)
  # They would take a minute, and reach no code that the other tests do not.
  set_tests_properties(runtime_tests PROPERTIES ENVIRONMENT GTEST_FILTER=-LongChain.*)
endif()

foreach(threads 1 8)
  trefoil_register_test(runtime_tests_threads${threads} EXECUTABLE runtime_tests
    ARGS --gtest_filter=Scheduler.*:Stress.* ENVIRONMENT TREFOIL_THREADS=${threads})
  set_tests_properties(runtime_tests_threads${threads} PROPERTIES LABELS sanitized)
endforeach()
