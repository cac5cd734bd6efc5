// Branches, loops and jumps. Around barriers, all of them are taken by the whole group or not at
// all.
#include "writer.h"

namespace trefoil::generator {

/// Decides whether a construct is steered by uniform values, and marks its inside accordingly.
bool Writer::chooseUniform(Scope &inner) {
  inner.isConvergent &= random_.percent(65);
  return inner.isConvergent || random_.percent(25);
}

Expr Writer::tripCount(const Scope &scope, bool uniform) {
  int most = scope.loopDepth == 0 ? 6 : 3;
  if (!uniform) return smallNumber(scope, most, false) + random_.below(2);
  switch (random_.below(5)) {
  case 0: return constant(kInt, random_.between(1, scope.loopDepth == 0 ? 9 : 3));
  case 1: return smallNumber(scope, most, true) + 1;
  case 2:
    if (scope.isKernel) return element(*allEqual_, scope[Id]);
    [[fallthrough]];
  default: return scope[Turns];
  }
}

Block Writer::loopBody(Scope inner, const Operand &counter) {
  std::erase_if(inner.jumps, [](const Jump &jump) {
    return jump.statement.kind == Stmt::Break || jump.statement.kind == Stmt::Continue;
  });
  for (Stmt::Kind kind : {Stmt::Break, Stmt::Break, Stmt::Continue})
    inner.jumps.push_back({{kind}, inner.isConvergent});
  inner.counters.push_back(counter);
  ++inner.loopDepth;
  return nested(inner);
}

void Writer::branch(const Scope &scope, Block &out) {
  Scope inner = scope;
  Stmt statement = when(condition(scope, chooseUniform(inner)), {});
  statement.blocks = {nested(inner), random_.percent(45) ? nested(inner) : Block{}};
  out.push_back(std::move(statement));
}

void Writer::loop(const Scope &scope, Block &out) {
  if (scope.loopDepth >= 3) return branch(scope, out);
  Scope inner = scope;
  bool uniform = chooseUniform(inner) || random_.percent(25);
  Expr i = temporary("i", random_.pick({kInt, kInt, kInt, kUInt, kUChar, kULong}));
  Expr count = convert(i.type, tripCount(scope, uniform));
  Expr start = constant(i.type, 0), test = less(i, count), next = i + random_.pick({1, 1, 1, 2});
  Stmt::Kind kind = random_.percent(20) ? Stmt::DoWhile : Stmt::For;
  bool isCounterUniform = true;
  if (random_.percent(20)) {
    start = convert(i.type, count + 1);
    test = less(constant(i.type, 0), i);
    next = i - 1;
    isCounterUniform = uniform;
  } else if (i.type != kUChar &&
             random_.percent(20)) { // A varying counter, and equally many turns.
    start = convert(i.type, scope[LocalId]);
    test = less(i, count * scope[GroupSize]);
    next = i + scope[GroupSize];
    isCounterUniform = false;
  }
  if (random_.percent(15)) test = both(test, condition(scope, uniform, 0));
  out.push_back(assign(i, start));
  out.push_back(
      {kind, {test}, {loopBody(inner, {i, isCounterUniform}), {assign(i, convert(i.type, next))}}});
  // A counter that is uniform in the loop varies after it, if work-items left at different times.
  if (random_.percent(35)) accumulate(scope, out, i);
}

void Writer::switchCases(const Scope &scope, Block &out) {
  Scope inner = scope;
  int cases = random_.between(2, 4), spread = random_.pick({1, 1, 37});
  Expr selector = smallNumber(scope, cases + 2, chooseUniform(inner));
  Stmt statement{Stmt::Switch, {spread == 1 ? selector : selector * spread}};
  std::erase_if(inner.jumps, [](const Jump &jump) { return jump.statement.kind == Stmt::Break; });
  inner.jumps.push_back({{Stmt::Break}, inner.isConvergent});
  for (int i = 0; i <= cases; ++i) {
    if (i < cases) statement.exprs.push_back(constant(kInt, i * spread));
    statement.blocks.push_back(random_.percent(80) ? nested(inner) : Block{});
    if (random_.percent(70)) statement.blocks.back().push_back({Stmt::Break});
  }
  out.push_back(std::move(statement));
}

/// Labelled blocks with jumps between them. A jump into the middle makes their cycles irreducible.
void Writer::gotoWeb(const Scope &scope, Block &out) {
  Scope inner = scope;
  chooseUniform(inner);
  ++inner.loopDepth;
  inner.mayMeet = false;
  int count = random_.between(2, 3), first = std::exchange(labels_, labels_ + count + 1);
  Expr fuel = temporary("fuel", kInt);
  out.push_back(assign(fuel, constant(kInt, random_.between(1, 4))));
  if (random_.percent(75))
    out.push_back(when(condition(scope, inner.isConvergent || random_.percent(15)),
                       {{Stmt::Goto, {}, {}, first + random_.between(1, count - 1)}}));
  for (int here = 0; here < count; ++here) {
    Scope web = inner;
    web.jumps.clear();
    for (int there = 0; there <= count; ++there)
      web.jumps.push_back({{Stmt::Goto, {}, {}, first + there},
                           inner.isConvergent,
                           there <= here ? std::optional(fuel) : std::nullopt});
    Scope block = inner;
    block.jumps.insert(block.jumps.end(), web.jumps.begin(), web.jumps.end());
    out.push_back({Stmt::Label, {}, {}, first + here});
    for (Stmt &statement : nested(block))
      out.push_back(std::move(statement));
    if (here == count - 1) web.jumps.resize(random_.between(1, count));
    jump(web, out);
  }
  out.push_back({Stmt::Label, {}, {}, first + count});
}

void Writer::jump(const Scope &scope, Block &out) {
  std::vector<Jump> allowed;
  for (const Jump &candidate : scope.jumps)
    if (scope.isConvergent || !candidate.mustBeUniform) allowed.push_back(candidate);
  if (allowed.empty()) return assignment(scope, out);
  Jump chosen = random_.pick(allowed);
  Expr test = condition(scope, chosen.mustBeUniform || random_.percent(20));
  Scope inner = scope;
  inner.isConvergent &= chosen.mustBeUniform;
  Block taken;
  std::optional<Expr> found; // Among those who leave in the same turn.
  if (has(Kind::SubGroups) && scope.mayMeet && random_.percent(70)) {
    found = collective(inner, taken, Collective::ActiveItems);
    accumulate(inner, taken, *found);
  }
  if (chosen.statement.kind == Stmt::Return && scope.isKernel) {
    // Leaving the kernel hides all that follows, so it is rare, and leaves a trace.
    if (random_.percent(50)) return assignment(scope, out);
    if (!chosen.mustBeUniform) test = both(test, equal(scope[Id] % 3, 1));
    Expr variable = found ? *found : target(scope);
    taken.push_back(assign(element(newBuffer(variable.type, false), scope[Id]), variable));
  } else if (random_.percent(35)) {
    assignment(inner, taken);
  }
  if (chosen.fuel) {
    test = both(less(constant(kInt, 0), *chosen.fuel), test);
    taken.push_back(assign(*chosen.fuel, *chosen.fuel - 1));
  }
  taken.push_back(chosen.statement);
  out.push_back(when(test, taken));
}

} // namespace trefoil::generator
