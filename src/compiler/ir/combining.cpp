#include "compiler/ir/combining.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr size_t kManyBranches = 64;
constexpr unsigned kMaxTestsOfValue = 16;
constexpr size_t kBranchesInRow = 8;

/// Until it is destroyed, gives branches the result of an unknown function for a condition.
class Veil {
public:
  explicit Veil(Module &module) {
    Type *boolean = Type::getInt1Ty(module.getContext());
    unknown = Function::Create(FunctionType::get(boolean, boolean, false),
                               Function::ExternalLinkage, "trefoil.veil", module);
    unknown->setDoesNotAccessMemory();
    unknown->setDoesNotThrow();
    unknown->setWillReturn();
  }
  Veil(const Veil &) = delete;
  Veil &operator=(const Veil &) = delete;

  ~Veil() {
    for (User *user : make_early_inc_range(unknown->users())) {
      user->replaceAllUsesWith(user->getOperand(0));
      cast<CallInst>(user)->eraseFromParent();
    }
    unknown->eraseFromParent();
  }

  void cover(BranchInst &branch) const {
    branch.setCondition(IRBuilder<>(&branch).CreateCall(unknown, branch.getCondition()));
  }

private:
  Function *unknown;
};

void coverRepeatedTests(ArrayRef<Instruction *> branches, const Veil &veil) {
  DenseMap<const Value *, unsigned> tests;
  for (Instruction *end : branches) {
    auto *branch = dyn_cast<BranchInst>(end);
    if (!branch) continue;
    bool isRepeated = false;
    findValuesAffectedByCondition(branch->getCondition(), /*IsAssume=*/false, [&](Value *value) {
      isRepeated |= ++tests[value] > kMaxTestsOfValue;
    });
    if (isRepeated) veil.cover(*branch);
  }
}

/// An instruction sinks only into a block that returns, or that follows its own block directly.
void stopSinking(ArrayRef<Instruction *> branches, ArrayRef<ReturnInst *> returns) {
  for (ReturnInst *end : returns)
    end->getParent()->splitBasicBlock(end, "return");
  for (size_t index = kBranchesInRow; index < branches.size(); index += kBranchesInRow)
    for (BasicBlock *next : successors(branches[index]))
      if (next->getSinglePredecessor())
        SplitBlockPredecessors(next, branches[index]->getParent(), ".gap");
}

} // namespace

PreservedAnalyses Combining::run(Function &function, FunctionAnalysisManager &analyses) {
  InstCombinePass combine(InstCombineOptions().setVerifyFixpoint(false));
  SmallVector<Instruction *> branches;
  SmallVector<ReturnInst *, 1> returns;
  for (BasicBlock &block : function) {
    if (succ_size(&block) > 1) branches.push_back(block.getTerminator());
    if (auto *end = dyn_cast<ReturnInst>(block.getTerminator())) returns.push_back(end);
  }
  if (branches.size() <= kManyBranches) return combine.run(function, analyses);

  const Veil veil(*function.getParent());
  coverRepeatedTests(branches, veil);
  stopSinking(branches, returns);
  analyses.invalidate(function, PreservedAnalyses::none());
  combine.run(function, analyses);
  return PreservedAnalyses::none();
}

} // namespace trefoil::compiler
