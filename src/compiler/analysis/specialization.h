// What one variant of a kernel may assume about the launches that it serves.
#pragma once

#include "contract/kernel_abi.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace trefoil::compiler {

/// Ids up to this bound fit an `int`, also in the idle lanes of a last gang.
inline constexpr std::uint64_t kSmallRange = (std::uint64_t(1) << 31) - 128;

/// The widest gang. Nothing is gained by knowing that a size is a multiple of more than this.
inline constexpr unsigned kMaxWidth = 64;

/// The work-items that a GPU runs in step.
inline constexpr unsigned kWarpSize = 32;

/// An integer in the argument block.
struct KnownArgument {
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
  std::uint64_t value = 0;
  bool isFormat = false; ///< Of an image or sampler: far more code depends on it than on a scalar.
  bool operator==(const KnownArgument &) const = default;
};

/// How much compile time a launch repays.
enum class Effort : std::uint8_t { Normal = 1, High };

/// The default assumes nothing.
struct Specialization {
  std::optional<Size3> localSize;
  /// The range is cut into tiles of our choosing, not into the application's groups.
  bool ownTiles = false;
  Size3 globalSize{0, 0, 0};         ///< 0 where it is not known.
  Size3 globalSizeMultiple{1, 1, 1}; ///< A power of two, up to kMaxWidth.
  /// How many work-items a gang should take at most, or 0 for plenty. It only guides the plan.
  Size3 gangRoom{0, 0, 0};
  /// Likewise for groups, up to kMaxWidth.
  Size3 groupRoom{1, 1, 1};
  std::vector<KnownArgument> arguments;
  bool uniformGroups = false; ///< The local size divides the global size.
  bool zeroOffset = false;
  bool smallRange = false;      ///< No id reaches kSmallRange.
  bool smallBuffers = false;    ///< No buffer is larger than kSmallBufferBytes.
  bool disjointBuffers = false; ///< No argument that is written overlaps another.
  bool exceedsCache = false;    ///< What it writes would be gone from the caches by its end.
  /// A bit for each argument that may overlap the others of these all the same.
  std::uint64_t twinBuffers = 0;
  Effort effort = Effort::Normal;
  unsigned subGroupSize = 0; ///< 0 if the kernel cannot tell.
  bool inLockStep = false;   ///< Each gang must hold whole sub-groups.
  bool inWarps = false;      ///< Each gang must hold a whole warp.

  bool operator==(const Specialization &) const = default;

  std::uint64_t room(unsigned dimension) const {
    return gangRoom[dimension] ? gangRoom[dimension] : kMaxWidth;
  }

  /// How many consecutive local linear ids each gang must hold, or 0 if the plan may choose.
  unsigned requiredWidth() const {
    return std::max(inLockStep ? subGroupSize : 0, inWarps ? kWarpSize : 0);
  }

  /// Whether gangs must follow the local linear id, as such a run may pass the end of a row.
  bool hasFlatGroups() const {
    if (!requiredWidth() || !localSize) return requiredWidth();
    auto [x, y, z] = *localSize;
    return y * z > 1 && (x % requiredWidth() != 0 || !uniformGroups);
  }

  /// How many work-items a gang can draw from along a dimension, or 0 for plenty.
  std::uint64_t extent(unsigned dimension) const {
    return localSize && !ownTiles ? (*localSize)[dimension] : gangRoom[dimension];
  }
};

/// The facts that simply hold or not.
inline constexpr bool Specialization::*kSpecializationFlags[] = {
    &Specialization::uniformGroups,   &Specialization::zeroOffset,
    &Specialization::smallRange,      &Specialization::smallBuffers,
    &Specialization::disjointBuffers, &Specialization::exceedsCache};

} // namespace trefoil::compiler
