#include "compiler/workgroup/stops.h"

#include "compiler/analysis/control_tree.h"
#include "compiler/analysis/lane_operations.h"
#include "compiler/analysis/primitives.h"
#include "compiler/analysis/waiting_loops.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// The rounds between two yields. After its first, a loop runs in code that knows less of its
/// lanes, so one that is unlikely to wait gets many.
unsigned patienceOf(Wait kind) {
  if (kind == Wait::Contest) return 1;
  return kind == Wait::Poll ? 64 : 1 << 14;
}

bool isLaneOperation(const Instruction &instruction) {
  return asLaneOperation(&instruction).has_value();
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
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  SmallVector<Yield> yields;
  for (Instruction &mark : make_early_inc_range(instructions(kernel))) {
    if (!isPrimitive(&mark, Primitive::Wait)) continue;
    const Loop *loop = loops.getLoopFor(mark.getParent());
    if (loop && Wait(asPrimitive(&mark)->dimension) != Wait::AtBarrier)
      yields.push_back({&mark, loop->getLoopPreheader()->getTerminator()});
    else
      mark.eraseFromParent();
  }
  return yields;
}

/// Gives the variable that counts the rounds.
AllocaInst *insertYield(const Yield &yield, const ApartFlag *flag) {
  const auto kind = Wait(asPrimitive(yield.mark)->dimension);
  IRBuilder<> builder(&*yield.mark->getFunction()->getEntryBlock().begin());
  AllocaInst *counter = builder.CreateAlloca(builder.getInt32Ty());
  IRBuilder<>(yield.beforeLoop).CreateStore(builder.getInt32(0), counter);

  builder.SetInsertPoint(yield.mark);
  Value *rounds = builder.CreateLoad(builder.getInt32Ty(), counter);
  builder.CreateStore(builder.CreateAdd(rounds, builder.getInt32(1)), counter);
  Value *isTired = builder.CreateICmpEQ(rounds, builder.getInt32(patienceOf(kind)));
  // Within the loop, as the ways out of it may run in any order.
  if (flag) flag->setIf(builder, isTired);
  stopIf(builder, isTired, kind == Wait::Contest ? Stop::Contest : Stop::Yield);
  builder.CreateStore(builder.getInt32(1), counter);
  yield.mark->eraseFromParent();
  return counter;
}

/// Walks the kernel in the order in which lanes would run it together.
class JoinFinder {
public:
  explicit JoinFinder(Function &kernel) : control(kernel) {
    for (BasicBlock *block : control.blocks())
      if (any_of(*block, isLaneOperation)) noteLoopsAround(block, withLaneOperations);
    for (BasicBlock *block : control.blocksByLoop())
      visit(*block);
  }

  /// Each goes before its instruction.
  SmallVector<std::pair<Instruction *, Stop>> found;

private:
  using Loops = SmallPtrSet<const Loop *, 8>;

  struct Arrival {
    SmallPtrSet<const Value *, 4> starts; ///< The last stops. Null stands for any barrier.
    bool isApart = false;                 ///< Lanes that belong together may come one by one.
  };

  void noteLoopsAround(const BasicBlock *block, Loops &noted) const {
    for (const Loop *loop = control.loops().getLoopFor(block); loop && noted.insert(loop).second;)
      loop = loop->getParentLoop();
  }

  Arrival arrivalAt(const BasicBlock &block) {
    if (block.isEntryBlock()) return {{nullptr}};
    Arrival arrival;
    for (const BasicBlock *predecessor : predecessors(&block)) {
      const Arrival &before = atEnd[predecessor];
      arrival.starts.insert_range(before.starts);
      arrival.isApart |= before.isApart;
      for (const Loop *left = control.loops().getLoopFor(predecessor);
           left && !left->contains(&block); left = left->getParentLoop())
        arrival.isApart |= withStops.contains(left);
    }
    arrival.isApart |= arrival.starts.size() > 1;
    return arrival;
  }

  void visit(BasicBlock &block) {
    Arrival arrival = arrivalAt(block);
    const auto passStop = [&](Instruction &place, Stop stop) {
      arrival = {{&place}, stop != Stop::Join};
      noteLoopsAround(&block, withStops);
    };
    const auto addStop = [&](Instruction &place, Stop stop) {
      found.emplace_back(&place, stop);
      passStop(place, stop);
    };

    if (arrival.starts.size() > kMaxCopies) addStop(*block.getFirstInsertionPt(), Stop::Cut);
    for (Instruction &instruction : block) {
      if (isPrimitive(&instruction, Primitive::Barrier)) arrival = {{nullptr}};
      if (isPrimitive(&instruction, Primitive::Stop)) passStop(instruction, Stop::Yield);
      if (isLaneOperation(instruction) && arrival.isApart) addStop(instruction, Stop::Join);
    }
    // Lanes begin each round of a loop with lane operations together.
    const auto needsJoin = [&](const BasicBlock *next) {
      const Loop *loop = control.loops().getLoopFor(next);
      return withLaneOperations.contains(loop) && loop->getHeader() == next &&
             (loop->contains(&block) ? withStops.contains(loop) : arrival.isApart);
    };
    if (any_of(successors(&block), needsJoin)) addStop(*block.getTerminator(), Stop::Join);
    atEnd[&block] = std::move(arrival);
  }

  ControlTree control;
  Loops withLaneOperations, withStops;
  DenseMap<const BasicBlock *, Arrival> atEnd;
};

} // namespace

std::optional<uint64_t> insertStops(Function &kernel, FrameLayout &frame, Optimizer &optimizer) {
  const SmallVector<Yield> yields = findYields(kernel);
  if (yields.empty()) return std::nullopt;
  const uint64_t offset = frame.reserve(4, Align(4));
  const ApartFlag flag(offset);
  const bool hasJoins = any_of(instructions(kernel), isLaneOperation);

  SmallVector<AllocaInst *> counters;
  for (const Yield &yield : yields)
    counters.push_back(insertYield(yield, hasJoins ? &flag : nullptr));
  DominatorTree dominators(kernel);
  PromoteMemToReg(counters, dominators);

  for (auto [place, stop] : JoinFinder(kernel).found) {
    IRBuilder<> builder(place);
    stopIf(builder, stop == Stop::Join ? flag.isSet(builder) : builder.getFalse(), stop);
  }
  optimizer.normalizeControlFlow(kernel);
  return offset;
}

} // namespace trefoil::compiler
