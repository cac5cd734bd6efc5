trefoil_compiler_stage(trefoil_check
  SOURCES accesses.cpp expose_faults.cpp insert_checks.cpp observe_checks.cpp pointer_origins.cpp private_traces.cpp
          table_builder.cpp unwritten_values.cpp vector_components.cpp
          runtime/group_checker.cpp runtime/launch.cpp runtime/reports.cpp runtime/shadow_memory.cpp
  USES trefoil_specialize trefoil_analysis trefoil_debug trefoil_pack_format)
