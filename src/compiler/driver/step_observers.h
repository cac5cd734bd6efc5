// The diagnostics that watch the pipeline.
#pragma once

#include "compiler/driver/pipeline.h"
#include "compiler/explain/slow_spots.h"

namespace trefoil::compiler {

/// TREFOIL_VERIFY: throws CompileError after the first step that leaves invalid IR.
class Verifier final : public StepObserver {
public:
  void after(llvm::StringRef step, const Compilation &compilation) override;
};

/// TREFOIL_DUMP: writes the kernel at its main stations.
class Dumper final : public StepObserver {
public:
  void after(llvm::StringRef step, const Compilation &compilation) override;
};

/// TREFOIL_EXPLAIN: finds the places where lanes do not work as one.
class SlowSpotFinder final : public StepObserver {
public:
  explicit SlowSpotFinder(const KernelSignature &signature) : spots(signature) {}

  void after(llvm::StringRef step, const Compilation &compilation) override;
  std::string describe() const { return spots.describe(); }

private:
  SlowSpots spots;
};

/// Runs `steps` under the observers that the settings ask for. Returns the slow spots, if any.
std::string runObserved(llvm::ArrayRef<Step> steps, Compilation &compilation);

} // namespace trefoil::compiler
