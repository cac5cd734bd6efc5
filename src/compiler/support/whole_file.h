// Writes files that others may be reading or writing.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <system_error>

namespace trefoil::compiler {

/// The file appears by rename, whole or not at all, and is private to the user. Use this and not
/// llvm::writeToOutput, which installs signal handlers in the application's process.
std::error_code writeWholeFile(const std::string &path, llvm::StringRef contents);

} // namespace trefoil::compiler
