#include "stage_tool/step_range.h"

#include "compiler/driver/pipeline.h"
#include "stage_tool/stage_request.h"

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// They leave results in the Compilation, which the steps up to "build-entry" read.
constexpr StringLiteral kStepsWithOtherResults[] = {"plan", "find-meetings", "place-memory",
                                                    "split-regions", "widen"};

size_t indexOf(StringRef step) {
  const SmallVector<StringRef> names = stepNames();
  const auto *found = find(names, step);
  if (found == names.end()) refuse("there is no step named '" + step + "'; see --list-steps");
  return found - names.begin();
}

} // namespace

SmallVector<StringRef> stepNames() {
  SmallVector<StringRef> names{kFrontEndStep, kLinkStep};
  for (const Step &step : allSteps())
    names.push_back(step.name);
  return names;
}

StepRange::StepRange(StringRef first, StringRef last)
    : firstIndex(indexOf(first)), lastIndex(indexOf(last)) {
  if (firstIndex > lastIndex) refuse("the step " + last + " comes before the step " + first);
}

bool StepRange::startsAfter(StringRef step) const { return firstIndex > indexOf(step); }

bool StepRange::reaches(StringRef step) const { return lastIndex >= indexOf(step); }

bool StepRange::takes(StringRef step) const {
  if (!startsAfter(step)) return reaches(step);
  return is_contained(kStepsWithOtherResults, step) && !startsAfter("build-entry");
}

} // namespace trefoil::compiler
