trefoil_compiler_stage(trefoil_pack_format SOURCES builtin_pack.cpp builtin_names.cpp)

add_executable(trefoil_pack_builtins pack_tool.cpp)
target_link_libraries(trefoil_pack_builtins PRIVATE trefoil_pack_format)
target_link_options(trefoil_pack_builtins PRIVATE LINKER:--gc-sections,--as-needed)

trefoil_compiler_stage(trefoil_library
  SOURCES builtin_library.cpp generic_overloads.cpp handle_types.cpp kernel_module.cpp
          printf_lowering.cpp program_variables.cpp
  USES trefoil_builtins trefoil_jit trefoil_pack_format)
