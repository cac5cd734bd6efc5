#include "compiler/vectorize/bypassing_stores.h"

#include "compiler/analysis/adjacent_accesses.h"
#include "compiler/ir/prefetch.h"
#include "compiler/ir/primitives.h"
#include "contract/kernel_abi.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// The shortest vector that can bypass the caches.
constexpr int64_t kShortestBytes = 16;

/// Stores that leave no gap, with no other access between them.
struct StoreRun {
  /// False if the store does not go on where the run ends.
  bool add(StoreInst &store) {
    APInt offset(64, 0);
    const Value *from = store.getPointerOperand()->stripAndAccumulateConstantOffsets(
        store.getDataLayout(), offset, /*AllowNonInbounds=*/true);
    if (stores.empty()) std::tie(base, start) = std::pair(from, offset.getSExtValue());
    if (from != base || offset.getSExtValue() != start + bytes) return false;
    stores.push_back(&store);
    bytes += bytesOf(store);
    return true;
  }

  SmallVector<StoreInst *> stores;
  const Value *base = nullptr;
  int64_t start = 0, bytes = 0;
};

std::vector<StoreRun> findWholeLines(Function &gang, const Outputs &outputs) {
  std::vector<StoreRun> runs;
  StoreRun run;
  const auto endRun = [&] {
    if (run.bytes > 0 && run.bytes % kLineBytes == 0) runs.push_back(std::move(run));
    run = {};
  };
  for (BasicBlock &block : gang) {
    for (Instruction &instruction : block) {
      auto *store = dyn_cast<StoreInst>(&instruction);
      if (!store || !store->isSimple() || !store->getValueOperand()->getType()->isVectorTy() ||
          bytesOf(*store) % kShortestBytes != 0 || !outputs.contain(store->getPointerOperand())) {
        if (instruction.mayReadOrWriteMemory()) endRun();
      } else if (!run.add(*store)) {
        endRun();
        run.add(*store);
      }
    }
    endRun();
  }
  return runs;
}

Value *mayBypassAt(IRBuilderBase &builder, Value *address) {
  LoadInst *isWanted =
      builder.CreateLoad(builder.getInt64Ty(),
                         builder.CreatePtrAdd(callPrimitive(builder, Primitive::Geometry),
                                              builder.getInt64(offsetof(Geometry, bypassesCache))));
  isWanted->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  // The place in the line is below 1 only at its start, and never below 0.
  return builder.CreateICmpULT(
      builder.CreateAnd(builder.CreatePtrToInt(address, builder.getInt64Ty()), kLineBytes - 1),
      isWanted);
}

/// Gives the end of the branch that stores as usual.
Instruction *branchBefore(Instruction &last, Value *bypasses, IRBuilderBase &inBypass) {
  Instruction *bypassing = nullptr, *cached = nullptr;
  SplitBlockAndInsertIfThenElse(bypasses, last.getIterator(), &bypassing, &cached);
  inBypass.SetInsertPoint(bypassing);
  return cached;
}

void storePastCache(IRBuilderBase &builder, Value *value, Value *address, int64_t offsetInLines) {
  builder.CreateAlignedStore(value, address, commonAlignment(Align(kLineBytes), offsetInLines))
      ->setMetadata(
          LLVMContext::MD_nontemporal,
          MDNode::get(builder.getContext(), ConstantAsMetadata::get(builder.getInt32(1))));
}

void addBypass(const StoreRun &run) {
  IRBuilder<> builder(run.stores.back());
  Instruction *cached = branchBefore(
      *run.stores.back(), mayBypassAt(builder, run.stores.front()->getPointerOperand()), builder);
  int64_t offset = 0;
  for (StoreInst *store : run.stores) {
    storePastCache(builder, store->getValueOperand(), store->getPointerOperand(), offset);
    store->moveBefore(cached->getIterator());
    offset += bytesOf(*store);
  }
}

/// Where masks cost nothing, a gang has no other code for when all its lanes are on.
void addBypassIfAllLanesStore(IntrinsicInst &store) {
  IRBuilder<> builder(&store);
  Value *value = store.getArgOperand(0), *address = store.getArgOperand(1);
  Value *isWhole = builder.CreateFreeze(builder.CreateAndReduce(store.getArgOperand(2)));
  store.moveBefore(
      branchBefore(store, builder.CreateLogicalAnd(isWhole, mayBypassAt(builder, address)), builder)
          ->getIterator());
  storePastCache(builder, value, address, 0);
}

} // namespace

void bypassCache(Function &gang, const Outputs &outputs, const Target &target) {
  for (const StoreRun &run : findWholeLines(gang, outputs))
    addBypass(run);
  if (!target.hasMaskedAccesses) return;
  SmallVector<IntrinsicInst *> masked;
  for (Instruction &instruction : instructions(gang))
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
        call && call->getIntrinsicID() == Intrinsic::masked_store &&
        gang.getDataLayout().getTypeStoreSize(call->getArgOperand(0)->getType()) % kLineBytes ==
            0 &&
        outputs.contain(call->getArgOperand(1)))
      masked.push_back(call);
  for (IntrinsicInst *store : masked)
    addBypassIfAllLanesStore(*store);
}

void fenceBypassingStores(Function &entry) {
  for (BasicBlock &block : entry)
    if (isa<ReturnInst>(block.getTerminator()))
      IRBuilder<>(block.getTerminator()).CreateIntrinsic(Intrinsic::x86_sse_sfence, {});
}

} // namespace trefoil::compiler
