// The memory that an instruction reads and writes.
#pragma once

#include "compiler/check/check_table.h"

#include <llvm/IR/Instruction.h>
#include <llvm/IR/ValueHandle.h>

namespace trefoil::compiler::check {

struct Access {
  llvm::Use *pointer;
  llvm::TrackingVH<llvm::Value> bytes;
  Action action;
};

/// None or one, but a copy has two: its read, then its write.
llvm::SmallVector<Access, 2> accessesOf(llvm::Instruction &instruction);

/// read_pipe or write_pipe. A call accesses the program's packet; the pipe is the library's affair.
bool movesPacket(const llvm::Function &function);

} // namespace trefoil::compiler::check
