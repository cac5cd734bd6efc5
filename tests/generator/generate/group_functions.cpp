// Sub-group functions, also where work-items have parted, and work-group functions.
#include "writer.h"

#include <algorithm>

namespace trefoil::generator {

/// Calls any function of that team, and returns the variable that holds the result.
Expr Writer::collective(const Scope &scope, Block &out, Collective::Team team) {
  program_.isOpenCl2 = true;
  missingKinds_.erase(team == Collective::Group ? Kind::GroupFunctions : Kind::SubGroups);
  int index = 0;
  do
    index = random_.below(collectives().size());
  while (collectives()[index].team != team);
  const Collective &function = collectives()[index];
  Type type = random_.pick({kInt, kInt, kUInt, kLong, kULong});
  Expr operand = function.takesCondition()             ? condition(scope, false)
                 : function.result == Collective::Same ? smallNumber(scope, 2, false)
                                                       : value(scope, type, random_.percent(20), 1);
  Expr chosen = constant(kUInt, 0);
  if (function.result == Collective::Chosen)
    chosen = convert(kUInt, (workItem(Op::SubGroupLocalId) + smallNumber(scope, 5, false)) %
                                workItem(Op::SubGroupSize));
  Expr result = temporary("joint", function.resultType(operand.type));
  out.push_back({Stmt::Collective, {result, operand, chosen}, {}, index});
  return result;
}

void Writer::subGroupFunction(const Scope &scope, Block &out) {
  if (!scope.mayMeet) return assignment(scope, out);
  bool isWhole = scope.isConvergent && random_.percent(60);
  Block use;
  accumulate(scope, use,
             collective(scope, use, isWhole ? Collective::SubGroup : Collective::ActiveItems));
  if (random_.percent(65)) return append(out, use);
  out.push_back(when(isWhole ? equal(workItem(Op::SubGroupId) % 2, random_.below(2))
                             : condition(scope, false),
                     use));
}

/// In each turn, those who share the first one's key act together and leave.
void Writer::roundsByKey(const Scope &scope, Block &out) {
  if (!scope.mayMeet || scope.loopDepth > 1) return subGroupFunction(scope, out);
  Expr key = temporary("key", kInt), lead = temporary("lead", kInt), left = temporary("left", kInt);
  auto broadcastFirst = std::ranges::find(collectives(), Collective::First, &Collective::result);
  Block peers;
  accumulate(scope, peers, collective(scope, peers, Collective::ActiveItems));
  peers.push_back(random_.percent(65) ? Stmt{Stmt::Break} : assign(left, constant(kInt, 0)));
  Block turn = {{Stmt::Collective,
                 {lead, key, constant(kUInt, 0)},
                 {},
                 int(broadcastFirst - collectives().begin())},
                when(equal(lead, key), peers)};
  if (random_.percent(30))
    accumulate(scope, turn, collective(scope, turn, Collective::ActiveItems));
  append(out, {assign(key, smallNumber(scope, random_.between(2, 5), false)),
               assign(left, constant(kInt, 1)),
               {Stmt::For, {left}, {turn, {}}}});
}

void Writer::groupFunction(const Scope &scope, Block &out) {
  Expr result = collective(scope, out, Collective::Group);
  Collective::Result shape = collectives()[out.back().id].result;
  bool isUniform = shape != Collective::InclusiveScan && shape != Collective::ExclusiveScan;
  if (Operand shared = random_.pick(scope.variables); shared.isUniform && isUniform)
    out.push_back(assign(shared.expr, adapt(result, shared.expr.type)));
  accumulate(scope, out, result);
}

} // namespace trefoil::generator
