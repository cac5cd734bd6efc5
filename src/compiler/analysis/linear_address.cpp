#include "compiler/analysis/linear_address.h"

#include "compiler/ir/primitives.h"

#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace trefoil::compiler {
namespace {

constexpr unsigned kMaxDepth = 8;

uint32_t lowBits(const APInt &value) { return value.sextOrTrunc(32).getZExtValue(); }

bool holdsWord(const Value *value) { return value->getType()->getIntegerBitWidth() >= 32; }

} // namespace

LinearAddress::LinearAddress(Value *pointer, const DataLayout &layout) : root(pointer) {
  for (unsigned steps = 0; steps < kMaxPointerSteps && isa<GEPOperator>(root); ++steps) {
    auto *step = cast<GEPOperator>(root);
    SmallMapVector<Value *, APInt, 4> indices;
    APInt offset(64, 0);
    if (!step->collectOffset(layout, 64, indices, offset)) break;
    constant += lowBits(offset);
    for (auto &[index, scale] : indices)
      add(index, lowBits(scale), 0);
    root = step->getPointerOperand();
  }
  factors.remove_if([](const auto &term) { return term.second == 0; });
}

void LinearAddress::add(Value *value, uint32_t factor, unsigned depth) {
  Value *a = nullptr, *b = nullptr;
  const APInt *number = nullptr, *second = nullptr;
  if (match(value, m_APInt(number))) {
    constant += factor * lowBits(*number);
  } else if (depth++ == kMaxDepth || !holdsWord(value)) {
    factors[value] += factor;
  } else if (match(value, m_AddLike(m_Value(a), m_Value(b)))) {
    add(a, factor, depth);
    add(b, factor, depth);
  } else if (match(value, m_Sub(m_Value(a), m_Value(b)))) {
    add(a, factor, depth);
    add(b, -factor, depth);
  } else if (match(value, m_Mul(m_Value(a), m_APInt(number)))) {
    add(a, factor * lowBits(*number), depth);
  } else if (match(value, m_Shl(m_Value(a), m_APInt(number))) && number->ult(32)) {
    add(a, factor << number->getZExtValue(), depth);
  } else if (match(value, m_AShr(m_Shl(m_Value(a), m_APInt(number)), m_APInt(second))) &&
             value->getType()->isIntegerTy(64) && *second == 32 && *number == 32) {
    add(a, factor, depth);
  } else {
    bool keepsLowBits =
        (match(value, m_CombineOr(m_ZExtOrSExt(m_Value(a)), m_Trunc(m_Value(a)))) &&
         holdsWord(a)) ||
        (match(value, m_And(m_Value(a), m_APInt(number))) && number->countr_one() >= 32);
    if (keepsLowBits) return add(a, factor, depth);
    factors[value] += factor;
  }
}

std::optional<int32_t> LinearAddress::distanceFrom(const LinearAddress &other) const {
  bool sameTerms = root == other.root && factors.size() == other.factors.size() &&
                   all_of(factors, [&](const auto &term) {
                     return other.factors.lookup(term.first) == term.second;
                   });
  return sameTerms ? std::optional(int32_t(constant - other.constant)) : std::nullopt;
}

} // namespace trefoil::compiler
