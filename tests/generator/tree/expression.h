// Expressions, which have no side effects, and functions that build them with the right types.
#pragma once

#include "type.h"

#include <vector>

namespace trefoil::generator {

// clang-format off
enum class Op {
  Constant,
  // Places, which can be assigned to. An array stands for a pointer to its first element.
  Variable, Index, Field, Swizzle,
  AddressOf, Offset, CastPointer,
  VectorLoad, // From `half`s to `float`s, it is `vload_half`.
  ReadImage,  // The operands are the image and the coordinates, which are normalized if `float`.
  GlobalId, GlobalSize, GlobalOffset, LocalId, LocalSize, GroupId, GroupCount,
  SubGroupId, SubGroupLocalId, SubGroupSize, SubGroupCount,
  Vector, Reinterpret, Any, All,
  // These evaluate only the operands that they need.
  Choose, AndAlso, OrElse,
  // From here on each lane is computed on its own. Scalar operators take nothing narrower than
  // int, so that the tree has no implicit promotions.
  Convert, ConvertSaturated, Select,
  Add, Subtract, Multiply, Divide, Remainder, And, Or, Xor, ShiftLeft, ShiftRight,
  Less, LessEqual, Equal, NotEqual, Complement, Negate, Abs,
  Min, Max, Rotate, MultiplyHigh, AddSaturated, Popcount, LeadingZeros, Fma, Fabs, Floor, Sqrt,
  // Only in atomic statements. A ticket is `atomic_add(p + 1, atomic_inc(p))`: it uses the
  // result of a contended atomic, yet does not depend on the order.
  Increment, Exchange, Ticket,
};
// clang-format on

enum class Addressing { NoSampler, None, ClampToEdge, Clamp, Repeat, MirroredRepeat };

struct Expr {
  Op op = Op::Constant;
  Type type;
  std::vector<Expr> operands;
  /// A constant's value in every lane, the number of a variable or field, a swizzle's
  /// components at four bits each, or an image read's Addressing.
  Lane detail = 0;

  int component(int lane) const { return int(detail >> 4 * lane & 15); }
};

Expr constant(Type type, std::int64_t value);
/// An operation whose result has the type of its first operand.
Expr apply(Op op, std::vector<Expr> operands);
Expr convert(Type type, Expr value);
Expr compare(Op op, const Expr &left, const Expr &right);
Expr choose(const Expr &condition, const Expr &ifTrue, const Expr &ifFalse);
Expr swizzle(const Expr &vector, const std::vector<int> &components);
Expr element(const Expr &pointer, const Expr &index);
Expr castPointer(Type pointee, const Expr &pointer);
Expr workItem(Op query, int dimension = 0);
/// An operator that wraps around at any integer type, without promotion or signed overflow.
Expr wrapping(Op op, const Expr &left, const Expr &right);

/// The right side of an operator, which is converted to the type of the left side.
struct Right {
  Right(Expr expr) : expr(std::move(expr)) {}
  Right(std::int64_t value) : expr(constant(kLong, value)) {}
  Expr expr;
};

Expr binary(Op op, const Expr &left, const Right &right);
inline Expr operator+(const Expr &a, const Right &b) { return binary(Op::Add, a, b); }
inline Expr operator-(const Expr &a, const Right &b) { return binary(Op::Subtract, a, b); }
inline Expr operator*(const Expr &a, const Right &b) { return binary(Op::Multiply, a, b); }
inline Expr operator/(const Expr &a, const Right &b) { return binary(Op::Divide, a, b); }
inline Expr operator%(const Expr &a, const Right &b) { return binary(Op::Remainder, a, b); }
inline Expr operator&(const Expr &a, const Right &b) { return binary(Op::And, a, b); }
inline Expr operator^(const Expr &a, const Right &b) { return binary(Op::Xor, a, b); }
inline Expr less(const Expr &a, const Right &b) { return binary(Op::Less, a, b); }
inline Expr equal(const Expr &a, const Right &b) { return binary(Op::Equal, a, b); }
inline Expr both(const Expr &a, const Expr &b) { return {Op::AndAlso, kInt, {a, b}}; }

} // namespace trefoil::generator
