#include "compiler/analysis/outputs.h"

#include "compiler/analysis/adjacent_accesses.h"
#include "compiler/ir/lane_operations.h"
#include "compiler/ir/markers.h"
#include "compiler/ir/primitives.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

using namespace llvm;

namespace trefoil::compiler {
namespace {

bool maySignal(const Instruction &instruction) {
  if (instruction.isAtomic() || instruction.isVolatile()) return true;
  if (const std::optional<PrimitiveCall> call = asPrimitive(&instruction))
    return call->primitive == Primitive::Wait;
  return isa<CallInst>(instruction) && instruction.mayWriteToMemory() &&
         !isa<IntrinsicInst>(instruction) && !asLaneOperation(&instruction) &&
         !sharedMathCalledBy(instruction) && asLaneCall(instruction) != LaneCall::SlowPath;
}

/// None if anything else is done with the pointer.
SmallVector<const StoreInst *> storesThrough(const Value &pointer) {
  SmallVector<const StoreInst *> stores;
  SmallSetVector<const Value *, 16> pointers;
  pointers.insert(&pointer);
  for (size_t i = 0; i < pointers.size(); ++i)
    for (const User *user : pointers[i]->users()) {
      const auto *store = dyn_cast<StoreInst>(user);
      if (isa<GetElementPtrInst, PHINode, SelectInst, FreezeInst>(user))
        pointers.insert(user);
      else if (store && store->getValueOperand() != pointers[i])
        stores.push_back(store);
      else if (!isa<ICmpInst>(user))
        return {};
    }
  return stores;
}

} // namespace

bool Outputs::contain(const Value *pointer) const {
  SmallVector<const Value *, 2> objects;
  getUnderlyingObjects(pointer, objects, nullptr, kMaxPointerSteps);
  return !objects.empty() && all_of(objects, [&](const Value *object) {
    const auto *argument = dyn_cast<Argument>(object);
    return argument && has(argument->getArgNo());
  });
}

Outputs findOutputs(const Function &kernel, const LoopInfo &loops) {
  Outputs outputs;
  if (any_of(instructions(kernel), maySignal)) return outputs;
  for (const Argument &argument : kernel.args()) {
    if (argument.getArgNo() >= 64 ||
        argument.getType() != PointerType::get(kernel.getContext(), kGlobal))
      continue;
    for (const StoreInst *store : storesThrough(argument)) {
      outputs.arguments |= uint64_t(1) << argument.getArgNo();
      outputs.bytesPerItem +=
          loops.getLoopFor(store->getParent()) ? INFINITY : double(bytesOf(*store));
    }
  }
  return outputs;
}

} // namespace trefoil::compiler
