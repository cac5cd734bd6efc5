// Gives the members of a chain their code, and turns them into a schedule.
#pragma once

#include "compiler/driver/chains/derived_codes.h"
#include "compiler/explain/chain_report.h"
#include "compiler/fuse/bands.h"
#include "compiler/fuse/schedule.h"

#include <variant>

namespace trefoil::compiler {

/// What a tile touches should leave room in the smallest second-level caches.
inline constexpr std::uint64_t kChainTileBytes = 192 << 10;
inline constexpr std::uint64_t kFewestTilesPerThread = 4;
/// For each thread.
inline constexpr std::uint64_t kLargestStoreBytes = 4 << 20, kLargestStageScratchBytes = 64 << 20;

struct ChainTools {
  const Members &members;
  DerivedCodes &codes;
  const CpuCosts &costs;
  unsigned threads;
};

struct StagedChain {
  Schedule schedule;
  std::vector<std::shared_ptr<const DerivedCode>> codes;
  std::vector<std::uint32_t> unneeded; ///< The arrays that need no pages.
  ChainSummary summary;
};

/// Why there is no schedule.
enum class Unstaged : std::uint8_t { LacksCode, Impossible };
using Staging = std::variant<StagedChain, Unstaged>;

/// For up to `count` members. If `mayFeed`, one more may follow them, if it can be fed.
Staging stageInSlabs(const ChainTools &tools, std::size_t count, bool mayFeed);
Staging stageInBands(const ChainTools &tools, std::size_t count, const Bands &bands);

} // namespace trefoil::compiler
