trefoil_compiler_stage(trefoil_vectorize
  SOURCES gang.cpp inductions.cpp jam_rows.cpp lane_addresses.cpp lane_by_lane.cpp linearizer.cpp
          merge_accesses.cpp private_memory.cpp target_lowering.cpp transpose.cpp vectorizer.cpp
          widen.cpp widen_atomics.cpp widen_division.cpp widen_memory.cpp
  USES trefoil_analysis)
