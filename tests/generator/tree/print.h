#pragma once

#include "program.h"

namespace trefoil::generator {

inline constexpr const char *kKernelName = "generated";

/// The program in OpenCL C.
std::string printSource(const Program &program);
std::string printOptions(const Program &program);

/// One line of comment for each launch, with its sizes and arguments.
std::string printLaunches(const Program &program);

} // namespace trefoil::generator
