// Calls of shared math functions: each function is widened once, and takes the caller's mask.
#include "compiler/ir/markers.h"
#include "compiler/vectorize/linearizer.h"
#include "compiler/vectorize/widen.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// The result takes a vector for each parameter, then one bit for each active lane.
Function *widenFunction(Function &scalar, const Gang &caller, const Twine &name) {
  SmallVector<Type *> parameters;
  for (Type *type : scalar.getFunctionType()->params())
    parameters.push_back(caller.vectorType(type));
  parameters.push_back(Type::getInt64Ty(scalar.getContext()));
  Function *wide = Function::Create(
      FunctionType::get(caller.vectorType(scalar.getReturnType()), parameters, false),
      Function::InternalLinkage, name, scalar.getParent());
  caller.options.target.applyTo(*wide);
  wide->setDoesNotAccessMemory();
  wide->setWillReturn();
  wide->addFnAttr(kWidenedMathAttribute);

  const GangOptions options{.target = caller.options.target,
                            .lanes = Neighbours::inCall(caller.width),
                            .smallBuffers = caller.options.smallBuffers};
  const LaneShapes shapes(scalar, options.lanes);
  Gang gang(*wide, shapes, options);
  IRBuilder<> &builder = gang.builder;
  for (auto [from, to] : zip_first(scalar.args(), wide->args()))
    gang.defineVectors(&from, {&to});
  Value *bits = builder.CreateTrunc(wide->getArg(scalar.arg_size()), builder.getIntNTy(gang.width));
  gang.mask = gang.maskOf(builder.CreateBitCast(bits, gang.vectorType(builder.getInt1Ty())));
  linearize(scalar, gang);
  builder.CreateRet(gang.vector(find_if(instructions(scalar), IsaPred<ReturnInst>)->getOperand(0)));
  EliminateUnreachableBlocks(*wide);
  return wide;
}

} // namespace

Components widenMathCall(Gang &gang, CallInst &call) {
  Function &scalar = *call.getCalledFunction();
  const std::string name = (scalar.getName() + ".lanes" + Twine(gang.width)).str();
  Function *wide = scalar.getParent()->getFunction(name);
  if (!wide) wide = widenFunction(scalar, gang, name);

  SmallVector<Value *, 4> arguments;
  for (Value *argument : call.args())
    arguments.push_back(gang.vector(argument));
  arguments.push_back(
      gang.builder.CreateZExt(gang.bitsOf(gang.mask.lanes), gang.builder.getInt64Ty()));
  return {gang.builder.CreateCall(wide, arguments)};
}

} // namespace trefoil::compiler
