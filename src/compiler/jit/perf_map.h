// The file in which perf looks up the names of code that was generated at run time.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace trefoil::compiler {

/// Appends a line to /tmp/perf-PID.map, which other JITs in the process may write too.
/// Says so on stderr if it cannot.
void addToPerfMap(std::uint64_t address, std::uint64_t bytes, llvm::StringRef name);

} // namespace trefoil::compiler
