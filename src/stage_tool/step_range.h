// Which steps a run of trefoil-stage takes.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace trefoil::compiler {

/// These two work on a whole program, and so come before the pipeline's steps.
inline constexpr llvm::StringLiteral kFrontEndStep = "front-end", kLinkStep = "link";

/// All steps, in order.
llvm::SmallVector<llvm::StringRef> stepNames();

class StepRange {
public:
  /// Throws CompileError for an unknown name, and for steps in the wrong order.
  StepRange(llvm::StringRef first, llvm::StringRef last);

  llvm::StringRef last() const { return stepNames()[lastIndex]; }
  bool startsAfter(llvm::StringRef step) const;
  bool reaches(llvm::StringRef step) const;
  /// Also true of an earlier step whose results the range needs, and IR cannot hold.
  bool takes(llvm::StringRef step) const;

private:
  std::size_t firstIndex, lastIndex;
};

} // namespace trefoil::compiler
