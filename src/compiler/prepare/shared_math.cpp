#include "compiler/prepare/shared_math.h"

#include "compiler/analysis/loop_walks.h"
#include "compiler/ir/markers.h"
#include "compiler/prepare/float_freedom.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <map>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// In instructions. Anything shorter costs little more than a call.
constexpr unsigned kShortestSharedFunction = 16;
/// Inlined calls overlap and share work, so this many always are.
constexpr uint64_t kMaxInlinedCalls = 64;
constexpr uint64_t kFewestSharingCalls = 4;

struct Call {
  CallInst *instruction;
  uint64_t copies = 1; ///< Once loops are unrolled as the program asks.
  unsigned depth = 0;  ///< In the loops that are left then.
};

Call locate(CallInst &instruction, LoopWalks &walks) {
  Call call{&instruction};
  for (const Loop *loop = walks.loops.getLoopFor(instruction.getParent()); loop;
       loop = loop->getParentLoop()) {
    const uint64_t trips = hasUnrollTransformation(loop) == TM_ForcedByUser
                               ? walks.evolution.getSmallConstantTripCount(loop)
                               : 0;
    const uint64_t asked = getOptionalIntLoopAttribute(loop, "llvm.loop.unroll.count").value_or(0);
    if (trips != 0 && (asked == 0 || asked + 1 >= trips))
      call.copies = std::min(call.copies * trips, 2 * kMaxInlinedCalls);
    else
      ++call.depth;
  }
  return call;
}

/// Tells whether constant arguments leave little of a function, as in `pow(x, 2)`.
class ConstantTrials {
public:
  explicit ConstantTrials(Optimizer &optimizer) : optimizer(optimizer) {}

  bool leaveLittle(CallInst &call) {
    if (none_of(call.args(), IsaPred<Constant>)) return false;
    SmallVector<Constant *, 4> operands;
    for (Value *operand : call.operands())
      operands.push_back(dyn_cast<Constant>(operand));
    const auto [outcome, isNew] = outcomes.try_emplace(operands);
    if (isNew)
      outcome->second = sizeWith(*call.getCalledFunction(), operands) < kShortestSharedFunction;
    return outcome->second;
  }

private:
  unsigned sizeWith(Function &function, ArrayRef<Constant *> constants) {
    Function *trial = Function::Create(function.getFunctionType(), Function::InternalLinkage, "",
                                       function.getParent());
    ValueToValueMapTy values;
    for (auto [from, to, constant] : zip_first(function.args(), trial->args(), constants))
      values[&from] = constant ? static_cast<Value *>(constant) : &to;
    SmallVector<ReturnInst *> returns;
    CloneAndPruneFunctionInto(trial, &function, values, /*ModuleLevelChanges=*/false, returns);
    optimizer.run(*trial, "dce");
    const unsigned size = trial->getInstructionCount();
    trial->eraseFromParent();
    return size;
  }

  Optimizer &optimizer;
  std::map<SmallVector<Constant *, 4>, bool> outcomes;
};

/// The calls in the deepest loops run most often, so they get the room for inlining.
void dropHottest(SmallVector<Call> &calls) {
  std::map<unsigned, uint64_t, std::greater<>> copiesByDepth;
  for (const Call &call : calls)
    copiesByDepth[call.depth] += call.copies;
  uint64_t inlined = 0;
  for (const auto [depth, copies] : copiesByDepth) {
    inlined += copies;
    if (inlined > kMaxInlinedCalls) {
      erase_if(calls, [&](const Call &call) { return call.depth > depth; });
      return;
    }
  }
  calls.clear();
}

void dropRareFunctions(SmallVector<Call> &calls) {
  DenseMap<const Function *, uint64_t> copies;
  for (const Call &call : calls)
    copies[call.instruction->getCalledFunction()] += call.copies;
  erase_if(calls, [&](const Call &call) {
    return copies[call.instruction->getCalledFunction()] < kFewestSharingCalls;
  });
}

/// Not the default of a switch that lists all its cases, which goes when the switch is lowered.
bool isWayOut(const BasicBlock &block) {
  const BasicBlock *before = block.getSinglePredecessor();
  const auto *choice = before ? dyn_cast<SwitchInst>(before->getTerminator()) : nullptr;
  return succ_empty(&block) &&
         !(choice && choice->getDefaultDest() == &block && isa<UnreachableInst>(block.front()));
}

bool isNumber(const Type *type) { return type->isIntegerTy() || type->isFloatingPointTy(); }

} // namespace

bool isScalarMath(const Function &function) {
  return function.doesNotAccessMemory() && function.willReturn() && !belongsToProgram(function) &&
         !asLaneCall(function) && function.getReturnType()->isFloatingPointTy() &&
         all_of(function.getFunctionType()->params(), isNumber);
}

bool isLongMath(const Function &function) {
  return isScalarMath(function) && !hasFloatingPointFreedom(function) &&
         function.getInstructionCount() >= kShortestSharedFunction &&
         none_of(instructions(function), IsaPred<AllocaInst>) && count_if(function, isWayOut) == 1;
}

SmallVector<CallInst *> chooseSharedMathCalls(Function &kernel, Optimizer &optimizer) {
  SmallVector<Call> calls;
  LoopWalks walks(kernel);
  for (Function &function : *kernel.getParent())
    if (isLongMath(function))
      for (User *user : function.users())
        if (auto *call = dyn_cast<CallInst>(user); call && call->getFunction() == &kernel)
          calls.push_back(locate(*call, walks));
  dropHottest(calls);
  ConstantTrials trials(optimizer);
  erase_if(calls, [&](const Call &call) { return trials.leaveLittle(*call.instruction); });
  dropHottest(calls);
  dropRareFunctions(calls);
  return to_vector(map_range(calls, std::mem_fn(&Call::instruction)));
}

} // namespace trefoil::compiler
