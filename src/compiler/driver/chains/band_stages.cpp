#include "compiler/driver/chains/chain_piece.h"

#include <llvm/ADT/SmallPtrSet.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// The narrowest band is one gang, whose registers are enough to hide the latency of arithmetic.
constexpr uint64_t kFewestColumns = 32, kMostColumns = 4096;

uint64_t chooseColumns(const Bands &bands, unsigned threads) {
  const uint64_t fitting = kChainTileBytes / std::max<uint64_t>(bands.bytesPerColumn(), 1);
  const uint64_t shared = bands.fewestColumns / (kFewestTilesPerThread * threads);
  return std::clamp(bit_floor(std::min(fitting, shared)), kFewestColumns, kMostColumns);
}

void addStores(StagedChain &chain, const Members &members, const Bands &bands, uint64_t columns) {
  for (const auto [index, use] : enumerate(bands.byArray)) {
    if (!use.isCopied()) continue;
    const Array &array = members.arrays[index];
    const auto width = uint64_t(use.width) * columns;
    const bool isReleased = array.belongsTo(0, chain.summary.commands);
    chain.schedule.stores.push_back(
        {.array = array.begin,
         .arrayBytes = array.bytes,
         .first = int64_t(use.low),
         .origin = int64_t(use.low / use.pitch * width),
         .advance = width,
         .width = width,
         .rows = uint64_t(use.rows()),
         .pitch = uint64_t(use.pitch),
         .start = isReleased ? startOfReleased(members, index) : TileStore::Start::Copy,
         .isCopiedBack = use.isWritten && !isReleased});
    if (isReleased) chain.unneeded.push_back(index);
  }
}

/// All kernels of the chain are needed at once, so each counts with an equal share of its time.
double secondsForEachKernel(ArrayRef<Member> members) {
  SmallPtrSet<const CompiledKernel *, 16> kernels;
  double seconds = 0;
  for (const Member &member : members) {
    kernels.insert(member.command->kernel.get());
    seconds += 1e-9 * double(member.command->expectedNanoseconds);
  }
  return seconds / double(kernels.size());
}

DerivedCodes::Answer findCode(const ChainPiece &piece, uint64_t columns, double seconds) {
  Specialization facts = piece.facts();
  facts.globalSizeMultiple[0] = std::min(facts.globalSizeMultiple[0], columns);
  PlanWishes wishes;
  wishes[&Plan::laneDimension] = 0;
  if (columns == kFewestColumns) {
    wishes[&Plan::width] = kFewestColumns;
    facts.gangRoom[0] = kFewestColumns;
  }
  return piece.tools->codes.find(*piece.draft, facts, wishes, seconds);
}

} // namespace

Staging stageInBands(const ChainTools &tools, size_t count, const Bands &bands) {
  const uint64_t columns = chooseColumns(bands, tools.threads);
  StagedChain chain{.summary = {.commands = count, .shape = ChainSummary::Bands}};
  chain.schedule.tiles = divideCeil(bands.mostColumns, columns);
  if (chain.schedule.tiles < tools.threads || bands.bytesPerColumn() > kLargestStoreBytes / columns)
    return Unstaged::Impossible;
  addStores(chain, tools.members, bands, columns);

  const ArrayRef<Member> members = ArrayRef(tools.members.list).take_front(count);
  const double seconds = secondsForEachKernel(members);
  // A time step repeats a few launches, and finding their code takes longer than comparing them.
  std::vector<ChainPiece> distinct;
  bool lacksCode = false;
  for (const auto [index, member] : enumerate(members)) {
    auto piece = find_if(distinct, [&](const ChainPiece &earlier) {
      return earlier.last().footprint == member.footprint &&
             earlier.last().bindings == member.bindings;
    });
    if (piece == distinct.end()) {
      piece = distinct.insert(piece, {&tools, index + 1, bands.draft(member, columns)});
      const DerivedCodes::Answer answer = findCode(*piece, columns, seconds);
      if (answer.hasFailed) return Unstaged::Impossible;
      chain.codes.push_back(piece->derived = answer.code);
    }
    lacksCode |= !piece->derived;
    if (lacksCode) continue;
    piece->end = index + 1;
    piece->draft->members = {&member};
    const ChainPiece::Launch launch = piece->launch();
    const auto [x, y, z] = launch.request.globalSize;
    const Stage &stage = chain.schedule.stages.emplace_back(
        piece->makeStage(launch, {std::min(columns, x), y, z}, chain.schedule));
    if (columns % launch.layout.plan.extent(0) != 0 ||
        stage.geometry.scratchBytes > kLargestStageScratchBytes)
      return Unstaged::Impossible;
  }
  if (lacksCode) return Unstaged::LacksCode;
  return chain;
}

} // namespace trefoil::compiler
