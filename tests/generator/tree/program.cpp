#include "program.h"

#include "random.h"

#include <set>

namespace trefoil::generator {

bool Stmt::assignsTo(std::size_t expr) const {
  if (kind == Atomic) return expr == 2;
  return expr == 0 && (kind == Assign || kind == Call || kind == Collective || kind >= Await);
}

int Program::sizeOf(Type type) const {
  if (type.isPointer()) return 32; // The oracle's pointers carry their object and its bounds.
  return type.isRecord() ? records[type.record].bytes : type.bytes();
}

Expr Program::reference(int variable) const {
  const Variable &v = variables[variable];
  return {Op::Variable, v.count ? v.type.pointer(v.space, v.isConst) : v.type, {}, Lane(variable)};
}

Expr Program::field(const Expr &record, int index, Space space, bool isConst) const {
  const Field &f = records[record.type.record].fields[index];
  return {Op::Field, f.count ? f.type.pointer(space, isConst) : f.type, {record}, Lane(index)};
}

Lane Program::initialLane(int variable, Type type, std::size_t offset) const {
  if (variables[variable].contents == Contents::Zero) return 0;
  if (variables[variable].contents == Contents::AllEqual) return 1 + variable % 3;
  return Random(Lane(variable) << 32 | offset).number(type);
}

void Program::forEachNumber(Type type, const std::function<void(Type, int)> &visit) const {
  if (!type.isRecord()) return visit(type, 0);
  for (const Field &f : records[type.record].fields)
    for (int i = 0; i < std::max(f.count, 1); ++i)
      visit(f.type, f.offset + i * f.type.bytes());
}

void forEachStatement(const Block &block, const std::function<void(const Stmt &)> &visit) {
  for (const Stmt &statement : block) {
    visit(statement);
    for (const Block &nested : statement.blocks)
      forEachStatement(nested, visit);
  }
}

namespace {

struct Uses {
  std::set<int> variables, labels, functions;

  void add(const Expr &expr) {
    if (expr.op == Op::Variable) variables.insert(int(expr.detail));
    for (const Expr &operand : expr.operands)
      add(operand);
  }

  void add(const Stmt &statement) {
    if (statement.kind == Stmt::Goto) labels.insert(statement.id);
    if (statement.kind == Stmt::Call) functions.insert(statement.id);
    for (std::size_t i = setsVariable(statement) ? 1 : 0; i < statement.exprs.size(); ++i)
      add(statement.exprs[i]);
  }

  bool isDead(const Stmt &statement) const {
    if (statement.kind == Stmt::Label) return !labels.contains(statement.id);
    return setsVariable(statement) && !variables.contains(int(statement.exprs[0].detail));
  }

  static bool setsVariable(const Stmt &statement) {
    return statement.kind == Stmt::Assign && statement.exprs[0].op == Op::Variable;
  }
};

/// Removes dead statements, and the arguments of parameters that are about to go.
std::size_t pruneBlock(Block &block, const Program &program, const Uses &uses) {
  std::size_t removed = std::erase_if(block, [&](const Stmt &s) { return uses.isDead(s); });
  for (Stmt &statement : block) {
    for (Block &nested : statement.blocks)
      removed += pruneBlock(nested, program, uses);
    if (statement.kind != Stmt::Call) continue;
    const std::vector<int> &parameters = program.functions[statement.id].parameters;
    for (std::size_t i = parameters.size(); i > 0; --i)
      if (!uses.variables.contains(parameters[i - 1]))
        statement.exprs.erase(statement.exprs.begin() + i);
  }
  return removed;
}

} // namespace

void prune(Program &program) {
  for (std::size_t removed = 1; removed;) {
    removed = 0;
    Uses uses;
    for (int i = int(program.functions.size()) - 1; i >= 0; --i) {
      Function &function = program.functions[i];
      if (&function != &program.kernel() && !uses.functions.contains(i)) function = {};
      forEachStatement(function.body, [&](const Stmt &statement) { uses.add(statement); });
    }
    for (Function &function : program.functions)
      removed += pruneBlock(function.body, program, uses);
    auto isUnused = [&](int variable) { return !uses.variables.contains(variable); };
    for (Function &function : program.functions)
      removed +=
          std::erase_if(function.parameters, isUnused) + std::erase_if(function.locals, isUnused);
  }
}

} // namespace trefoil::generator
