#include "compiler/link/tail_recursion.h"

#include "compiler/support/diagnostics.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace trefoil::compiler {
namespace {

using namespace llvm;

/// Functions that all call each other grow exponentially as they are merged.
constexpr unsigned kMaxMergedInstructions = 100'000;

constexpr StringLiteral kSimplify = "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
                                    "reassociate,simplifycfg";

using Cycle = SmallVector<Function *, 2>;

/// Callees come before their callers.
std::vector<Cycle> findCycles(Module &module) {
  CallGraph graph(module);
  std::vector<Cycle> cycles;
  for (auto group = scc_begin(&graph); !group.isAtEnd(); ++group)
    if (group.hasCycle())
      cycles.push_back(to_vector<2>(map_range(*group, std::mem_fn(&CallGraphNode::getFunction))));
  return cycles;
}

void run(Function &function, StringRef pipeline) {
  PassBuilder builder;
  FunctionAnalysisManager analyses;
  ModuleAnalysisManager moduleAnalyses;
  builder.registerFunctionAnalyses(analyses);
  analyses.registerPass([&] { return ModuleAnalysisManagerFunctionProxy(moduleAnalyses); });
  FunctionPassManager passes;
  orThrow(builder.parsePassPipeline(passes, pipeline));
  passes.run(function, analyses);
}

SmallVector<CallInst *> callsIn(Function &caller, function_ref<bool(const Function &)> isWanted) {
  SmallVector<CallInst *> calls;
  for (Instruction &instruction : instructions(caller))
    if (auto *call = dyn_cast<CallInst>(&instruction))
      if (const Function *callee = call->getCalledFunction();
          callee && !callee->isDeclaration() && isWanted(*callee))
        calls.push_back(call);
  return calls;
}

/// Inlines the wanted callees, also where inlining brings further calls of them.
void inlineInto(Function &caller, function_ref<bool(const Function &)> isWanted) {
  for (SmallVector<CallInst *> calls; !(calls = callsIn(caller, isWanted)).empty();) {
    uint64_t size = caller.getInstructionCount();
    for (CallInst *call : calls) {
      size += call->getCalledFunction()->getInstructionCount();
      InlineFunctionInfo info;
      if (size > kMaxMergedInstructions || !InlineFunction(*call, info).isSuccess()) return;
    }
  }
}

bool givesOnlyZeroOrOne(const Function &function) {
  return function.getReturnType()->isIntegerTy() && all_of(function, [&](const BasicBlock &block) {
           const auto *exit = dyn_cast<ReturnInst>(block.getTerminator());
           return !exit || computeKnownBits(exit->getReturnValue(), function.getDataLayout())
                                   .countMaxActiveBits() <= 1;
         });
}

/// Makes `return n == 0 || odd(n - 1)` return what the call gives, not whether that is nonzero.
/// Needs a function that gives only 0 or 1.
void returnTruthDirectly(Function &function) {
  using namespace PatternMatch;
  Type *type = function.getReturnType();
  for (BasicBlock &block : function) {
    Value *truth = nullptr;
    auto *exit = dyn_cast<ReturnInst>(block.getTerminator());
    if (!exit || !match(exit->getReturnValue(), m_ZExt(m_Value(truth)))) continue;
    auto *choice = dyn_cast<PHINode>(truth);
    if (!choice) continue;
    PHINode *result = IRBuilder<>(choice).CreatePHI(type, choice->getNumIncomingValues());
    SmallDenseMap<BasicBlock *, Value *> widened;
    for (auto [value, from] : zip_equal(choice->incoming_values(), choice->blocks())) {
      Value *&wide = widened[from], *tested = nullptr;
      if (match(value.get(), m_SpecificICmp(ICmpInst::ICMP_NE, m_Value(tested), m_Zero())) &&
          isa<CallInst>(tested) && cast<CallInst>(tested)->getCalledFunction() == &function)
        wide = tested;
      if (!wide) wide = IRBuilder<>(from->getTerminator()).CreateZExt(value, type);
      result->addIncoming(wide, from);
    }
    exit->setOperand(0, result);
  }
}

/// LLVM keeps the frame of a function that has passed on the address of a variable, as in
/// `fract(x, &whole)`, unless it knows that the callee forgets it. Built-in functions do.
void noteForgottenPointers(Function &function) {
  const Attribute forgets =
      Attribute::getWithCaptureInfo(function.getContext(), CaptureInfo::none());
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || !callee->isDeclaration() || call->getType()->isPointerTy()) continue;
    for (Use &argument : call->args())
      if (argument->getType()->isPointerTy()) call->addParamAttr(argument.getOperandNo(), forgets);
  }
}

/// Whether `function` is rid of its calls of itself, with the wanted callees inlined.
bool makeLoop(Function &function, function_ref<bool(const Function &)> isWanted) {
  inlineInto(function, isWanted);
  // A SPIR-V function may call a kernel, which LLVM would take for code that cannot be reached.
  const auto isKernel = [](const Function &callee) {
    return callee.getCallingConv() == CallingConv::SPIR_KERNEL;
  };
  if (!callsIn(function, isKernel).empty()) return false;
  noteForgottenPointers(function);
  // The end of a variable's life would come after the call.
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (isa<LifetimeIntrinsic>(instruction)) instruction.eraseFromParent();
  run(function, kSimplify);
  if (givesOnlyZeroOrOne(function)) returnTruthDirectly(function);
  run(function, "adce,tailcallelim");
  return callsIn(function, [&](const Function &callee) { return &callee == &function; }).empty();
}

} // namespace

void eliminateTailRecursion(Module &module) {
  const std::vector<Cycle> cycles = findCycles(module);
  SmallPtrSet<const Function *, 8> recursive;
  for (const Cycle &cycle : cycles)
    recursive.insert_range(cycle);

  for (const Cycle &cycle : cycles) {
    // Each function takes in those before it, so that it calls only itself and those after it.
    for (Function *function : cycle) {
      const auto isFinished = [&](const Function &callee) { return !recursive.contains(&callee); };
      const auto isEarlier = [&](const Function &callee) {
        return isFinished(callee) && is_contained(cycle, &callee);
      };
      // Other callees may hide that they have no effect, or that they keep no pointer.
      if (!makeLoop(*function, isEarlier) && !makeLoop(*function, isFinished)) break;
      recursive.erase(function);
    }
  }
}

} // namespace trefoil::compiler
