#include "compiler/check/unwritten_values.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace trefoil::compiler::check {
namespace {

SmallPtrSet<const Value *, 32> findDerivedValues(const Traces &traces) {
  SmallPtrSet<const Value *, 32> derived;
  SmallVector<const Value *> work(make_first_range(traces));
  while (!work.empty())
    for (const User *user : work.pop_back_val()->users())
      if (passesTraces(*cast<Instruction>(user)) && derived.insert(user).second)
        work.push_back(user);
  return derived;
}

Value *either(IRBuilder<> &builder, Value *first, Value *second) {
  if (!first || !second || first == second) return first ? first : second;
  return builder.CreateBinaryIntrinsic(Intrinsic::umax, first, second);
}

} // namespace

bool passesTraces(const Instruction &instruction) {
  return !instruction.mayReadOrWriteMemory() && !instruction.getType()->isVoidTy();
}

void propagateTraces(Function &kernel, Traces &traces) {
  SmallPtrSet<const Value *, 32> derived = findDerivedValues(traces);
  Value *none = IRBuilder<>(kernel.getContext()).getInt64(0);
  auto traceOf = [&](const Value *value) { return traces.lookup_or(value, none); };

  SmallVector<PHINode *> phis;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel))
    for (Instruction &instruction : *block) {
      if (!derived.contains(&instruction)) continue;
      IRBuilder<> builder(&instruction);
      Value *trace = nullptr;
      auto *select = dyn_cast<SelectInst>(&instruction);
      if (auto *phi = dyn_cast<PHINode>(&instruction)) {
        trace = builder.CreatePHI(none->getType(), phi->getNumIncomingValues());
        phis.push_back(phi);
      } else if (select && !select->getCondition()->getType()->isVectorTy()) {
        // A spoiled condition may be anything, poison too.
        Value *chosen =
            builder.CreateSelect(builder.CreateFreeze(select->getCondition()),
                                 traceOf(select->getTrueValue()), traceOf(select->getFalseValue()));
        trace = either(builder, traces.lookup(select->getCondition()), chosen);
      } else {
        for (const Value *operand : instruction.operands())
          trace = either(builder, trace, traces.lookup(operand));
      }
      traces[&instruction] = trace;
    }
  for (PHINode *phi : phis)
    for (auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks()))
      cast<PHINode>(traces[phi])->addIncoming(traceOf(value), block);
}

} // namespace trefoil::compiler::check
