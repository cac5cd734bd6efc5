// What a launch of a checked kernel needs from the host.
#pragma once

#include "contract/compiler.h"

#include <llvm/ADT/StringMap.h>

namespace trefoil::compiler {

/// Adds the functions that checked kernels call.
void addCheckSymbols(llvm::StringMap<void *> &symbols);

/// Gives the dispatch its observer, which serves one run. `signature` and `settings` must last
/// until that run has ended.
void observeChecks(Dispatch &dispatch, const LaunchRequest &request,
                   const KernelSignature &signature, const CompilerSettings &settings);

} // namespace trefoil::compiler
