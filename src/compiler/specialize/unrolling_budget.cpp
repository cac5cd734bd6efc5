#include "compiler/specialize/unrolling_budget.h"

#include "compiler/analysis/loop_walks.h"
#include "compiler/ir/address_spaces.h"

#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// In instructions, for all loops together.
constexpr uint64_t kMaxGrowth = 4000;
/// LLVM does not unroll a loop to more than about this.
constexpr uint64_t kMaxUnrolledSize = 600;
/// So few rounds are hardly longer than their loop.
constexpr uint64_t kMaxFreeTrips = 4;

bool accessesPrivateMemory(const Instruction &instruction) {
  return isa<LoadInst, StoreInst>(instruction) &&
         getLoadStoreAddressSpace(&instruction) == kPrivate;
}

uint64_t growthOf(const Loop &loop, LoopWalks &walks) {
  if (!loop.isInnermost() || hasUnrollTransformation(&loop) != TM_Unspecified) return 0;
  uint64_t size = 0;
  for (const BasicBlock *block : loop.blocks()) {
    if (any_of(*block, accessesPrivateMemory)) return 0;
    size += block->size();
  }
  const uint64_t trips = walks.evolution.getSmallConstantMaxTripCount(&loop);
  return trips > kMaxFreeTrips && trips * size <= kMaxUnrolledSize ? (trips - 1) * size : 0;
}

} // namespace

void limitUnrolling(Function &kernel) {
  LoopWalks walks(kernel);
  const auto loops = walks.loops.getLoopsInPreorder();
  if (loops.size() * kMaxUnrolledSize <= kMaxGrowth) return;
  SmallVector<std::pair<uint64_t, size_t>> growths;
  for (const auto [index, loop] : enumerate(loops))
    growths.emplace_back(growthOf(*loop, walks), index);
  sort(growths);
  uint64_t total = 0;
  for (const auto [growth, index] : growths) {
    total += growth;
    if (total > kMaxGrowth) addStringMetadataToLoop(loops[index], "llvm.loop.unroll.disable", 1);
  }
}

} // namespace trefoil::compiler
