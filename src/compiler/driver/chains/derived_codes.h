// The machine code of recipes.
#pragma once

#include "compiler/driver/code_factory.h"
#include "compiler/driver/compile_queue.h"
#include "compiler/driver/recent_entries.h"
#include "compiler/fuse/recipe.h"

namespace trefoil::compiler {

struct DerivedCode {
  KernelSignature signature;
  Specialization facts;
  CodeLayout layout;
  std::unique_ptr<LoadedObject> object;
  KernelEntry entry = nullptr;
};

/// It keeps the code of the recipes that were last asked for, whether or not their programs live.
class DerivedCodes {
public:
  explicit DerivedCodes(const Toolchain &toolchain) : toolchain(toolchain) {}

  struct Answer {
    std::shared_ptr<const DerivedCode> code; ///< Null until it is ready.
    bool hasFailed = false;
  };

  /// Orders the code once the launches that could have used it, which take `seconds` on all threads
  /// together this time, have taken a good share of the time of a compile.
  Answer find(const Draft &draft, const Specialization &facts, const PlanWishes &wishes,
              double seconds);

private:
  struct Entry {
    std::shared_ptr<const DerivedCode> code;
    std::shared_ptr<CompileJob> job;
    double seconds = 0;

    /// A job also ends without a result in the child of a fork.
    bool needsJob() const { return !code && (!job || (job->hasEnded() && !job->error)); }
  };

  static constexpr std::size_t kMostEntries = 256;

  std::shared_ptr<CodeFactory> makeFactory(const Draft &draft, const std::string &digest) const;
  static void order(const std::shared_ptr<Entry> &entry,
                    const std::shared_ptr<CodeFactory> &factory, const Specialization &facts,
                    const PlanWishes &wishes);

  const Toolchain &toolchain;
  // The compile queue's mutex guards these, and the entries.
  RecentEntries<Entry> entries{kMostEntries};
  double offeredSeconds = 0, orderedSeconds = 0; ///< Of all launches, and of all compiles.
};

} // namespace trefoil::compiler
