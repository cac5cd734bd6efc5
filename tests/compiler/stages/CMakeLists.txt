add_executable(stage_tests contest_test.cpp launch_facts_test.cpp plan_search_test.cpp
                           plan_text_test.cpp planning_test.cpp)
target_link_libraries(stage_tests PRIVATE trefoil_driver GTest::gmock_main)
target_compile_options(stage_tests PRIVATE -O0)
trefoil_register_test(stage_tests EXECUTABLE stage_tests)

add_test(NAME stage_files COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit --quiet --verbose --workers 1
                                  --param build=${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME stage_coverage COMMAND /usr/bin/python3 -B
         ${CMAKE_CURRENT_SOURCE_DIR}/coverage_test.py $<TARGET_FILE:trefoil-stage>)
add_test(NAME arm_code COMMAND /usr/bin/python3 -B ${PROJECT_SOURCE_DIR}/benchmarks/arm_cycles.py
         --check $<TARGET_FILE:trefoil-stage>)
set_tests_properties(stage_files PROPERTIES TIMEOUT 900)
