// How a step of a build says that it cannot go on.
#pragma once

#include "contract/compiler.h"

namespace trefoil::compiler {

/// The message is ready for the build log.
class BuildError : public std::runtime_error {
public:
  BuildError(BuildStatus status, const std::string &log) : runtime_error(log), status(status) {}

  BuildStatus status;
};

[[noreturn]] inline void failBuild(BuildStatus status, const std::string &cause) {
  throw BuildError(status, "error: " + cause + "\n");
}

} // namespace trefoil::compiler
