#include "compiler/driver/pipeline.h"

#include "compiler/analysis/waiting_loops.h"
#include "compiler/check/insert_checks.h"
#include "compiler/ir/cpu_operations.h"
#include "compiler/jit/clean_up.h"
#include "compiler/jit/code_generator.h"
#include "compiler/link/kernel_module.h"
#include "compiler/lower/target_lowering.h"
#include "compiler/plan/candidates.h"
#include "compiler/prepare/flatten.h"
#include "compiler/prepare/inliner.h"
#include "compiler/prepare/traps.h"
#include "compiler/reshape/across_groups.h"
#include "compiler/reshape/breadth_first.h"
#include "compiler/reshape/forward_staging.h"
#include "compiler/reshape/inductions.h"
#include "compiler/reshape/interior.h"
#include "compiler/reshape/jam_rows.h"
#include "compiler/reshape/local_planes.h"
#include "compiler/reshape/loop_vectors.h"
#include "compiler/reshape/merge_accesses.h"
#include "compiler/reshape/prefetch_groups.h"
#include "compiler/reshape/prefetch_phases.h"
#include "compiler/reshape/prefetch_rounds.h"
#include "compiler/reshape/prefetch_streams.h"
#include "compiler/reshape/share_addresses.h"
#include "compiler/reshape/split_sums.h"
#include "compiler/specialize/group_bounds.h"
#include "compiler/specialize/join_comparisons.h"
#include "compiler/specialize/join_components.h"
#include "compiler/specialize/join_triples.h"
#include "compiler/specialize/lone_work_items.h"
#include "compiler/specialize/narrow_bounds.h"
#include "compiler/specialize/remainders.h"
#include "compiler/specialize/specialize.h"
#include "compiler/specialize/split_coordinates.h"
#include "compiler/specialize/sub_group_layout.h"
#include "compiler/vectorize/bypassing_stores.h"
#include "compiler/workgroup/joins.h"
#include "compiler/workgroup/local_memory.h"
#include "compiler/workgroup/memory_order.h"

#include <llvm/IR/DebugInfo.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

// When a step applies.

bool always(const Compilation &) { return true; }
bool ifChecked(const Compilation &c) { return c.settings.check; }
bool ifDebugged(const Compilation &c) { return c.isDebugged; }
bool ifOptimised(const Compilation &c) { return !c.isDebugged; }
bool ifHighEffort(const Compilation &c) { return c.facts.effort == Effort::High; }
bool ifVectorsMayPack(const Compilation &c) { return ifHighEffort(c) && ifOptimised(c); }
bool ifCallsCanGo(const Compilation &c) { return ifHighEffort(c) && c.keepsCalls(); }
bool ifLanes(const Compilation &c) { return c.plan.width > 1; }
bool ifReshaped(const Compilation &c) { return ifLanes(c) && ifOptimised(c); }
bool ifAlone(const Compilation &c) {
  return c.facts.localSize == Size3{1, 1, 1} && ifOptimised(c) && !ifChecked(c);
}
bool ifGroupsStay(const Compilation &c) { return ifOptimised(c) && !c.facts.ownTiles; }
bool ifAcrossGroups(const Compilation &c) { return c.plan.acrossGroups; }
bool ifRows(const Compilation &c) { return c.plan.rows > 1; }
bool ifBreadthFirst(const Compilation &c) { return c.plan.breadthFirst; }
bool ifDepthFirst(const Compilation &c) {
  return ifReshaped(c) && ifHighEffort(c) && !ifBreadthFirst(c);
}
bool ifInGroups(const Compilation &c) {
  return ifDepthFirst(c) && c.facts.localSize && !c.facts.ownTiles;
}
bool ifGroupsAreKnown(const Compilation &c) {
  const Specialization &facts = c.facts;
  return ifHighEffort(c) && ifOptimised(c) && facts.localSize && facts.uniformGroups &&
         facts.zeroOffset && facts.smallBuffers && !facts.requiredWidth();
}
/// Even a `constant` source may be overwritten if the buffers overlap.
bool ifSourcesStay(const Compilation &c) {
  return ifGroupsAreKnown(c) && c.facts.disjointBuffers && !c.facts.twinBuffers;
}
bool ifGangsAreKnown(const Compilation &c) {
  const Plan &plan = c.plan;
  return ifHighEffort(c) && ifReshaped(c) && plan.alwaysFull && !plan.folded &&
         !plan.acrossGroups && !plan.mayWait && !c.facts.requiredWidth();
}
bool ifBypassing(const Compilation &c) { return c.plan.bypassesCache; }
bool ifInStep(const Compilation &c) { return c.facts.requiredWidth(); }
bool ifOrderIsWeak(const Compilation &c) { return c.target.hasWeakOrder; }
bool ifLoopsGetLanes(const Compilation &c) { return !ifLanes(c) && ifHighEffort(c); }
bool unlessLoopsGetLanes(const Compilation &c) { return !ifLoopsGetLanes(c); }

// The steps that are more than one call.

void load(Compilation &c) {
  c.module = loadKernelModule(c.bitcode, c.signature.name, c.context);
  c.kernel = c.module->getFunction(c.signature.name);
  c.context.setDiscardValueNames(c.settings.dumpDirectory.empty());
  c.isDebugged = prepareDebugInfo(*c.kernel, c.settings);
}

void flatten(Compilation &c) {
  // Functions that stay out of line have their variables on the stack of whoever runs the kernel.
  constexpr uint64_t kMaxStackBytes = 128 << 10;
  flattenKernel(*c.kernel, c.target, c.optimizer,
                c.signature.privateBytes <= kMaxStackBytes && !ifChecked(c) && !ifDebugged(c));
}

void specializeLightly(Compilation &c) {
  layOutSubGroups(*c.kernel, c.facts);
  c.optimizer.normalizeControlFlow(*c.kernel);
  markWaitingLoops(*c.kernel);
}

void choosePlan(Compilation &c) {
  const Plan::Reason noLanes = c.isDebugged     ? Plan::Debugging
                               : c.keepsCalls() ? Plan::KeptCalls
                                                : Plan::Cheapest;
  PlanWishes wishes = c.wishes;
  if (ifChecked(c)) wishes[&Plan::acrossGroups] = 0; // The checks follow one group at a time.
  c.candidates = listCandidates(*c.kernel, c.facts, c.target, wishes, noLanes);
  c.plan = c.candidates.front();
  // A kernel may be waiting for a block that traps.
  c.plan.mayTrap =
      any_of(instructions(*c.kernel), isTrap) || (c.plan.mayWait && c.signature.enqueuesKernels);
}

void tidy(Compilation &c) {
  c.optimizer.run(*c.kernel, "simplifycfg,early-cse<memssa>,instsimplify,adce");
  c.optimizer.normalizeControlFlow(*c.kernel);
}

void splitManySums(Compilation &c) {
  if (!ifRows(c) && splitSums(*c.kernel, c.plan, c.target, c.facts.smallBuffers)) tidy(c);
}

void unrollWalks(Compilation &c) {
  if (unrollRowWalks(*c.kernel, c.plan.lanes(), c.facts.smallBuffers)) tidy(c);
}

void dropPlanes(Compilation &c) {
  if (!dropUnusedPlanes(*c.kernel)) return;
  c.optimizer.run(*c.kernel, "scalarizer");
  tidy(c);
}

void splitVectors(Compilation &c) {
  if (!splitCoordinates(*c.kernel)) return;
  c.optimizer.run(*c.kernel, "adce,combine");
  tidy(c);
}

void splitLocals(Compilation &c) {
  if (splitLocalVectors(*c.kernel, c.plan.lanes(), VectorLayout(c.plan.vectors))) tidy(c);
}

void mergeAccesses(Compilation &c) {
  mergeAdjacentAccesses(*c.kernel, c.plan.lanes(), c.facts.smallBuffers);
}

void jam(Compilation &c) {
  const unsigned dimension = c.plan.rowDimension();
  jamRows(*c.kernel, dimension, c.plan.rows,
          c.facts.globalSizeMultiple[dimension] % c.plan.rows == 0);
  tidy(c);
}

void vectorizeLoops(Compilation &c) {
  offerVectorForms(*c.kernel);
  if (c.target.instructions == InstructionSet::Sve) askForFixedVectors(*c.kernel);
  c.optimizer.run(*c.kernel, "loop(indvars),loop-vectorize,simplifycfg");
}

void findMeetings(Compilation &c) {
  c.optimizer.normalizeControlFlow(*c.kernel);
  c.meetings = findMeetingPoints(*c.kernel);
}

void placeMemory(Compilation &c) {
  placePrivateArrays(*c.kernel, c.plan.width, c.gangFrame);
  c.locals = ifAcrossGroups(c) ? placeLocalMemoryOfGroups(*c.kernel, c.plan.width)
                               : placeLocalVariables(*c.kernel);
  c.optimizer.normalizeControlFlow(*c.kernel);
}

void splitRegions(Compilation &c) {
  c.regions = splitIntoRegions(*c.kernel, c.plan.lanes(), c.plan.vectorLayout(), c.meetings,
                               c.gangFrame, c.optimizer);
}

void separateGangs(Compilation &c) {
  for (Function *region : c.regions.functions)
    if (separateInnerGangs(*region, c.plan.laneDimension, c.plan.width, c.optimizer))
      mergeAdjacentAccesses(*region, c.plan.lanes(), c.facts.smallBuffers);
}

void widen(Compilation &c) {
  GangOptions options = c.gangOptions();
  options.laneByLane = &c.laneByLane;
  c.scalarRegions = c.regions.functions;
  for (Function *&region : c.regions.functions)
    region = widenKernel(*region, options);
}

void bypass(Compilation &c) {
  for (Function *gang : c.regions.functions)
    bypassCache(*gang, c.plan.outputs, c.target);
}

void describeGangs(Compilation &c) {
  for (Function *gang : c.regions.functions)
    c.debugged->describeGang(*gang);
}

void buildEntry(Compilation &c) {
  c.entry = buildEntryPoint(c.regions, c.signature, c.facts, c.plan, c.locals, c.gangFrame);
  if (ifBypassing(c)) fenceBypassingStores(*c.entry.function);
  std::exchange(c.kernel, nullptr)->eraseFromParent();
  removeUnusedDefinitions(*c.module);
  for (Function &function : *c.module)
    relaxLocalAtomics(function);
  c.target.applyTo(*c.entry.function);
  if (c.isDebugged)
    c.debugged->describeEntryPoint(*c.entry.function);
  else if (!c.watchMachineCode)
    StripDebugInfo(*c.module);
  verify(*c.entry.function, "in the entry point");
}

void lower(Compilation &c) {
  for (Function &function : *c.module)
    if (!function.isDeclaration()) {
      lowerForTarget(function, c.target);
      c.optimizer.run(function, "adce");
    }
}

void generate(Compilation &c) {
  c.objectFile =
      generateCode(*c.module, *c.machine, CodeGenFileType::ObjectFile, c.watchMachineCode);
}

using C = Compilation;

// clang-format off
constexpr Step kSteps[] = {
  // link/ and prepare/: one function that calls only primitives, with nothing left undefined.
  {"load",              always,          load},
  // Before any pass can hide a fault.
  {"insert-checks",     ifChecked,       [](C &c) { insertChecks(*c.kernel, c.signature, c.optimizer); }},
  {"flatten",           always,          flatten},

  // specialize/: the facts of the launch go in, and LLVM's scalar passes use them.
  {"pin-variables",     ifDebugged,      [](C &c) { c.debugged.emplace(*c.kernel); }},
  {"inline-kept-calls", ifCallsCanGo,    [](C &c) { inlineCalls(*c.kernel, c.optimizer, false); }},
  {"end-at-traps",      always,          [](C &c) { endWorkItemsAtTraps(*c.kernel); }},
  {"specialize",        ifOptimised,     [](C &c) { specializeKernel(*c.kernel, c.signature, c.facts, c.optimizer); }},
  {"specialize-lightly", ifDebugged,     specializeLightly},
  {"drop-barriers",     ifAlone,         [](C &c) { dropBarriers(*c.kernel, c.optimizer); }},
  {"drop-unused-planes", ifOptimised,    dropPlanes},
  {"split-coordinates", ifOptimised,     splitVectors},
  {"join-triples",      ifOptimised,     [](C &c) { joinTriples(*c.kernel, c.facts.smallBuffers); }},
  {"forward-staging",   ifSourcesStay,   [](C &c) { forwardStaging(*c.kernel, *c.facts.localSize, c.optimizer); }},
  {"round-bounds",      ifGroupsStay,    [](C &c) { if (roundGroupBounds(*c.kernel, c.facts)) tidy(c); }},
  {"narrow-bounds",     ifOptimised,     [](C &c) { narrowBounds(*c.kernel); }},
  {"separate-remainders", ifVectorsMayPack, [](C &c) { if (separateRemainders(*c.kernel)) tidy(c); }},
  {"join-comparisons",  ifOptimised,     [](C &c) { joinComparisons(*c.kernel); }},
  {"merge-tiles",       ifVectorsMayPack, [](C &c) { mergeRegisterTiles(*c.kernel, c.facts.smallBuffers); }},
  {"join-components",   ifVectorsMayPack, [](C &c) { joinComponentOperations(*c.kernel, c.optimizer); }},

  // plan/: changes no IR.
  {"plan",              always,          choosePlan},

  // reshape/: still scalar code, but in the form that suits the plan.
  {"span-groups",       ifAcrossGroups,  [](C &c) { spanGroups(*c.kernel, c.plan, c.facts, c.optimizer); }},
  {"split-local-vectors", ifReshaped,    splitLocals},
  {"split-sums",        ifDepthFirst,    splitManySums},
  {"unroll-row-walks",  ifDepthFirst,    unrollWalks},
  {"merge-accesses",    ifReshaped,      mergeAccesses},
  {"jam-rows",          ifRows,          jam},
  // Accesses that are far apart between lanes may be adjacent between rows.
  {"merge-rows",        ifRows,          mergeAccesses},
  {"prefetch-rounds",   ifDepthFirst,    [](C &c) { prefetchNextRounds(*c.kernel); }},
  {"prefetch-streams",  ifDepthFirst,    [](C &c) { prefetchManyStreams(*c.kernel, c.plan.lanes(), c.facts.smallBuffers, c.target.costs.streams); }},
  {"breadth-first",     ifBreadthFirst,  [](C &c) { runLoopsBreadthFirst(*c.kernel, c.plan.lanes()); }},
  {"prefetch-groups",   ifInGroups,      [](C &c) { prefetchNextGroups(*c.kernel, *c.facts.localSize, c.facts.smallBuffers); }},
  {"prefetch-phases",   ifInGroups,      [](C &c) { prefetchBetweenPhases(*c.kernel, *c.facts.localSize, c.plan.groupsAlong(0)); }},
  // Where work-items do not run in lanes, the iterations of their loops may.
  {"vectorize-loops",   ifLoopsGetLanes, vectorizeLoops},
  {"share-addresses",   unlessLoopsGetLanes, [](C &c) { shareAddresses(*c.kernel, c.facts.smallBuffers); }},
  // While local variables are still apart, which tells what a loop may wait for.
  {"find-meetings",     ifInStep,        findMeetings},
  {"order-memory",      ifOrderIsWeak,   [](C &c) { orderWatchedMemory(*c.module); }},
  {"place-variables",   ifDebugged,      [](C &c) { c.debugged->placeVariables(c.plan.width, c.gangFrame); }},
  {"place-memory",      always,          placeMemory},
  {"split-inductions",  ifLanes,         [](C &c) { splitInductions(*c.kernel, c.plan.lanes()); }},

  // workgroup/: before widening, so that each region starts with all lanes on.
  {"split-regions",     always,          splitRegions},
  {"separate-inner-gangs", ifGangsAreKnown, separateGangs},

  // vectorize/: the only steps that know of vectors and masks.
  {"widen",             always,          widen},
  {"bypass-cache",      ifBypassing,     bypass},
  {"describe-gangs",    ifDebugged,      describeGangs},

  // workgroup/ again: loops over groups, regions and gangs.
  {"build-entry",       always,          buildEntry},
  {"clean-up",          ifOptimised,     [](C &c) { cleanUpEntryPoint(*c.entry.function, c.optimizer); }},

  // lower/ and jit/
  {"lower",             always,          lower},
  {"generate-code",     always,          generate},
};
// clang-format on

} // namespace

ArrayRef<Step> allSteps() { return kSteps; }

ArrayRef<Step> sharedSteps() { return allSteps().drop_back(variantSteps().size()); }

ArrayRef<Step> variantSteps() {
  return allSteps().drop_until([](const Step &step) { return step.run == flatten; }).drop_front();
}

void runSteps(ArrayRef<Step> steps, Compilation &compilation, ArrayRef<StepObserver *> observers) {
  for (const Step &step : steps) {
    if (!step.applies(compilation)) continue;
    compilation.context.yield();
    for (StepObserver *observer : observers)
      observer->before(step.name, compilation);
    step.run(compilation);
    for (StepObserver *observer : observers)
      observer->after(step.name, compilation);
  }
}

LoadedPart loadPart(Compilation &c, StringRef bitcode, const KernelSignature &signature,
                    ArrayRef<Pin> pins) {
  LoadedPart part{loadKernelModule(bitcode, signature.name, c.context)};
  part.kernel = part.module->getFunction(signature.name);
  StripDebugInfo(*part.module);
  flattenKernel(*part.kernel, c.target, c.optimizer, /*mayKeepCalls=*/false);
  part.modelled = modelKernel(*part.kernel, signature, pins, c.optimizer);
  return part;
}

} // namespace trefoil::compiler
