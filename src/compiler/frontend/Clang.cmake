set(clang_headers ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include)
set_source_files_properties(frontend/include_files.cpp PROPERTIES
  OBJECT_DEPENDS "${clang_headers}/opencl-c-base.h;${clang_headers}/opencl-c.h")
target_compile_definitions(trefoil_frontend PRIVATE TREFOIL_CLANG_HEADERS="${clang_headers}")

# By file, because Clang's imported targets would bring in the shared LLVM.
foreach(part CodeGen Frontend Parse Sema Serialization Analysis AnalysisLifetimeSafety APINotes
             ASTMatchers AST Edit Lex Options Support Basic)
  target_link_libraries(trefoil_frontend PRIVATE $<TARGET_FILE:clang${part}>)
endforeach()
llvm_map_components_to_libnames(clang_needs
  coverage frontenddriver frontendhlsl frontendopenmp option windowsdriver)
target_link_libraries(trefoil_frontend PRIVATE ${clang_needs})
