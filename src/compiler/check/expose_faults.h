// Gathers all that must be checked into the kernel, with every fault still in it.
#pragma once

#include "compiler/ir/optimizer.h"

#include <llvm/IR/Instruction.h>

namespace trefoil::compiler::check {

/// Guarantees: The program's functions are inlined, and so are the built-in functions that take a
///             pointer, wait at a barrier, or can drop part of a value. Variables are in registers,
///             so that pointers can be followed to their objects. No address can be poison, each
///             integer division of the program has a marker and a divisor that is not zero, and a
///             marker stands before each barrier that has flags.
/// Why:        flattenKernel does much the same, but optimises on the way.
void exposeFaults(llvm::Function &kernel, Optimizer &optimizer);

/// For the marker of a division, whether the divisor is zero. Null for other instructions.
llvm::Value *markedZeroDivisor(const llvm::Instruction &instruction);

/// For the marker of a barrier, its flags. Null for other instructions.
llvm::Value *markedFences(const llvm::Instruction *instruction);

enum class GroupCopy : std::uint8_t { None, Dense, Padded };
/// Whether an access belongs to an asynchronous copy, and whether its elements have padding.
GroupCopy groupCopyOf(const llvm::Instruction &access);

} // namespace trefoil::compiler::check
