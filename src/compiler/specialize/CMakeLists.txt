trefoil_compiler_stage(trefoil_specialize
  SOURCES bulk_memory.cpp flatten.cpp float_freedom.cpp generic_pointers.cpp inliner.cpp
          machine_semantics.cpp retry_loops.cpp small_arrays.cpp specialize.cpp sub_groups.cpp
          traps.cpp unspecified_values.cpp unwritten_variables.cpp
  USES trefoil_analysis)
