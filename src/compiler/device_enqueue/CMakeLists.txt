trefoil_compiler_stage(trefoil_device_enqueue
  SOURCES block_kernel.cpp blocks.cpp handles.cpp host_functions.cpp
  USES trefoil_pack_format)
