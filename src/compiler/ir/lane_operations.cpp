#include "compiler/ir/lane_operations.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr StringLiteral kPrefix = "__trefoil_lanes_";

// In the order of `LaneOperation`.
constexpr StringLiteral kNames[] = {"sync",   "meet",      "ballot",    "shuffle",
                                    "reduce", "inclusive", "exclusive", "clusters"};

/// The functions are overloaded, so their names are mangled.
std::optional<LaneOperation> operationOf(const Function &function) {
  if (function.isIntrinsic() || !function.isDeclaration()) return std::nullopt;
  StringRef rest = function.getName().split(kPrefix).second;
  const auto *found = find_if(kNames, [&](StringRef name) { return rest.starts_with(name); });
  if (found == std::end(kNames)) return std::nullopt;
  return static_cast<LaneOperation>(found - std::begin(kNames));
}

void annotate(Function &declaration, LaneOperation operation) {
  declaration.setConvergent();
  declaration.setDoesNotThrow();
  declaration.setWillReturn();
  if (operation != LaneOperation::Sync) declaration.setOnlyAccessesInaccessibleMemory();
}

} // namespace

std::optional<LaneOperation> asLaneOperation(const Value *value) {
  const auto *call = dyn_cast<CallInst>(value);
  return call && call->getCalledFunction() ? operationOf(*call->getCalledFunction()) : std::nullopt;
}

CallInst *callLaneOperation(IRBuilderBase &builder, LaneOperation operation,
                            ArrayRef<Value *> operands) {
  const auto types = map_to_vector(operands, std::mem_fn(&Value::getType));
  Type *result = types.empty() ? builder.getVoidTy() : types.front();
  std::string name = (kPrefix + kNames[static_cast<unsigned>(operation)] + ".").str();
  raw_string_ostream(name) << *result;
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, FunctionType::get(result, types, /*isVarArg=*/false));
  annotate(*cast<Function>(callee.getCallee()), operation);
  return builder.CreateCall(callee, operands);
}

void annotateLaneOperations(Module &module) {
  for (Function &function : module)
    if (std::optional<LaneOperation> operation = operationOf(function))
      annotate(function, *operation);
}

} // namespace trefoil::compiler
