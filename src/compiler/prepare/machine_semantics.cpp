#include "compiler/prepare/machine_semantics.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Optimised code, such as the library's or a SPIR-V module's, has more flags than `nsw` that were
/// concluded from it.
void letWrap(Instruction &instruction) {
  if (isa<OverflowingBinaryOperator, TruncInst, PossiblyNonNegInst, ICmpInst>(instruction))
    instruction.dropPoisonGeneratingFlags();
  if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
      call && call->getIntrinsicID() == Intrinsic::abs)
    call->setArgOperand(1, ConstantInt::getFalse(call->getContext()));
}

void allowAnyAlignment(Instruction &instruction) {
  if (isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic())
    setLoadStoreAlignment(&instruction, Align(1));
  if (auto *call = dyn_cast<CallInst>(&instruction)) {
    call->removeRetAttr(Attribute::Alignment);
    for (unsigned index = 0; index < call->arg_size(); ++index)
      if (!call->isByValArgument(index)) call->removeParamAttr(index, Attribute::Alignment);
  }
}

} // namespace

void adoptMachineSemantics(Function &function) {
  function.removeRetAttr(Attribute::Alignment);
  for (Argument &argument : function.args())
    if (!argument.hasByValAttr()) argument.removeAttr(Attribute::Alignment);
  for (Instruction &instruction : instructions(function)) {
    letWrap(instruction);
    allowAnyAlignment(instruction);
  }
}

} // namespace trefoil::compiler
