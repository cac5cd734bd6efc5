#include "compiler/lower/sve_accesses.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace trefoil::compiler {
namespace {

/// Elements move as integers. In a gather or scatter, each takes a lane as large as its address.
class Predicator {
public:
  Predicator(IntrinsicInst &access, const MaskLanes &masks, const Target &target)
      : builder(&access), access(access), masks(masks), target(target),
        isStore(access.getType()->isVoidTy()), pointer(access.getArgOperand(isStore)),
        type(isStore ? access.getArgOperand(0)->getType() : access.getType()),
        bits(access.getDataLayout().getTypeSizeInBits(type->getScalarType())), laneBits(bits),
        alignment(access.getParamAlign(isStore).valueOrOne()) {}

  void run() {
    if (pointer->getType()->isVectorTy()) splitAddresses();
    Value *mask = access.getArgOperand(isStore + 1);
    Type *inLanes = type->getWithNewType(builder.getIntNTy(laneBits));
    Type *inMemory = type->getWithNewType(builder.getIntNTy(bits));
    Value *stored =
        isStore ? builder.CreateZExt(
                      builder.CreateBitOrPointerCast(access.getArgOperand(0), inMemory), inLanes)
                : nullptr;
    SmallVector<Value *, 4> loaded;
    for (const auto [index, predicate] : enumerate(masks.predicates(builder, mask, laneBits)))
      loaded.push_back(accessRegister(index, predicate, stored));
    if (isStore) return;

    Value *all = joinSveRegisters(builder, loaded, lengthOf(mask), target);
    all = builder.CreateBitOrPointerCast(builder.CreateTrunc(all, inMemory), type);
    Value *inIdleLanes = access.getArgOperand(2);
    if (!match(inIdleLanes, m_CombineOr(m_Undef(), m_Zero())))
      all = builder.CreateSelect(mask, all, inIdleLanes);
    access.replaceAllUsesWith(all);
  }

private:
  /// Offsets of 32 bits from one base take half the registers that addresses do.
  void splitAddresses() {
    auto *sum = dyn_cast<GetElementPtrInst>(pointer);
    if (!sum || sum->getNumIndices() != 1 || sum->getPointerOperandType()->isVectorTy()) {
      offsets = builder.CreatePtrToInt(pointer, type->getWithNewType(builder.getInt64Ty()));
      laneBits = 64;
      return;
    }
    base = sum->getPointerOperand();
    step = sum->getSourceElementType();
    offsets = sum->getOperand(1);
    if (auto *extension = dyn_cast<CastInst>(offsets);
        isa_and_present<SExtInst, ZExtInst>(extension)) {
      offsets = extension->getOperand(0);
      isSigned = isa<SExtInst>(extension);
    }
    laneBits = std::max(bits, offsets->getType()->getScalarSizeInBits() <= 32 ? 32U : 64U);
    offsets =
        builder.CreateIntCast(offsets, type->getWithNewType(builder.getIntNTy(laneBits)), isSigned);
  }

  Value *addressOf(unsigned index) {
    if (!offsets)
      return builder.CreatePtrAdd(pointer, builder.getInt64(index * target.vectorBits / 8));
    Value *own = sveRegisterOf(builder, offsets, index, target);
    if (!base)
      return builder.CreateIntToPtr(
          own, own->getType()->getWithNewType(pointer->getType()->getScalarType()));
    return builder.CreateGEP(
        step, base, builder.CreateIntCast(own, own->getType()->getWithNewBitWidth(64), isSigned));
  }

  Value *accessRegister(unsigned index, Value *predicate, Value *stored) {
    Type *inMemory = predicate->getType()->getWithNewBitWidth(bits);
    Value *address = addressOf(index), *zeros = Constant::getNullValue(inMemory);
    if (stored) {
      Value *own = builder.CreateTrunc(sveRegisterOf(builder, stored, index, target), inMemory);
      return offsets ? builder.CreateMaskedScatter(own, address, alignment, predicate)
                     : builder.CreateMaskedStore(own, address, alignment, predicate);
    }
    Value *own = offsets
                     ? builder.CreateMaskedGather(inMemory, address, alignment, predicate, zeros)
                     : builder.CreateMaskedLoad(inMemory, address, alignment, predicate, zeros);
    return builder.CreateZExt(own, inMemory->getWithNewBitWidth(laneBits));
  }

  IRBuilder<> builder;
  IntrinsicInst &access;
  const MaskLanes &masks;
  const Target &target;
  const bool isStore;
  Value *const pointer;
  Type *const type;
  const unsigned bits;
  unsigned laneBits;
  const Align alignment;

  Value *base = nullptr; ///< Null if the offsets are addresses.
  Type *step = nullptr;
  Value *offsets = nullptr; ///< Null if the access is contiguous.
  bool isSigned = true;
};

} // namespace

bool isMaskedAccess(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && is_contained({Intrinsic::masked_load, Intrinsic::masked_store,
                               Intrinsic::masked_gather, Intrinsic::masked_scatter},
                              call->getIntrinsicID());
}

void predicateAccess(IntrinsicInst &access, const MaskLanes &masks, const Target &target) {
  Predicator(access, masks, target).run();
  access.eraseFromParent();
}

} // namespace trefoil::compiler
