// Whether an access to memory that the driver knows nothing about would end the process.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include <cstdint>

namespace trefoil::compiler::check {

/// Asks the system once for each page that turns out to be there. It serves one launch.
class MappedMemory {
public:
  bool allows(std::uintptr_t address, std::uint64_t bytes, bool isWrite);

private:
  llvm::DenseSet<std::uintptr_t> readable, writable; ///< Numbers of pages.
};

} // namespace trefoil::compiler::check
