// Loops that may go round until another work-item has done something.
#pragma once

#include <llvm/IR/Function.h>

#include <optional>

namespace trefoil::compiler {

/// How a loop would wait. Every kind but the first lets the others run, so a wrong guess among
/// them costs only time.
enum class Wait : std::uint8_t {
  AtBarrier, ///< It has a barrier in each round, where the others of its group run anyway.
  Search,    ///< Plain reads steer it, and it does more than watch them: it hardly ever waits.
  Poll,      ///< Atomic or volatile reads steer it, and it does more than watch them.
  Spin,      ///< It only watches.
  Contest,   ///< It tries to take something at one address, such as a lock.
};

struct WaitingLoop {
  llvm::BasicBlock *header;
  Wait kind;
};

/// All loops but those that cannot wait: nothing that others may write decides when they end, or
/// they count to a limit and only plain reads could end them sooner. In any function but the
/// kernel, all memory counts as written.
///
/// Needs: Reducible control flow, and no pass so far that moves a load out of a loop.
llvm::SmallVector<WaitingLoop> findWaitingLoops(llvm::Function &function);

/// Where a load, a copy or an atomic update reads. Null for anything else.
const llvm::Value *readPointerOf(const llvm::Instruction &instruction);

/// Calls Primitive::Wait, with the kind as its operand, at the head of each such loop. LLVM then
/// reads memory again in each round, and keeps the head where the source has it.
void markWaitingLoops(llvm::Function &function);

std::optional<Wait> asWaitMark(const llvm::Instruction &instruction);
void eraseWaitMarks(llvm::BasicBlock &block);

} // namespace trefoil::compiler
