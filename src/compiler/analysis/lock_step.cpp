#include "compiler/analysis/lock_step.h"

#include "compiler/analysis/kernel_aliasing.h"
#include "compiler/analysis/primitives.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

bool isLocalAccess(const Instruction &instruction) {
  return isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic() &&
         getLoadStoreAddressSpace(&instruction) == kLocal;
}

using Accesses = SmallVector<const Instruction *>;

/// The local accesses, in sets that no path leaves without a barrier.
SmallVector<Accesses> findIntervals(const Function &kernel) {
  SmallVector<Accesses> pieces;
  DenseMap<const BasicBlock *, std::pair<unsigned, unsigned>> firstAndLast;
  for (const BasicBlock &block : kernel) {
    const unsigned first = pieces.size();
    pieces.emplace_back();
    for (const Instruction &instruction : block) {
      if (isPrimitive(&instruction, Primitive::Barrier)) pieces.emplace_back();
      if (isLocalAccess(instruction)) pieces.back().push_back(&instruction);
    }
    firstAndLast[&block] = {first, pieces.size() - 1};
  }
  IntEqClasses joined(pieces.size());
  for (const BasicBlock &block : kernel)
    for (const BasicBlock *next : successors(&block))
      joined.join(firstAndLast[&block].second, firstAndLast[next].first);
  joined.compress();
  SmallVector<Accesses> intervals(joined.getNumClasses());
  for (auto [index, piece] : enumerate(pieces))
    append_range(intervals[joined[index]], piece);
  return intervals;
}

bool mayRace(const Accesses &interval) {
  WrittenMemory written;
  SmallPtrSet<const Value *, 16> ownCells;
  for (const Instruction *store : make_filter_range(interval, IsaPred<StoreInst>))
    if (const Value *pointer = getLoadStorePointerOperand(store); ownCells.insert(pointer).second)
      written.add(pointer);
  return any_of(interval, [&](const Instruction *access) {
    const Value *pointer = getLoadStorePointerOperand(access);
    return !ownCells.contains(pointer) && written.mayHold(pointer);
  });
}

} // namespace

bool countsOnWarps(const Function &kernel) {
  bool reads = false, writes = false;
  for (const Instruction &access : instructions(kernel)) {
    if (!isLocalAccess(access) || !access.isVolatile()) continue;
    const Value *cell = getLoadStorePointerOperand(&access)->stripInBoundsConstantOffsets();
    if (isPrimitive(cell, Primitive::GroupSlot)) continue;
    reads |= isa<LoadInst>(access);
    writes |= isa<StoreInst>(access) && isa<Instruction>(cell);
  }
  return reads && writes;
}

bool mayRaceInLocalMemory(const Function &kernel) { return any_of(findIntervals(kernel), mayRace); }

} // namespace trefoil::compiler
