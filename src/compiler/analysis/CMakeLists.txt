trefoil_compiler_stage(trefoil_analysis
  SOURCES adjacent_accesses.cpp barrier_intervals.cpp
          components.cpp control_tree.cpp cost_model.cpp kernel_aliasing.cpp
          kernel_traits.cpp lane_operations.cpp lane_shapes.cpp linear_address.cpp lock_step.cpp
          loop_exits.cpp loop_walks.cpp memory_access.cpp optimizer.cpp plan.cpp primitives.cpp
          register_pressure.cpp row_dependence.cpp shape.cpp target.cpp tiling.cpp
          waiting_loops.cpp)
