// From a portable program to one kernel with everything that it calls.
#pragma once

#include <llvm/IR/Module.h>

#include <memory>

namespace trefoil::compiler {

/// Loads the kernel `name` from an executable's bitcode and links the built-in functions it uses.
///
/// Guarantees: The function `name` has one parameter per kernel argument (structs are `byval`),
///             and is the only external definition. Calls use the C convention. Images are
///             pointers to an ImageDescriptor in the constant address space, samplers are i32, and
///             no target extension type is left. The only declarations are LLVM intrinsics, the
///             primitives of builtins/primitives.h, host functions that the JIT resolves,
///             `__trefoil_space_of`, and the variables of program_variables.h.
///             The functions that must stay out of line are marked as a LaneCall.
///             Triple, data layout and address spaces are still spir64's.
/// Throws CompileError.
std::unique_ptr<llvm::Module> loadKernelModule(llvm::StringRef bitcode, llvm::StringRef name,
                                               llvm::LLVMContext &context);

} // namespace trefoil::compiler
