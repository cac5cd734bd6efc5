#include "compiler/check/private_traces.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace trefoil::compiler::check {
namespace {

/// Every work-item starts by clearing its traces.
constexpr uint64_t kMaxElements = 1024;

struct ArrayUses {
  SmallVector<Instruction *> accesses; ///< Loads and stores of `elementBytes` each.
  SmallVector<Instruction *> initializers;
  uint64_t elementBytes = 0;
};

/// Gives nothing if the variable is used in any other way.
std::optional<ArrayUses> findUses(AllocaInst &variable) {
  ArrayUses found;
  for (SmallVector<Value *> pointers{&variable}; !pointers.empty();)
    for (Use &use : pointers.pop_back_val()->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst, AddrSpaceCastInst>(user)) {
        pointers.push_back(user);
      } else if (isa<MemIntrinsic>(user) && use.getOperandNo() == 0) {
        found.initializers.push_back(user);
      } else if (getLoadStorePointerOperand(user) == use.get()) {
        uint64_t bytes = variable.getDataLayout().getTypeAllocSize(getLoadStoreType(user));
        if (!found.accesses.empty() && bytes != found.elementBytes) return std::nullopt;
        found.elementBytes = bytes;
        found.accesses.push_back(user);
      } else if (!isa<LifetimeIntrinsic>(user)) {
        return std::nullopt;
      }
    }
  return found.elementBytes ? std::optional(found) : std::nullopt;
}

} // namespace

void PrivateTraces::addLoads(Function &kernel, PointerOrigins &origins, Traces &traces) {
  if (traces.empty()) return;
  // New variables go before the one at hand, so the loop does not meet them.
  for (Instruction &instruction : kernel.getEntryBlock()) {
    auto *variable = dyn_cast<AllocaInst>(&instruction);
    std::optional<ArrayUses> uses = variable ? findUses(*variable) : std::nullopt;
    if (!uses) continue;
    uint64_t count =
        variable->getAllocationSize(kernel.getDataLayout()).value_or(TypeSize::getZero()) /
        uses->elementBytes;
    if (count > kMaxElements) continue;

    // One more element takes the accesses that are out of bounds.
    IRBuilder<> builder(variable);
    Type *word = builder.getInt64Ty();
    AllocaInst *slots = builder.CreateAlloca(ArrayType::get(word, count + 1));
    auto clear = [&] {
      builder.CreateMemSet(slots, builder.getInt8(0), (count + 1) * sizeof(Verdict),
                           slots->getAlign());
    };
    builder.SetInsertPointPastAllocas(&kernel);
    clear();
    for (Instruction *initializer : uses->initializers) {
      builder.SetInsertPoint(initializer);
      clear();
    }
    for (Instruction *access : uses->accesses) {
      Value *offset = origins.of(getLoadStorePointerOperand(access)).offset;
      builder.SetInsertPoint(access);
      Value *index = builder.CreateBinaryIntrinsic(
          Intrinsic::umin, builder.CreateUDiv(offset, builder.getInt64(uses->elementBytes)),
          builder.getInt64(count));
      Value *slot = builder.CreateGEP(word, slots, index);
      if (isa<LoadInst>(access))
        traces[access] = builder.CreateLoad(word, slot);
      else
        stores[access] = slot;
    }
  }
}

void PrivateTraces::addStores(const Traces &traces) const {
  for (auto [store, slot] : stores) {
    IRBuilder<> builder(store);
    builder.CreateStore(traces.lookup_or(store->getOperand(0), builder.getInt64(0)), slot);
  }
}

} // namespace trefoil::compiler::check
