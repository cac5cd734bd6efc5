#include "compiler/workgroup/stops.h"

#include "compiler/analysis/waiting_loops.h"
#include "compiler/ir/primitives.h"
#include "compiler/workgroup/joins.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// The rounds before a loop's first yield, and between later ones.
struct Patience {
  unsigned first, later;
};

/// After its first yield, a loop runs in code that knows less of its lanes, so one that is unlikely
/// to wait gets many rounds. One that spins gets enough for another thread to answer.
Patience patienceOf(Wait kind) {
  switch (kind) {
  case Wait::Contest: return {1, 1};
  case Wait::Spin: return {256, 1};
  case Wait::Poll: return {64, 64};
  default: return {1 << 14, 1 << 14};
  }
}

/// The gang's note that some of its lanes have stopped. Volatile, as other lanes write it.
class ApartFlag {
public:
  explicit ApartFlag(uint64_t offset) : offset(offset) {}

  Value *isSet(IRBuilder<> &builder) const {
    return builder.CreateIsNotNull(
        builder.CreateLoad(builder.getInt32Ty(), address(builder), /*isVolatile=*/true));
  }
  void setIf(IRBuilder<> &builder, Value *condition) const {
    Value *value = builder.CreateOr(isSet(builder), condition);
    builder.CreateStore(builder.CreateZExt(value, builder.getInt32Ty()), address(builder),
                        /*isVolatile=*/true);
  }

private:
  Value *address(IRBuilder<> &builder) const {
    return builder.CreatePtrAdd(callPrimitive(builder, Primitive::GangFrame),
                                builder.getInt64(offset));
  }

  uint64_t offset;
};

/// Leaves the builder after the stop, on its side of the branch.
void stopIf(IRBuilder<> &builder, Value *condition, Stop stop) {
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), /*Unreachable=*/false,
                                MDBuilder(builder.getContext()).createUnlikelyBranchWeights()));
  callPrimitive(builder, Primitive::Stop, unsigned(stop));
}

struct Yield {
  Instruction *mark;
  Instruction *beforeLoop;
};

/// Erases the other marks: unrolling may have moved one out of its loop.
SmallVector<Yield> findYields(Function &kernel) {
  const LoopInfo loops{DominatorTree(kernel)};
  SmallVector<Yield> yields;
  for (Instruction &mark : make_early_inc_range(instructions(kernel))) {
    const std::optional<Wait> kind = asWaitMark(mark);
    if (!kind) continue;
    if (const Loop *loop = loops.getLoopFor(mark.getParent()); loop && kind != Wait::AtBarrier)
      yields.push_back({&mark, loop->getLoopPreheader()->getTerminator()});
    else
      mark.eraseFromParent();
  }
  return yields;
}

/// Gives the variable that counts the rounds.
AllocaInst *insertYield(const Yield &yield, const ApartFlag *flag) {
  const Wait kind = *asWaitMark(*yield.mark);
  const Patience patience = patienceOf(kind);
  IRBuilder<> builder(&*yield.mark->getFunction()->getEntryBlock().begin());
  AllocaInst *counter = builder.CreateAlloca(builder.getInt32Ty());
  IRBuilder<>(yield.beforeLoop).CreateStore(builder.getInt32(0), counter);

  builder.SetInsertPoint(yield.mark);
  Value *rounds = builder.CreateLoad(builder.getInt32Ty(), counter);
  builder.CreateStore(builder.CreateAdd(rounds, builder.getInt32(1)), counter);
  Value *isTired = builder.CreateICmpEQ(rounds, builder.getInt32(patience.first));
  // Within the loop, as the ways out of it may run in any order.
  if (flag) flag->setIf(builder, isTired);
  stopIf(builder, isTired, kind == Wait::Contest ? Stop::Contest : Stop::Yield);
  builder.CreateStore(builder.getInt32(patience.first - patience.later + 1), counter);
  yield.mark->eraseFromParent();
  return counter;
}

} // namespace

std::optional<uint64_t> insertStops(Function &kernel, const MeetingPoints &meetings,
                                    FrameLayout &frame, Optimizer &optimizer) {
  const SmallVector<Yield> yields = findYields(kernel);
  if (yields.empty() && !callsPrimitive(kernel, Primitive::Stop)) return std::nullopt;
  const uint64_t offset = frame.reserve(4, Align(4));
  const ApartFlag flag(offset);

  SmallVector<AllocaInst *> counters;
  for (const Yield &yield : yields)
    counters.push_back(insertYield(yield, meetings.empty() ? nullptr : &flag));
  DominatorTree dominators(kernel);
  PromoteMemToReg(counters, dominators);

  for (auto [place, stop] : findJoins(kernel, meetings)) {
    IRBuilder<> builder(place);
    stopIf(builder, stop == Stop::Cut ? builder.getFalse() : flag.isSet(builder), stop);
  }
  optimizer.normalizeControlFlow(kernel);
  return offset;
}

} // namespace trefoil::compiler
