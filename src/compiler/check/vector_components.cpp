#include "compiler/check/vector_components.h"

#include "compiler/check/accesses.h"
#include "compiler/ir/address_spaces.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace trefoil::compiler::check {
namespace {

/// Inserts the scalar accesses that take the place of one access to a vector.
class Components {
public:
  explicit Components(Instruction &whole)
      : builder(&whole), whole(whole), element(getLoadStoreType(&whole)->getScalarType()) {}

  Value *load(Value *index) {
    return keepDemand(
        builder.CreateAlignedLoad(element, addressOf(index), alignment(), whole.isVolatile()),
        index);
  }
  void store(Value *index, Value *value) {
    keepDemand(builder.CreateAlignedStore(value, addressOf(index), alignment(), whole.isVolatile()),
               index);
  }

  IRBuilder<> builder;

private:
  Value *addressOf(Value *index) {
    return builder.CreateGEP(element, getLoadStorePointerOperand(&whole), index);
  }
  /// The vector must be aligned as a whole, whichever component is touched.
  Instruction *keepDemand(Instruction *part, Value *index) {
    if (auto *number = dyn_cast<ConstantInt>(index))
      demandAlignment(*part,
                      {accessesOf(whole).front().alignment.bytes,
                       uint8_t(number->getZExtValue() * element->getScalarSizeInBits() / 8)});
    return part;
  }
  Align alignment() const {
    return commonAlignment(getLoadStoreAlignment(&whole), element->getScalarSizeInBits() / 8);
  }

  Instruction &whole;
  Type *element;
};

int widthOf(const Value *vector) {
  return int(cast<FixedVectorType>(vector->getType())->getNumElements());
}

/// The load of what `store` overwrites, if `vector` is one that serves nothing else.
LoadInst *asOldValue(Value *vector, StoreInst &store) {
  auto *load = dyn_cast<LoadInst>(vector);
  return load && load->hasOneUse() && load->getPointerOperand() == store.getPointerOperand() &&
                 load->getParent() == store.getParent() &&
                 none_of(make_range(std::next(load->getIterator()), store.getIterator()),
                         [](const Instruction &between) { return between.mayWriteToMemory(); })
             ? load
             : nullptr;
}

void narrowStore(StoreInst &store) {
  auto *value = dyn_cast<Instruction>(store.getValueOperand());
  if (!value || !isa<InsertElementInst, ShuffleVectorInst>(value)) return;
  Components components(store);
  IRBuilder<> &builder = components.builder;
  LoadInst *old = asOldValue(value->getOperand(0), store);
  if (isa<InsertElementInst>(value)) {
    if (!old) return;
    components.store(value->getOperand(2), value->getOperand(1));
  } else {
    ArrayRef<int> mask = cast<ShuffleVectorInst>(value)->getShuffleMask();
    // One operand alone is `v = v.xyzw`, which does write.
    bool merges = old && !isa<UndefValue>(value->getOperand(1));
    auto isKept = [&](int i) { return mask[i] == PoisonMaskElem || (merges && mask[i] == i); };
    if (none_of(seq(widthOf(value)), isKept)) return;
    for (int i : seq(widthOf(value))) {
      if (isKept(i)) continue;
      int width = widthOf(value->getOperand(0));
      components.store(
          builder.getInt32(i),
          builder.CreateExtractElement(value->getOperand(mask[i] / width), mask[i] % width));
    }
  }
  store.eraseFromParent();
  if (value->use_empty()) value->eraseFromParent();
  if (old && old->use_empty()) old->eraseFromParent();
}

void narrowLoad(LoadInst &load) {
  if (!load.hasOneUse() || load.user_back() != load.getNextNode()) return;
  Instruction *user = load.user_back();
  Components components(load);
  IRBuilder<> &builder = components.builder;
  if (auto *extract = dyn_cast<ExtractElementInst>(user)) {
    extract->replaceAllUsesWith(components.load(extract->getIndexOperand()));
    extract->eraseFromParent();
  } else if (auto *shuffle = dyn_cast<ShuffleVectorInst>(user);
             shuffle && isa<UndefValue>(shuffle->getOperand(1))) {
    auto isUsed = [&](int i) { return is_contained(shuffle->getShuffleMask(), i); };
    if (all_of(seq(widthOf(&load)), isUsed)) return;
    Value *vector = PoisonValue::get(load.getType());
    for (int i : seq(widthOf(&load)))
      if (isUsed(i))
        vector = builder.CreateInsertElement(vector, components.load(builder.getInt32(i)), i);
    load.replaceAllUsesWith(vector);
  } else {
    return;
  }
  load.eraseFromParent();
}

template <typename Access> SmallVector<Access *> findVectorAccesses(Function &function) {
  SmallVector<Access *> accesses;
  for (Instruction &instruction : instructions(function))
    if (auto *access = dyn_cast<Access>(&instruction);
        access && getLoadStoreType(access)->isVectorTy() &&
        getLoadStoreType(access)->getScalarSizeInBits() >= 8 &&
        access->getPointerAddressSpace() != kPrivate)
      accesses.push_back(access);
  return accesses;
}

} // namespace

void narrowVectorAccesses(Function &function) {
  for (StoreInst *store : findVectorAccesses<StoreInst>(function))
    narrowStore(*store);
  for (LoadInst *load : findVectorAccesses<LoadInst>(function))
    narrowLoad(*load);
}

} // namespace trefoil::compiler::check
