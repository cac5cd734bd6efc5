// LLVM IR to machine code, in memory.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <string>

namespace trefoil::compiler {

/// Gives an object file or assembly text. The module is spent afterwards. Throws CompileError.
std::string generateCode(llvm::Module &module, llvm::TargetMachine &machine,
                         llvm::CodeGenFileType type);

} // namespace trefoil::compiler
