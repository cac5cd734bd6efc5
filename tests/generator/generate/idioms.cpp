// Patterns of several statements that real kernels are made of, with random code inside them.
#include "writer.h"

namespace trefoil::generator {

/// Every work-item writes its slot of a tile, and after a barrier reads the slots of others.
void Writer::exchange(const Scope &scope, Block &out) {
  Expr tile;
  if (scope.spareTile) {
    tile = *scope.spareTile;
  } else if (has(Kind::Misalignment) && random_.percent(60)) {
    tile = misalignedTile(scope);
  } else if (random_.percent(15)) {
    tile = newBuffer(randomType(), false) + scope[GroupId] * scope[GroupSize];
    program_.barriersFenceGlobalMemory = true;
  } else {
    tile = newTile(randomType());
  }
  // If this code runs again, a second barrier must keep its writes from the earlier reads.
  bool mayRepeat = scope.loopDepth > 0 || scope.spareTile;
  bool guardsFirst = mayRepeat && (scope.spareTile || random_.percent(50));
  if (guardsFirst) out.push_back(kBarrier);

  Scope inner = scope;
  inner.isConvergent &= !scope.spareTile; // A helper has only one tile.
  if (!guardsFirst) inner.jumps.clear();
  Type type = tile.type.pointee();
  out.push_back(assign(element(tile, scope[LocalId]), value(scope, type, false, 1)));
  inner.arrays.push_back({tile, Array::OwnTileSlot});
  if (random_.percent(15)) append(out, nested(inner));
  out.push_back(kBarrier);

  inner.arrays.back().rule = Array::Tile;
  accumulate(scope, out, element(tile, tileIndex(scope)));
  if (Operand shared = random_.pick(scope.variables); shared.isUniform && random_.percent(50))
    out.push_back(assign(shared.expr, adapt(element(tile, constant(kInt, 0)), shared.expr.type)));
  if (random_.percent(25)) append(out, nested(inner));
  if (mayRepeat && !guardsFirst) out.push_back(kBarrier);
}

void Writer::treeReduction(const Scope &scope, Block &out) {
  if (!scope.isKernel || scope.loopDepth > 1) return exchange(scope, out);
  Expr tile = newTile(randomType()), s = temporary("s", indexType_);
  const Expr &lid = scope[LocalId], &size = scope[GroupSize];
  Expr own = element(tile, lid);
  if (scope.loopDepth > 0) out.push_back(kBarrier);
  out.push_back(assign(own, value(scope, own.type, false, 1)));
  bool halves = random_.percent(60);
  Expr isActive = both(halves ? less(lid, s) : equal(lid % (s * 2), 0), less(lid + s, size));
  Block turn = {kBarrier, when(isActive, {assign(own, mix(own, element(tile, lid + s)))})};
  out.push_back(
      assign(s, constant(s.type, halves ? std::bit_ceil(unsigned(largestGroup_)) / 2 : 1)));
  out.push_back({Stmt::For,
                 {halves ? less(constant(s.type, 0), s) : less(s, size)},
                 {turn, {assign(s, halves ? s / 2 : s * 2)}}});
  out.push_back(kBarrier);
  accumulate(scope, out, element(tile, constant(kInt, 0)));
}

void Writer::localHistogram(const Scope &scope, Block &out) {
  if (!scope.isKernel) return exchange(scope, out);
  Type type = random_.pick({kInt, kUInt, kULong});
  Expr bins = newTile(type);
  Expr bin = convert(indexType_, smallNumber(scope, 7, random_.percent(30))) % scope[GroupSize];
  Op op = random_.pick({Op::Add, Op::Add, Op::Increment, Op::Min, Op::Max, Op::Or, Op::Xor});
  Expr operand = op == Op::Increment ? constant(type, 1) : leaf(scope, type, false);
  Stmt update{Stmt::Atomic, {bins + bin, operand}, {}, int(op)};
  if (scope.loopDepth > 0) out.push_back(kBarrier);
  append(out, {assign(element(bins, scope[LocalId]), literal(type)), kBarrier,
               random_.percent(50) ? when(condition(scope, false), {update}) : update, kBarrier});
  accumulate(scope, out, element(bins, tileIndex(scope)));
}

void Writer::gridStride(const Scope &scope, Block &out) {
  if (!scope.isKernel || scope.loopDepth > 1) return loop(scope, out);
  Scope inner = scope;
  inner.isConvergent = false;
  Type type = randomType();
  Expr i = temporary("i", indexType_), output = newBuffer(type, false), slot = element(output, i);
  Expr source = random_.percent(30) ? newTwin(output) : newBuffer(type, true);
  Block body = random_.percent(50) ? loopBody(inner, {i, false}) : Block{};
  body.push_back(assign(slot, mix(element(source, i), leaf(scope, type, false))));
  if (random_.percent(40)) accumulate(scope, body, element(source, i));
  out.push_back(assign(i, scope[Id]));
  out.push_back({Stmt::For,
                 {less(i, scope[Limit] * random_.between(1, 3) + random_.below(5))},
                 {body, {assign(i, i + scope[Total])}}});
}

void Writer::pointerBump(const Scope &scope, Block &out) {
  if (!scope.isKernel || scope.loopDepth > 1) return loop(scope, out);
  Scope inner = scope;
  bool uniform = chooseUniform(inner) || random_.percent(50);
  Type type = randomType();
  Expr input = newBuffer(type, true), output = newBuffer(type, false);
  Expr from = temporary("p", input.type), to = temporary("q", output.type),
       i = temporary("i", kInt);
  Expr step = random_.pick({constant(kInt, 1), scope[Stride], scope[Total], scope[Id] % 3});
  Expr here = element(from, constant(kInt, 0));
  Block body;
  accumulate(scope, body, here);
  if (random_.percent(50)) append(body, loopBody(inner, {i, true}));
  if (random_.percent(50))
    body.push_back(assign(element(to, constant(kInt, 0)), mix(here, leaf(scope, type, false))));
  Stmt statement = countedLoop(i, tripCount(scope, uniform), body);
  append(statement.blocks[1], {assign(from, from + step), assign(to, to + scope[Total])});
  append(out, {assign(from, input + inputIndex(scope, false)), assign(to, output + scope[Id]),
               assign(i, constant(kInt, 0)), statement});
  if (random_.percent(30)) accumulate(scope, out, here);
}

/// The loop that register tiling and the choice of lane dimension are made for.
void Writer::matrixProduct(const Scope &scope, Block &out) {
  if (!scope.isKernel || scope.loopDepth > 1) return loop(scope, out);
  bool isGuarded = random_.percent(55);
  Scope inner = scope;
  inner.isConvergent &= !isGuarded;
  Type type = random_.percent(50) ? kFloat : randomType();
  const Expr &x = scope[X], &y = scope[Y];
  const Expr &width = scope[isGuarded ? LimitX : Width],
             &height = scope[isGuarded ? LimitY : Height];
  Expr k = temporary("k", random_.pick({kInt, indexType_})), sum = temporary("sum", type);
  Expr depth = random_.percent(70) ? scope[Turns] * scope[Stride] : constant(kInt, 16);
  Expr a = newBuffer(type, true), b = random_.percent(30) ? a : newBuffer(type, true);
  auto entry = [&](const Expr &matrix, const Expr &position, const Expr &size) {
    return element(matrix, random_.percent(50) ? position * depth + k : k * size + position);
  };
  Expr product = wrapping(Op::Multiply, entry(a, y, height), entry(b, x, width));
  Expr result = element(newBuffer(type, false), (scope[Z] * height + y) * width + x);
  if (random_.percent(25)) sum = result; // Summed in memory.
  Block turn = {assign(sum, wrapping(Op::Add, sum, product))};
  if (random_.percent(20)) append(turn, loopBody(inner, {k, true}));
  Block all = {assign(sum, literal(type)), assign(k, constant(k.type, 0)),
               countedLoop(k, depth, turn), assign(result, sum)};
  Expr guard = both(less(x, width), less(y, height));
  if (random_.percent(20)) guard = both(guard, binary(Op::LessEqual, y, x));
  append(out, isGuarded ? Block{when(guard, all)} : all);
}

/// The length of a row that is at least 1 KiB long, and has a column for each work-item.
Expr Writer::farPitch(Type element) {
  std::size_t columns = 1024 / element.bytes();
  for (const Launch &launch : program_.launches)
    columns = std::max(columns, launch.global[0] * launch.global[1] * launch.global[2]);
  auto widen = [&](const Launch &) { return columns + random_.below(3); };
  return random_.percent(50) ? constant(kInt, std::int64_t(columns))
                             : scalarArgument("pitch", kInt, widen);
}

/// Neighbouring work-items walk down neighbouring columns of a wide matrix, which invites a
/// compiler to exchange this loop with its own over work-items.
void Writer::columnWalk(const Scope &scope, Block &out) {
  if (!scope.isKernel || scope.loopDepth > 0) return loop(scope, out);
  Scope inner = scope;
  bool uniform = chooseUniform(inner) || random_.percent(70);
  Type type = randomType();
  Expr pitch = farPitch(type);
  Expr k = temporary("k", indexType_), index = k * pitch + scope[Id];
  Expr output = newBuffer(type, false);
  Expr here = element(random_.percent(25) ? newTwin(output) : newBuffer(type, true), index);
  Block turn;
  accumulate(scope, turn, here);
  if (random_.percent(25)) append(turn, loopBody(inner, {k, true}));
  if (random_.percent(50))
    turn.push_back(assign(element(output, index), mix(here, leaf(scope, type, false))));
  append(out,
         {assign(k, constant(k.type, 0)), countedLoop(k, tripCount(scope, uniform) + 8, turn)});
}

/// Loads and stores at constant distances, in any order, which a compiler may merge.
void Writer::adjacentAccesses(const Scope &scope, Block &out) {
  if (!scope.isKernel) return assignment(scope, out);
  Type type = random_.percent(80) ? randomType().withLanes(1) : randomType();
  int span = random_.pick({2, 3, 4, 4, 5, 8, 16});
  Expr own = newBuffer(type, false), twin = newTwin(own), input = newBuffer(type, true);
  Expr ownStart = temporary("start", indexType_), inputStart = temporary("start", indexType_);
  Expr pitch = random_.percent(60) ? constant(kInt, span + random_.below(2)) : scope[Stride] + span;
  append(out, {assign(ownStart, scope[Id] * pitch),
               assign(inputStart, convert(indexType_, inputIndex(scope, false)))});
  std::vector<Expr> written = random_.percent(50) ? std::vector{own} : std::vector{own, twin};
  Expr read = random_.pick({own, twin, input, input});
  int stores = random_.pick({0, 50, 100}), direction = random_.pick({1, 1, span - 1, 0});
  for (int i = 0; i < std::min(span, 8); ++i) {
    int distance = direction ? i * direction % span : random_.below(span);
    Expr start = read.type.isConst ? inputStart : ownStart;
    Expr loaded = element(read, start + (random_.percent(80) ? distance : random_.below(span)));
    if (!random_.percent(stores))
      accumulate(scope, out, loaded);
    else
      out.push_back(
          assign(element(random_.pick(written), ownStart + distance), mix(loaded, literal(type))));
  }
}

} // namespace trefoil::generator
