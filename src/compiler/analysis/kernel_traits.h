// What the launcher must know about a kernel to decide which facts are worth a variant.
#pragma once

#include "compiler/analysis/outputs.h"

#include <llvm/IR/Function.h>

#include <array>
#include <bitset>

namespace trefoil::compiler {

/// Plain bytes, so that the kernel cache can hold them.
struct KernelTraits {
  /// Later arguments are never specialised.
  static constexpr unsigned kTrackedArguments = 256;

  /// Integers that scale an index, divide, bound a loop, or are tested as flags.
  std::bitset<kTrackedArguments> steeringArguments;
  std::bitset<kTrackedArguments> loopBounds; ///< Those of them that bound a loop.
  std::bitset<kTrackedArguments> unusedBuffers;
  std::bitset<kTrackedArguments> unwrittenBuffers; ///< It does not write through these arguments.
  Outputs outputs;
  std::array<bool, 3> steeringGlobalSize{};
  unsigned idDimensions = 1;   ///< It asks for no id of a later dimension.
  bool cooperates = false;     ///< It has barriers, local memory or lane operations.
  bool observesGroups = false; ///< It cooperates, or asks about its group.
  bool observesSubGroups = false;
  bool isDebugged = false;    ///< It was built with -g, and is not optimised.
  bool needsLockStep = false; ///< It has lane operations.
  bool countsOnWarps = false; ///< See lock_step.h.
  bool isHuge = false; ///< Each variant takes seconds to compile, so one should serve all launches.
  /// Not 0 if it is so long that at normal effort it keeps its calls, and runs without lanes.
  std::uint64_t inlinedSize = 0;
  /// A hash of its instructions, which source lines and other kernels do not change.
  std::uint64_t fingerprint = 0;
  std::uint64_t size = 0; ///< In instructions, with the loops unrolled that ask for it.
  // A rough count of the instructions that one work-item runs.
  double fixedWork = 0;
  double workPerTrip = 0; ///< For each iteration of the loops whose length is not a constant.
};

/// Needs a flattened kernel.
KernelTraits findTraits(llvm::Function &kernel);

} // namespace trefoil::compiler
