// Prints what a step has left.
#pragma once

#include "compiler/driver/compilation.h"
#include "stage_tool/stage_request.h"

namespace trefoil::compiler {

/// After the front end or the link step.
void printProgram(const llvm::Module &module, Printed printed);

/// After any later step but the last. It may change the kernel.
void printCompilation(Compilation &compilation, const StageRequest &request);

} // namespace trefoil::compiler
