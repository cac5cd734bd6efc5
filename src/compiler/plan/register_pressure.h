// How many vector registers a kernel's hottest code needs.
#pragma once

#include "compiler/analysis/control_tree.h"

namespace trefoil::compiler {

/// The most that is live at once in `loop`, or in the whole function if it is null, when each
/// value takes `registersOf` it. Values that only pass through the loop can wait on the stack.
double registerPressure(const ControlTree &control, const llvm::Loop *loop,
                        llvm::function_ref<double(const llvm::Value *)> registersOf);

} // namespace trefoil::compiler
