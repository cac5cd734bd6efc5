#pragma once

#include <llvm/ADT/StringMap.h>

namespace trefoil::compiler {

/// Adds the functions by which builtins/device_enqueue.cl reaches the launch's ChildLauncher.
void addEnqueueSymbols(llvm::StringMap<void *> &symbols);

} // namespace trefoil::compiler
