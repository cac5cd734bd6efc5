trefoil_compiler_stage(trefoil_workgroup
  SOURCES breadth_first.cpp code_writer.cpp entry_point.cpp group_runner.cpp joins.cpp
          kept_values.cpp local_memory.cpp regions.cpp stops.cpp
  USES trefoil_vectorize)
