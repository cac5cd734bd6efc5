// Says in the user's terms why lanes cannot do something together, and what would let them.
#pragma once

#include "compiler/analysis/lane_shapes.h"
#include "compiler/ir/source_lines.h"
#include "contract/kernel_signature.h"

namespace trefoil::compiler {

struct SlowSpot {
  std::string what;
  std::string cause;
  std::string advice;

  bool operator<(const SlowSpot &other) const {
    return std::tie(advice, what, cause) < std::tie(other.advice, other.what, other.cause);
  }
};

class SlowCauses {
public:
  SlowCauses(const LaneShapes &shapes, const KernelSignature &signature, bool smallBuffers)
      : shapes(shapes), signature(signature), smallBuffers(smallBuffers) {}

  /// Nothing unless the load or store is, or may become, a gather or scatter.
  std::optional<SlowSpot> ofAccess(const llvm::Instruction &access) const;
  SlowSpot ofLaneByLane(const llvm::Instruction &instruction) const;
  SlowSpot ofLoop(const llvm::Loop &loop, bool isInBuiltin) const;

private:
  const std::string &nameOf(const llvm::Argument &argument) const {
    return signature.arguments[argument.getArgNo()].name;
  }
  const llvm::Instruction *findOrigin(const llvm::Value *value) const;
  std::string describeOrigin(const llvm::Instruction &origin) const;
  std::string describeMemory(const llvm::Value *pointer) const;

  const LaneShapes &shapes;
  const KernelSignature &signature;
  bool smallBuffers;
};

} // namespace trefoil::compiler
