#include "expression.h"

namespace trefoil::generator {

Expr constant(Type type, std::int64_t value) {
  return {Op::Constant, type, {}, type.isFloat() ? fromReal(type, value) : wrap(type, value)};
}

Expr apply(Op op, std::vector<Expr> operands) {
  Type type = operands[0].type;
  return {op, type, std::move(operands)};
}

Expr convert(Type type, Expr value) {
  if (value.type == type) return value;
  if (value.op == Op::Constant && !value.type.isFloat())
    return constant(type, std::int64_t(value.detail));
  return {Op::Convert, type, {std::move(value)}};
}

Expr compare(Op op, const Expr &left, const Expr &right) {
  return {op, left.type.lanes == 1 ? kInt : left.type.asSigned(), {left, right}};
}

Expr choose(const Expr &condition, const Expr &ifTrue, const Expr &ifFalse) {
  Type type = ifTrue.type;
  if (type.isPromoted())
    return convert(type, choose(condition, convert(kInt, ifTrue), convert(kInt, ifFalse)));
  return {Op::Choose, type, {condition, ifTrue, ifFalse}};
}

Expr swizzle(const Expr &vector, const std::vector<int> &components) {
  Expr result{Op::Swizzle, vector.type.withLanes(int(components.size())), {vector}};
  for (std::size_t lane = 0; lane < components.size(); ++lane)
    result.detail |= Lane(components[lane]) << 4 * lane;
  return result;
}

Expr element(const Expr &pointer, const Expr &index) {
  return {Op::Index, pointer.type.pointee(), {pointer, index}};
}

Expr castPointer(Type pointee, const Expr &pointer) {
  return {Op::CastPointer, pointee.pointer(pointer.type.pointsTo, pointer.type.isConst), {pointer}};
}

Expr workItem(Op query, int dimension) { return {query, kULong, {constant(kUInt, dimension)}}; }

Expr wrapping(Op op, const Expr &left, const Expr &right) {
  Type type = left.type, work = type;
  if (type.isPromoted()) work = kInt;
  bool canOverflow = op == Op::Add || op == Op::Subtract || op == Op::Multiply;
  if (!type.isFloat() && (canOverflow || op == Op::ShiftLeft)) work = work.asUnsigned();
  return convert(type, apply(op, {convert(work, left), convert(work, right)}));
}

Expr binary(Op op, const Expr &left, const Right &right) {
  if (left.type.isPointer()) return apply(Op::Offset, {left, right.expr});
  Type type = left.type.isPromoted() ? kInt : left.type;
  Expr a = convert(type, left), b = convert(type, right.expr);
  return op >= Op::Less && op <= Op::NotEqual ? compare(op, a, b) : apply(op, {a, b});
}

} // namespace trefoil::generator
