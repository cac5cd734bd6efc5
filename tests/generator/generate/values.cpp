// Expressions. With `uniform`, they have the same value throughout a group.
#include "writer.h"

#include <numeric>

namespace trefoil::generator {

Expr Writer::literal(Type type) { return {Op::Constant, type, {}, random_.number(type)}; }

Expr Writer::randomSwizzle(const Expr &vector, int lanes, bool isPlace) {
  std::vector<int> components(vector.type.lanes), picked;
  std::iota(components.begin(), components.end(), 0);
  while (int(picked.size()) < lanes) {
    picked.push_back(random_.pick(components));
    if (isPlace) std::erase(components, picked.back());
  }
  return swizzle(vector, picked);
}

/// Turns any number into one of `type`.
Expr Writer::adapt(Expr expr, Type type) {
  if (expr.type.lanes == 1 && type.lanes > 1)
    return {Op::Vector, type, {adapt(expr, type.withLanes(1))}};
  if (expr.type.lanes != type.lanes) expr = randomSwizzle(expr, type.lanes, false);
  if (expr.type == type) return expr;
  if (type.isFloat()) { // Few huge numbers, since their products end as NaN.
    if (!expr.type.isFloat() && type.scalar == Scalar::Half && random_.percent(90))
      expr = convert(kChar.withLanes(type.lanes), expr);
    if (!expr.type.isFloat() && expr.type.scalarBits() > 16 && random_.percent(70))
      expr = convert(kShort.withLanes(type.lanes), expr);
    return convert(type, expr);
  }
  if (!expr.type.isFloat())
    return random_.percent(8) ? Expr{Op::ConvertSaturated, type, {expr}} : convert(type, expr);
  if (expr.type.bytes() == type.bytes() && random_.percent(40))
    return {Op::Reinterpret, type, {expr}};
  if (type.lanes == 1 && expr.operands.empty() && random_.percent(50)) // Defined only when taken.
    return choose(less(apply(Op::Fabs, {expr}), 100), convert(type, convert(kInt, expr)),
                  literal(type));
  return {Op::ConvertSaturated, type, {expr}};
}

/// Combines two values of one type so that neither is lost and their order counts.
Expr Writer::mix(const Expr &old, const Expr &added) {
  if (old.type.isFloat()) return wrapping(random_.pick({Op::Add, Op::Subtract}), added, old);
  if (random_.percent(50))
    return wrapping(random_.pick({Op::Add, Op::Xor, Op::Subtract}), old, added);
  return wrapping(Op::Add, wrapping(Op::Multiply, old, constant(old.type, 3)), added);
}

Expr Writer::leaf(const Scope &scope, Type type, bool uniform) {
  int kind = random_.below(20);
  if (kind < 5) {
    auto array = pickArray(scope, [&](const Array &a) {
      return !uniform || a.rule == Array::Input || a.base.type.pointsTo == Space::Constant;
    });
    if (array) return load(scope, *array, type, uniform);
  }
  if (kind < 15) {
    std::vector<Expr> candidates;
    for (const Operand &operand : kind == 14 ? scope.counters : scope.variables)
      if (operand.isUniform || !uniform)
        candidates.insert(candidates.end(), operand.expr.type == type ? 3 : 1, operand.expr);
    if (!candidates.empty()) return adapt(random_.pick(candidates), type);
  }
  if (kind >= 18) return literal(type);
  if (uniform)
    return adapt(scope[random_.pick({Turns, Stride, Limit, Width, seesGroups_ ? GroupId : Total})],
                 type);
  if (has(Kind::SubGroups) && random_.percent(15)) {
    program_.isOpenCl2 = true;
    return adapt(workItem(Op(random_.between(int(Op::SubGroupId), int(Op::SubGroupCount)))), type);
  }
  if (random_.percent(65)) return adapt(scope[random_.pick({Id, Id, X, Y, LocalId})], type);
  Expr query = workItem(
      Op(random_.between(int(Op::GlobalId), int(seesGroups_ ? Op::GroupCount : Op::GlobalOffset))),
      0);
  if (random_.percent(60)) query.op = Op::GlobalId;
  query.operands[0] = random_.percent(85) ? constant(kUInt, random_.pick({0, 0, 1, 2}))
                                          : convert(kUInt, smallNumber(scope, 3, false));
  return adapt(query, type);
}

Expr Writer::integerOperation(const Scope &scope, Type type, bool uniform, int depth) {
  auto operand = [&] { return value(scope, type, uniform, depth - 1); };
  Expr a = operand();
  if (has(Kind::Overflow) && type.isSigned() && !type.isPromoted() && random_.percent(50))
    return apply(random_.pick({Op::Add, Op::Subtract, Op::Multiply}), {a, operand()});
  switch (random_.below(12)) {
  case 0: {
    Op op = random_.pick({Op::Divide, Op::Remainder});
    Expr b = operand();
    if (random_.percent(40)) return wrapping(op, a, constant(type, random_.pick({2, 3, 4, 7, 16})));
    // Lanes that the guard turns off would trap.
    if (type.lanes == 1) return choose(less(constant(type, 0), b), wrapping(op, a, b), a);
    return wrapping(op, a, (b & constant(type, 31)) + constant(type, 1));
  }
  case 1:
    return wrapping(random_.pick({Op::ShiftLeft, Op::ShiftRight}), a,
                    random_.percent(50) ? operand() : constant(type, random_.between(1, 7)));
  case 2:
    return apply(random_.pick({Op::Min, Op::Max, Op::Rotate, Op::MultiplyHigh, Op::AddSaturated}),
                 {a, operand()});
  case 3:
    if (random_.percent(50)) return apply(random_.pick({Op::Popcount, Op::LeadingZeros}), {a});
    return convert(type, apply(Op::Complement, {convert(type.lanes == 1 ? kLong : type, a)}));
  case 4: { // The same bytes, cut into lanes of another size.
    Type other{Scalar(random_.below(8))};
    other.lanes = type.bytes() / other.bytes();
    if (type.lanes == 3 || other.lanes < 1 || other.lanes > 16) return a;
    return {Op::Reinterpret, type, {value(scope, other, uniform, depth - 1)}};
  }
  default:
    return wrapping(
        random_.pick({Op::Add, Op::Add, Op::Subtract, Op::Multiply, Op::Xor, Op::And, Op::Or}), a,
        operand());
  }
}

/// Only operations that every device must round exactly.
Expr Writer::realOperation(const Scope &scope, Type type, bool uniform, int depth) {
  auto operand = [&] { return value(scope, type, uniform, depth - 1); };
  Expr a = operand();
  switch (random_.below(type.scalar == Scalar::Double ? 9 : 7)) {
  case 0: return apply(Op::Fma, {a, literal(type), operand()});
  case 1: return apply(random_.pick({Op::Negate, Op::Fabs, Op::Floor}), {a});
  case 2: return a * literal(type);
  case 7: return apply(Op::Sqrt, {apply(Op::Fabs, {a})});
  case 8: return a / (apply(Op::Fabs, {operand()}) + constant(type, 1));
  default: return binary(random_.pick({Op::Add, Op::Subtract, Op::Multiply}), a, operand());
  }
}

Expr Writer::vectorOperation(const Scope &scope, Type type, bool uniform, int depth) {
  auto operand = [&](Type t) { return value(scope, t, uniform, depth - 1); };
  switch (random_.below(3)) {
  case 0: return randomSwizzle(operand(type), type.lanes, false);
  case 1: {
    Expr a = operand(type), b = operand(type);
    return apply(Op::Select, {a, b, compare(Op::Less, a, leaf(scope, type, uniform))});
  }
  default:
    Type part = type.withLanes(type.lanes / 2), rest = type.withLanes(type.lanes - part.lanes);
    return {Op::Vector, type, {operand(part), operand(rest)}};
  }
}

Expr Writer::value(const Scope &scope, Type type, bool uniform, int depth) {
  if (depth <= 0 || random_.percent(25)) return leaf(scope, type, uniform);
  if (random_.percent(8))
    return choose(condition(scope, uniform || random_.percent(25), 0),
                  value(scope, type, uniform, depth - 1), leaf(scope, type, uniform));
  if (random_.percent(10)) return adapt(value(scope, randomType(), uniform, depth - 1), type);
  if (type.lanes > 1 && random_.percent(30)) return vectorOperation(scope, type, uniform, depth);
  return type.isFloat() ? realOperation(scope, type, uniform, depth)
                        : integerOperation(scope, type, uniform, depth);
}

/// From 0 to `bound` - 1.
Expr Writer::smallNumber(const Scope &scope, int bound, bool uniform) {
  if (bound == 1 || random_.percent(15)) return constant(kInt, random_.below(bound));
  if (!scope.counters.empty() && random_.percent(45)) {
    Operand counter = random_.pick(scope.counters);
    if (counter.isUniform || !uniform) return convert(kInt, counter.expr % bound);
  }
  if (random_.percent(45))
    return convert(kInt, scope[uniform ? Turns : random_.pick({Id, LocalId, Y})] % bound);
  return convert(kInt, leaf(scope, kUInt, uniform) % bound);
}

Expr Writer::condition(const Scope &scope, bool uniform, int depth) {
  if (depth > 0 && random_.percent(15))
    return {random_.pick({Op::AndAlso, Op::OrElse}),
            kInt,
            {condition(scope, uniform || random_.percent(30), 0), condition(scope, uniform, 0)}};
  Op op =
      random_.pick({Op::Less, Op::LessEqual, Op::LessEqual, Op::Equal, Op::NotEqual, Op::NotEqual});
  int kind = random_.below(10);
  // Conditions on which whole vectors often agree, for the paths that skip or drop the mask.
  if (kind < 2 && !uniform)
    return random_.pick({less(scope[Id], scope[Limit]),
                         less(scope[LocalId], random_.between(1, 20)),
                         binary(op, scope[Id] / random_.pick({8, 16}) % 3, 1),
                         binary(op, scope[X], scope[Y]), less(scope[Stride], scope[X])});
  // Uniform, though no compiler can tell.
  if (kind < 2 && scope.isKernel)
    return binary(op, element(*allEqual_, scope[Id]), smallNumber(scope, 4, true));
  if (kind < 7) return binary(op, smallNumber(scope, random_.between(2, 5), uniform), 1);
  Type type = randomType();
  Expr test = compare(random_.pick({Op::Less, Op::LessEqual}), value(scope, type, uniform, depth),
                      leaf(scope, type, uniform));
  return type.lanes == 1 ? test : Expr{random_.pick({Op::Any, Op::All}), kInt, {test}};
}

} // namespace trefoil::generator
