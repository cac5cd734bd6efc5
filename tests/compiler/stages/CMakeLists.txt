llvm_map_components_to_libnames(other_back_ends aarch64codegen x86codegen)

add_executable(stage_tests analysis_test.cpp generic_pointers_test.cpp launch_facts_test.cpp lowering_test.cpp specialize_test.cpp)
target_link_libraries(stage_tests PRIVATE trefoil_driver GTest::gmock_main ${other_back_ends})
target_compile_options(stage_tests PRIVATE -O0)
trefoil_register_test(stage_tests EXECUTABLE stage_tests)
