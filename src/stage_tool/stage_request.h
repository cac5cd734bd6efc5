// What the command line of trefoil-stage asks for.
#pragma once

#include "compiler/analysis/specialization.h"
#include "contract/compiler.h"

#include <llvm/ADT/Twine.h>

namespace trefoil::compiler {

struct LaunchOptions {
  std::string globalSize, localSize; ///< As in "1024x768", or empty.
  std::vector<std::string> scalars;  ///< As in "n=16".
  Effort effort = Effort::High;
  bool buffersOverlap = false;
  bool buffersAreLarge = false;
  bool hasOffset = false;
  bool exceedsCache = false;
};

enum class Printed : std::uint8_t { Code, Module, Footprint, Shapes, Plans };

struct StageRequest {
  std::string file, kernel, buildOptions;
  std::string firstStep, lastStep; ///< Empty for the file's first step, and for the last of all.
  std::string cpu, triple, plan;
  unsigned sveBits = 0;
  LaunchOptions launch;
  CompilerSettings settings;
  Printed printed = Printed::Code;
  bool tidies = false;
};

[[noreturn]] inline void refuse(const llvm::Twine &cause) { throw CompileError(cause.str()); }

} // namespace trefoil::compiler
