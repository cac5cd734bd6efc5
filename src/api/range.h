#pragma once

#include "core/memory/layout.h"
#include "core/program/kernel.h"

namespace trefoil {

/// The index space of a launch, as the application gives it. Only `dimensions` must be there.
inline NdRange checkedRange(cl_uint dimensions, const size_t *offset, const size_t *global,
                            const size_t *local) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION,
          "work_dim is {}; pass 1, 2 or 3", dimensions);
  NdRange range{.dimensions = dimensions};
  if (local) std::copy_n(local, dimensions, range.localSize.emplace(Size3{1, 1, 1}).begin());
  for (unsigned dimension = 0; dimension < dimensions; ++dimension) {
    range.globalSize[dimension] = global ? global[dimension] : 0;
    range.globalOffset[dimension] = offset ? offset[dimension] : 0;
    require(range.globalOffset[dimension] <= SIZE_MAX - range.globalSize[dimension],
            CL_INVALID_GLOBAL_OFFSET, "the offset {} plus the size {} exceeds the range of size_t",
            range.globalOffset[dimension], range.globalSize[dimension]);
  }
  require(volume(range.globalSize) <= INT64_MAX, CL_INVALID_GLOBAL_WORK_SIZE,
          "the range {}x{}x{} has 2^63 work-items or more", range.globalSize[0],
          range.globalSize[1], range.globalSize[2]);
  return range;
}

} // namespace trefoil
