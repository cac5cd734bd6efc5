#include "compiler/driver/pipeline.h"

#include "compiler/analysis/waiting_loops.h"
#include "compiler/check/insert_checks.h"
#include "compiler/jit/code_generator.h"
#include "compiler/jit/target_lowering.h"
#include "compiler/link/kernel_module.h"
#include "compiler/prepare/flatten.h"
#include "compiler/prepare/inliner.h"
#include "compiler/prepare/traps.h"
#include "compiler/reshape/breadth_first.h"
#include "compiler/reshape/inductions.h"
#include "compiler/reshape/jam_rows.h"
#include "compiler/reshape/merge_accesses.h"
#include "compiler/reshape/share_addresses.h"
#include "compiler/specialize/specialize.h"
#include "compiler/specialize/sub_group_layout.h"
#include "compiler/workgroup/joins.h"
#include "compiler/workgroup/local_memory.h"

#include <llvm/IR/DebugInfo.h>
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

} // namespace

Pipeline::Pipeline(const ProgramCode &program, const KernelSignature &signature,
                   const Toolchain &toolchain)
    : signature(signature), toolchain(toolchain),
      module(loadKernelModule(program.bitcode, signature.name, context)),
      kernel(module->getFunction(signature.name)),
      machine(toolchain.target.createMachine(CodeGenOptLevel::Default)),
      optimizer(*machine, toolchain.settings.verify) {
  context.setDiscardValueNames(toolchain.settings.dumpDirectory.empty());
  const bool isDebugged = prepareDebugInfo(*kernel, toolchain.settings);
  finish("loading");
  if (toolchain.settings.check) insertChecks(*kernel, signature, optimizer);
  finish("inserting checks");
  flattenKernel(*kernel, toolchain.target, optimizer,
                signature.privateBytes <= kMaxStackBytes && !toolchain.settings.check &&
                    !isDebugged);
  finish("flattening");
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
  if (facts.effort == Effort::High && !plan.breadthFirst &&
      unrollRowWalks(*kernel, options.lanes, facts.smallBuffers))
    tidy();
  mergeAdjacentAccesses(*kernel, options.lanes, facts.smallBuffers);
  finish("merging accesses");
  if (plan.rows > 1) {
    unsigned dimension = plan.rowDimension();
    jamRows(*kernel, dimension, plan.rows, facts.globalSizeMultiple[dimension] % plan.rows == 0);
    tidy();
    mergeAdjacentAccesses(*kernel, options.lanes, facts.smallBuffers);
  }
  if (plan.breadthFirst) runLoopsBreadthFirst(*kernel, options.lanes);
  finish("reshaping");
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
  // A kernel may be waiting for a block that traps.
  plan.mayTrap =
      any_of(instructions(*kernel), isTrap) || (plan.mayWait && signature.enqueuesKernels);
  if (slowSpots) slowSpots->addRejectedLanes(*kernel, facts, plan, target);

  GangOptions options{target, plan.lanes(), plan.alwaysFull, facts.smallRange, facts.smallBuffers};
  if (facts.effort == Effort::High) options.fullCopyBudget = kFullCopyBudget;
  if (slowSpots) options.laneByLane = &slowSpots->laneByLane;
  if (plan.width > 1 && !debugged) reshapeForLanes(facts, plan, options);
  if (plan.width == 1 && plan.reason != Plan::Setting && facts.effort == Effort::High)
    optimizer.run(*kernel, kVectorizeLoops);
  else
    shareAddresses(*kernel, facts.smallBuffers);
  finish("sharing addresses");

  MeetingPoints meetings;
  if (facts.requiredWidth()) {
    optimizer.normalizeControlFlow(*kernel);
    meetings = findMeetingPoints(*kernel);
  }
  FrameLayout gangFrame;
  if (debugged) debugged->placeVariables(plan.width, gangFrame);
  placePrivateArrays(*kernel, plan.width, gangFrame);
  FrameLayout locals = placeLocalVariables(*kernel);
  optimizer.normalizeControlFlow(*kernel);
  if (plan.width > 1) splitInductions(*kernel, plan.lanes());
  finish("splitting inductions");
  Regions regions = splitIntoRegions(*kernel, plan.lanes(), meetings, gangFrame, optimizer);
  finish("splitting into regions");
  dumpModule("regions.ll");

  for (Function *&region : regions.functions) {
    Function &scalar = *std::exchange(region, widenKernel(*region, options));
    if (slowSpots) slowSpots->addRegion(scalar, options);
    if (debugged) debugged->describeGang(*region);
    if (toolchain.settings.verify) verify(*region, "after widening");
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
  endWorkItemsAtTraps(*kernel);
  if (debugged) {
    layOutSubGroups(*kernel, facts);
    optimizer.normalizeControlFlow(*kernel);
    markWaitingLoops(*kernel);
  } else {
    specializeKernel(*kernel, signature, facts, optimizer);
  }
  finish("specializing");
  dumpModule("scalar.ll");
  Function &entry = lowerToEntryPoint(facts, code.layout);
  if (slowSpots) code.slowSpots = slowSpots->describe();
  verify(entry, "in the entry point");
  shieldMaskedLoads(entry);
  if (!debugged) {
    optimizer.run(entry, kCleanUp);
    hoistInvariants(entry);
    optimizer.run(entry, "early-cse,simplifycfg");
  }
  for (Function &function : *module)
    if (!function.isDeclaration()) lowerForTarget(function, toolchain.target);
  optimizer.run(entry, "adce");
  finish("lowering");
  dumpModule("vector.ll");
  dump("s", [&](raw_ostream &file) {
    file << generateCode(*CloneModule(*module), *machine, CodeGenFileType::AssemblyFile);
  });
  code.objectFile = generateCode(*module, *machine, CodeGenFileType::ObjectFile);
  return code;
}

void Pipeline::finish(StringRef stage) const {
  if (!toolchain.settings.verify) return;
  for (const Function &function : *module)
    if (!function.isDeclaration()) verify(function, "after " + stage);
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
