#include "compiler/vectorize/private_memory.h"

#include "compiler/analysis/memory_access.h"
#include "compiler/analysis/primitives.h"
#include "contract/compiler.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr Align kVectorAlignment = Align::Constant<64>();

/// A bit cast that also takes pointers.
Value *reinterpret(IRBuilder<> &builder, Value *value, Type *type) {
  if (value->getType() == type) return value;
  const DataLayout &layout = builder.GetInsertBlock()->getDataLayout();
  if (value->getType()->isPtrOrPtrVectorTy())
    value = builder.CreatePtrToInt(value, layout.getIntPtrType(value->getType()));
  if (!type->isPtrOrPtrVectorTy()) return builder.CreateBitCast(value, type);
  return builder.CreateIntToPtr(builder.CreateBitCast(value, layout.getIntPtrType(type)), type);
}

/// The loads and stores of an array, or nothing if its address escapes or mixes with another.
std::optional<SmallVector<Instruction *>> findAccesses(AllocaInst &array) {
  SmallVector<Instruction *> accesses;
  SmallSetVector<Value *, 16> pointers;
  pointers.insert(&array);
  for (size_t i = 0; i < pointers.size(); ++i)
    for (Use &use : pointers[i]->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst, FreezeInst>(user))
        pointers.insert(user);
      else if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1))
        accesses.push_back(user);
      else if (!isa<ICmpInst>(user))
        return std::nullopt;
    }
  for (Value *pointer : drop_begin(pointers))
    for (Value *operand : cast<Instruction>(pointer)->operands())
      if (operand->getType()->isPointerTy() && !pointers.contains(operand)) return std::nullopt;
  for (Instruction *access : accesses)
    if (access->isAtomic() || !packsIntoVectors(getLoadStoreType(access)->getScalarType()))
      return std::nullopt;
  return accesses;
}

/// Lanes take turns every `granule` bytes: the widest element used, unless an access could then
/// straddle two granules without filling them.
uint64_t chooseGranule(ArrayRef<Instruction *> accesses, const DataLayout &layout) {
  uint64_t granule = 1, limit = 8;
  for (Instruction *access : accesses) {
    Type *type = getLoadStoreType(access);
    uint64_t bytes = layout.getTypeStoreSize(type);
    uint64_t alignment = getLoadStoreAlignment(access).value();
    granule = std::max<uint64_t>(granule, layout.getTypeStoreSize(type->getScalarType()));
    if (alignment < bytes || !isPowerOf2_64(bytes))
      limit = std::min({limit, alignment, bytes & -bytes});
  }
  return std::min(granule, limit);
}

class InterleavedArray {
public:
  InterleavedArray(AllocaInst &array, Value *laneStart, uint64_t granule, unsigned width)
      : layout(array.getDataLayout()), laneStart(laneStart), granule(granule), width(width) {
    offsets[&array] = ConstantInt::get(Type::getInt64Ty(array.getContext()), 0);
  }

  void rewrite(Instruction &access) {
    IRBuilder<> builder(&access);
    Type *type = getLoadStoreType(&access);
    uint64_t bytes = layout.getTypeStoreSize(type);
    Value *address = addressOf(builder, offsetOf(getLoadStorePointerOperand(&access)), bytes);
    auto *store = dyn_cast<StoreInst>(&access);
    if (bytes <= granule) {
      access.setOperand(store ? 1 : 0, address);
      setLoadStoreAlignment(&access, Align(bytes));
      return;
    }

    unsigned count = bytes / granule;
    Type *piece = layout.getTypeStoreSize(type->getScalarType()) == granule
                      ? type->getScalarType()
                      : builder.getIntNTy(8 * granule);
    Type *pieces = FixedVectorType::get(piece, count);
    Value *value =
        store ? reinterpret(builder, store->getOperand(0), pieces) : PoisonValue::get(pieces);
    for (unsigned i = 0; i < count; ++i) {
      Value *at = builder.CreatePtrAdd(address, builder.getInt64(i * granule * width));
      if (store)
        builder.CreateAlignedStore(builder.CreateExtractElement(value, i), at, Align(granule));
      else
        value = builder.CreateInsertElement(
            value, builder.CreateAlignedLoad(piece, at, Align(granule)), i);
    }
    if (!store) access.replaceAllUsesWith(reinterpret(builder, value, type));
    access.eraseFromParent();
  }

private:
  Value *addressOf(IRBuilder<> &builder, Value *offset, uint64_t bytes) const {
    Value *start = laneStart;
    if (bytes < granule) {
      start = builder.CreatePtrAdd(start, builder.CreateAnd(offset, granule - 1));
      offset = builder.CreateAnd(offset, -granule);
    }
    return builder.CreatePtrAdd(start, builder.CreateMul(offset, builder.getInt64(width)));
  }

  /// Repeats the pointer arithmetic on byte offsets from the array's start.
  Value *offsetOf(Value *pointer) {
    if (Value *known = offsets.lookup(pointer)) return known;
    auto &instruction = cast<Instruction>(*pointer);
    IRBuilder<> builder(&instruction);
    if (auto *phi = dyn_cast<PHINode>(pointer)) {
      PHINode *merged = builder.CreatePHI(builder.getInt64Ty(), phi->getNumIncomingValues());
      offsets[pointer] = merged;
      for (auto [incoming, block] : zip_equal(phi->incoming_values(), phi->blocks()))
        merged->addIncoming(offsetOf(incoming), block);
      return merged;
    }
    auto *select = dyn_cast<SelectInst>(pointer);
    Value *offset = offsetOf(instruction.getOperand(select ? 1 : 0));
    if (select)
      offset =
          builder.CreateSelect(select->getCondition(), offset, offsetOf(select->getOperand(2)));
    else if (isa<GetElementPtrInst>(pointer))
      offset = builder.CreateAdd(offset, emitGEPOffset(&builder, layout, &instruction, true));
    return offsets[pointer] = offset;
  }

  const DataLayout &layout;
  Value *laneStart;
  uint64_t granule;
  unsigned width;
  DenseMap<Value *, Value *> offsets;
};

void place(AllocaInst &array, unsigned width, FrameLayout &frame) {
  const DataLayout &layout = array.getDataLayout();
  std::optional<TypeSize> size = array.getAllocationSize(layout);
  if (!size) throw CompileError("a private array has a size that is not a constant");

  std::optional<SmallVector<Instruction *>> accesses;
  if (width > 1) accesses = findAccesses(array);
  uint64_t granule = accesses ? chooseGranule(*accesses, layout) : 0;
  uint64_t bytes = alignTo(size->getFixedValue(), std::max(array.getAlign(), Align(8)));
  uint64_t start = frame.reserve(bytes * width, std::max(array.getAlign(), kVectorAlignment));

  IRBuilder<> builder(&*array.getFunction()->getEntryBlock().begin());
  Value *gangStart =
      builder.CreatePtrAdd(callPrimitive(builder, Primitive::GangFrame), builder.getInt64(start));
  Value *laneStart = builder.CreatePtrAdd(
      gangStart, builder.CreateMul(callPrimitive(builder, Primitive::Lane),
                                   builder.getInt64(accesses ? granule : bytes)));
  if (accesses) {
    InterleavedArray interleaved(array, laneStart, granule, width);
    for (Instruction *access : *accesses)
      interleaved.rewrite(*access);
  }
  // What is left of an interleaved array's pointers is only compared.
  array.replaceAllUsesWith(accesses ? gangStart : laneStart);
  array.eraseFromParent();
}

} // namespace

void placePrivateArrays(Function &kernel, unsigned width, FrameLayout &frame) {
  SmallVector<AllocaInst *> arrays;
  for (Instruction &instruction : make_early_inc_range(instructions(kernel))) {
    if (auto *array = dyn_cast<AllocaInst>(&instruction)) arrays.push_back(array);
    if (isa<LifetimeIntrinsic>(instruction)) instruction.eraseFromParent();
  }
  for (AllocaInst *array : arrays)
    place(*array, width, frame);
}

} // namespace trefoil::compiler
