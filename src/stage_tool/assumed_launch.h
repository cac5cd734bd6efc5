// The facts of a launch that the command line describes.
#pragma once

#include "compiler/driver/compilation.h"
#include "stage_tool/stage_request.h"

namespace trefoil::compiler {

/// What the driver would assume in a first launch, but of the scalars just those that are given.
/// Needs the steps that all variants share. Throws CompileError.
Specialization assumeLaunch(const LaunchOptions &options, const Compilation &compilation);

} // namespace trefoil::compiler
