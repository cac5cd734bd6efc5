// The dialect of OpenCL C that the device accepts, as arguments for Clang's front end.
#pragma once

#include "compiler/frontend/build_options.h"
#include "compiler/frontend/source_build.h"

namespace trefoil::compiler {

/// With `declareAllBuiltins`, Clang parses a header that declares every built-in function. That
/// takes a tenth of a second; otherwise it declares each one when the source names it.
std::vector<std::string> clangArguments(const CompileOptions &options, DebugInfo debugInfo,
                                        bool declareAllBuiltins);

} // namespace trefoil::compiler
