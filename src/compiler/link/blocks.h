// Turns the blocks that a program enqueues into kernels of their own.
#pragma once

#include <llvm/IR/Module.h>

namespace trefoil::compiler {

/// Makes what Clang or the SPIR-V translator gives fit to be stored and linked.
///
/// Guarantees: The entry of a block is an internal function, no kernel, so it neither clashes with
///             one of another object nor outlives its last use. See also mendHandles.
void normalizeBlocks(llvm::Module &module);

/// Needs:      A whole program, after normalizeBlocks.
/// Guarantees: Each block that is enqueued or queried has a kernel, as contract/device_enqueue.h
///             describes. Calls name it by its number, and go to builtins/device_enqueue.cl. No
///             block literal holds the address of a function.
/// Why:        A block needs a plan and variants of its own, and may enqueue its own caller.
void makeBlockKernels(llvm::Module &module);

/// Whether the kernel needs a ChildLauncher. Needs makeBlockKernels.
bool enqueuesKernels(const llvm::Function &kernel);

} // namespace trefoil::compiler
