// Composites, pointers and copies.
#include "compiler/spirv/bypassed.h"
#include "compiler/spirv/refusal.h"

namespace trefoil::compiler::spirv {
namespace {

using namespace llvm;

constexpr std::uint32_t kUndefinedComponent = 0xffffffff;
constexpr std::uint64_t kMaxLogicalCopyBytes = 1 << 16;

/// The components of the first `count` operands, which are scalars or vectors.
SmallVector<Value *> components(Bypassed &at, unsigned count) {
  SmallVector<Value *> scalars;
  for (unsigned index = 0; index < count; ++index) {
    Value *part = at.operand(index);
    auto *vector = dyn_cast<FixedVectorType>(part->getType());
    if (!vector) scalars.push_back(part);
    for (unsigned lane = 0; vector && lane < vector->getNumElements(); ++lane)
      scalars.push_back(at.CreateExtractElement(part, lane));
  }
  return scalars;
}

Value *construct(Bypassed &at) {
  Value *whole = UndefValue::get(at.resultType);
  if (at.resultType->isVectorTy())
    for (const auto &[index, scalar] : enumerate(components(at, at.operandCount())))
      whole = at.CreateInsertElement(whole, scalar, index);
  else
    for (unsigned index = 0; index < at.operandCount(); ++index) {
      at.require(ExtractValueInst::getIndexedType(at.resultType, index) ==
                 at.operand(index)->getType());
      whole = at.CreateInsertValue(whole, at.operand(index), index);
    }
  return whole;
}

Value *shuffle(Bypassed &at) {
  const SmallVector<Value *> scalars = components(at, 2);
  Value *vector = UndefValue::get(at.resultType);
  for (unsigned index = 2; index < at.operandCount(); ++index)
    if (at.constant(index) != kUndefinedComponent)
      vector = at.CreateInsertElement(vector, scalars[at.constant(index)], index - 2);
  return vector;
}

/// The two types may differ in their packing.
Value *copyLogically(Bypassed &at, Value *from, Type *type) {
  if (from->getType() == type) return from;
  at.require(type->isAggregateType());
  if (at.bytesOf(type) > kMaxLogicalCopyBytes)
    refuse("OpCopyLogical copies {} bytes; the limit is {}", at.bytesOf(type),
           kMaxLogicalCopyBytes);
  Value *to = UndefValue::get(type);
  if (at.bytesOf(type) == 0) return to;
  for (unsigned index = 0; Type *part = ExtractValueInst::getIndexedType(type, index); ++index)
    to = at.CreateInsertValue(to, copyLogically(at, at.CreateExtractValue(from, index), part),
                              index);
  return to;
}

/// The optional operands are a mask and perhaps an alignment, for the target and then the source.
Value *copyMemory(Bypassed &at) {
  const bool isSized = at.opcode == spv::OpCopyMemorySized;
  const unsigned end = isSized ? at.operandCount() : at.operandCount() - 1;
  bool isVolatile = false;
  std::uint64_t alignment = 0;
  for (unsigned index = isSized ? 3 : 2; index < end; ++index) {
    const std::uint64_t mask = at.constant(index);
    isVolatile |= (mask & spv::MemoryAccessVolatileMask) != 0;
    alignment |= mask & spv::MemoryAccessAlignedMask ? at.constant(++index) : 1;
  }
  const Align least(alignment ? MinAlign(alignment, 0) : 1);
  return at.CreateMemCpy(at.operand(0), least, at.operand(1), least,
                         isSized ? at.integer(2, 64) : at.getInt64(at.bytesOf(at.pointee())),
                         isVolatile);
}

/// Between a pointer and an integer, or a vector of them.
Value *bitcast(Bypassed &at) {
  Value *from = at.operand(0);
  Type *integers = at.resultType->isPointerTy() ? from->getType() : at.resultType;
  at.require(integers->isIntOrIntVectorTy() && integers->getPrimitiveSizeInBits() == 64);
  if (at.resultType->isPointerTy())
    return at.CreateIntToPtr(at.CreateBitCast(from, at.getInt64Ty()), at.resultType);
  return at.CreateBitCast(at.CreatePtrToInt(from, at.getInt64Ty()), at.resultType);
}

Value *distance(Bypassed &at) {
  at.require(at.bytesOf(at.pointee()) != 0);
  return at.CreateSExtOrTrunc(at.CreatePtrDiff(at.pointee(), at.operand(0), at.operand(1)),
                              at.resultType);
}

Value *leaveGenericSpace(Bypassed &at) {
  const unsigned space = at.resultType->getPointerAddressSpace();
  return at.callBuiltin(space == kGlobal  ? "__to_global"
                        : space == kLocal ? "__to_local"
                                          : "__to_private",
                        at.resultType, at.pointer(0));
}

/// OpenCL C's flags for local and global memory are SPIR-V's, shifted.
Value *memorySemantics(Bypassed &at) {
  Value *flags = at.callBuiltin(mangled("get_fence", "PU3AS4v"), at.getInt32Ty(), at.pointer(0));
  return at.CreateShl(flags, spv::MemorySemanticsWorkgroupMemoryShift);
}

} // namespace

Value *expandData(Bypassed &at) {
  switch (at.opcode) {
  case spv::OpCopyObject:
  case spv::OpExpectKHR: return at.operand(0);
  case spv::OpAssumeTrueKHR: return at.done();
  case spv::OpCompositeConstruct: return construct(at);
  case spv::OpVectorShuffle: return shuffle(at);
  case spv::OpCopyLogical: return copyLogically(at, at.operand(0), at.resultType);
  case spv::OpCopyMemory:
  case spv::OpCopyMemorySized: return copyMemory(at);
  case spv::OpSizeOf: return at.asResult(at.getInt64(at.bytesOf(at.pointee())));
  case spv::OpBitcast: return bitcast(at);
  case spv::OpPtrEqual: return at.CreateICmpEQ(at.operand(0), at.operand(1));
  case spv::OpPtrNotEqual: return at.CreateICmpNE(at.operand(0), at.operand(1));
  case spv::OpPtrDiff: return distance(at);
  case spv::OpGenericCastToPtrExplicit: return leaveGenericSpace(at);
  case spv::OpGenericPtrMemSemantics: return memorySemantics(at);
  default: return nullptr;
  }
}

} // namespace trefoil::compiler::spirv
