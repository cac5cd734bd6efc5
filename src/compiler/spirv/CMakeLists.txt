add_library(trefoil_spirv INTERFACE)
