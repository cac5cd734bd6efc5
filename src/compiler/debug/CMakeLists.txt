trefoil_compiler_stage(trefoil_debug
  SOURCES debugged_kernel.cpp pinned_variables.cpp slow_causes.cpp slow_spots.cpp source_copies.cpp
          source_files.cpp source_lines.cpp work_item_view.cpp
  USES trefoil_jit trefoil_library trefoil_vectorize)
