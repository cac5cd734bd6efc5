trefoil_compiler_stage(trefoil_vectorize
  SOURCES cast_lowering.cpp
          full_copies.cpp gang.cpp half_lowering.cpp inductions.cpp jam_rows.cpp lane_addresses.cpp lane_by_lane.cpp
          linearizer.cpp merge_accesses.cpp private_memory.cpp share_addresses.cpp target_lowering.cpp
          transpose.cpp vectorizer.cpp widen.cpp widen_atomics.cpp widen_division.cpp 
          widen_lane_operations.cpp widen_memory.cpp
  USES trefoil_analysis)
