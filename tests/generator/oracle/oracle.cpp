#include "oracle.h"

#include "evaluate.h"
#include "flatten.h"

namespace trefoil::generator {
namespace {

/// Catches endless loops, and keeps the oracle cheap.
constexpr int kMaxStepsPerLaunch = 300'000;
constexpr int kFinished = -1;

/// Where a work-item stands. At a barrier it must be the same for the whole group.
struct Position {
  int next = 0;
  std::vector<int> callers;
  int turns = 0;

  bool operator==(const Position &) const = default;
};

std::size_t volume(const Extent &extent) { return extent[0] * extent[1] * extent[2]; }

Extent pointAt(std::size_t index, const Extent &extent) {
  return {index % extent[0], index / extent[0] % extent[1], index / extent[0] / extent[1]};
}

class Interpreter {
public:
  Interpreter(const Program &program, const FlatProgram &flat, const Launch &launch)
      : program_(program), flat_(flat), launch_(launch), memory_(program, launch),
        evaluator_(program, launch, memory_) {}

  Expectation run() {
    Extent groups{};
    for (int d = 0; d < 3; ++d) {
      require(launch_.global[d] % launch_.local[d] == 0, "groups do not fill the range");
      groups[d] = launch_.global[d] / launch_.local[d];
    }
    for (std::size_t i = 0; i < volume(groups); ++i)
      runGroup(pointAt(i, groups));
    return memory_.takeBuffers();
  }

private:
  void runGroup(const Extent &group) {
    memory_.beginGroup();
    std::vector<Position> items(volume(launch_.local), {flat_.entries.back()});
    for (bool isFirstPhase = true; items[0].next != kFinished; isFirstPhase = false) {
      for (std::size_t i = 0; i < items.size(); ++i) {
        memory_.switchTo(i);
        evaluator_.switchTo(group, pointAt(i, launch_.local));
        if (isFirstPhase) enterKernel();
        runToBarrier(items[i]);
        require(items[i] == items[0], "part of a group misses a barrier");
      }
      memory_.beginPhase();
    }
  }

  void enterKernel() {
    memory_.enter(program_.kernel());
    for (int id : program_.kernel().parameters) {
      const Variable &parameter = program_.variables[id];
      if (!parameter.count)
        memory_.store(memory_.addressOf(id), parameter.type, {launch_.scalars.at(id)});
    }
  }

  void runToBarrier(Position &item) {
    while (item.next != kFinished) {
      require(++steps_ < kMaxStepsPerLaunch, "runs too long");
      const Step &step = flat_.steps[item.next++];
      switch (step.kind) {
      case Step::Execute:
        if (step.statement->kind == Stmt::Barrier) return;
        execute(*step.statement, item);
        break;
      case Step::Jump: item.next = step.target; break;
      case Step::JumpUnless:
        if (!evaluator_.evaluate(step.statement->exprs[0])[0]) item.next = step.target;
        break;
      case Step::Dispatch: item.next += caseTaken(*step.statement); break;
      case Step::CountTurn: ++item.turns; break;
      case Step::End: require(item.callers.empty(), "a helper returns nothing"); item = {kFinished};
      }
    }
  }

  int caseTaken(const Stmt &s) {
    Lane selector = evaluator_.evaluate(s.exprs[0])[0];
    std::size_t i = 1;
    while (i < s.exprs.size() && s.exprs[i].detail != selector)
      ++i;
    return int(i) - 1;
  }

  void execute(const Stmt &s, Position &item) {
    const std::vector<Expr> &x = s.exprs;
    switch (s.kind) {
    case Stmt::Assign:
      if (!x[0].type.isRecord()) return evaluator_.store(x[0], evaluator_.evaluate(x[1]));
      return memory_.copyRecord(evaluator_.locate(x[0]), evaluator_.locate(x[1]), x[0].type);
    case Stmt::VectorStore: return storeVector(s);
    case Stmt::Atomic: return updateAtomically(s);
    case Stmt::Call: return call(s, item);
    default: return leave(s, item);
    }
  }

  void storeVector(const Stmt &s) {
    Type type = s.exprs[0].type;
    Value value = evaluator_.evaluate(s.exprs[0]);
    std::array<Address, 16> places; // All found first: the offset may read what is stored.
    for (int lane = 0; lane < type.lanes; ++lane)
      places[lane] = evaluator_.vectorLane(s.exprs[1], s.exprs[2], type, lane);
    for (int lane = 0; lane < type.lanes; ++lane)
      memory_.store(places[lane], type.withLanes(1), {value[lane]});
  }

  void updateAtomically(const Stmt &s) {
    Address address = evaluator_.pointer(s.exprs[0]);
    Type type = s.exprs[1].type;
    bool usesResult = s.exprs.size() > 2;
    Lane operand = evaluator_.evaluate(s.exprs[1])[0];
    Lane old = memory_.atomic(address, type, Op(s.id), operand, usesResult);
    if (usesResult) evaluator_.store(s.exprs[2], {old});
    if (Op(s.id) == Op::Ticket)
      memory_.atomic(memory_.advance(address, 1, type), type, Op::Add, old, false);
  }

  /// Nothing recurses, so each function needs only one set of variables.
  void call(const Stmt &s, Position &item) {
    const Function &callee = program_.functions[s.id];
    for (std::size_t i = 1; int parameter : callee.parameters)
      evaluator_.store(program_.reference(parameter), evaluator_.evaluate(s.exprs[i++]));
    memory_.enter(callee);
    item.callers.push_back(item.next);
    item.next = flat_.entries[s.id];
  }

  void leave(const Stmt &s, Position &item) {
    if (item.callers.empty()) {
      item = {kFinished};
      return;
    }
    item.next = item.callers.back();
    item.callers.pop_back();
    const Stmt &caller = *flat_.steps[item.next - 1].statement;
    evaluator_.store(caller.exprs[0], evaluator_.evaluate(s.exprs[0]));
  }

  const Program &program_;
  const FlatProgram &flat_;
  const Launch &launch_;
  Memory memory_;
  Evaluator evaluator_;
  int steps_ = 0;
};

} // namespace

std::vector<Expectation> interpret(const Program &program) {
  FlatProgram flat = flatten(program);
  std::vector<Expectation> expectations;
  expectations.reserve(program.launches.size());
  for (const Launch &launch : program.launches)
    expectations.push_back(Interpreter(program, flat, launch).run());
  return expectations;
}

} // namespace trefoil::generator
