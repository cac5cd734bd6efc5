trefoil_compiler_stage(trefoil_launch
  SOURCES dispatch.cpp effort.cpp explanation.cpp jit_kernel.cpp launch_facts.cpp pipeline.cpp
  USES trefoil_library trefoil_specialize trefoil_workgroup trefoil_jit trefoil_check
       trefoil_debug trefoil_device_enqueue)
