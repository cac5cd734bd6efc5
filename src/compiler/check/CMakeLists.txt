add_library(trefoil_check INTERFACE)
