// Variables at program scope. Kernels are compiled apart, so the variables live in an object file
// of their own, which is loaded once for each build, and every kernel's code imports them.
#pragma once

#include <llvm/IR/Module.h>

#include <memory>

namespace trefoil::compiler {

/// Whether kernels can change the variable, and so must all see one copy.
bool isProgramVariable(const llvm::GlobalVariable &variable);

/// Leaves the definitions of the program's variables to loadVariableModule. If it has any, this
/// includes its named constants, whose addresses may be stored in them; their values stay known.
void importProgramVariables(llvm::Module &program);

/// A module that defines what importProgramVariables leaves out, and no function.
/// Throws CompileError.
std::unique_ptr<llvm::Module> loadVariableModule(llvm::StringRef bitcode,
                                                 llvm::LLVMContext &context);

} // namespace trefoil::compiler
