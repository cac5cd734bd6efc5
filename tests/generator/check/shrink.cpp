#include "shrink.h"

#include "tree/print.h"

#include <ranges>
#include <set>

namespace trefoil::generator {
namespace {

/// Numbers the edits of one kind that a program allows, and carries out the chosen one.
/// Every edit makes the program smaller, so shrinking ends.
class Editor {
public:
  explicit Editor(int chosen) : left_(chosen) {}
  bool hasEdited() const { return left_ < 0; }

  void launches(Program &program) {
    std::vector<Launch> &all = program.launches;
    for (std::size_t i = 0; i < all.size(); ++i)
      if (all.size() > 1 && due()) all.erase(all.begin() + i);
    for (Launch &launch : all) {
      if (launch.repeats > 1 && due()) launch.repeats = 1;
      if (launch.hasHugeBuffer && due()) launch.hasHugeBuffer = false;
      if (!launch.aliases.empty() && due()) launch.aliases.clear();
      if (launch.offset != Extent{} && due()) launch.offset = {};
      for (int d = 0; d < launch.dimensions; ++d) {
        std::size_t &global = launch.global[d], &local = launch.local[d];
        if (global > local && due()) global = local;
        for (std::size_t smaller : {std::size_t(1), std::bit_floor(local - 1)})
          if (local > 1 && due()) global = global / std::exchange(local, smaller) * smaller;
      }
    }
  }

  void statements(Program &program) {
    for (Function &function : std::views::reverse(program.functions))
      statements(function.body);
  }

  void expressions(Program &program) {
    for (Function &function : program.functions)
      expressions(function.body);
  }

private:
  bool due() { return left_-- == 0; }

  /// From the end, because later statements need earlier ones.
  void statements(Block &block) {
    for (std::size_t i = block.size(); i-- > 0 && !hasEdited();) {
      auto here = block.begin() + i;
      if (due()) return void(block.erase(here));
      for (const Block &nested : here->blocks) {
        if (nested.empty() || !due()) continue;
        Block hoisted = nested;
        block.insert(block.erase(here), hoisted.begin(), hoisted.end());
        return;
      }
      for (Block &nested : here->blocks)
        statements(nested);
    }
  }

  void expressions(Block &block) {
    for (Stmt &s : block) {
      std::size_t count = s.kind == Stmt::Switch ? 1 : s.exprs.size();
      for (std::size_t i = 0; i < count; ++i)
        simplify(s.exprs[i], s.assignsTo(i));
      for (Block &nested : s.blocks)
        expressions(nested);
    }
  }

  void simplify(Expr &expr, bool isPlace) {
    if (!isPlace && expr.op != Op::Constant) {
      for (int value : {0, 1})
        if (expr.type.isNumber() && due()) return void(expr = constant(expr.type, value));
      if (const Expr *part = dueDescendant(expr, expr.type)) return void(expr = Expr(*part));
    }
    bool holdsPlace = expr.op == Op::AddressOf || (isPlace && expr.op == Op::Swizzle);
    for (Expr &operand : expr.operands)
      simplify(operand, holdsPlace);
  }

  /// Offers the nearest descendants that have `type`.
  const Expr *dueDescendant(const Expr &expr, Type type) {
    for (const Expr &operand : expr.operands) {
      if (operand.type == type) {
        if (due()) return &operand;
      } else if (const Expr *found = dueDescendant(operand, type)) {
        return found;
      }
    }
    return nullptr;
  }

  int left_;
};

} // namespace

Sample shrink(Sample failing, const std::function<bool(const Sample &)> &stillFails) {
  std::set<std::size_t> tried;
  auto adopt = [&](Program program) {
    prune(program);
    if (!tried.insert(std::hash<std::string>()(printSource(program) + printLaunches(program)))
             .second)
      return false;
    Sample candidate{std::move(program)};
    try {
      candidate.expectations = interpret(candidate.program);
    } catch (const InvalidProgram &) {
      return false;
    }
    if (!stillFails(candidate)) return false;
    failing = std::move(candidate);
    return true;
  };

  using Edits = void (Editor::*)(Program &);
  for (bool shrank = true; std::exchange(shrank, false);) {
    for (Edits edits : std::array<Edits, 4>{&Editor::launches, &Editor::statements,
                                            &Editor::statements, &Editor::expressions}) {
      for (int chosen = 0;;) {
        Program program = failing.program;
        Editor editor(chosen);
        (editor.*edits)(program);
        if (!editor.hasEdited()) break;
        if (adopt(std::move(program)))
          shrank = true;
        else
          ++chosen;
      }
    }
  }
  return failing;
}

} // namespace trefoil::generator
