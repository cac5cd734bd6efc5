#include "compiler/ir/math_calls.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr StringLiteral kSharedMathAttribute = "trefoil-shared-math";
constexpr StringLiteral kWidenedMathAttribute = "trefoil-widened-math";

} // namespace

void markSharedMath(Function &function) { function.addFnAttr(kSharedMathAttribute); }

bool isSharedMath(const Function &function) {
  return function.hasFnAttribute(kSharedMathAttribute);
}

Function *sharedMathCalledBy(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() && isSharedMath(*callee) ? callee : nullptr;
}

void markWidenedMath(Function &function) { function.addFnAttr(kWidenedMathAttribute); }

bool isWidenedMath(const Function &function) {
  return function.hasFnAttribute(kWidenedMathAttribute);
}

} // namespace trefoil::compiler
