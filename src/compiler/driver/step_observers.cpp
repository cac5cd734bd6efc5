#include "compiler/driver/step_observers.h"

#include "compiler/jit/code_generator.h"
#include "compiler/support/whole_file.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

void dump(const Compilation &c, StringRef suffix, function_ref<void(raw_ostream &)> write) {
  const std::string &directory = c.settings.dumpDirectory;
  const std::string path = (directory + "/" + c.signature.name + "." + suffix).str();
  std::string text;
  raw_string_ostream stream(text);
  write(stream);
  std::error_code error = sys::fs::create_directories(directory);
  if (!error) error = writeWholeFile(path, text); // Another thread may be writing another variant.
  if (error) errs() << "trefoil: cannot write " + path + ": " + error.message() + "\n";
}

} // namespace

void Verifier::after(StringRef step, const Compilation &c) {
  if (!c.objectFile.empty()) return;
  for (const Function &function : *c.module)
    if (!function.isDeclaration()) verify(function, "after the step " + step);
}

void Dumper::after(StringRef step, const Compilation &c) {
  auto printModule = [&](raw_ostream &file) { c.module->print(file, nullptr); };
  if (step == "plan") dump(c, "scalar.ll", printModule);
  if (step == "split-regions") dump(c, "regions.ll", printModule);
  if (step != "lower") return;
  dump(c, "vector.ll", printModule);
  dump(c, "s", [&](raw_ostream &file) {
    file << generateCode(*CloneModule(*c.module), *c.machine, CodeGenFileType::AssemblyFile);
  });
}

void SlowSpotFinder::after(StringRef step, const Compilation &c) {
  if (step == "plan") spots.addRejectedLanes(*c.kernel, c.facts, c.plan, c.target);
  if (step == "widen" && c.plan.width > 1)
    for (Function *region : c.scalarRegions)
      spots.add(*region, c.plan.lanes(), c.facts.smallBuffers, c.laneByLane);
}

std::string runObserved(ArrayRef<Step> steps, Compilation &c) {
  Verifier verifier;
  Dumper dumper;
  SlowSpotFinder slowSpots(c.signature);
  SmallVector<StepObserver *> observers;
  if (c.settings.verify) observers.push_back(&verifier);
  if (!c.settings.dumpDirectory.empty()) observers.push_back(&dumper);
  // The slow spots of a kernel built with -g are mostly those of its debugging.
  if (c.settings.explain && !c.isDebugged) observers.push_back(&slowSpots);
  runSteps(steps, c, observers);
  return slowSpots.describe();
}

} // namespace trefoil::compiler
