add_library(trefoil_debug INTERFACE)
