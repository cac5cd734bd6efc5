// What OpenCL C leaves open and the driver defines: overflow, misalignment and repeatable results.
#include "writer.h"

namespace trefoil::generator {
namespace {

std::int64_t highest(Type type) { return std::int64_t(~Lane(0) >> (65 - type.scalarBits())); }

} // namespace

/// A use of a number that goes wrong if a compiler believes that it has not overflowed.
Expr Writer::afterOverflow(const Scope &scope, const Expr &hash) {
  Type type = hash.type;
  Expr scalar = adapt(hash, type.withLanes(1));
  auto entry = [&](const Expr &index) { return element(newBuffer(randomType(), true), index); };
  switch (random_.below(13)) {
  case 0: return binary(Op::ShiftRight, convert(kLong.withLanes(type.lanes), hash), 20);
  case 1: return less(hash, 0);
  case 2: return less(hash, hash + random_.pick<std::int64_t>({1, 5, highest(type) / 2}));
  case 3: return apply(Op::Negate, {hash}) / 1000;
  case 4: return Expr{Op::Abs, type.asUnsigned(), {hash}} / 1000;
  case 5: return choose(less(scalar, 0), apply(Op::Negate, {scalar}), scalar) % 1000;
  case 6: return (hash & highest(type)) % 1000;
  case 7: return hash * 6 / random_.pick({2, 3, 6});
  case 8: return hash / adapt(scope[Stride], type) + hash % 7;
  case 9: return apply(Op::Max, {hash, constant(type, 3)});
  case 10: return entry(scalar & random_.pick({15, 255}));
  case 11: return entry((scalar % 37 + 37) % 37);
  default:
    return convert(kFloat, scalar) * Expr{Op::Constant, kFloat, {}, fromReal(kFloat, 0x1p-24)};
  }
}

/// A hash of an id, or a number that passes the end of its range within a group.
void Writer::overflowingHash(const Scope &scope, Block &out) {
  if (!scope.isKernel) return assignment(scope, out);
  missingKinds_.erase(Kind::Overflow);
  Type type = random_.pick({kInt, kInt, kInt, kLong}).withLanes(random_.pick({1, 1, 1, 1, 2, 4}));
  Expr hash = temporary("hash", type), id = adapt(scope[random_.pick({Id, X, LocalId})], type);
  std::int64_t factor = type.scalarBits() == 32 ? 1103515245 : 6364136223846793005;
  out.push_back(assign(hash, random_.pick({id * factor + 12345, id * factor + 12345,
                                           id + (highest(type) - random_.below(12)),
                                           constant(type, random_.below(12) - highest(type)) - id,
                                           id * (highest(type) / 4 + 1)})));
  if (random_.percent(35)) {
    Expr i = temporary("i", kInt);
    Block turn = {assign(hash, hash * 69069 + 1)};
    if (random_.percent(50)) accumulate(scope, turn, afterOverflow(scope, hash));
    append(out, {assign(i, constant(kInt, 0)),
                 countedLoop(i, tripCount(scope, random_.percent(70)), turn)});
  }
  for (int left = random_.between(1, 3); left > 0; --left)
    accumulate(scope, out, afterOverflow(scope, hash));
}

/// A loop's counter that overflows, and an index that does so twice and is thus in range.
void Writer::overflowingCounter(const Scope &scope, Block &out) {
  if (!scope.isKernel) return assignment(scope, out);
  missingKinds_.erase(Kind::Overflow);
  Type type = random_.pick({kInt, kInt, kLong});
  Expr start = scalarArgument("start", type,
                              [&](const Launch &) { return highest(type) - random_.below(6); });
  Expr i = temporary("i", type), moved = i + scope[Id];
  Block turn;
  accumulate(scope, turn,
             random_.percent(50)
                 ? afterOverflow(scope, random_.pick({i, moved}))
                 : element(newBuffer(randomType(), true), moved - (highest(type) - 6)));
  Expr goesOn = random_.percent(50) ? less(constant(type, 0), i)
                                    : binary(Op::NotEqual, i, start + scope[Turns]);
  append(out, {assign(i, start), {Stmt::For, {goesOn}, {turn, {assign(i, i + 1)}}}});
}

/// A type that has an alignment to miss. Bytes at random may be a NaN, so not all can have reals.
Type Writer::wideType(bool allowsReals) {
  Type type = randomType();
  if (type.lanes == 3 || type.bytes() == 1 || random_.percent(25)) type.lanes = 4;
  return type.isFloat() && !allowsReals ? type.asUnsigned() : type;
}

Expr Writer::misalignedTile(const Scope &scope) {
  Type type = wideType(true);
  Expr bytes = declare({"tile", kUChar, Space::Local, largestGroup_ * type.bytes() + 8},
                       random_.percent(35));
  return castPointer(type,
                     bytes + random_.pick({constant(kInt, 1), constant(kInt, 6), scope[Turns]}));
}

void Writer::declareMisalignedArrays(Scope &scope) {
  auto shifted = [&](Type type, bool isConst) {
    bool inElements = type.isFloat() && (isConst || random_.percent(50));
    Expr buffer = newBuffer(inElements ? type.withLanes(1) : kUChar, isConst,
                            type.isFloat() && !inElements ? Contents::Zero : Contents::Random);
    return castPointer(type,
                       buffer + random_.pick({constant(kInt, 1), scope[Stride], scope[Turns]}));
  };
  scope.arrays.push_back({shifted(wideType(true), true), Array::Input});
  Array output = newOutput(kUChar);
  output.base = shifted(wideType(true), false);
  scope.arrays.push_back(output);
  for (Space space : {Space::Private, Space::Constant}) {
    if (random_.percent(isPlain_ ? 75 : 40)) continue;
    Type view = wideType(false), unit = random_.pick({kUChar, kUInt, kUInt, kULong});
    int count = (view.bytes() + random_.pick({8, 16, 48})) / unit.bytes();
    Expr block = declare({"block", unit, space, count, Contents::Random});
    Array bytes{castPointer(view, block), Array::AnyByte, count * unit.bytes() - view.bytes() + 1};
    scope.arrays.insert(scope.arrays.end(), {{block, Array::Bounded, count}, bytes, bytes});
  }
}

void Writer::misalignedAccess(const Scope &scope, Block &out) {
  if (!scope.isKernel) return arrayLoad(scope, out);
  missingKinds_.erase(Kind::Misalignment);
  Scope inner = scope;
  std::erase_if(inner.arrays, [](const Array &a) { return a.base.op != Op::CastPointer; });
  if (random_.percent(75)) {
    arrayStore(inner, out);
    return arrayLoad(inner, out);
  }
  // Packed records, in which the alignment differs between work-items.
  Type type = wideType(false);
  auto at = [&](const Expr &start) { return element(castPointer(type, start), constant(kInt, 0)); };
  Expr loaded = at(newBuffer(kUChar, true) + inputIndex(scope, false));
  Expr own = at(newBuffer(kUChar, false) + scope[Id] * (type.bytes() + random_.pick({1, 2, 4})));
  out.push_back(assign(own, mix(random_.percent(50) ? own : leaf(scope, type, false), loaded)));
}

/// One operand comes from an argument that a driver may turn into a constant, as it scales an
/// index.
void Writer::unspecifiedResult(const Scope &scope, Block &out) {
  if (!scope.isKernel) return assignment(scope, out);
  missingKinds_.erase(Kind::SameBits);
  Type type = random_.pick({kFloat, kFloat, kDouble}).withLanes(random_.pick({1, 1, 1, 4}));
  auto freedom = Freedom(random_.below(int(Freedom::CastOutOfRange) + 1));
  if (random_.percent(25)) freedom = Freedom::CastOutOfRange;
  bool isCast = freedom == Freedom::CastOutOfRange;
  Expr loaded = element(newBuffer(type, true), scope[Id] * scope[Stride]);
  Expr known = adapt(scope[Stride], type), a = temporary("a", type), b = temporary("b", type),
       c = temporary("c", type);
  Expr factor{Op::Constant,
              type,
              {},
              fromReal(type, isCast ? random_.pick({90.0, -90.0, 1e9, -1e9, 1e18}) : 0.1)};
  Type result = isCast ? Type{Scalar(random_.below(8)), type.lanes} : type;
  append(out, {assign(a, random_.pick({known, known, loaded})),
               assign(b, factor),
               assign(c, random_.pick({loaded, loaded, known * literal(type)})),
               {Stmt::Unspecified,
                {element(newBuffer(result, false), scope[Id]), a, b, c},
                {},
                int(freedom)}});
  accumulate(scope, out, loaded);
}

} // namespace trefoil::generator
