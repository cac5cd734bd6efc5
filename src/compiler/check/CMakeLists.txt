trefoil_compiler_stage(trefoil_check
  SOURCES accesses.cpp alignment_demands.cpp expose_faults.cpp host_calls.cpp image_calls.cpp
          insert_checks.cpp observe_checks.cpp pointer_origins.cpp spoilable_values.cpp spoilage.cpp
          table_builder.cpp unwritten_values.cpp vector_components.cpp
          runtime/group_checker.cpp runtime/group_checker_unwritten.cpp runtime/image_access.cpp
          runtime/launch.cpp runtime/mapped_memory.cpp runtime/race_finder.cpp runtime/reports.cpp
          runtime/shadow_memory.cpp
  USES trefoil_specialize trefoil_analysis trefoil_debug trefoil_pack_format)
target_link_libraries(trefoil_check PRIVATE trefoil_opencl_headers)
