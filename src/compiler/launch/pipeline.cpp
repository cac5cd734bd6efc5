#include "compiler/launch/pipeline.h"

#include "compiler/check/insert_checks.h"
#include "compiler/jit/code_generator.h"
#include "compiler/library/kernel_module.h"
#include "compiler/specialize/flatten.h"
#include "compiler/specialize/inliner.h"
#include "compiler/specialize/specialize.h"
#include "compiler/specialize/sub_groups.h"
#include "compiler/vectorize/inductions.h"
#include "compiler/vectorize/jam_rows.h"
#include "compiler/vectorize/merge_accesses.h"
#include "compiler/vectorize/share_addresses.h"
#include "compiler/vectorize/target_lowering.h"
#include "compiler/workgroup/breadth_first.h"
#include "compiler/workgroup/local_memory.h"
#include "compiler/workgroup/yields.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr StringLiteral kCleanUp = "sroa,adce,simplifycfg,early-cse,"
                                   "instcombine<no-verify-fixpoint>,jump-threading,loop-simplify";

/// Where work-items do not run in lanes, the iterations of their loops may.
constexpr StringLiteral kVectorizeLoops = "loop(indvars),loop-vectorize,simplifycfg";

constexpr unsigned kFullCopyBudget = 1000;

/// Functions that stay out of line have their variables on the stack of whoever runs the kernel.
constexpr uint64_t kMaxStackBytes = 128 << 10;

/// A fault of ours must become an error, not a crash in the back end.
void verify(const Function &function) {
  std::string problems;
  raw_string_ostream stream(problems);
  if (verifyFunction(function, &stream)) throw CompileError("internal error: " + problems);
}

} // namespace

Pipeline::Pipeline(const ProgramCode &program, const KernelSignature &signature,
                   const Toolchain &toolchain)
    : signature(signature), toolchain(toolchain),
      module(loadKernelModule(program.bitcode, signature.name, context)),
      kernel(module->getFunction(signature.name)),
      machine(toolchain.target.createMachine(CodeGenOptLevel::Default)), optimizer(*machine) {
  context.setDiscardValueNames(toolchain.settings.dumpDirectory.empty());
  const bool isDebugged = prepareDebugInfo(*kernel, toolchain.settings);
  if (toolchain.settings.check) insertChecks(*kernel, signature, optimizer);
  flattenKernel(*kernel, toolchain.target, optimizer,
                signature.privateBytes <= kMaxStackBytes && !toolchain.settings.check &&
                    !isDebugged);
  if (isDebugged) debugged.emplace(*kernel);
  if (toolchain.settings.explain) slowSpots.emplace(signature);
}

bool Pipeline::keepsCalls() const { return !keptFunctions(*module).empty(); }

KernelTraits Pipeline::traits() const {
  KernelTraits traits = findTraits(*kernel);
  traits.isDebugged = debugged.has_value();
  // The checks and gdb follow the application's groups, whether or not the kernel does.
  if (toolchain.settings.check || debugged) traits.cooperates = traits.observesGroups = true;
  if (keepsCalls()) {
    traits.isHuge = true;
    traits.inlinedSize = inlinedSize(*kernel);
  }
  return traits;
}

void Pipeline::reshapeForLanes(const Specialization &facts, const Plan &plan,
                               const GangOptions &options) {
  auto tidy = [&] {
    optimizer.run(*kernel, "simplifycfg,early-cse<memssa>,instsimplify,adce");
    optimizer.normalizeControlFlow(*kernel);
  };
  if (facts.effort == Effort::High && !plan.breadthFirst && unrollRowWalks(*kernel, options))
    tidy();
  mergeAdjacentAccesses(*kernel, options);
  if (plan.rows > 1) {
    unsigned dimension = plan.rowDimension();
    jamRows(*kernel, dimension, plan.rows, facts.globalSizeMultiple[dimension] % plan.rows == 0);
    tidy();
    mergeAdjacentAccesses(*kernel, options);
  }
  if (plan.breadthFirst) runLoopsBreadthFirst(*kernel, options.lanes);
}

Function &Pipeline::lowerToEntryPoint(const Specialization &facts, VariantLayout &layout) {
  const Target &target = toolchain.target;
  const CompilerSettings &settings = toolchain.settings;
  // A checked kernel spends its time in calls, which lanes would make one by one.
  unsigned forcedWidth = settings.check && !settings.vectorWidth ? 1 : settings.vectorWidth;
  Plan &plan = layout.plan =
      choosePlan(*kernel, facts, target, keepsCalls() || debugged ? 1 : forcedWidth);
  if (plan.width == 1 && keepsCalls()) plan.reason = Plan::KeptCalls;
  if (plan.width == 1 && debugged) plan.reason = Plan::Debugging;
  if (slowSpots) slowSpots->addRejectedLanes(*kernel, facts, plan, target);

  GangOptions options{target, plan.lanes(), plan.alwaysFull, facts.smallRange, facts.smallBuffers};
  if (facts.effort == Effort::High) options.fullCopyBudget = kFullCopyBudget;
  if (slowSpots) options.laneByLane = &slowSpots->laneByLane;
  if (plan.width > 1 && !debugged) reshapeForLanes(facts, plan, options);
  if (plan.width == 1 && plan.reason != Plan::Setting && facts.effort == Effort::High)
    optimizer.run(*kernel, kVectorizeLoops);
  else
    shareAddresses(*kernel, facts.smallBuffers);

  FrameLayout gangFrame;
  if (debugged) debugged->placeVariables(plan.width, gangFrame);
  placePrivateArrays(*kernel, plan.width, gangFrame);
  FrameLayout locals = placeLocalVariables(*kernel);
  optimizer.normalizeControlFlow(*kernel);
  if (plan.width > 1) splitInductions(*kernel, plan.lanes());
  bool yields = !facts.ownTiles && insertYields(*kernel);
  if (yields) optimizer.normalizeControlFlow(*kernel);
  Regions regions = splitAtBarriers(*kernel, plan.lanes(), gangFrame, optimizer);
  if (yields) regions.progressOffset = gangFrame.reserve(4, Align(4));
  dumpModule("regions.ll");

  for (Function *&region : regions.functions) {
    Function &scalar = *std::exchange(region, widenKernel(*region, options));
    if (slowSpots) slowSpots->addRegion(scalar, options);
    if (debugged) debugged->describeGang(*region);
    if (regions.progressOffset)
      makeResumable(*region, *regions.progressOffset, gangFrame, optimizer);
  }
  EntryPoint entry = buildEntryPoint(regions, signature, facts, plan, locals, gangFrame);
  layout.scratch = entry.scratch;
  kernel->eraseFromParent();
  removeUnusedDefinitions(*module);
  for (Function &function : *module)
    relaxLocalAtomics(function);
  target.applyTo(*entry.function);
  if (debugged)
    debugged->describeEntryPoint(*entry.function);
  else
    StripDebugInfo(*module);
  return *entry.function;
}

VariantCode Pipeline::compile(const Specialization &facts) && {
  VariantCode code;
  if (facts.effort == Effort::High && keepsCalls())
    inlineCalls(*kernel, optimizer, /*mayKeepCalls=*/false);
  if (debugged) {
    layOutSubGroups(*kernel, facts);
    optimizer.normalizeControlFlow(*kernel);
  } else {
    specializeKernel(*kernel, signature, facts, optimizer);
  }
  dumpModule("scalar.ll");
  Function &entry = lowerToEntryPoint(facts, code.layout);
  if (slowSpots) code.slowSpots = slowSpots->describe();
  verify(entry);
  shieldMaskedLoads(entry);
  if (!debugged) {
    optimizer.run(entry, kCleanUp);
    hoistInvariants(entry);
    optimizer.run(entry, "early-cse,simplifycfg");
  }
  for (Function &function : *module)
    if (!function.isDeclaration()) lowerForTarget(function, toolchain.target);
  optimizer.run(entry, "adce");
  dumpModule("vector.ll");
  dump("s", [&](raw_ostream &file) {
    file << generateCode(*CloneModule(*module), *machine, CodeGenFileType::AssemblyFile);
  });
  code.objectFile = generateCode(*module, *machine, CodeGenFileType::ObjectFile);
  return code;
}

void Pipeline::dump(StringRef stage, function_ref<void(raw_ostream &)> write) const {
  const std::string &directory = toolchain.settings.dumpDirectory;
  if (directory.empty()) return;
  std::string path = (directory + "/" + signature.name + "." + stage).str();
  std::error_code error = sys::fs::create_directories(directory);
  raw_fd_ostream file(path, error);
  if (!error) {
    write(file);
    file.close();
    error = file.error();
    file.clear_error();
  }
  if (error) errs() << "trefoil: cannot write " << path << ": " << error.message() << "\n";
}

void Pipeline::dumpModule(StringRef stage) const {
  dump(stage, [&](raw_ostream &file) { module->print(file, nullptr); });
}

} // namespace trefoil::compiler
