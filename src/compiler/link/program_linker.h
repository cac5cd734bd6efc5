// From modules to a program of any kind.
#pragma once

#include "compiler/link/program_binary.h"

#include <llvm/IR/Module.h>

namespace trefoil::compiler {

/// Joins objects and libraries. Throws CompileError, as for a function that is defined twice.
std::unique_ptr<llvm::Module> linkModules(llvm::ArrayRef<llvm::StringRef> bitcodes,
                                          llvm::LLVMContext &context);

/// An executable is also checked, and loses what no kernel reaches. Throws BuildError.
PortableProgram finishProgram(llvm::Module &module, ProgramKind kind);

} // namespace trefoil::compiler
