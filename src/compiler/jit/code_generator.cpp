#include "compiler/jit/code_generator.h"

#include "compiler/support/diagnostics.h"

#include <llvm/IR/LegacyPassManager.h>

namespace trefoil::compiler {

std::string generateCode(llvm::Module &module, llvm::TargetMachine &machine,
                         llvm::CodeGenFileType type) {
  ErrorCollector errors(module.getContext());
  llvm::SmallString<0> code;
  llvm::raw_svector_ostream stream(code);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, type))
    throw CompileError("LLVM cannot generate code for " + machine.getTargetTriple().str());
  passes.run(module);
  errors.throwIfAny();
  return std::string(code);
}

} // namespace trefoil::compiler
