// Races whose outcome is certain, and code that a compiler may turn into a race.
#include "writer.h"

namespace trefoil::generator {
namespace {

Expr first(const Expr &array) { return element(array, constant(kInt, 0)); }

Expr asVolatile(const Expr &pointer) {
  Expr cast = castPointer(pointer.type.pointee(), pointer);
  cast.type.isVolatile = true;
  return cast;
}

} // namespace

/// Variables that one work-item uses. They are always there, so a compiler may load them for all.
void Writer::declareGuardedVariables(Scope &scope, Block &out) {
  for (int left = random_.between(1, 2); left > 0; --left) {
    bool isLocal = random_.percent(65);
    program_.isOpenCl2 |= !isLocal;
    int count = random_.pick({1, 1, 1, 2});
    Expr base = declare({"carry", randomType(), isLocal ? Space::Local : Space::Global, count});
    Array array{base, isLocal ? Array::OneOfGroup : Array::OneItem, count,
                random_.pick({0, 0, 0, 2, 17})};
    Block start;
    for (int i = 0; i < count; ++i)
      start.push_back(assign(element(base, constant(kInt, i)), literal(base.type.pointee())));
    out.push_back(when(*access(scope, array, false).guard, start));
    scope.arrays.insert(scope.arrays.end(), 2, array);
  }
  out.push_back(kBarrier);
}

/// The owner reads its variable and overwrites it, and needs the old value after a barrier.
void Writer::carriedValue(const Scope &scope, Block &out) {
  auto array = pickArray(scope, [](const Array &a) {
    return (a.rule == Array::OneOfGroup || a.rule == Array::OneItem) && a.base.type.record < 0;
  });
  if (!array) return assignment(scope, out);
  missingKinds_.erase(Kind::GuardedLoads);
  Access slot = access(scope, *array, true);
  Type type = slot.place.type;
  Expr before = temporary("before", type), otherwise = literal(type);
  if (random_.percent(60))
    out.push_back(assign(before, choose(*slot.guard, slot.place, otherwise)));
  else
    append(out, {assign(before, otherwise), when(*slot.guard, {assign(before, slot.place)})});
  // A store in between keeps the two tests of the guard from becoming one.
  if (scope.isKernel) {
    Expr own = element(newBuffer(kUInt, false), scope[Id]);
    out.push_back(assign(own, own + 1));
  }
  Scope inner = scope;
  inner.jumps.clear();
  if (random_.percent(25)) append(out, nested(inner));
  emit(out, slot, assign(slot.place, mix(before, leaf(scope, type, random_.percent(50)))));
  out.push_back(kBarrier);
  if (random_.percent(25)) append(out, nested(inner));
  accumulate(scope, out, before);
}

/// Some work-items, often late ones, change the flag.
Stmt Writer::raiseFlag(const Scope &scope, const Expr &flag) {
  Expr one = constant(kInt, 1);
  Expr test =
      random_.percent(50) ? equal(scope[Id] % 37, random_.below(37)) : condition(scope, false);
  if (random_.percent(50)) return when(test, {assign(first(flag), one)});
  return when(test, {{Stmt::Atomic, {flag, one}, {}, int(random_.pick({Op::Or, Op::Increment}))}});
}

/// A search that ends when anyone has found something. What follows it must run once.
void Writer::earlyExit(const Scope &scope, Block &out, const Expr &flag) {
  Expr k = temporary("k", indexType_), visits = element(newBuffer(kUInt, false), scope[Id]);
  Expr pitch = random_.percent(70) ? farPitch(kInt) : scope[Total];
  Expr entry = element(newBuffer(kInt, true), k * pitch + scope[Id]);
  Expr isFound = equal(entry & random_.pick({127, 255, 511}), 77); // A few entries in a launch.
  Block turn = {when(isFound, raiseFlag(scope, flag).blocks[0]),
                when(first(flag), {{Stmt::Break}})};
  if (random_.percent(30)) std::swap(turn[0], turn[1]);
  append(out, {assign(k, constant(k.type, 0)),
               countedLoop(k, scope[Turns] + random_.pick({9, 40, 40}), turn),
               assign(visits, visits + 1)});
}

/// What a work-item finds in a flag decides when it does its work, but not what that is.
void Writer::racyFlag(const Scope &scope, Block &out) {
  if (!scope.isKernel) return assignment(scope, out);
  missingKinds_.erase(Kind::BenignRaces);
  bool mayPause = scope.isConvergent && hasBarriers_, isLocal = mayPause && random_.percent(40);
  Expr flag =
      isLocal ? declare({"found", kInt, Space::Local, 1}) : newBuffer(kInt, false, Contents::Zero);
  program_.variables[flag.detail].isRacy = true;
  if (isLocal)
    append(out,
           {when(equal(scope[LocalId], 0), {assign(first(flag), constant(kInt, 0))}), kBarrier});
  if (random_.percent(20)) flag = asVolatile(flag);
  if (scope.loopDepth == 0 && random_.percent(isPlain_ ? 80 : 40))
    return earlyExit(scope, out, flag);

  Expr i = temporary("i", kInt), seen = temporary("seen", kInt);
  Block early, late;
  if (random_.percent(40)) {
    Block work = straightLine(scope);
    early = {assign(seen, first(flag)), raiseFlag(scope, flag), when(seen, work)};
    late = {when(equal(seen, 0), work)};
  } else {
    Scope inner = scope;
    inner.counters.push_back({i, false});
    Block work = straightLine(inner);
    Expr count = temporary("count", kInt);
    out.push_back(assign(count, convert(kInt, tripCount(scope, random_.percent(70)))));
    Stmt head = countedLoop(i, count, work);
    if (random_.percent(50))
      head.exprs[0] = less(i, apply(Op::Min, {seen & 3, count}));
    else
      head.blocks[0].insert(head.blocks[0].begin(), when(first(flag), {{Stmt::Break}}));
    // This test reads no memory: the oracle's luck may never lead here in some turns.
    head.blocks[0].push_back(
        when(equal((scope[Id] + i) % 23, 20), raiseFlag(scope, flag).blocks[0]));
    early = {assign(i, constant(kInt, 0)), assign(seen, first(flag)), raiseFlag(scope, flag), head};
    late = {countedLoop(i, count, work)};
  }
  append(out, early);
  if (mayPause && random_.percent(70)) out.push_back(kBarrier);
  append(out, late);
}

/// All who store to an element store the same.
void Writer::sameValueStores(const Scope &scope, Block &out) {
  if (!scope.isKernel) return assignment(scope, out);
  missingKinds_.erase(Kind::BenignRaces);
  bool isLocal = scope.isConvergent && hasBarriers_ && random_.percent(60);
  Type type = randomType();
  Expr marks = isLocal ? newTile(type) : newBuffer(type, false), bin = temporary("bin", indexType_);
  Expr chosen = convert(indexType_, smallNumber(scope, random_.pick({1, 3, 11}), false));
  out.push_back(assign(bin, isLocal ? chosen % scope[GroupSize] : chosen));
  Stmt mark{Stmt::SharedStore, {element(marks, bin), adapt(bin * 3 + scope[Stride], type)}};
  if (random_.percent(70)) mark = when(condition(scope, false), {mark});
  if (!isLocal) return out.push_back(mark);
  if (scope.loopDepth > 0) out.push_back(kBarrier);
  append(out, {assign(element(marks, scope[LocalId]), literal(type)), kBarrier, mark, kBarrier});
  accumulate(scope, out, element(marks, tileIndex(scope)));
}

/// Reductions and scans through volatile local memory, which count on a GPU's warps.
void Writer::stepsWithoutBarriers(const Scope &scope, Block &out) {
  if (!scope.isKernel || !scope.mayMeet || scope.loopDepth > 1) return assignment(scope, out);
  missingKinds_.erase(Kind::InStep);
  Type type = randomType().withLanes(1);
  Expr tile = declare({"part", type, Space::Local, 2 * largestGroup_}, random_.percent(35));
  const Expr &lid = scope[LocalId];
  auto at = [&](const Expr &index) { return element(asVolatile(tile), index); };
  Expr lane = lid & (kItemsInStep - 1), sum = temporary("sum", type);
  Op op = type.isFloat() ? Op::Add : random_.pick({Op::Add, Op::Add, Op::Xor, Op::Max});
  enum Shape { LastWarp, EachWarp, Scan };
  Shape shape = random_.pick({LastWarp, LastWarp, EachWarp, Scan});
  bool keepsSum = random_.percent(30), narrows = shape != LastWarp || random_.percent(40);
  auto step = [&](const Expr &distance) {
    Expr other = at(shape == Scan ? lid - distance : lid + distance);
    Block block = {{Stmt::InStep, {at(lid), wrapping(op, at(lid), other)}}};
    if (keepsSum)
      block = {{Stmt::InStep, {sum, wrapping(op, sum, other)}}, {Stmt::InStep, {at(lid), sum}}};
    if (!narrows) return block;
    return Block{
        when(shape == Scan ? binary(Op::LessEqual, distance, lane) : less(lane, distance), block)};
  };
  Block steps;
  int widest = shape == LastWarp ? 32 : 16;
  if (random_.percent(30)) {
    Expr s = temporary("s", indexType_);
    steps = {assign(s, constant(s.type, widest)),
             {Stmt::For, {less(constant(s.type, 0), s)}, {step(s), {assign(s, s / 2)}}}};
  } else {
    for (int s = widest; s > 0; s /= 2)
      append(steps, step(constant(indexType_, shape == Scan ? widest / s : s)));
  }

  // After a wait, a warp is not in step while any later write might end that wait.
  if (scope.loopDepth > 0 || has(Kind::Locks) || has(Kind::Flags)) out.push_back(kBarrier);
  out.push_back(assign(sum, value(scope, type, false, 1)));
  if (shape == LastWarp) {
    append(out, {assign(element(tile, lid), sum),
                 assign(element(tile, lid + scope[GroupSize]), literal(type)), kBarrier,
                 when(less(lid, kItemsInStep), steps)});
  } else {
    out.push_back({Stmt::InStep, {at(lid), sum}});
    append(out, steps);
  }
  Block use;
  if (shape == Scan) use.push_back({Stmt::InStep, {sum, at(lid)}});
  accumulate(scope, use, shape == Scan ? sum : element(tile, lid));
  append(out, shape == Scan ? use : Block{when(equal(shape == LastWarp ? lid : lane, 0), use)});
}

} // namespace trefoil::generator
