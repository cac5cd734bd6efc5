trefoil_compiler_stage(trefoil_vectorize
  SOURCES gang.cpp inductions.cpp lane_addresses.cpp lane_by_lane.cpp linearizer.cpp
          private_memory.cpp target_lowering.cpp vectorizer.cpp
          widen.cpp widen_atomics.cpp widen_division.cpp
          widen_memory.cpp
  USES trefoil_analysis)
