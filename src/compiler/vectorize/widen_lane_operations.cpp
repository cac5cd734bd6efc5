// Sub-group operations as shuffles and arithmetic on whole vectors.
#include "compiler/vectorize/widen.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Permuting n registers takes n * n instructions. Beyond this, loads from memory are quicker.
constexpr unsigned kMaxPermutedRegisters = 4;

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

Value *slice(IRBuilder<> &builder, Value *vector, unsigned first, unsigned count) {
  return builder.CreateShuffleVector(vector, createSequentialMask(first, count, 0));
}

Value *loadLane(IRBuilder<> &builder, Value *memory, Type *element, Value *lane) {
  return builder.CreateLoad(element, builder.CreateGEP(element, memory, lane));
}

/// The back end reads a variable lane through the stack, and would store the vector in each round
/// of a loop. This stores it once, where it is computed.
Value *readLaneInLoop(Gang &gang, Instruction &vector, Value *lane) {
  AllocaInst *memory = gang.newVariable(vector.getType(), "lanes");
  IRBuilder<>(vector.getParent()->getTerminator()).CreateStore(&vector, memory);
  return loadLane(gang.builder, memory, vector.getType()->getScalarType(), lane);
}

Value *broadcast(Gang &gang, CallInst &call) {
  Value *source = call.getArgOperand(0);
  if (gang.shapes.isUniform(source)) return gang.scalar(source);
  IRBuilder<> &builder = gang.builder;
  Value *lane = builder.CreateAnd(gang.scalar(call.getArgOperand(1)), gang.width - 1);
  const Loop *loop = gang.shapes.control().loops().getLoopFor(call.getParent());
  bool walksLanes =
      loop && loop->isLoopInvariant(source) && !loop->isLoopInvariant(call.getArgOperand(1));
  Components components = gang.vectors(source);
  for (Value *&component : components) {
    auto *vector = dyn_cast<Instruction>(component);
    component =
        builder.CreateFreeze(walksLanes && vector ? readLaneInLoop(gang, *vector, lane)
                                                  : builder.CreateExtractElement(component, lane));
  }
  return joinComponents(builder, call.getType(), components);
}

Value *buildByIndex(IRBuilder<> &builder, Type *type, Value *indices,
                    function_ref<Value *(Value *)> elementAt) {
  Value *result = PoisonValue::get(type);
  for (unsigned lane = 0; lane < cast<FixedVectorType>(type)->getNumElements(); ++lane)
    result = builder.CreateInsertElement(
        result, elementAt(builder.CreateExtractElement(indices, lane)), lane);
  return result;
}

/// LLVM has no permutation by a vector of indices, but its back ends find one in this form, if the
/// indices are constant or the source is one register.
Value *permuteAtOnce(IRBuilder<> &builder, Value *source, Value *indices) {
  return buildByIndex(builder, source->getType(), indices,
                      [&](Value *index) { return builder.CreateExtractElement(source, index); });
}

/// Each register of the result is a blend of permutations of all registers of the source.
Value *permuteByRegister(Gang &gang, Value *source, Value *indices, unsigned lanes) {
  IRBuilder<> &builder = gang.builder;
  Components registers;
  for (unsigned to = 0; to < gang.width; to += lanes) {
    Value *wanted = slice(builder, indices, to, lanes);
    Value *within = builder.CreateAnd(wanted, lanes - 1);
    Value *blend = permuteAtOnce(builder, slice(builder, source, 0, lanes), within);
    for (unsigned from = lanes; from < gang.width; from += lanes)
      blend = builder.CreateSelect(
          builder.CreateICmpSGE(wanted, ConstantInt::get(wanted->getType(), from)),
          permuteAtOnce(builder, slice(builder, source, from, lanes), within), blend);
    registers.push_back(blend);
  }
  return concatenateVectors(builder, registers);
}

Value *permuteThroughMemory(Gang &gang, Value *source, Value *indices) {
  IRBuilder<> &builder = gang.builder;
  AllocaInst *memory = gang.spillSlot(0, source->getType());
  builder.CreateAlignedStore(source, memory, memory->getAlign());
  return buildByIndex(builder, source->getType(), indices, [&](Value *index) {
    return loadLane(builder, memory, source->getType()->getScalarType(), index);
  });
}

Components permute(Gang &gang, CallInst &call) {
  Value *indices = gang.vector(call.getArgOperand(1));
  if (!isa<Constant>(indices)) indices = gang.builder.CreateFreeze(indices);
  indices = gang.builder.CreateAnd(indices, gang.width - 1);
  unsigned lanes = gang.options.target.vectorBits / call.getType()->getScalarSizeInBits();
  Components components = frozenVectors(gang, call.getArgOperand(0));
  for (Value *&component : components) {
    if (isa<Constant>(indices) || gang.width <= lanes)
      component = permuteAtOnce(gang.builder, component, indices);
    else if (gang.width <= kMaxPermutedRegisters * lanes)
      component = permuteByRegister(gang, component, indices, lanes);
    else
      component = permuteThroughMemory(gang, component, indices);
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
      values = combine(slice(builder, values, 0, half), slice(builder, values, half, half));
    return builder.CreateExtractElement(values, uint64_t(0));
  }

  Value *scan(bool isExclusive) {
    // Lanes below the reach keep their values. Zeros shifted into them would become an `expand`,
    // which some CPUs make wait for the register's last value, and so for the gang before.
    for (unsigned reach = 1; reach < gang.width; reach *= 2)
      values = builder.CreateSelect(lanesFrom(reach), combine(rotatedUp(reach), values), values);
    return isExclusive ? builder.CreateSelect(lanesFrom(1), rotatedUp(1), identity) : values;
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
  Value *rotatedUp(unsigned lanes) {
    return builder.CreateShuffleVector(values, values,
                                       createSequentialMask(gang.width - lanes, gang.width, 0));
  }

  Value *lanesFrom(unsigned first) {
    return builder.CreateICmpUGE(gang.ramp(builder.getInt32Ty()),
                                 gang.splat(builder.getInt32(first)));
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
  case LaneOperation::Meet:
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
