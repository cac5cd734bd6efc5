#include "flatten.h"

#include "oracle.h"
#include "tree/cooperation.h"

#include <utility>

namespace trefoil::generator {
namespace {

constexpr int kNowhere = -1;

/// Jumps first name a mark, and get its position once all marks are placed.
class Flattener {
public:
  explicit Flattener(const Program &program) : program_(program) {}

  FlatProgram run() {
    for (const Function &function : program_.functions) {
      flat_.entries.push_back(int(flat_.steps.size()));
      add(function.body, {});
      emit({Step::End});
    }
    for (Step &step : flat_.steps) {
      if (step.kind != Step::Jump && step.kind != Step::JumpUnless) continue;
      require(step.target != kNowhere && marks_[step.target] != kNowhere, "jump to nowhere");
      step.target = marks_[step.target];
    }
    return std::move(flat_);
  }

private:
  struct Exits {
    int onBreak = kNowhere, onContinue = kNowhere;
  };

  void emit(Step step) {
    step.loop = loop_;
    flat_.steps.push_back(step);
  }

  int newMark() {
    marks_.push_back(kNowhere);
    return int(marks_.size()) - 1;
  }
  int markOf(int label) { return labels_.try_emplace(label, newMark()).first->second; }
  void place(int mark) { marks_[mark] = int(flat_.steps.size()); }
  void jump(int mark) { emit({Step::Jump, nullptr, mark}); }
  void jumpUnless(const Stmt &s, int mark) { emit({Step::JumpUnless, &s, mark}); }

  void addIf(const Stmt &s, Exits exits) {
    int otherwise = newMark(), end = newMark();
    jumpUnless(s, otherwise);
    add(s.blocks[0], exits);
    jump(end);
    place(otherwise);
    add(s.blocks[1], exits);
    place(end);
  }

  void addLoop(const Stmt &s) {
    int test = newMark(), body = newMark(), next = newMark(), end = newMark();
    flat_.loops.push_back({int(flat_.steps.size()), loop_});
    int outer = std::exchange(loop_, int(flat_.loops.size()) - 1);
    emit({Step::EnterLoop});
    if (s.kind == Stmt::DoWhile) jump(body);
    place(test);
    jumpUnless(s, end);
    place(body);
    add(s.blocks[0], {end, next});
    place(next);
    add(s.blocks[1], {});
    emit({Step::NextTurn});
    jump(test);
    loop_ = outer;
    place(end);
  }

  void addLocked(const Stmt &s) {
    emit({Step::Execute, &s});
    add(s.blocks[0], {});
    emit({Step::Unlock});
  }

  void addAwait(const Stmt &s) {
    bool gathers = awaitForms()[s.id].waiter != FlagForm::OneItem;
    if (gathers) emit({Step::Gather, &s});
    emit({Step::Execute, &s});
    if (gathers) emit({Step::Gather, &s});
  }

  void addSwitch(const Stmt &s, Exits exits) {
    emit({Step::Dispatch, &s});
    exits.onBreak = newMark();
    int nextCase = exits.onBreak + 1;
    for (std::size_t i = 0; i < s.blocks.size(); ++i)
      jump(newMark());
    for (const Block &block : s.blocks) {
      place(nextCase++);
      add(block, exits);
    }
    place(exits.onBreak);
  }

  void add(const Block &block, Exits exits) {
    for (const Stmt &s : block) {
      switch (s.kind) {
      case Stmt::If: addIf(s, exits); break;
      case Stmt::For:
      case Stmt::DoWhile: addLoop(s); break;
      case Stmt::Switch: addSwitch(s, exits); break;
      case Stmt::Locked: addLocked(s); break;
      case Stmt::Await: addAwait(s); break;
      case Stmt::Label: place(markOf(s.id)); break;
      case Stmt::Goto: jump(markOf(s.id)); break;
      case Stmt::Break: jump(exits.onBreak); break;
      case Stmt::Continue: jump(exits.onContinue); break;
      default: emit({Step::Execute, &s});
      }
    }
  }

  const Program &program_;
  FlatProgram flat_;
  std::vector<int> marks_;
  std::map<int, int> labels_;
  int loop_ = -1;
};

} // namespace

FlatProgram flatten(const Program &program) { return Flattener(program).run(); }

} // namespace trefoil::generator
