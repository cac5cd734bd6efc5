#include "compiler/lower/narrow_arithmetic.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr unsigned kBits = 16;
/// Fewer do not repay the extension of their result.
constexpr unsigned kFewestOperations = 5;

struct Small {
  ConstantRange range;
  unsigned operations = 0; ///< That lead to it, up to kFewestOperations.
  Value *narrow = nullptr;

  bool isUnsigned() const { return range.getActiveBits() <= kBits; }
  bool isSigned() const { return range.getMinSignedBits() <= kBits; }
};

class Narrower {
public:
  void visit(Instruction &instruction) {
    if (std::optional<Small> result = derive(instruction);
        result && (result->isUnsigned() || result->isSigned())) {
      result->operations = std::min(result->operations + 1, kFewestOperations);
      small.insert({&instruction, *result});
    }
  }

  void rewrite() {
    SmallVector<Instruction *> results;
    SmallPtrSet<const Value *, 32> needed;
    const auto isWide = [&](User *user) { return !small.contains(cast<Instruction>(user)); };
    for (const auto &[instruction, known] : reverse(small)) {
      const bool isResult =
          any_of(instruction->users(), isWide) && known.operations == kFewestOperations;
      if (isResult) results.push_back(instruction);
      if (isResult || needed.contains(instruction)) {
        needed.insert(instruction);
        needed.insert_range(instruction->operand_values());
      }
    }
    for (auto &[instruction, known] : small)
      if (needed.contains(instruction)) known.narrow = emit(*instruction);
    for (Instruction *result : results) {
      const Small &known = small.find(result)->second;
      result->replaceAllUsesWith(
          IRBuilder<>(result).CreateIntCast(known.narrow, result->getType(), !known.isUnsigned()));
    }
  }

private:
  std::optional<Small> lookUp(Value *value) const {
    const APInt *number = nullptr;
    if (PatternMatch::match(value, PatternMatch::m_APInt(number))) return Small{*number};
    const auto *known = small.find(dyn_cast<Instruction>(value));
    return known == small.end() ? std::nullopt : std::optional(known->second);
  }

  std::optional<Small> derive(Instruction &instruction) const {
    if (isa<ZExtInst, SExtInst>(instruction)) {
      if (!instruction.getOperand(0)->getType()->isIntOrIntVectorTy(8)) return std::nullopt;
      return Small{ConstantRange::getFull(8).castOp(cast<CastInst>(instruction).getOpcode(), 32)};
    }
    if (!isa<BinaryOperator, MinMaxIntrinsic>(instruction)) return std::nullopt;
    const auto a = lookUp(instruction.getOperand(0)), b = lookUp(instruction.getOperand(1));
    if (!a || !b) return std::nullopt;
    const unsigned operations = a->operations + b->operations;
    if (const auto *choice = dyn_cast<MinMaxIntrinsic>(&instruction)) {
      if (choice->isSigned() ? !a->isSigned() || !b->isSigned()
                             : !a->isUnsigned() || !b->isUnsigned())
        return std::nullopt;
      return Small{ConstantRange::intrinsic(choice->getIntrinsicID(), {a->range, b->range}),
                   operations};
    }
    // The low bits of all other results depend only on the low bits of their operands.
    const auto opcode = cast<BinaryOperator>(instruction).getOpcode();
    if (instruction.isIntDivRem() || (opcode == Instruction::LShr && !a->isUnsigned()) ||
        (opcode == Instruction::AShr && !a->isSigned()) ||
        (instruction.isShift() &&
         (!b->range.isSingleElement() || b->range.getUnsignedMax().uge(kBits))))
      return std::nullopt;
    return Small{a->range.binaryOp(opcode, b->range), operations};
  }

  Value *emit(Instruction &wide) const {
    IRBuilder<> builder(&wide);
    Type *type = wide.getType()->getWithNewBitWidth(kBits);
    if (const auto *extension = dyn_cast<CastInst>(&wide))
      return builder.CreateCast(extension->getOpcode(), wide.getOperand(0), type);
    const auto operand = [&](unsigned index) {
      Value *value = wide.getOperand(index);
      return isa<Constant>(value) ? builder.CreateTrunc(value, type)
                                  : small.find(cast<Instruction>(value))->second.narrow;
    };
    if (const auto *choice = dyn_cast<MinMaxIntrinsic>(&wide))
      return builder.CreateBinaryIntrinsic(choice->getIntrinsicID(), operand(0), operand(1));
    return builder.CreateBinOp(cast<BinaryOperator>(wide).getOpcode(), operand(0), operand(1));
  }

  MapVector<Instruction *, Small> small;
};

} // namespace

void narrowArithmetic(Function &function, const Target &target) {
  Narrower narrower;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    for (Instruction &instruction : *block)
      if (Type *type = instruction.getType();
          type->isIntOrIntVectorTy(32) && type->getPrimitiveSizeInBits() > target.vectorBits)
        narrower.visit(instruction);
  narrower.rewrite();
}

} // namespace trefoil::compiler
