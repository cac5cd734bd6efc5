trefoil_compiler_stage(trefoil_workgroup
  SOURCES breadth_first.cpp entry_point.cpp kept_values.cpp local_memory.cpp regions.cpp yields.cpp
  USES trefoil_vectorize)
