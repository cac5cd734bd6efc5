#include "compiler/reshape/jam_rows.h"

#include "compiler/analysis/row_dependence.h"
#include "compiler/ir/primitives.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

class Jammer {
public:
  Jammer(Function &kernel, unsigned dimension, unsigned rows)
      : kernel(kernel), dimension(dimension), rows(rows), dependence(kernel, dimension) {
    append_range(blocks, ReversePostOrderTraversal<Function *>(&kernel));
  }

  void jam(bool alwaysEnough) {
    IRBuilder<> builder(BasicBlock::Create(kernel.getContext(), "rows", &kernel, blocks.front()));
    Value *size = callPrimitive(builder, Primitive::LocalSize, dimension);
    Value *left = builder.CreateSub(size, callPrimitive(builder, Primitive::LocalId, dimension));
    Value *count = builder.CreateBinaryIntrinsic(Intrinsic::umin, left, builder.getInt64(rows));
    oneByOne = emitOneByOne(count);
    builder.CreateCondBr(alwaysEnough ? builder.getTrue()
                                      : builder.CreateICmpEQ(count, builder.getInt64(rows)),
                         blocks.front(), oneByOne);
    for (BasicBlock *block : blocks)
      for (Instruction &instruction : make_early_inc_range(*block))
        if (!instruction.isTerminator() && dependence.differs(&instruction)) replicate(instruction);
    connectPhis();
    for (BasicBlock *block : blocks)
      if (dependence.differs(block->getTerminator()))
        requireAgreement(cast<BranchInst>(*block->getTerminator()));
  }

private:
  bool isRowId(const Value *value) const {
    return isPrimitive(value, Primitive::GlobalId) && asPrimitive(value)->dimension == dimension;
  }

  BasicBlock *emitOneByOne(Value *count) {
    IRBuilder<> builder(BasicBlock::Create(kernel.getContext(), "one.by.one", &kernel));
    BasicBlock *start = builder.GetInsertBlock();
    auto [body, row] =
        SplitBlockAndInsertSimpleForLoop(count, builder.CreateRetVoid()->getIterator());
    BasicBlock *head = body->getParent(), *latch = head->splitBasicBlock(body);
    builder.SetInsertPoint(head->getTerminator());
    Value *id = builder.CreateNUWAdd(callPrimitive(builder, Primitive::GlobalId, dimension), row);

    ValueToValueMapTy map;
    SmallVector<BasicBlock *> copies;
    for (BasicBlock *block : blocks)
      map[block] = copies.emplace_back(CloneBasicBlock(block, map, "", &kernel));
    remapInstructionsInBlocks(copies, map);
    head->getTerminator()->setSuccessor(0, copies.front());
    for (BasicBlock *block : copies)
      for (Instruction &instruction : make_early_inc_range(*block)) {
        if (isRowId(&instruction)) instruction.replaceAllUsesWith(id);
        if (isa<ReturnInst>(instruction))
          ReplaceInstWithInst(&instruction, BranchInst::Create(latch));
      }
    return start;
  }

  /// The original serves as row 0.
  Value *inRow(Value *value, unsigned row) const {
    auto found = copies.find(value);
    return found == copies.end() ? value : found->second[row];
  }

  void replicate(Instruction &original) {
    SmallVector<Value *> values{&original};
    IRBuilder<> builder(original.getNextNode());
    builder.SetCurrentDebugLocation(original.getDebugLoc());
    for (unsigned row = 1; row < rows; ++row) {
      if (isRowId(&original)) {
        values.push_back(builder.CreateNUWAdd(&original, builder.getInt64(row)));
        continue;
      }
      Instruction *copy = builder.Insert(original.clone(), original.getName());
      if (!isa<PHINode>(copy))
        for (Use &operand : copy->operands())
          operand = inRow(operand, row);
      values.push_back(copy);
    }
    copies[&original] = std::move(values);
  }

  void connectPhis() {
    for (BasicBlock *block : blocks)
      for (PHINode &phi : block->phis())
        for (unsigned row = 1; row < rows && copies.contains(&phi); ++row)
          for (Use &incoming : cast<PHINode>(inRow(&phi, row))->incoming_values())
            incoming = inRow(incoming, row);
  }

  void requireAgreement(BranchInst &branch) {
    BasicBlock *block = branch.getParent(), *agreed = block->splitBasicBlock(&branch, "agreed");
    block->getTerminator()->eraseFromParent();
    IRBuilder<> builder(block);
    Value *condition = branch.getCondition(), *agree = builder.getTrue();
    for (unsigned row = 1; row < rows; ++row)
      agree = builder.CreateAnd(builder.CreateICmpEQ(condition, inRow(condition, row)), agree);
    builder.CreateCondBr(agree, agreed, oneByOne);
  }

  Function &kernel;
  unsigned dimension;
  unsigned rows;
  RowDependence dependence;
  SmallVector<BasicBlock *> blocks;
  BasicBlock *oneByOne = nullptr;
  DenseMap<Value *, SmallVector<Value *>> copies;
};

} // namespace

void jamRows(Function &kernel, unsigned dimension, unsigned rows, bool alwaysEnough) {
  Jammer(kernel, dimension, rows).jam(alwaysEnough);
}

} // namespace trefoil::compiler
