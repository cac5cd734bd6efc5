#include "flatten.h"

#include "oracle.h"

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
      flat_.steps.push_back({Step::End});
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

  int newMark() {
    marks_.push_back(kNowhere);
    return int(marks_.size()) - 1;
  }
  int markOf(int label) { return labels_.try_emplace(label, newMark()).first->second; }
  void place(int mark) { marks_[mark] = int(flat_.steps.size()); }
  void jump(int mark) { flat_.steps.push_back({Step::Jump, nullptr, mark}); }
  void jumpUnless(const Stmt &s, int mark) { flat_.steps.push_back({Step::JumpUnless, &s, mark}); }

  bool holdsBarrier(const Block &block) const {
    bool found = false;
    forEachStatement(block, [&](const Stmt &s) {
      found |= s.kind == Stmt::Barrier ||
               (s.kind == Stmt::Call && holdsBarrier(program_.functions[s.id].body));
    });
    return found;
  }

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
    if (s.kind == Stmt::DoWhile) jump(body);
    place(test);
    jumpUnless(s, end);
    place(body);
    if (holdsBarrier(s.blocks[0])) flat_.steps.push_back({Step::CountTurn});
    add(s.blocks[0], {end, next});
    place(next);
    add(s.blocks[1], {});
    jump(test);
    place(end);
  }

  void addSwitch(const Stmt &s, Exits exits) {
    flat_.steps.push_back({Step::Dispatch, &s});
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
      case Stmt::Label: place(markOf(s.id)); break;
      case Stmt::Goto: jump(markOf(s.id)); break;
      case Stmt::Break: jump(exits.onBreak); break;
      case Stmt::Continue: jump(exits.onContinue); break;
      default: flat_.steps.push_back({Step::Execute, &s});
      }
    }
  }

  const Program &program_;
  FlatProgram flat_;
  std::vector<int> marks_;
  std::map<int, int> labels_;
};

} // namespace

FlatProgram flatten(const Program &program) { return Flattener(program).run(); }

} // namespace trefoil::generator
