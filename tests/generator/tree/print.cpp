#include "print.h"

#include <fmt/format.h>

#include <set>

namespace trefoil::generator {
namespace {

using fmt::format;

/// How operations are written. `{0}`, `{1}` and `{2}` are the operands and `{3}` is the type.
const std::map<Op, const char *> kSpellings = {
    {Op::Index, "{0}[{1}]"},
    {Op::AddressOf, "(&{0})"},
    {Op::Offset, "({0} + {1})"},
    {Op::CastPointer, "(({3}){0})"},
    {Op::GlobalId, "get_global_id({0})"},
    {Op::GlobalSize, "get_global_size({0})"},
    {Op::GlobalOffset, "get_global_offset({0})"},
    {Op::LocalId, "get_local_id({0})"},
    {Op::LocalSize, "get_local_size({0})"},
    {Op::GroupId, "get_group_id({0})"},
    {Op::GroupCount, "get_num_groups({0})"},
    {Op::Reinterpret, "as_{3}({0})"},
    {Op::Any, "any({0})"},
    {Op::All, "all({0})"},
    {Op::Choose, "({0} ? {1} : {2})"},
    {Op::AndAlso, "({0} && {1})"},
    {Op::OrElse, "({0} || {1})"},
    {Op::Convert, "convert_{3}({0})"},
    {Op::ConvertSaturated, "convert_{3}_sat({0})"},
    {Op::Select, "select({0}, {1}, {2})"},
    {Op::Add, "({0} + {1})"},
    {Op::Subtract, "({0} - {1})"},
    {Op::Multiply, "({0} * {1})"},
    {Op::Divide, "({0} / {1})"},
    {Op::Remainder, "({0} % {1})"},
    {Op::And, "({0} & {1})"},
    {Op::Or, "({0} | {1})"},
    {Op::Xor, "({0} ^ {1})"},
    {Op::ShiftLeft, "({0} << {1})"},
    {Op::ShiftRight, "({0} >> {1})"},
    {Op::Less, "({0} < {1})"},
    {Op::LessEqual, "({0} <= {1})"},
    {Op::Equal, "({0} == {1})"},
    {Op::NotEqual, "({0} != {1})"},
    {Op::Complement, "(~{0})"},
    {Op::Negate, "(-{0})"},
    {Op::Min, "min({0}, {1})"},
    {Op::Max, "max({0}, {1})"},
    {Op::Rotate, "rotate({0}, {1})"},
    {Op::MultiplyHigh, "mul_hi({0}, {1})"},
    {Op::AddSaturated, "add_sat({0}, {1})"},
    {Op::Popcount, "popcount({0})"},
    {Op::LeadingZeros, "clz({0})"},
    {Op::Fma, "fma({0}, {1}, {2})"},
    {Op::Fabs, "fabs({0})"},
    {Op::Floor, "floor({0})"},
    {Op::Sqrt, "sqrt({0})"},
};

const std::map<Op, const char *> kAtomicNames = {
    {Op::Add, "add"}, {Op::Subtract, "sub"}, {Op::And, "and"}, {Op::Or, "or"},
    {Op::Xor, "xor"}, {Op::Min, "min"},      {Op::Max, "max"}, {Op::Exchange, "xchg"}};

std::string qualifier(Space space) {
  return std::array{"", "", "local ", "global ", "constant "}[int(space)];
}

std::string typeName(Type type) {
  if (type.isPointer())
    return format("{}{}{} *", qualifier(type.pointsTo), type.isConst ? "const " : "",
                  typeName(type.pointee()));
  if (type.isRecord()) return format("Record{}", type.record);
  std::string name = std::array{"char", "uchar", "short", "ushort", "int",
                                "uint", "long",  "ulong", "float",  "double"}[int(type.scalar)];
  return type.lanes == 1 ? name : name + std::to_string(type.lanes);
}

std::string literal(Type type, Lane lane) {
  if (type.lanes > 1) return format("(({})({}))", typeName(type), literal(type.withLanes(1), lane));
  if (type.scalarBits() < 32) return format("(({}){})", typeName(type), std::int64_t(lane));
  std::string suffix = std::array{"", "u", "l", "ul", "f", ""}[int(type.scalar) - int(Scalar::Int)];
  if (type.isSigned() && lane == wrap(type, Lane(1) << (type.scalarBits() - 1)))
    return type == kInt ? "INT_MIN" : "LONG_MIN";
  std::string digits = type.isFloat()    ? format("{:a}", toReal(lane))
                       : type.isSigned() ? std::to_string(std::int64_t(lane))
                                         : std::to_string(lane);
  return digits[0] == '-' ? "(" + digits + suffix + ")" : digits + suffix;
}

std::string commaSeparated(const std::vector<std::string> &items) {
  return format("{}", fmt::join(items, ", "));
}

class Printer {
public:
  explicit Printer(const Program &program) : program_(program) {}

  std::string source() {
    for (std::size_t i = 0; i < program_.functions.size(); ++i)
      printFunction(i);
    std::string head = "#pragma OPENCL FP_CONTRACT OFF\n";
    if (usesWideAtomics_)
      head += "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
              "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n";
    for (int record : usedRecords_)
      head += definition(record);
    return head + text_;
  }

private:
  std::string definition(int index) const {
    const Record &record = program_.records[index];
    std::string text = record.isUnion ? "typedef union {" : "typedef struct {";
    for (int i = 0; const Field &field : record.fields)
      text += format(" {} f{}{};", typeName(field.type), i++,
                     field.count ? format("[{}]", field.count) : "");
    return text + format(" }} Record{};\n", index);
  }

  std::string declaration(int id, bool isParameter) {
    const Variable &v = program_.variables[id];
    if (v.type.record >= 0) usedRecords_.insert(v.type.record);
    if (!v.count || isParameter) {
      Type type = program_.reference(id).type;
      return typeName(type) + (v.isRestrict ? "restrict " : type.isPointer() ? "" : " ") + v.name;
    }
    std::string text = format("{}{} {}[{}]", qualifier(v.space), typeName(v.type), v.name, v.count);
    if (v.contents == Contents::Undefined) return text;
    std::vector<std::string> values(v.count);
    for (int i = 0; i < v.count; ++i)
      values[i] = literal(v.type, program_.initialLane(id, v.type, i * v.type.bytes()));
    return format("{} = {{{}}}", text, commaSeparated(values));
  }

  void printFunction(std::size_t index) {
    const Function &function = program_.functions[index];
    bool isKernel = &function == &program_.kernel();
    if (!isKernel && function.body.empty()) return;
    std::vector<std::string> parameters;
    parameters.reserve(function.parameters.size());
    for (int parameter : function.parameters)
      parameters.push_back(declaration(parameter, true));
    line(0, format("{}({}) {{",
                   isKernel ? format("kernel void {}", kKernelName)
                            : format("{} helper{}", typeName(function.result), index),
                   parameters.empty() ? "void" : commaSeparated(parameters)));
    for (int local : function.locals)
      line(1, declaration(local, false) + ";");
    printBlock(function.body, 1);
    line(0, "}");
  }

  std::vector<std::string> texts(const std::vector<Expr> &exprs) const {
    std::vector<std::string> result;
    result.reserve(exprs.size());
    for (const Expr &expr : exprs)
      result.push_back(text(expr));
    return result;
  }

  std::string text(const Expr &expr) const {
    std::vector<std::string> x = texts(expr.operands);
    std::string type = typeName(expr.type);
    switch (expr.op) {
    case Op::Constant: return literal(expr.type, expr.detail);
    case Op::Variable: return program_.variables[expr.detail].name;
    case Op::Field: return format("{}.f{}", x[0], expr.detail);
    case Op::Vector: return format("(({})({}))", type, commaSeparated(x));
    case Op::VectorLoad: return format("vload{}({}, {})", expr.type.lanes, x[0], x[1]);
    case Op::Swizzle:
      x[0] += ".s";
      for (int lane = 0; lane < expr.type.lanes; ++lane)
        x[0] += format("{:x}", expr.component(lane));
      return x[0];
    default:
      if (expr.op == Op::Convert && expr.type.lanes == 1) return format("(({}){})", type, x[0]);
      x.resize(3);
      return format(fmt::runtime(kSpellings.at(expr.op)), x[0], x[1], x[2], type);
    }
  }

  /// Without the parentheses around the whole.
  std::string bare(const Expr &expr) const {
    std::string result = text(expr);
    bool isSuffixed = expr.op == Op::Index || expr.op == Op::Field || expr.op == Op::Swizzle;
    return result[0] == '(' && !isSuffixed ? result.substr(1, result.size() - 2) : result;
  }

  std::string assignment(const Stmt &s) const {
    return text(s.exprs[0]) + " = " + bare(s.exprs[1]);
  }

  std::string atomic(const Stmt &s) {
    bool isWide = s.exprs[1].type.scalarBits() == 64;
    usesWideAtomics_ |= isWide;
    std::string prefix = isWide ? "atom" : "atomic", pointer = bare(s.exprs[0]);
    std::string result = s.exprs.size() > 2 ? text(s.exprs[2]) + " = " : "";
    if (Op(s.id) == Op::Ticket)
      return format("{0}_add({1} + 1, {0}_inc({2}))", prefix, text(s.exprs[0]), pointer);
    if (Op(s.id) == Op::Increment) return format("{}{}_inc({})", result, prefix, pointer);
    return format("{}{}_{}({}, {})", result, prefix, kAtomicNames.at(Op(s.id)), pointer,
                  bare(s.exprs[1]));
  }

  void printLoop(const Stmt &s, int depth) {
    std::vector<std::string> steps;
    for (const Stmt &step : s.blocks[1])
      steps.push_back(assignment(step));
    line(depth, s.kind == Stmt::For
                    ? format("for (; {}; {}) {{", bare(s.exprs[0]), commaSeparated(steps))
                    : "do {");
    printBlock(s.blocks[0], depth + 1);
    steps.push_back(bare(s.exprs[0]));
    line(depth, s.kind == Stmt::For ? "}" : format("}} while ({});", commaSeparated(steps)));
  }

  void printSwitch(const Stmt &s, int depth) {
    line(depth, format("switch ({}) {{", bare(s.exprs[0])));
    for (std::size_t i = 0; i < s.blocks.size(); ++i) {
      std::string label = i + 1 < s.blocks.size() ? "case " + bare(s.exprs[i + 1]) : "default";
      line(depth, label + (s.blocks[i].empty() ? ":;" : ":"));
      printBlock(s.blocks[i], depth + 1);
    }
    line(depth, "}");
  }

  void printStatement(const Stmt &s, int depth) {
    std::vector<std::string> x = texts(s.exprs);
    switch (s.kind) {
    case Stmt::Assign: return line(depth, assignment(s) + ";");
    case Stmt::VectorStore:
      return line(depth, format("vstore{}({});", s.exprs[0].type.lanes, commaSeparated(x)));
    case Stmt::Atomic: return line(depth, atomic(s) + ";");
    case Stmt::Call:
      return line(depth, format("{} = helper{}({});", x[0], s.id,
                                commaSeparated({x.begin() + 1, x.end()})));
    case Stmt::If:
      line(depth, format("if ({}) {{", condition(s.exprs[0])));
      printBlock(s.blocks[0], depth + 1);
      if (!s.blocks[1].empty()) line(depth, "} else {");
      printBlock(s.blocks[1], depth + 1);
      return line(depth, "}");
    case Stmt::For:
    case Stmt::DoWhile: return printLoop(s, depth);
    case Stmt::Switch: return printSwitch(s, depth);
    case Stmt::Label: return line(depth - 1, format("label{}:;", s.id));
    case Stmt::Goto: return line(depth, format("goto label{};", s.id));
    case Stmt::Break: return line(depth, "break;");
    case Stmt::Continue: return line(depth, "continue;");
    case Stmt::Return: return line(depth, x.empty() ? "return;" : "return " + x[0] + ";");
    case Stmt::Barrier:
      return line(depth,
                  format("barrier(CLK_LOCAL_MEM_FENCE{});",
                         program_.barriersFenceGlobalMemory ? " | CLK_GLOBAL_MEM_FENCE" : ""));
    }
  }

  std::string condition(const Expr &test) {
    if (!program_.votesOnBranches) return bare(test);
    return format("sub_group_inverse_ballot(sub_group_ballot(!!({})))", bare(test));
  }

  void printBlock(const Block &block, int depth) {
    for (const Stmt &statement : block)
      printStatement(statement, depth);
  }

  void line(int depth, const std::string &text) {
    text_ += std::string(2 * depth, ' ') + text + "\n";
  }

  const Program &program_;
  std::string text_;
  std::set<int> usedRecords_;
  bool usesWideAtomics_ = false;
};

} // namespace

std::string printSource(const Program &program) { return Printer(program).source(); }

std::string printOptions(const Program &program) {
  return program.isOpenCl2 ? "-w -cl-std=CL2.0" : "-w";
}

std::string printLaunches(const Program &program) {
  std::string text = format("// options: {}\n", printOptions(program));
  for (int index = 0; const Launch &launch : program.launches) {
    auto sizes = [&](const Extent &extent) {
      return format("{}", fmt::join(extent.begin(), extent.begin() + launch.dimensions, "x"));
    };
    text += format("// launch {} (run {} times): global {}, local {}, offset {}", index++,
                   launch.repeats, sizes(launch.global),
                   launch.driverPicksLocal ? "NULL" : sizes(launch.local), sizes(launch.offset));
    for (int id : program.kernel().parameters) {
      const Variable &v = program.variables[id];
      if (!v.count) text += format(", {} = {}", v.name, literal(v.type, launch.scalars.at(id)));
      if (v.space == Space::Local) text += format(", {} has {} elements", v.name, v.count);
      if (v.contents == Contents::AllEqual)
        text += format(", {}[] = {}", v.name, program.initialLane(id, v.type, 0));
      if (launch.bufferOf(id) != id)
        text += format(", {} = {}", v.name, program.variables[launch.bufferOf(id)].name);
    }
    text += launch.hasHugeBuffer ? ", first buffer over 1 GiB\n" : "\n";
  }
  return text;
}

} // namespace trefoil::generator
