// Gives each lane its own copy of the kernel's private arrays.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Support/Alignment.h>

namespace trefoil::compiler {

/// Hands out parts of a block of memory.
class FrameLayout {
public:
  std::uint64_t reserve(std::uint64_t bytes, llvm::Align alignment) {
    std::uint64_t offset = llvm::alignTo(end, alignment);
    end = offset + bytes;
    strictest = std::max(strictest, alignment);
    return offset;
  }
  std::uint64_t bytes() const { return llvm::alignTo(end, strictest); }
  llvm::Align alignment() const { return strictest; }

private:
  std::uint64_t end = 0;
  llvm::Align strictest;
};

/// Whether all uses of the array that this instruction points to can be seen.
bool canInterleave(llvm::Instruction &array);

/// Sends the array's accesses to interleaved copies, which start at `gangStart`. Needs that value
/// defined before `array`, and room for each copy's size rounded up to 8 bytes.
void interleave(llvm::Instruction &array, llvm::Value *gangStart, unsigned width);

/// Moves every alloca into the gang's frame.
///
/// Guarantees: Where all uses of an array can be seen, the lanes' copies are interleaved, so that
///             an index on which the lanes agree is one vector access. Otherwise each lane has a
///             contiguous copy, and its address can go anywhere.
/// Why:        The frame is scratch memory, so it outlasts barriers, and its size does not depend
///             on the stack of whichever thread runs the kernel.
void placePrivateArrays(llvm::Function &kernel, unsigned width, FrameLayout &frame);

} // namespace trefoil::compiler
