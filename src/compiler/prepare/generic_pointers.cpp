#include "compiler/prepare/generic_pointers.h"

#include "compiler/ir/primitives.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr StringLiteral kSpaceQuery = "__trefoil_space_of";
/// A pointer with more sources than this is tested when the kernel runs.
constexpr unsigned kMaxSources = 256;

bool isGeneric(const Value *value) {
  return value->getType()->isPointerTy() && value->getType()->getPointerAddressSpace() == kGeneric;
}

/// LLVM does not assume that null is the same in all spaces, and Clang writes it as a cast.
void foldCastsOfNull(Function &kernel) {
  for (Instruction &instruction : instructions(kernel))
    for (Use &operand : instruction.operands())
      if (isa<AddrSpaceCastOperator>(operand) &&
          isa<ConstantPointerNull>(operand->stripPointerCasts()))
        operand.set(Constant::getNullValue(operand->getType()));
}

/// The one space that all sources of a pointer have. Null belongs to any.
std::optional<unsigned> findSpace(const Value *pointer) {
  std::optional<unsigned> space;
  SmallSetVector<const Value *, 16> sources;
  sources.insert(pointer);
  for (size_t i = 0; i < sources.size(); ++i) {
    const Value *source = sources[i];
    if (isa<ConstantPointerNull, UndefValue>(source) || !source->getType()->isPointerTy()) continue;
    if (!isGeneric(source)) {
      const unsigned named = source->getType()->getPointerAddressSpace();
      if (space.value_or(named) != named) return std::nullopt;
      space = named;
    } else if (i < kMaxSources &&
               isa<GEPOperator, AddrSpaceCastOperator, PHINode, SelectInst, FreezeInst>(source)) {
      sources.insert_range(cast<User>(source)->operand_values());
    } else {
      return std::nullopt;
    }
  }
  return space.value_or(kGlobal);
}

Value *compareWithScratch(IRBuilder<> &builder, Value *pointer) {
  Value *address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  Value *space = builder.getInt32(kGlobal);
  for (auto [bound, spaceAbove] : enumerate(std::array{kLocal, kPrivate, kGlobal})) {
    Value *isAbove =
        builder.CreateICmpUGE(address, callPrimitive(builder, Primitive::ScratchBound, bound));
    space = builder.CreateSelect(isAbove, builder.getInt32(spaceAbove), space);
  }
  return space;
}

using Answer = function_ref<Value *(IRBuilder<> &, Value *pointer)>;

/// Replaces each query for which `answer` gives a value, and tells whether there was one.
bool answerQueries(Function &kernel, Answer answer) {
  Function *query = kernel.getParent()->getFunction(kSpaceQuery);
  if (!query) return false;
  bool answered = false;
  for (User *user : make_early_inc_range(query->users())) {
    auto *call = cast<CallInst>(user);
    if (call->getFunction() != &kernel) continue;
    IRBuilder<> builder(call);
    if (Value *space = answer(builder, call->getArgOperand(0))) {
      call->replaceAllUsesWith(space);
      call->eraseFromParent();
      answered = true;
    }
  }
  return answered;
}

/// A CPU's description names no generic space, so the pass cannot be one of the Optimizer's.
void inferAddressSpaces(Function &kernel) {
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return TargetIRAnalysis(); });
  analyses.registerPass([] { return AssumptionAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  InferAddressSpacesPass(kGeneric).run(kernel, analyses);

  // It casts the addresses of volatile accesses back.
  for (Instruction &access : instructions(kernel)) {
    if (!isa<LoadInst, StoreInst>(access)) continue;
    Use &address = access.getOperandUse(isa<StoreInst>(access) ? 1 : 0);
    if (auto *cast = dyn_cast<AddrSpaceCastOperator>(address); cast && isGeneric(cast))
      address.set(cast->getPointerOperand());
  }
}

} // namespace

void resolveGenericPointers(Function &kernel, Optimizer &optimizer) {
  foldCastsOfNull(kernel);
  if (none_of(instructions(kernel), [](const Instruction &instruction) {
        return any_of(instruction.operand_values(), isGeneric);
      }))
    return;

  const auto answerIfKnown = [](IRBuilder<> &builder, Value *pointer) -> Value * {
    const std::optional<unsigned> space = findSpace(pointer);
    return space ? builder.getInt32(*space) : nullptr;
  };
  // A query keeps its variable in memory, and that variable may hold further pointers.
  while (answerQueries(kernel, answerIfKnown))
    optimizer.run(kernel, "instsimplify,simplifycfg,sroa");
  answerQueries(kernel, compareWithScratch);
  inferAddressSpaces(kernel);
  foldCastsOfNull(kernel);
  optimizer.run(kernel, "sroa,adce");
}

} // namespace trefoil::compiler
