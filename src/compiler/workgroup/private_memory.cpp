#include "compiler/workgroup/private_memory.h"

#include "compiler/analysis/memory_access.h"
#include "compiler/ir/markers.h"
#include "compiler/ir/primitives.h"
#include "contract/compiler.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr Align kVectorAlignment = Align::Constant<64>();
constexpr Align kMaxGranule = Align::Constant<8>();

/// A bit cast that also takes pointers.
Value *reinterpret(IRBuilder<> &builder, Value *value, Type *type) {
  if (value->getType() == type) return value;
  const DataLayout &layout = builder.GetInsertBlock()->getDataLayout();
  if (value->getType()->isPtrOrPtrVectorTy())
    value = builder.CreatePtrToInt(value, layout.getIntPtrType(value->getType()));
  if (!type->isPtrOrPtrVectorTy()) return builder.CreateBitCast(value, type);
  return builder.CreateIntToPtr(builder.CreateBitCast(value, layout.getIntPtrType(type)), type);
}

/// Of the offset that `step` adds to its pointer.
Align alignmentOfStep(const GetElementPtrInst &step) {
  const DataLayout &layout = step.getDataLayout();
  SmallMapVector<Value *, APInt, 4> indices;
  APInt constant(64, 0);
  if (!step.collectOffset(layout, 64, indices, constant)) return Align(1);
  unsigned zeros = std::min(constant.countr_zero(), Log2(kVectorAlignment));
  for (const auto &[index, scale] : indices)
    zeros = std::min(zeros,
                     scale.countr_zero() + computeKnownBits(index, layout).countMinTrailingZeros());
  return Align(uint64_t(1) << zeros);
}

/// Gives each access the alignment that its offset from the first of the `pointers` is proved to
/// have, up to that of a granule. The type of a pointer proves nothing: it may have been cast.
void proveAlignments(ArrayRef<Value *> pointers, ArrayRef<Instruction *> accesses) {
  DenseMap<const Value *, Align> proved;
  for (Value *pointer : pointers) {
    const auto *step = dyn_cast<GetElementPtrInst>(pointer);
    proved[pointer] = step ? std::min(alignmentOfStep(*step), kMaxGranule) : kMaxGranule;
  }
  for (SmallVector<Value *> work(pointers); !work.empty();) {
    Value *pointer = work.pop_back_val();
    for (User *user : pointer->users())
      if (auto derived = proved.find(user);
          derived != proved.end() && derived->second > proved.lookup(pointer)) {
        derived->second = proved.lookup(pointer);
        work.push_back(user);
      }
  }
  for (Instruction *access : accesses)
    setLoadStoreAlignment(access, proved.lookup(getLoadStorePointerOperand(access)));
}

/// The loads and stores of an array, with their alignments proved, or nothing if its address
/// escapes or mixes with another.
std::optional<SmallVector<Instruction *>> findAccesses(Instruction &array) {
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
  proveAlignments(pointers.getArrayRef(), accesses);
  return accesses;
}

/// Lanes take turns every `granule` bytes: the widest element used, unless an access could then
/// straddle two granules without filling them. Elements that may be misaligned have no say.
uint64_t chooseGranule(ArrayRef<Instruction *> accesses, const DataLayout &layout) {
  uint64_t granule = 1, limit = kMaxGranule.value();
  for (Instruction *access : accesses) {
    Type *type = getLoadStoreType(access);
    uint64_t bytes = layout.getTypeStoreSize(type);
    uint64_t alignment = getLoadStoreAlignment(access).value();
    uint64_t elementBytes = layout.getTypeStoreSize(type->getScalarType());
    if (alignment < elementBytes) continue;
    granule = std::max(granule, elementBytes);
    if (alignment < bytes || !isPowerOf2_64(bytes))
      limit = std::min({limit, alignment, bytes & -bytes});
  }
  return std::min(granule, limit);
}

class InterleavedArray {
public:
  InterleavedArray(Instruction &array, Value *laneStart, uint64_t granule, unsigned width)
      : layout(array.getDataLayout()), laneStart(laneStart), granule(granule), width(width) {
    offsets[&array] = ConstantInt::get(Type::getInt64Ty(array.getContext()), 0);
  }

  void rewrite(Instruction &access) {
    IRBuilder<> builder(&access);
    Type *type = getLoadStoreType(&access);
    uint64_t bytes = layout.getTypeStoreSize(type);
    // A piece lies within one granule, wherever the access starts.
    uint64_t pieceBytes =
        std::min(granule, commonAlignment(getLoadStoreAlignment(&access), bytes).value());
    Value *offset = offsetOf(getLoadStorePointerOperand(&access));
    Value *address = addressOf(builder, offset, pieceBytes);
    auto *store = dyn_cast<StoreInst>(&access);
    if (bytes == pieceBytes) {
      access.setOperand(store ? 1 : 0, address);
      setLoadStoreAlignment(&access, Align(bytes));
      return;
    }

    unsigned count = bytes / pieceBytes;
    Type *piece = layout.getTypeStoreSize(type->getScalarType()) == pieceBytes
                      ? type->getScalarType()
                      : builder.getIntNTy(8 * pieceBytes);
    Type *pieces = FixedVectorType::get(piece, count);
    Value *value =
        store ? reinterpret(builder, store->getOperand(0), pieces) : PoisonValue::get(pieces);
    for (unsigned i = 0; i < count; ++i) {
      Value *at =
          pieceBytes == granule
              ? builder.CreatePtrAdd(address, builder.getInt64(i * granule * width))
              : addressOf(builder, builder.CreateAdd(offset, builder.getInt64(i * pieceBytes)),
                          pieceBytes);
      if (store)
        builder.CreateAlignedStore(builder.CreateExtractElement(value, i), at, Align(pieceBytes));
      else
        value = builder.CreateInsertElement(
            value, builder.CreateAlignedLoad(piece, at, Align(pieceBytes)), i);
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

bool canInterleave(Instruction &array) { return findAccesses(array).has_value(); }

void interleave(Instruction &array, Value *gangStart, unsigned width) {
  const SmallVector<Instruction *> accesses =
      findAccesses(array).value_or(SmallVector<Instruction *>());
  const uint64_t granule = chooseGranule(accesses, array.getDataLayout());
  IRBuilder<> builder(array.getNextNode());
  Value *laneStart =
      builder.CreatePtrAdd(gangStart, builder.CreateMul(callPrimitive(builder, Primitive::Lane),
                                                        builder.getInt64(granule)));
  InterleavedArray interleaved(array, laneStart, granule, width);
  for (Instruction *access : accesses)
    interleaved.rewrite(*access);
}

void placePrivateArrays(Function &kernel, unsigned width, FrameLayout &frame) {
  SmallVector<AllocaInst *> arrays;
  for (Instruction &instruction : make_early_inc_range(instructions(kernel))) {
    if (auto *array = dyn_cast<AllocaInst>(&instruction)) arrays.push_back(array);
    if (isa<LifetimeIntrinsic>(instruction)) instruction.eraseFromParent();
  }
  for (AllocaInst *array : arrays)
    place(*array, width, frame);
  if (frame.bytes() > kSmallBufferBytes) kernel.addFnAttr(kLargeFrameAttribute);
}

} // namespace trefoil::compiler
