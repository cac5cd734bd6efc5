#include "work_item.h"

#include "images.h"
#include "tree/cooperation.h"

#include <algorithm>
#include <cmath>

namespace trefoil::generator {
namespace {

/// Catches endless loops, and keeps the oracle cheap.
constexpr int kMaxStepsPerLaunch = 300'000;

} // namespace

Evaluator &Stepper::switchTo(const WorkItem &item) {
  memory_.switchTo(item.index);
  evaluator_.switchTo(item.group, item.local);
  return evaluator_;
}

void Stepper::enterKernel(WorkItem &item) {
  switchTo(item);
  item.next = flat_.entries.back();
  item.turns.resize(flat_.loops.size());
  memory_.enter(program_.kernel());
  for (int id : program_.kernel().parameters) {
    const Variable &parameter = program_.variables[id];
    if (!parameter.count)
      memory_.store(memory_.addressOf(id), parameter.type, {launch_.scalars.at(id)});
  }
}

bool Stepper::run(WorkItem &item) {
  switchTo(item);
  if (item.state == WorkItem::Polls) {
    require(++steps_ < kMaxStepsPerLaunch, "runs too long");
    await(*lastStep(item).statement, item);
    if (item.state == WorkItem::Polls) return false;
  }
  while (item.state == WorkItem::Ready)
    step(item);
  require(!memory_.holdsLock(), "stops while it holds a lock");
  return true;
}

std::vector<int> Stepper::timeOf(const WorkItem &item) const {
  std::vector<int> time;
  auto addBackwards = [&](int next) {
    time.push_back(next - 1);
    for (int loop = flat_.steps[next - 1].loop; loop >= 0; loop = flat_.loops[loop].outer)
      time.insert(time.end(), {item.turns[loop], flat_.loops[loop].start});
  };
  addBackwards(item.next);
  std::for_each(item.callers.rbegin(), item.callers.rend(), addBackwards);
  std::reverse(time.begin(), time.end());
  return time;
}

void Stepper::step(WorkItem &item) {
  require(++steps_ < kMaxStepsPerLaunch, "runs too long");
  const Step &step = flat_.steps[item.next++];
  switch (step.kind) {
  case Step::Execute: execute(*step.statement, item); break;
  case Step::Jump: item.next = step.target; break;
  case Step::JumpUnless:
    if (!evaluator_.evaluate(step.statement->exprs[0])[0]) item.next = step.target;
    break;
  case Step::Dispatch: item.next += caseTaken(*step.statement); break;
  case Step::EnterLoop: item.turns[step.loop] = 0; break;
  case Step::NextTurn: ++item.turns[step.loop]; break;
  case Step::Unlock: memory_.unlock(); break;
  case Step::Gather:
    item.state = awaitForms()[step.statement->id].waiter == FlagForm::Group
                     ? WorkItem::NeedsGroup
                     : WorkItem::NeedsSubGroup;
    break;
  case Step::End:
    require(item.callers.empty(), "a helper returns nothing");
    item.state = WorkItem::Finished;
  }
}

int Stepper::caseTaken(const Stmt &s) {
  Lane selector = evaluator_.evaluate(s.exprs[0])[0];
  std::size_t i = 1;
  while (i < s.exprs.size() && s.exprs[i].detail != selector)
    ++i;
  return int(i) - 1;
}

void Stepper::execute(const Stmt &s, WorkItem &item) {
  const std::vector<Expr> &x = s.exprs;
  auto valueOf = [&](int i) { return evaluator_.evaluate(x[i]); };
  switch (s.kind) {
  case Stmt::Assign:
    if (!x[0].type.isRecord()) return evaluator_.store(x[0], valueOf(1));
    return memory_.copyRecord(evaluator_.locate(x[0]), evaluator_.locate(x[1]), x[0].type);
  case Stmt::VectorStore: return evaluator_.storeVector(x[0], x[1], x[2]);
  case Stmt::WriteImage:
    return writeImage(program_, memory_, int(x[0].detail), valueOf(1), x[2].type, valueOf(2));
  case Stmt::Atomic: return updateAtomically(s);
  case Stmt::Update:
    return memory_.update(evaluator_.locate(x[0]), x[0].type, Op(s.id), valueOf(1)[0]);
  case Stmt::SharedStore:
    return memory_.storeShared(evaluator_.locate(x[0]), x[0].type, valueOf(1));
  case Stmt::Unspecified: return storeUnspecified(s);
  case Stmt::Locked: return memory_.lock(evaluator_.pointer(x[0]), lockForms()[s.id].drawsTickets);
  case Stmt::Publish: return memory_.publish(evaluator_.pointer(x[1]), valueOf(0)[0]);
  case Stmt::Await: return await(s, item);
  case Stmt::Barrier: item.state = WorkItem::NeedsGroup; break;
  case Stmt::InStep: item.state = WorkItem::NeedsItemsInStep; break;
  case Stmt::Collective:
    item.state = collectives()[s.id].team == Collective::Group ? WorkItem::NeedsGroup
                                                               : WorkItem::NeedsSubGroup;
    break;
  case Stmt::Call: return call(s, item);
  default: return leave(s, item);
  }
}

void Stepper::updateAtomically(const Stmt &s) {
  Address address = evaluator_.pointer(s.exprs[0]);
  Type type = s.exprs[1].type;
  bool usesResult = s.exprs.size() > 2;
  Lane operand = evaluator_.evaluate(s.exprs[1])[0];
  Lane old = memory_.atomic(address, type, Op(s.id), operand, usesResult);
  if (usesResult) evaluator_.store(s.exprs[2], {old});
  if (Op(s.id) == Op::Ticket)
    memory_.atomic(memory_.advance(address, 1, type), type, Op::Add, old, false);
}

void Stepper::await(const Stmt &s, WorkItem &item) {
  require(!memory_.holdsLock(), "stops while it holds a lock");
  Lane value = memory_.poll(evaluator_.pointer(s.exprs[1]));
  evaluator_.store(s.exprs[0], {value});
  item.state = value ? WorkItem::Ready : WorkItem::Polls;
}

/// Operands of modest size keep NaNs away, whose bits may differ from one variant to the next.
void Stepper::storeUnspecified(const Stmt &s) {
  for (int i = 1; i <= 3; ++i)
    for (Value value = evaluator_.evaluate(s.exprs[i]);
         Lane lane : std::span(value).first(s.exprs[i].type.lanes))
      require(std::abs(toReal(lane)) < 0x1p60, "may give a NaN");
  memory_.storeRepeatable(evaluator_.locate(s.exprs[0]), s.exprs[0].type);
}

/// Nothing recurses, so each function needs only one set of variables.
void Stepper::call(const Stmt &s, WorkItem &item) {
  const Function &callee = program_.functions[s.id];
  for (std::size_t i = 1; int parameter : callee.parameters)
    evaluator_.store(program_.reference(parameter), evaluator_.evaluate(s.exprs[i++]));
  memory_.enter(callee);
  item.callers.push_back(item.next);
  item.next = flat_.entries[s.id];
}

void Stepper::leave(const Stmt &s, WorkItem &item) {
  if (item.callers.empty()) {
    item.state = WorkItem::Finished;
    return;
  }
  item.next = item.callers.back();
  item.callers.pop_back();
  evaluator_.store(lastStep(item).statement->exprs[0], evaluator_.evaluate(s.exprs[0]));
}

} // namespace trefoil::generator
