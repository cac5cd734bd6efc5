#include "compiler/spirv/conventions.h"

#include "compiler/library/spir.h"
#include "compiler/spirv/bypassed.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/TargetParser/Triple.h>

namespace trefoil::compiler::spirv {
namespace {

using namespace llvm;

FastMathFlags freedomOf(const Module &module, bool unsafeMath) {
  FastMathFlags freedom;
  if (unsafeMath) freedom.setFast();
  // The translator notes whether no kernel has ContractionOff. A library's callers are unknown.
  if (module.getNamedMetadata("opencl.enable.FP_CONTRACT") && any_of(module, spir::isKernel))
    freedom.setAllowContract();
  return freedom;
}

/// As for source, infinities and NaN keep their meaning.
void grant(Instruction &operation, FastMathFlags freedom) {
  freedom |= operation.getFastMathFlags();
  freedom.setNoNaNs(false);
  freedom.setNoInfs(false);
  operation.copyFastMathFlags(freedom);
}

/// LLVM would call the C library for each lane.
void callFmod(Instruction &remainder) {
  Type *type = remainder.getType();
  const std::string symbol =
      mangled("fmod", mangled(type) + (type->isVectorTy() ? "S_" : mangled(type)));
  CallInst *call =
      IRBuilder<>(&remainder)
          .CreateCall(remainder.getModule()->getOrInsertFunction(symbol, type, type, type),
                      {remainder.getOperand(0), remainder.getOperand(1)});
  remainder.replaceAllUsesWith(call);
  remainder.eraseFromParent();
}

void adoptAttributes(Function &function) {
  if (function.isIntrinsic()) return;
  function.setDoesNotThrow();
  function.setConvergent();
  if (spir::isKernel(function))
    function.addFnAttr("uniform-work-group-size", "false");
  else
    function.setCallingConv(CallingConv::SPIR_FUNC);
  for (User *user : function.users())
    if (auto *call = dyn_cast<CallInst>(user)) call->setCallingConv(function.getCallingConv());
}

} // namespace

void adoptClangConventions(Module &module, bool unsafeMath) {
  module.setTargetTriple(Triple("spir64-unknown-unknown"));
  module.setDataLayout(module.getTargetTriple().computeDataLayout());

  const FastMathFlags freedom = freedomOf(module, unsafeMath);
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      if (isa<FPMathOperator>(instruction)) grant(instruction, freedom);
      if (instruction.getOpcode() == Instruction::FRem) callFmod(instruction);
    }
  for_each(module, adoptAttributes);

  // LLVM's linker would drop a link-once definition that nothing uses yet.
  for (GlobalValue &value : module.global_values())
    if (value.hasLinkOnceODRLinkage()) value.setLinkage(GlobalValue::WeakODRLinkage);
  for (GlobalVariable &variable : module.globals()) {
    variable.setConstant(variable.getAddressSpace() == kConstant);
    if (!variable.getAlign() && variable.getValueType()->isSized())
      variable.setAlignment(module.getDataLayout().getABITypeAlign(variable.getValueType()));
  }
  for (NamedMDNode &metadata : make_early_inc_range(module.named_metadata()))
    metadata.eraseFromParent();
}

} // namespace trefoil::compiler::spirv
