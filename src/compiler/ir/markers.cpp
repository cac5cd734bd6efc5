#include "compiler/ir/markers.h"

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr StringLiteral kUniformGroupsMetadata = "trefoil.uniform_groups";
constexpr StringLiteral kProgramPrefix = "program.";

} // namespace

void requireUniformGroups(Module &module) {
  module.getOrInsertNamedMetadata(kUniformGroupsMetadata)
      ->addOperand(MDNode::get(module.getContext(), {}));
}

bool requiresUniformGroups(const Module &module) {
  return module.getNamedMetadata(kUniformGroupsMetadata);
}

std::string programSymbol(StringRef name) { return (kProgramPrefix + name).str(); }

bool belongsToProgram(const GlobalValue &value) {
  return value.getName().starts_with(kProgramPrefix);
}

StringRef nameInProgram(const GlobalValue &value) {
  return value.getName().drop_front(kProgramPrefix.size());
}

} // namespace trefoil::compiler
