trefoil_compiler_stage(trefoil_specialize
  SOURCES bulk_memory.cpp flatten.cpp specialize.cpp
  USES trefoil_analysis)
