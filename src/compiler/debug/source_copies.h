// Where source text that is on no disk is kept for gdb.
#pragma once

#include <map>
#include <string>

namespace trefoil::compiler {

/// Writes files, given by name and text, below the temporary directory, where only this user can
/// change them. Gives their folder, which does not exist if that fails. The same files get the same
/// folder, and those that were used longest ago are removed.
std::string writeSourceCopies(const std::map<std::string, std::string> &files);

} // namespace trefoil::compiler
