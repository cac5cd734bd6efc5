// The memory that an instruction reads and writes.
#pragma once

#include "compiler/host/check/check_table.h"

#include <llvm/IR/Instruction.h>
#include <llvm/IR/ValueHandle.h>

namespace trefoil::compiler::check {

/// That of long16.
inline constexpr std::uint64_t kStrictestAlignment = 128;

/// The address of an access, less `inset`, must be a multiple of `bytes`.
struct Alignment {
  std::uint8_t bytes = 1;
  std::uint8_t inset = 0;

  bool admits(std::uint64_t address) const { return (address - inset) % bytes == 0; }
};

struct Access {
  llvm::Use *pointer;
  llvm::TrackingVH<llvm::Value> bytes;
  Action action;
  Alignment alignment;
};

/// None or one, but a copy has two: its read, then its write.
llvm::SmallVector<Access, 2> accessesOf(llvm::Instruction &instruction);

/// Notes that a load or store stands for a part of something with a stricter alignment.
void demandAlignment(llvm::Instruction &access, Alignment alignment);

/// read_pipe or write_pipe. A call accesses the program's packet; the pipe is the library's affair.
bool movesPacket(const llvm::Function &function);

} // namespace trefoil::compiler::check
