#include "compiler/analysis/lane_operations.h"

using namespace llvm;

namespace trefoil::compiler {
namespace {

// In the order of `LaneOperation`.
constexpr StringLiteral kNames[] = {"sync",      "ballot",    "shuffle", "reduce",
                                    "inclusive", "exclusive", "clusters"};

/// The functions are overloaded, so their names are mangled.
std::optional<LaneOperation> operationOf(const Function &function) {
  if (function.isIntrinsic() || !function.isDeclaration()) return std::nullopt;
  StringRef rest = function.getName().split("__trefoil_lanes_").second;
  const auto *found = find_if(kNames, [&](StringRef name) { return rest.starts_with(name); });
  if (found == std::end(kNames)) return std::nullopt;
  return static_cast<LaneOperation>(found - std::begin(kNames));
}

} // namespace

std::optional<LaneOperation> asLaneOperation(const Value *value) {
  const auto *call = dyn_cast<CallInst>(value);
  return call && call->getCalledFunction() ? operationOf(*call->getCalledFunction()) : std::nullopt;
}

void annotateLaneOperations(Module &module) {
  for (Function &function : module) {
    std::optional<LaneOperation> operation = operationOf(function);
    if (!operation) continue;
    function.setConvergent();
    function.setDoesNotThrow();
    function.setWillReturn();
    if (operation != LaneOperation::Sync) function.setOnlyAccessesInaccessibleMemory();
  }
}

} // namespace trefoil::compiler
