trefoil_compiler_stage(trefoil_specialize
  SOURCES bulk_memory.cpp flatten.cpp float_freedom.cpp generic_pointers.cpp
          inliner.cpp specialize.cpp sub_groups.cpp
  USES trefoil_analysis)
