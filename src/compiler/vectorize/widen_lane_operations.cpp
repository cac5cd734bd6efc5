// Sub-group operations as shuffles and arithmetic on whole vectors.
#include "compiler/vectorize/widen.h"

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Idle lanes may hold poison, which must not spread to the others.
Components frozenVectors(Gang &gang, Value *original) {
  Components vectors = gang.vectors(original);
  for (Value *&vector : vectors)
    vector = gang.builder.CreateFreeze(vector);
  return vectors;
}

Value *ballot(Gang &gang, CallInst &call) {
  Value *holds = frozenVectors(gang, call.getArgOperand(0)).front();
  return gang.builder.CreateZExt(gang.bitsOf(gang.builder.CreateAnd(holds, gang.mask.lanes)),
                                 call.getType());
}

Value *broadcast(Gang &gang, CallInst &call) {
  Value *source = call.getArgOperand(0);
  if (gang.shapes.isUniform(source)) return gang.scalar(source);
  Value *lane = gang.builder.CreateAnd(gang.scalar(call.getArgOperand(1)), gang.width - 1);
  Components components = frozenVectors(gang, source);
  for (Value *&component : components)
    component = gang.builder.CreateExtractElement(component, lane);
  return joinComponents(gang.builder, call.getType(), components);
}

/// LLVM has no permutation by a vector of indices, but its back ends find one in this form.
Components permute(Gang &gang, CallInst &call) {
  IRBuilder<> &builder = gang.builder;
  Value *indices =
      builder.CreateAnd(frozenVectors(gang, call.getArgOperand(1)).front(), gang.width - 1);
  Components components = frozenVectors(gang, call.getArgOperand(0));
  for (Value *&component : components) {
    Value *source = std::exchange(component, PoisonValue::get(component->getType()));
    for (unsigned lane = 0; lane < gang.width; ++lane) {
      Value *from = builder.CreateExtractElement(indices, lane);
      component =
          builder.CreateInsertElement(component, builder.CreateExtractElement(source, from), lane);
    }
  }
  return components;
}

/// Reductions and scans, in steps that double their reach.
class Combiner {
public:
  Combiner(Gang &gang, CallInst &call)
      : gang(gang), builder(gang.builder), identity(gang.vector(call.getArgOperand(1))),
        kind(LaneOperator(cast<ConstantInt>(call.getArgOperand(2))->getZExtValue())),
        values(
            builder.CreateSelect(gang.mask.lanes, gang.vector(call.getArgOperand(0)), identity)) {}

  Value *reduce() {
    for (unsigned half = gang.width / 2; half > 0; half /= 2)
      values = combine(builder.CreateShuffleVector(values, createSequentialMask(0, half, 0)),
                       builder.CreateShuffleVector(values, createSequentialMask(half, half, 0)));
    return builder.CreateExtractElement(values, uint64_t(0));
  }

  Value *scan(bool isExclusive) {
    if (isExclusive) values = movedUp(1);
    for (unsigned reach = 1; reach < gang.width; reach *= 2)
      values = combine(movedUp(reach), values);
    return values;
  }

  Value *reduceClusters(Value *sizes) {
    for (unsigned reach = 1; reach < gang.width; reach *= 2) {
      SmallVector<int, 16> partners;
      for (unsigned lane = 0; lane < gang.width; ++lane)
        partners.push_back(int(lane ^ reach));
      values = builder.CreateSelect(
          builder.CreateICmpUGT(sizes, ConstantInt::get(sizes->getType(), reach)),
          combine(values, builder.CreateShuffleVector(values, partners)), values);
    }
    return values;
  }

private:
  Value *movedUp(unsigned lanes) {
    return builder.CreateShuffleVector(identity, values,
                                       createSequentialMask(gang.width - lanes, gang.width, 0));
  }

  Value *combine(Value *a, Value *b) {
    bool isFloat = a->getType()->isFPOrFPVectorTy();
    auto call = [&](Intrinsic::ID id) { return builder.CreateBinaryIntrinsic(id, a, b); };
    switch (kind) {
    case LaneOperator::Add: return isFloat ? builder.CreateFAdd(a, b) : builder.CreateAdd(a, b);
    case LaneOperator::Multiply:
      return isFloat ? builder.CreateFMul(a, b) : builder.CreateMul(a, b);
    case LaneOperator::And: return builder.CreateAnd(a, b);
    case LaneOperator::Or: return builder.CreateOr(a, b);
    case LaneOperator::Xor: return builder.CreateXor(a, b);
    case LaneOperator::Min: return call(isFloat ? Intrinsic::minnum : Intrinsic::smin);
    case LaneOperator::Max: return call(isFloat ? Intrinsic::maxnum : Intrinsic::smax);
    case LaneOperator::UMin: return call(Intrinsic::umin);
    case LaneOperator::UMax: break;
    }
    return call(Intrinsic::umax);
  }

  Gang &gang;
  IRBuilder<> &builder;
  Value *identity;
  LaneOperator kind;
  Value *values;
};

} // namespace

void widenLaneOperation(Gang &gang, CallInst &call, LaneOperation operation) {
  switch (operation) {
  case LaneOperation::Sync: return; // Lanes are in step anyway.
  case LaneOperation::Ballot: return gang.defineScalar(&call, ballot(gang, call));
  case LaneOperation::Shuffle:
    if (gang.shapes.isUniform(&call)) return gang.defineScalar(&call, broadcast(gang, call));
    return gang.defineVectors(&call, permute(gang, call));
  case LaneOperation::Reduce: return gang.defineScalar(&call, Combiner(gang, call).reduce());
  case LaneOperation::Inclusive:
  case LaneOperation::Exclusive:
    return gang.defineVectors(&call,
                              {Combiner(gang, call).scan(operation == LaneOperation::Exclusive)});
  case LaneOperation::Clusters:
    return gang.defineVectors(
        &call, {Combiner(gang, call).reduceClusters(gang.vector(call.getArgOperand(3)))});
  }
}

} // namespace trefoil::compiler
