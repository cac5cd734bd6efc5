trefoil_compiler_stage(trefoil_jit
  SOURCES code_generator.cpp compiler_thread.cpp diagnostics.cpp digest.cpp disk_cache.cpp
          gdb_registration.cpp host_printf.cpp host_symbols.cpp loaded_object.cpp perf_map.cpp)
target_link_libraries(trefoil_jit PRIVATE Threads::Threads)
# The disk cache tells builds of the driver apart by this note.
target_link_options(trefoil_jit INTERFACE LINKER:--build-id)
