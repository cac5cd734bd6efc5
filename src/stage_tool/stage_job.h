// Takes one file through a range of steps.
#pragma once

#include "stage_tool/stage_request.h"

namespace trefoil::compiler {

/// Prints the result. Use it on a compiler thread. Throws CompileError and BuildError.
void runStageJob(const StageRequest &request);

} // namespace trefoil::compiler
