#include "compiler/specialize/sub_group_layout.h"

#include "compiler/analysis/lock_step.h"
#include "compiler/ir/lane_operations.h"
#include "compiler/ir/primitives.h"
#include "contract/capabilities.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

Value *below(CallInst *query, uint64_t bound) {
  query->addRangeRetAttr(ConstantRange(APInt(64, 0), APInt(64, bound)));
  return query;
}

Value *linearIdOfRows(IRBuilderBase &builder) {
  Value *id = callPrimitive(builder, Primitive::LocalId, 2);
  for (unsigned d : {1, 0}) {
    id = builder.CreateNUWMul(id, callPrimitive(builder, Primitive::LocalSize, d));
    id = builder.CreateNUWAdd(id, callPrimitive(builder, Primitive::LocalId, d));
  }
  return id;
}

/// The same value, in a form that shows its low bits to be the lane's number.
Value *withLaneBits(IRBuilderBase &builder, Value *linearId, unsigned width) {
  return builder.CreateOr(builder.CreateAnd(linearId, -uint64_t(width)),
                          below(callPrimitive(builder, Primitive::Lane), width), "",
                          /*IsDisjoint=*/true);
}

/// In 32 bits, where vectors divide quickly.
Value *localIdInFlatGroup(IRBuilderBase &builder, unsigned dimension) {
  auto size = [&](unsigned d) {
    return builder.CreateTrunc(callPrimitive(builder, Primitive::LocalSize, d),
                               builder.getInt32Ty());
  };
  Value *id = builder.CreateTrunc(
      below(callPrimitive(builder, Primitive::LinearId), kMaxWorkGroupSize), builder.getInt32Ty());
  for (unsigned d = 0; d < dimension; ++d)
    id = builder.CreateUDiv(id, size(d));
  return builder.CreateZExt(builder.CreateURem(id, size(dimension)), builder.getInt64Ty());
}

void flattenGroups(Function &kernel) {
  replacePrimitives(kernel, [](IRBuilderBase &builder, PrimitiveCall call) -> Value * {
    auto query = [&](Primitive primitive) {
      return callPrimitive(builder, primitive, call.dimension);
    };
    if (call.primitive == Primitive::LocalId) return localIdInFlatGroup(builder, call.dimension);
    if (call.primitive != Primitive::GlobalId) return nullptr;
    Value *group = query(Primitive::GroupId);
    Value *start = builder.CreateNUWMul(group, query(Primitive::EnqueuedLocalSize));
    start = builder.CreateNUWAdd(start, query(Primitive::GlobalOffset));
    return builder.CreateNUWAdd(start, localIdInFlatGroup(builder, call.dimension));
  });
}

GlobalVariable *newGroupSlot(Module &module, unsigned subGroupSize) {
  uint64_t subGroups = subGroupSize ? kMaxWorkGroupSize / subGroupSize : 0;
  Type *type = ArrayType::get(Type::getInt64Ty(module.getContext()), 1 + subGroups);
  return new GlobalVariable(module, type, false, GlobalValue::InternalLinkage,
                            UndefValue::get(type), "group.slot", nullptr,
                            GlobalValue::NotThreadLocal, kLocal);
}

Value *reduceClusters(IRBuilder<> &builder, const CallInst &reduction, unsigned size) {
  SmallVector<Value *, 4> operands(reduction.args());
  operands.push_back(builder.getInt32(size));
  return callLaneOperation(builder, LaneOperation::Clusters, operands);
}

/// A lane operation spans its gang. This gives the same over the caller's run of `size` lanes.
Value *withinSubGroup(CallInst &call, LaneOperation operation, unsigned size, unsigned width) {
  IRBuilder<> builder(&call);
  Value *lane = builder.CreateTrunc(callPrimitive(builder, Primitive::Lane), builder.getInt32Ty());
  Value *first = builder.CreateAnd(lane, ~(size - 1));
  const auto copyWith = [&](unsigned index, Value *operand) {
    Instruction *copy = builder.Insert(call.clone());
    copy->setOperand(index, operand);
    return copy;
  };
  switch (operation) {
  case LaneOperation::Sync:
  case LaneOperation::Meet:
  case LaneOperation::Clusters: return nullptr;
  case LaneOperation::Ballot:
    return builder.CreateAnd(
        builder.CreateLShr(builder.Insert(call.clone()), builder.CreateZExt(first, call.getType())),
        maskTrailingOnes<uint64_t>(size));
  case LaneOperation::Shuffle:
    return copyWith(1, builder.CreateOr(first, builder.CreateAnd(call.getOperand(1), size - 1)));
  case LaneOperation::Reduce: return reduceClusters(builder, call, size);
  case LaneOperation::Inclusive:
  case LaneOperation::Exclusive: break;
  }
  Value *identity = call.getOperand(1), *result = identity;
  for (unsigned start = 0; start < width; start += size) {
    Value *isOwn = builder.CreateICmpEQ(first, builder.getInt32(start));
    Value *scan = copyWith(0, builder.CreateSelect(isOwn, call.getOperand(0), identity));
    result = builder.CreateSelect(isOwn, scan, result);
  }
  return result;
}

void separateSubGroups(Function &kernel, unsigned size, unsigned width) {
  for (Instruction &call : make_early_inc_range(instructions(kernel)))
    if (const std::optional<LaneOperation> operation = asLaneOperation(&call))
      if (Value *result = withinSubGroup(cast<CallInst>(call), *operation, size, width)) {
        call.replaceAllUsesWith(result);
        call.eraseFromParent();
      }
}

} // namespace

void layOutSubGroups(Function &kernel, const Specialization &facts) {
  const unsigned width = facts.requiredWidth();
  if (facts.inLockStep && width > facts.subGroupSize)
    separateSubGroups(kernel, facts.subGroupSize, width);
  if (facts.inWarps) markWhereLanesMeet(kernel);
  GlobalVariable *slot = nullptr;
  replacePrimitives(kernel, [&](IRBuilderBase &builder, PrimitiveCall call) -> Value * {
    switch (call.primitive) {
    case Primitive::SubGroupSize: return builder.getInt64(facts.subGroupSize);
    case Primitive::SubGroupsInGang: return builder.getInt64(width / facts.subGroupSize);
    case Primitive::GroupSlot:
      return slot ? slot : slot = newGroupSlot(*kernel.getParent(), facts.subGroupSize);
    case Primitive::LinearId: {
      Value *id = facts.hasFlatGroups()
                      ? below(callPrimitive(builder, Primitive::LinearId), kMaxWorkGroupSize)
                      : linearIdOfRows(builder);
      return facts.inLockStep ? withLaneBits(builder, id, width) : id;
    }
    default: return nullptr;
    }
  });
  if (facts.hasFlatGroups()) flattenGroups(kernel);
}

} // namespace trefoil::compiler
