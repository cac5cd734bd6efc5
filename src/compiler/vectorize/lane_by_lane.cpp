// The fallback for what cannot be widened: a loop over the active lanes.
#include "compiler/vectorize/widen.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// A vector on the stack, where single lanes are cheap to reach.
class SpilledVector {
public:
  SpilledVector(Gang &gang, unsigned number, Type *element)
      : gang(&gang), element(element), stored(element) {
    if (element->isIntegerTy())
      stored = gang.builder.getIntNTy(std::max(8U, bit_ceil(element->getIntegerBitWidth())));
    slot = gang.spillSlot(number, gang.vectorType(stored));
  }

  void write(Value *vector) const {
    gang->builder.CreateAlignedStore(convert(vector, gang->vectorType(stored)), slot,
                                     slot->getAlign());
  }
  Value *read() const {
    return convert(
        gang->builder.CreateAlignedLoad(gang->vectorType(stored), slot, slot->getAlign()),
        gang->vectorType(element));
  }
  void write(Value *lane, Value *value) const {
    gang->builder.CreateAlignedStore(convert(value, stored), addressOf(lane), Align(1));
  }
  Value *read(Value *lane) const {
    return convert(gang->builder.CreateAlignedLoad(stored, addressOf(lane), Align(1)), element);
  }

private:
  Value *convert(Value *value, Type *type) const {
    return element == stored ? value : gang->builder.CreateZExtOrTrunc(value, type);
  }
  Value *addressOf(Value *lane) const { return gang->builder.CreateGEP(stored, slot, lane); }

  Gang *gang;
  Type *element;
  Type *stored;
  AllocaInst *slot;
};

} // namespace

Components runLaneByLane(Gang &gang, Instruction &instruction) {
  IRBuilder<> &builder = gang.builder;
  if (gang.options.laneByLane) gang.options.laneByLane->insert(&instruction);
  unsigned slots = 0;
  SmallVector<SmallVector<SpilledVector, 1>, 4> operands(instruction.getNumOperands());
  for (auto [operand, spilled] : zip_equal(instruction.operands(), operands))
    if (!gang.shapes.isUniform(operand))
      for (Value *vector : gang.vectors(operand))
        spilled.emplace_back(gang, slots++, vector->getType()->getScalarType()).write(vector);
  SmallVector<SpilledVector, 1> results;
  for (Type *type : componentTypes(instruction.getType()))
    results.emplace_back(gang, slots++, type);

  Value *active = gang.bitsOf(gang.mask.lanes);
  BasicBlock *loop = gang.newBlock("lane");
  BasicBlock *before = builder.CreateBr(loop)->getParent();
  builder.SetInsertPoint(loop);
  PHINode *waiting = builder.CreatePHI(active->getType(), 2);
  Value *lane = builder.CreateBinaryIntrinsic(Intrinsic::cttz, waiting, builder.getTrue());

  Instruction *copy = instruction.clone();
  for (auto [operand, spilled] : zip_equal(copy->operands(), operands)) {
    Components components;
    for (const SpilledVector &vector : spilled)
      components.push_back(vector.read(lane));
    operand = gang.shapes.isUniform(operand)
                  ? gang.scalar(operand)
                  : joinComponents(builder, operand->getType(), components);
  }
  builder.Insert(copy);
  for (auto [result, component] : zip_equal(results, splitComponents(builder, copy)))
    result.write(lane, component);

  Value *rest = builder.CreateAnd(
      waiting, builder.CreateSub(waiting, ConstantInt::get(active->getType(), 1)));
  waiting->addIncoming(active, before);
  waiting->addIncoming(rest, loop);
  BasicBlock *after = gang.newBlock("lanes.done");
  builder.CreateCondBr(builder.CreateIsNotNull(rest), loop, after);
  builder.SetInsertPoint(after);
  return map_to_vector<4>(results, [](const SpilledVector &result) { return result.read(); });
}

} // namespace trefoil::compiler
