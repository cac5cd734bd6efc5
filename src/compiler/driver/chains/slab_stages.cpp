#include "compiler/driver/chains/chain_piece.h"
#include "compiler/fuse/merged_run.h"

#include <numeric>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Adds the next run of members. False if they have no code that can run a tile.
bool addPieces(const ChainTools &tools, std::vector<ChainPiece> &pieces, size_t count, bool mayFeed,
               Unstaged &why) {
  const size_t first = pieces.empty() ? 0 : pieces.back().end;
  const MergedRun run = MergedRun::longestFrom(tools.members, first, count);
  const bool needsCode = any_of(ArrayRef(tools.members.list).slice(first, run.size()),
                                std::mem_fn(&Member::isOneRound));
  ChainPiece piece{&tools, first + run.size()};
  if (mayFeed && piece.end == count) piece.draft = run.draftAsFeeder();
  if (piece.draft)
    ++piece.end;
  else if (run.size() > 1 || needsCode)
    piece.draft = run.draft();
  if (piece.draft) {
    const DerivedCodes::Answer answer =
        tools.codes.find(*piece.draft, piece.facts(), {}, piece.seconds());
    piece.derived = answer.code;
    if (!answer.code && !answer.hasFailed) why = Unstaged::LacksCode;
  }
  if (piece.derived) {
    pieces.push_back(std::move(piece));
    return true;
  }
  for (size_t end = first + 1; end <= first + std::max<size_t>(run.size(), 1); ++end)
    pieces.push_back({&tools, end});
  return !needsCode;
}

SmallVector<uint32_t> privateArraysOf(const ChainPiece &piece) {
  SmallVector<uint32_t> arrays;
  if (piece.draft)
    for (const auto [start, elements] : zip_equal(piece.draft->starts, piece.draft->recipe.arrays))
      if (elements.isPrivate) arrays.push_back(start.array);
  return arrays;
}

Sweep sweepOf(const ChainPiece &piece) {
  const Member &last = piece.last();
  Sweep sweep = sweepOf(last, piece.keepsGroups());
  if (!last.model) {
    sweep.quantum = std::max<uint64_t>(last.command->arguments.size(), 1); // A fill's pattern.
    return sweep;
  }
  const auto forget = [&](uint32_t array) {
    erase_if(sweep.reaches, [&](const Reach &reach) { return reach.array == array; });
  };
  for (const Member *member :
       piece.draft ? ArrayRef(piece.draft->members) : ArrayRef<const Member *>()) {
    if (member == &last) continue;
    if (!piece.keepsGroups()) {
      sweep.include(*member, /*byGroups=*/false);
      continue;
    }
    // A fed kernel may compute any element.
    member->forEachTouch([&](const LaunchTouch &, uint32_t array, const Spread &) {
      forget(array);
      sweep.reaches.push_back({array});
    });
  }
  for_each(privateArraysOf(piece), forget);

  const ChainPiece::Launch launch = piece.launch();
  const Plan &plan = launch.layout.plan;
  const uint64_t cell = piece.keepsGroups() ? last.footprint->range.localSize[sweep.dimension] : 1;
  sweep.quantum = launch.runsInTiles ? std::lcm<uint64_t>(cell, plan.extent(sweep.dimension)) / cell
                                     : plan.groupsAlong(sweep.dimension);
  return sweep;
}

Stage stageOf(const ChainPiece &piece, const Sweep &sweep, const SlabLayout::Cut &cut,
              const Schedule &schedule) {
  const Member &last = piece.last();
  Stage stage;
  if (last.model) {
    const ChainPiece::Launch launch = piece.launch();
    const unsigned d = sweep.dimension;
    const uint64_t cell = piece.keepsGroups() ? last.footprint->range.localSize[d] : 1;
    Size3 groupSize = launch.groupSize;
    if (launch.runsInTiles)
      groupSize[d] = std::min(cut.cellsPerUnit * cell, launch.request.globalSize[d]);
    stage = piece.makeStage(launch, groupSize, schedule);
    stage.groupsPerUnit = launch.runsInTiles ? 1 : cut.cellsPerUnit / sweep.quantum;
    for (unsigned earlier = 0; earlier < d; ++earlier)
      stage.groupsPerUnit *= stage.geometry.groupCount[earlier];
  } else {
    stage = transferStage(*last.command, cut.cellsPerUnit);
    for (const auto [slot, operand] : zip(kTransferSlots, last.command->operands))
      schedule.relocate(stage, slot, operand.begin);
  }
  stage.unitsPerTile = cut.unitsPerTile;
  stage.shift = cut.shift;
  return stage;
}

/// A released array lives only in the stores of its tiles.
void addStores(StagedChain &chain, const Members &members, ArrayRef<Sweep> sweeps,
               const SlabLayout &layout) {
  std::vector<std::optional<Reach>> ofTile(members.arrays.size());
  for (const auto [sweep, cut] : zip_equal(sweeps, layout.cuts))
    for (Reach reach : sweep.reaches) {
      reach.high += reach.stride * (cut.cellsPerUnit - 1);
      reach.stride *= cut.cellsPerUnit;
      std::optional<Reach> &all = ofTile[reach.array];
      all = all.value_or(reach).joinedWith(reach);
    }
  for (const std::optional<Reach> &reach : ofTile) {
    if (!reach || !reach->writes || reach->stride == 0 ||
        reach->high - reach->low > kLargestStoreBytes)
      continue;
    const Array &array = members.arrays[reach->array];
    if (!array.belongsTo(0, chain.summary.commands)) continue;
    const int64_t first = int64_t(reach->low) & -int64_t(kMemoryAlignment);
    chain.schedule.stores.push_back({.array = array.begin,
                                     .arrayBytes = array.bytes,
                                     .first = first,
                                     .origin = first,
                                     .advance = uint64_t(reach->stride),
                                     .width = uint64_t(reach->high - first),
                                     .start = startOfReleased(members, reach->array)});
    chain.unneeded.push_back(reach->array);
  }
}

std::optional<SlabLayout> layOut(const ChainTools &tools, ArrayRef<Sweep> sweeps) {
  std::vector<uint64_t> bytes(tools.members.arrays.size());
  for (const Sweep &sweep : sweeps)
    for (const Reach &reach : sweep.reaches)
      bytes[reach.array] = tools.members.arrays[reach.array].bytes;
  const uint64_t tiles = std::reduce(bytes.begin(), bytes.end()) / kChainTileBytes;
  return layOutSlabs(sweeps, std::max(tiles, kFewestTilesPerThread * tools.threads), tools.threads);
}

} // namespace

Staging stageInSlabs(const ChainTools &tools, size_t count, bool mayFeed) {
  std::vector<ChainPiece> pieces;
  Unstaged why = Unstaged::Impossible;
  for (size_t end = 0; end < count; end = pieces.back().end)
    if (!addPieces(tools, pieces, count, mayFeed, why)) return why;

  std::vector<Sweep> sweeps;
  sweeps.reserve(pieces.size());
  for (const ChainPiece &piece : pieces)
    sweeps.push_back(sweepOf(piece));
  // The code may need larger steps than the footprints did.
  std::optional<SlabLayout> layout;
  for (; !pieces.empty() && pieces.back().end >= 2; pieces.resize(pieces.size() / 2)) {
    sweeps.resize(pieces.size());
    layout = layOut(tools, sweeps);
    if (layout) break;
  }
  if (!layout) return why;

  StagedChain chain{
      .summary = {.commands = pieces.back().end,
                  .shape = layout->segments ? ChainSummary::SkewedSlabs : ChainSummary::Slabs}};
  chain.schedule.tiles = layout->tiles;
  chain.schedule.segments = layout->segments;
  if (layout->segments == 0) addStores(chain, tools.members, sweeps, *layout);
  for (const auto [piece, sweep, cut] : zip_equal(pieces, sweeps, layout->cuts)) {
    const Stage &stage =
        chain.schedule.stages.emplace_back(stageOf(piece, sweep, cut, chain.schedule));
    if (stage.geometry.scratchBytes > kLargestStageScratchBytes) return Unstaged::Impossible;
    if (!piece.derived) continue;
    chain.codes.push_back(piece.derived);
    append_range(chain.unneeded, privateArraysOf(piece));
    if (piece.draft->members.size() > 1) {
      chain.summary.mergedLaunches += piece.draft->members.size();
      ++chain.summary.mergedKernels;
    }
  }
  return chain;
}

} // namespace trefoil::compiler
