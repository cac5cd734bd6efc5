#include "compiler/link/program_variables.h"

#include "compiler/ir/address_spaces.h"
#include "compiler/ir/markers.h"
#include "compiler/library/handle_types.h"
#include "compiler/support/diagnostics.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Linker/IRMover.h>

namespace trefoil::compiler {
namespace {

using namespace llvm;

bool hasSharedAddress(const GlobalVariable &variable) {
  if (variable.isDeclaration() || variable.getAddressSpace() == kLocal) return false;
  return isProgramVariable(variable) || (variable.isConstant() && !variable.hasGlobalUnnamedAddr());
}

/// Gives both sides the same symbols.
SmallVector<GlobalVariable *> nameSharedVariables(Module &program) {
  SmallVector<GlobalVariable *> shared;
  if (none_of(program.globals(), isProgramVariable)) return shared;
  for (GlobalVariable &variable : make_filter_range(program.globals(), hasSharedAddress)) {
    variable.setName(programSymbol(variable.getName()));
    variable.setLinkage(GlobalValue::ExternalLinkage);
    variable.setVisibility(GlobalValue::DefaultVisibility);
    variable.setDSOLocal(false);
    variable.setSection("");
    shared.push_back(&variable);
  }
  return shared;
}

} // namespace

bool isProgramVariable(const GlobalVariable &variable) {
  return variable.getAddressSpace() == kGlobal && !variable.isConstant() &&
         !variable.isDeclaration();
}

void importProgramVariables(Module &program) {
  for (GlobalVariable *variable : nameSharedVariables(program))
    if (variable->isConstant())
      variable->setLinkage(GlobalValue::AvailableExternallyLinkage);
    else
      variable->setInitializer(nullptr);
}

std::unique_ptr<Module> loadVariableModule(StringRef bitcode, LLVMContext &context) {
  std::unique_ptr<Module> program = orThrow(getLazyBitcodeModule({bitcode, "program"}, context));
  const SmallVector<GlobalVariable *> shared = nameSharedVariables(*program);
  auto module = std::make_unique<Module>("variables", context);
  orThrow(IRMover(*module).move(
      std::move(program), to_vector_of<GlobalValue *>(shared),
      [](GlobalValue &used, const IRMover::ValueAdder &add) { add(used); }, false));
  StripDebugInfo(*module);
  for (GlobalVariable &variable : module->globals())
    lowerHandleTypes(variable);
  return module;
}

} // namespace trefoil::compiler
