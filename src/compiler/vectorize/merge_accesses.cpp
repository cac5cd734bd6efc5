#include "compiler/vectorize/merge_accesses.h"

#include "compiler/analysis/components.h"
#include "compiler/analysis/kernel_aliasing.h"
#include "compiler/analysis/linear_address.h"
#include "compiler/analysis/loop_walks.h"
#include "compiler/analysis/memory_access.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include <map>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr unsigned kUnrollCount = 4;
constexpr unsigned kMaxUnrolledLoopSize = 100;
constexpr unsigned kMaxMerged = 16;
/// Keeps the search linear in the size of a block.
constexpr unsigned kMaxOpenGroups = 32;

int64_t bytesOf(const Instruction &access) {
  return int64_t(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
}

bool wantsMerging(const Instruction &instruction, const LaneShapes &shapes, bool smallBuffers) {
  if (!isa<LoadInst, StoreInst>(instruction) || instruction.isVolatile() ||
      getLoadStoreType(&instruction)->isVectorTy())
    return false;
  MemoryAccess access = classifyAccess(instruction, shapes, smallBuffers);
  if (!access.isNear || access.kind == MemoryAccess::Single) return false;
  // Lanes that are, or may be, contiguous have something better.
  return access.kind != MemoryAccess::Span || std::abs(access.stride) > bytesOf(instruction);
}

/// Accesses of one kind and type at constant distances, with nothing in between that interferes.
struct Group {
  Instruction *first;
  LinearAddress address;
  std::map<int32_t, Instruction *> members; ///< By their distance from the first.
};

void mergeRun(ArrayRef<Instruction *> run) {
  auto comesBefore = [](Instruction *a, Instruction *b) { return a->comesBefore(b); };
  bool loads = isa<LoadInst>(run.front());
  const auto *place = loads ? min_element(run, comesBefore) : max_element(run, comesBefore);
  IRBuilder<> builder(*place);
  Value *start = builder.CreatePtrAdd(getLoadStorePointerOperand(*place),
                                      builder.getInt64((run.begin() - place) * bytesOf(**place)));
  Type *type = FixedVectorType::get(getLoadStoreType(*place), run.size());
  Align alignment = getLoadStoreAlignment(run.front());
  if (loads) {
    Components values = splitComponents(builder, builder.CreateAlignedLoad(type, start, alignment));
    for (auto [load, value] : zip_equal(run, values))
      load->replaceAllUsesWith(value);
  } else {
    Components values;
    for (Instruction *store : run)
      values.push_back(store->getOperand(0));
    builder.CreateAlignedStore(joinComponents(builder, type, values), start, alignment);
  }
  for (Instruction *access : run)
    access->eraseFromParent();
}

class RunFinder {
public:
  SmallVector<SmallVector<Instruction *>> runs;

  void visit(Instruction &instruction, bool mayJoin) {
    if (!instruction.mayReadOrWriteMemory()) return;
    std::optional<LinearAddress> address;
    if (mayJoin)
      address.emplace(getLoadStorePointerOperand(&instruction), instruction.getDataLayout());
    bool joined = false;
    erase_if(open, [&](Group &group) {
      if (address && !joined && join(group, instruction, *address)) {
        joined = true;
        return false;
      }
      if (!interferes(group, instruction)) return false;
      close(group);
      return true;
    });
    if (!address || joined) return;
    if (open.size() == kMaxOpenGroups) {
      close(open.front());
      open.erase(open.begin());
    }
    open.push_back({&instruction, *address, {{0, &instruction}}});
  }

  void closeAll() {
    for (const Group &group : open)
      close(group);
    open.clear();
  }

private:
  static bool join(Group &group, Instruction &access, const LinearAddress &address) {
    if (group.first->getOpcode() != access.getOpcode() ||
        getLoadStoreType(group.first) != getLoadStoreType(&access))
      return false;
    std::optional<int32_t> distance = address.distanceFrom(group.address);
    return distance && *distance % bytesOf(access) == 0 &&
           group.members.emplace(*distance, &access).second;
  }

  static bool interferes(const Group &group, const Instruction &other) {
    if (isa<LoadInst>(group.first) && !other.mayWriteToMemory()) return false;
    const Value *pointer = getLoadStorePointerOperand(&other);
    return !pointer || other.isAtomic() ||
           !KernelAliasing::areApart(pointer, getLoadStorePointerOperand(group.first));
  }

  void close(const Group &group) {
    SmallVector<Instruction *> run;
    int64_t next = 0;
    auto finishRun = [&] {
      if (run.size() > 1) runs.push_back(run);
      run.clear();
    };
    for (auto [distance, access] : group.members) {
      if (distance != next || run.size() == kMaxMerged) finishRun();
      run.push_back(access);
      next = distance + bytesOf(*access);
    }
    finishRun();
  }

  SmallVector<Group, 0> open;
};

} // namespace

bool unrollRowWalks(Function &kernel, const GangOptions &options) {
  LaneShapes shapes(kernel, options.lanes);
  LoopWalks walks(kernel);
  SmallVector<Loop *> chosen;
  for (Loop *loop : walks.loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || loop->getNumBlocks() != 1 ||
        loop->getHeader()->size() > kMaxUnrolledLoopSize ||
        shapes.control().nodeOf(loop->getHeader()).diverges ||
        any_of(*loop->getHeader(), [](const Instruction &instruction) {
          return isa<CallInst>(instruction) && instruction.mayHaveSideEffects();
        }))
      continue;
    if (any_of(*loop->getHeader(), [&](Instruction &instruction) {
          return wantsMerging(instruction, shapes, options.smallBuffers) &&
                 walks.stepOf(instruction) == bytesOf(instruction);
        }))
      chosen.push_back(loop);
  }

  TargetTransformInfo costs(kernel.getDataLayout());
  OptimizationRemarkEmitter remarks(&kernel, nullptr);
  UnrollLoopOptions how{.Count = kUnrollCount, .Runtime = true, .AllowExpensiveTripCount = true};
  for (Loop *loop : chosen)
    UnrollLoop(loop, how, &walks.loops, &walks.evolution, &walks.dominators, &walks.assumptions,
               &costs, &remarks, /*PreserveLCSSA=*/true);
  return !chosen.empty();
}

void mergeAdjacentAccesses(Function &kernel, const GangOptions &options) {
  LaneShapes shapes(kernel, options.lanes);
  RunFinder finder;
  for (BasicBlock &block : kernel) {
    for (Instruction &instruction : block)
      finder.visit(instruction, wantsMerging(instruction, shapes, options.smallBuffers));
    finder.closeAll();
  }
  for (ArrayRef<Instruction *> run : finder.runs)
    mergeRun(run);
}

} // namespace trefoil::compiler
