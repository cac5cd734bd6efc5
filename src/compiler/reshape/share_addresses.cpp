#include "compiler/reshape/share_addresses.h"

#include "compiler/analysis/linear_address.h"
#include "compiler/analysis/memory_access.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Keeps the search linear in the size of the kernel.
constexpr size_t kMaxCandidates = 64;

struct Leader {
  Instruction *access;
  LinearAddress address;
};

} // namespace

void shareAddresses(Function &kernel, bool smallBuffers) {
  ControlTree control(kernel);
  DenseMap<const Value *, SmallVector<Leader, 0>> leadersByRoot;
  SmallVector<WeakTrackingVH> replaced;
  for (BasicBlock *block : control.blocks())
    for (Instruction &access : *block) {
      Value *pointer = getLoadStorePointerOperand(&access);
      if (!pointer || !isNear(pointer, smallBuffers)) continue;
      LinearAddress address(pointer, kernel.getDataLayout());
      if (address.factors.empty()) continue;

      SmallVector<Leader, 0> &leaders = leadersByRoot[address.root];
      ArrayRef<Leader> candidates = ArrayRef(leaders).take_back(kMaxCandidates);
      const auto *leader = find_if(candidates, [&](const Leader &candidate) {
        return address.distanceFrom(candidate.address) &&
               control.isInScope(candidate.access->getParent(), block);
      });
      if (leader == candidates.end()) {
        leaders.push_back({&access, std::move(address)});
        continue;
      }
      IRBuilder<> builder(&access);
      access.setOperand(
          isa<StoreInst>(access) ? 1 : 0,
          builder.CreatePtrAdd(getLoadStorePointerOperand(leader->access),
                               builder.getInt64(*address.distanceFrom(leader->address))));
      if (isa<Instruction>(pointer)) replaced.emplace_back(pointer);
    }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}

} // namespace trefoil::compiler
