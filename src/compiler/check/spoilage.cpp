#include "compiler/check/spoilage.h"

#include "compiler/ir/builtin_names.h"
#include "compiler/ir/lane_operations.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace trefoil::compiler::check {
namespace {

/// 0 for a scalar.
unsigned widthOf(const Value *value) {
  const auto *vector = dyn_cast<FixedVectorType>(value->getType());
  return vector ? vector->getNumElements() : 0;
}

/// The same whether the function is our own or libclc's.
StringRef builtinName(const Value &function) {
  StringRef name = sourceName(function.getName());
  name.consume_front(kLibclcPrefix);
  return name;
}

bool isZero(const Value *value) {
  return isa<Constant>(value) && cast<Constant>(value)->isNullValue();
}

bool movesValues(std::optional<LaneOperation> operation) {
  return operation && operation != LaneOperation::Sync && operation != LaneOperation::Ballot;
}

/// The rules may look at the values of operands. Spoiled bits are arbitrary there, and no rule's
/// answer depends on them.
class Deriver : IRBuilder<> {
public:
  Deriver(Instruction &instruction, const Spoilages &known)
      : IRBuilder(&instruction), instruction(instruction), known(known),
        clean(Spoilage::none(instruction.getType())) {}

  Spoilage derive() {
    switch (instruction.getOpcode()) {
    case Instruction::Freeze:
    case Instruction::FNeg: return of(0);
    case Instruction::And: return masked(true);
    case Instruction::Or: return masked(false);
    case Instruction::Xor: return exclusiveOr();
    case Instruction::Sub:
      if (operand(0) == operand(1)) return clean;
      [[fallthrough]];
    case Instruction::Add:
      return {eitherTrace(*this, of(0).traces, of(1).traces),
              upwards(CreateOr(of(0).bits, of(1).bits))};
    case Instruction::Mul:
      return both(narrowed(of(0), upwards(CreateMul(of(0).bits, mayBeOne(operand(1))))),
                  narrowed(of(1), upwards(CreateMul(of(1).bits, mayBeOne(operand(0))))));
    case Instruction::Shl:
    case Instruction::LShr:
    case Instruction::AShr: return shifted();
    case Instruction::Trunc:
    case Instruction::ZExt:
    case Instruction::SExt:
      return narrowed(of(0), CreateCast(cast<CastInst>(instruction).getOpcode(), of(0).bits,
                                        clean.bits->getType()));
    case Instruction::BitCast: return reshaped();
    case Instruction::ICmp: return compared();
    case Instruction::Select: return selected();
    case Instruction::ExtractElement: return extracted();
    case Instruction::InsertElement: return inserted();
    case Instruction::ShuffleVector: return shuffled();
    case Instruction::Call: return called(cast<CallInst>(instruction));
    default: return mixed();
    }
  }

private:
  Value *operand(unsigned index) const { return instruction.getOperand(index); }
  Spoilage of(unsigned index) const { return known.of(operand(index)); }

  Value *bitsOf(Value *value) {
    return CreateBitOrPointerCast(CreateFreeze(value), known.of(value).bits->getType());
  }
  Value *mayBeOne(Value *value) { return CreateOr(bitsOf(value), known.of(value).bits); }
  Value *mayBeZero(Value *value) {
    return CreateOr(CreateNot(bitsOf(value)), known.of(value).bits);
  }
  /// A carry spoils all that is above the lowest spoiled bit.
  Value *upwards(Value *bits) { return CreateOr(bits, CreateNeg(bits)); }

  /// What is left of an operand's spoilage if only `bits` reach the result.
  Spoilage narrowed(Spoilage source, Value *bits) {
    if (source.isNone()) return clean;
    return {CreateSelect(CreateIsNotNull(bits), source.traces, clean.traces), bits};
  }
  Spoilage both(Spoilage first, Spoilage second) {
    return {eitherTrace(*this, first.traces, second.traces), CreateOr(first.bits, second.bits)};
  }
  Spoilage choose(Value *condition, Spoilage ifTrue, Spoilage ifFalse) {
    return {CreateSelect(condition, ifTrue.traces, ifFalse.traces),
            CreateSelect(condition, ifTrue.bits, ifFalse.bits)};
  }

  /// Each component depends on the like components of the operands, or else on all of them.
  Spoilage mixed(bool isByComponent = true) {
    Spoilage result = clean;
    for (Value *source : instruction.operand_values())
      if (known.contains(source))
        result = spoilAll(*this, result,
                          isByComponent && widthOf(source) == widthOf(&instruction)
                              ? known.of(source).traces
                              : anyTrace(*this, known.of(source)));
    return result;
  }

  Spoilage masked(bool isAnd) {
    auto through = [&](unsigned own, Value *mask) {
      return narrowed(of(own), CreateAnd(of(own).bits, isAnd ? mayBeOne(mask) : mayBeZero(mask)));
    };
    return both(through(0, operand(1)), through(1, operand(0)));
  }

  /// What `all` and `any` come to. One component can decide a bit.
  Spoilage maskedAcross(bool isAnd) {
    Value *undecided = CreateAndReduce(isAnd ? mayBeOne(operand(0)) : mayBeZero(operand(0)));
    return narrowed(mixed(), CreateAnd(CreateOrReduce(of(0).bits), undecided));
  }

  Value *mayDiffer(Value *first, Value *second) {
    return CreateOr(
        {CreateXor(bitsOf(first), bitsOf(second)), known.of(first).bits, known.of(second).bits});
  }

  Spoilage exclusiveOr() {
    using namespace PatternMatch;
    if (operand(0) == operand(1)) return clean;
    // This is how bitselect is computed.
    Value *ifZero = nullptr, *ifOne = nullptr, *mask = nullptr;
    if (!match(&instruction,
               m_c_Xor(m_Value(ifZero),
                       m_c_And(m_c_Xor(m_Deferred(ifZero), m_Value(ifOne)), m_Value(mask)))))
      return both(of(0), of(1));
    auto where = [&](Value *value, Value *bits) {
      return narrowed(known.of(value), CreateAnd(known.of(value).bits, bits));
    };
    return both(both(where(ifZero, mayBeZero(mask)), where(ifOne, mayBeOne(mask))),
                where(mask, mayDiffer(ifZero, ifOne)));
  }

  Spoilage shifted() {
    Value *bits =
        CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), of(0).bits, operand(1));
    return spoilAll(*this, narrowed(of(0), CreateFreeze(bits)), of(1).traces);
  }

  Spoilage reshaped() {
    const unsigned from = std::max(widthOf(operand(0)), 1U),
                   to = std::max(widthOf(&instruction), 1U);
    Value *bits = CreateBitCast(of(0).bits, clean.bits->getType());
    if (widthOf(operand(0)) == widthOf(&instruction)) return {of(0).traces, bits};
    Value *traces = clean.traces;
    for (unsigned i : seq(to)) {
      Value *trace = getInt64(0);
      for (unsigned j : seq<unsigned>(i * from / to, divideCeil((i + 1) * from, to)))
        trace =
            eitherTrace(*this, trace,
                        widthOf(operand(0)) ? CreateExtractElement(of(0).traces, j) : of(0).traces);
      traces = widthOf(&instruction) ? CreateInsertElement(traces, trace, i) : trace;
    }
    return narrowed({traces, bits}, bits);
  }

  /// The least and the greatest that an integer can be.
  std::pair<Value *, Value *> rangeOf(Value *value, bool isSigned) {
    Value *bits = known.of(value).bits;
    const unsigned size = bits->getType()->getScalarSizeInBits();
    Value *sign = ConstantInt::get(bits->getType(),
                                   isSigned ? APInt::getSignMask(size) : APInt::getZero(size));
    Value *ordered = CreateXor(bitsOf(value), sign);
    return {CreateXor(CreateAnd(ordered, CreateNot(bits)), sign),
            CreateXor(CreateOr(ordered, bits), sign)};
  }

  Spoilage compared() {
    const auto &comparison = cast<ICmpInst>(instruction);
    if (comparison.isEquality()) {
      Value *differences = CreateAnd(CreateXor(bitsOf(operand(0)), bitsOf(operand(1))),
                                     CreateNot(CreateOr(of(0).bits, of(1).bits)));
      return choose(CreateIsNull(differences), mixed(), clean);
    }
    const auto [firstLow, firstHigh] = rangeOf(operand(0), comparison.isSigned());
    const auto [secondLow, secondHigh] = rangeOf(operand(1), comparison.isSigned());
    return choose(CreateXor(CreateICmp(comparison.getPredicate(), firstLow, secondHigh),
                            CreateICmp(comparison.getPredicate(), firstHigh, secondLow)),
                  mixed(), clean);
  }

  Spoilage selected() {
    const Spoilage chosen = choose(CreateFreeze(operand(0)), of(1), of(2));
    if (of(0).isNone()) return chosen;
    const Spoilage whole = spoilAll(*this, clean, of(0).traces);
    if (instruction.getType()->isAggregateType()) return both(chosen, whole);
    return both(chosen, narrowed(whole, CreateAnd(whole.bits, mayDiffer(operand(1), operand(2)))));
  }

  /// An index beyond the vector must not make a trace up.
  Value *safeIndex(Value *index) {
    if (!isa<ConstantInt>(index)) index = CreateFreeze(index);
    return CreateURem(CreateZExtOrTrunc(index, getInt32Ty()), getInt32(widthOf(operand(0))));
  }

  Spoilage extracted() {
    Value *index = safeIndex(operand(1));
    return spoilAll(
        *this, {CreateExtractElement(of(0).traces, index), CreateExtractElement(of(0).bits, index)},
        of(1).traces);
  }

  Spoilage inserted() {
    Value *index = safeIndex(operand(2));
    return spoilAll(*this,
                    {CreateInsertElement(of(0).traces, of(1).traces, index),
                     CreateInsertElement(of(0).bits, of(1).bits, index)},
                    of(2).traces);
  }

  Spoilage shuffled() {
    const ArrayRef<int> mask = cast<ShuffleVectorInst>(instruction).getShuffleMask();
    const auto sources = map_to_vector(mask, [](int index) { return std::max(index, 0); });
    const Spoilage moved{CreateShuffleVector(of(0).traces, of(1).traces, sources),
                         CreateShuffleVector(of(0).bits, of(1).bits, sources)};
    if (!is_contained(mask, PoisonMaskElem)) return moved;
    const auto isSet = map_to_vector(mask, [&](int i) -> Constant * { return getInt1(i >= 0); });
    return choose(ConstantVector::get(isSet), moved, clean);
  }

  Spoilage called(CallInst &call) {
    if (movesValues(asLaneOperation(&call))) return acrossLanes(call);
    if (auto *extreme = dyn_cast<MinMaxIntrinsic>(&call)) return extremeInteger(*extreme);
    if (call.getIntrinsicID() == Intrinsic::fshl || call.getIntrinsicID() == Intrinsic::fshr) {
      Value *bits = CreateIntrinsic(call.getType(), call.getIntrinsicID(),
                                    {of(0).bits, of(1).bits, CreateFreeze(operand(2))});
      return spoilAll(*this, narrowed(both(of(0), of(1)), bits), of(2).traces);
    }
    if (call.getIntrinsicID() == Intrinsic::vector_reduce_and) return maskedAcross(true);
    if (call.getIntrinsicID() == Intrinsic::vector_reduce_or) return maskedAcross(false);
    const StringRef name = builtinName(*call.getCalledOperand());
    if (name == "clamp")
      return choose(CreateIsNull(mayDiffer(operand(1), operand(2))), clean, mixed());
    if (name == "min" || name == "fmin") return extremeFloat(true);
    if (name == "max" || name == "fmax") return extremeFloat(false);
    return mixed(!name.ends_with("normalize"));
  }

  Spoilage extremeInteger(const MinMaxIntrinsic &extreme) {
    const auto wins = ICmpInst::getNonStrictPredicate(extreme.getPredicate());
    const auto [firstLow, firstHigh] = rangeOf(operand(0), extreme.isSigned());
    const auto [secondLow, secondHigh] = rangeOf(operand(1), extreme.isSigned());
    Value *firstWins =
        CreateAnd(CreateICmp(wins, firstLow, secondHigh), CreateICmp(wins, firstHigh, secondLow));
    Value *secondWins =
        CreateAnd(CreateICmp(wins, secondLow, firstHigh), CreateICmp(wins, secondHigh, firstLow));
    return choose(firstWins, of(0), choose(secondWins, of(1), mixed()));
  }

  /// An infinity wins against anything.
  Spoilage extremeFloat(bool isMinimum) {
    Spoilage result = mixed();
    for (Value *value : {operand(0), operand(1)})
      if (value->getType()->isFPOrFPVectorTy())
        result = choose(
            CreateIsNull(mayDiffer(value, ConstantFP::getInfinity(value->getType(), isMinimum))),
            clean, result);
    return result;
  }

  /// The traces take the way that the values take.
  Spoilage acrossLanes(CallInst &call) {
    const bool isShuffle = asLaneOperation(&call) == LaneOperation::Shuffle;
    SmallVector<Value *, 4> arguments(call.args());
    arguments[0] = of(0).traces;
    if (!isShuffle) {
      arguments[1] = getInt64(0);
      arguments[2] = getInt32(unsigned(LaneOperator::UMax));
    }
    const auto types = map_to_vector(arguments, [](Value *value) { return value->getType(); });
    const FunctionCallee onTraces = call.getModule()->getOrInsertFunction(
        formatv("{0}.traces{1}", call.getCalledFunction()->getName(), widthOf(&call)).str(),
        FunctionType::get(types[0], types, false));
    Spoilage result = spoilAll(*this, clean, CreateFreeze(CreateCall(onTraces, arguments)));
    return isShuffle ? spoilAll(*this, result, of(1).traces) : result;
  }

  Instruction &instruction;
  const Spoilages &known;
  const Spoilage clean;
};

} // namespace

Spoilage Spoilage::none(Type *type) {
  LLVMContext &context = type->getContext();
  const unsigned size = type->getScalarSizeInBits();
  return {Constant::getNullValue(type->getWithNewType(Type::getInt64Ty(context))),
          Constant::getNullValue(type->getWithNewType(Type::getIntNTy(context, size ? size : 64)))};
}

bool Spoilage::isNone() const { return isZero(traces); }

bool passesSpoilage(const Instruction &instruction) {
  return (!instruction.mayReadOrWriteMemory() && !instruction.getType()->isVoidTy()) ||
         movesValues(asLaneOperation(&instruction));
}

bool isBestFollowedInline(const Function &builtin) {
  const StringRef name = builtinName(builtin);
  const bool isOnIntegers = builtin.getReturnType()->isIntOrIntVectorTy() && !builtin.arg_empty() &&
                            builtin.getArg(0)->getType()->isIntOrIntVectorTy();
  if (is_contained({"select", "bitselect", "shuffle", "shuffle2", "cross"}, name)) return true;
  return isOnIntegers &&
         (name.starts_with("convert_") || name.starts_with("bitfield_") ||
          is_contained({"all", "any", "mad24", "max", "min", "mul24", "rotate", "upsample"}, name));
}

Spoilage deriveSpoilage(Instruction &instruction, const Spoilages &known) {
  return Deriver(instruction, known).derive();
}

Value *anyTrace(IRBuilder<> &builder, Spoilage spoilage) {
  if (!widthOf(spoilage.traces)) return spoilage.traces;
  Value *trace = builder.getInt64(0);
  for (unsigned i : seq(widthOf(spoilage.traces)))
    trace = eitherTrace(builder, trace, builder.CreateExtractElement(spoilage.traces, i));
  return trace;
}

Value *eitherTrace(IRBuilder<> &builder, Value *first, Value *second) {
  if (isZero(first) || isZero(second) || first == second) return isZero(first) ? second : first;
  return builder.CreateBinaryIntrinsic(Intrinsic::umax, first, second);
}

Spoilage spoilAll(IRBuilder<> &builder, Spoilage spoilage, Value *trace) {
  if (isZero(trace)) return spoilage;
  if (widthOf(trace) != widthOf(spoilage.traces))
    trace = builder.CreateVectorSplat(widthOf(spoilage.traces), trace);
  Value *bits = builder.CreateSExt(builder.CreateIsNotNull(trace), spoilage.bits->getType());
  return {eitherTrace(builder, spoilage.traces, trace),
          isZero(spoilage.bits) ? bits : builder.CreateOr(bits, spoilage.bits)};
}

} // namespace trefoil::compiler::check
