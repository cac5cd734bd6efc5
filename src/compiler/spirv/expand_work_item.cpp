// Built-in variables, barriers, copies by a work-group, the clock and printf.
#include "compiler/spirv/bypassed.h"
#include "compiler/spirv/stand_ins.h"

#include <spirv/unified1/OpenCL.std.h>

namespace trefoil::compiler::spirv {
namespace {

using namespace llvm;

enum class Form : std::uint8_t { SizePerDimension, Size, Count, Mask };

struct BuiltIn {
  spv::BuiltIn variable;
  const char *function;
  Form form;
};

constexpr BuiltIn kBuiltIns[] = {
    {spv::BuiltInGlobalInvocationId, "get_global_id", Form::SizePerDimension},
    {spv::BuiltInGlobalSize, "get_global_size", Form::SizePerDimension},
    {spv::BuiltInGlobalOffset, "get_global_offset", Form::SizePerDimension},
    {spv::BuiltInLocalInvocationId, "get_local_id", Form::SizePerDimension},
    {spv::BuiltInWorkgroupSize, "get_local_size", Form::SizePerDimension},
    {spv::BuiltInEnqueuedWorkgroupSize, "get_enqueued_local_size", Form::SizePerDimension},
    {spv::BuiltInWorkgroupId, "get_group_id", Form::SizePerDimension},
    {spv::BuiltInNumWorkgroups, "get_num_groups", Form::SizePerDimension},
    {spv::BuiltInGlobalLinearId, "get_global_linear_id", Form::Size},
    {spv::BuiltInLocalInvocationIndex, "get_local_linear_id", Form::Size},
    {spv::BuiltInWorkDim, "get_work_dim", Form::Count},
    {spv::BuiltInSubgroupSize, "get_sub_group_size", Form::Count},
    {spv::BuiltInSubgroupMaxSize, "get_max_sub_group_size", Form::Count},
    {spv::BuiltInNumSubgroups, "get_num_sub_groups", Form::Count},
    {spv::BuiltInNumEnqueuedSubgroups, "get_enqueued_num_sub_groups", Form::Count},
    {spv::BuiltInSubgroupId, "get_sub_group_id", Form::Count},
    {spv::BuiltInSubgroupLocalInvocationId, "get_sub_group_local_id", Form::Count},
    {spv::BuiltInSubgroupEqMask, "get_sub_group_eq_mask", Form::Mask},
    {spv::BuiltInSubgroupGeMask, "get_sub_group_ge_mask", Form::Mask},
    {spv::BuiltInSubgroupGtMask, "get_sub_group_gt_mask", Form::Mask},
    {spv::BuiltInSubgroupLeMask, "get_sub_group_le_mask", Form::Mask},
    {spv::BuiltInSubgroupLtMask, "get_sub_group_lt_mask", Form::Mask},
};

Value *valueOf(Bypassed &at, const BuiltIn &builtIn) {
  const auto get = [&](Type *type) { return at.callBuiltin(mangled(builtIn.function, "v"), type); };
  if (builtIn.form == Form::Size) return get(at.getInt64Ty());
  if (builtIn.form == Form::Count) return get(at.getInt32Ty());
  if (builtIn.form == Form::Mask) return get(FixedVectorType::get(at.getInt32Ty(), 4));
  Value *sizes = PoisonValue::get(FixedVectorType::get(at.getInt64Ty(), 3));
  for (unsigned dimension : {0, 1, 2})
    sizes = at.CreateInsertElement(
        sizes,
        at.callBuiltin(mangled(builtIn.function, "j"), at.getInt64Ty(), at.getInt32(dimension)),
        dimension);
  return sizes;
}

/// A private copy, which LLVM dissolves however the module takes it apart.
Value *builtInVariable(Bypassed &at) {
  const auto *builtIn = std::ranges::find(kBuiltIns, at.constant(0), &BuiltIn::variable);
  at.require(builtIn != std::end(kBuiltIns));
  Type *type = at.pointee();
  Value *value = valueOf(at, *builtIn);
  at.require(type->isIntOrIntVectorTy() &&
             value->getType()->getWithNewType(type->getScalarType()) == type);
  Value *copy = at.variable(type);
  at.CreateStore(at.CreateZExtOrTrunc(value, type), copy);
  return at.CreateAddrSpaceCast(copy, at.resultType);
}

/// A barrier orders all memory here. Its flags matter only to the checks for races.
Value *barrier(Bypassed &at) {
  // In the order of the bits of cl_mem_fence_flags.
  constexpr std::uint32_t kMemories[] = {spv::MemorySemanticsWorkgroupMemoryMask,
                                         spv::MemorySemanticsCrossWorkgroupMemoryMask,
                                         spv::MemorySemanticsImageMemoryMask};
  Value *flags = at.getInt32(0);
  for (const auto &[bit, memory] : enumerate(kMemories)) {
    Value *isNamed = at.CreateIsNotNull(at.CreateAnd(at.integer(2), memory));
    flags = at.CreateOr(at.CreateShl(at.CreateZExt(isNamed, at.getInt32Ty()), bit), flags);
  }
  const std::uint64_t scope = at.constant(0);
  if (scope < spv::ScopeWorkgroup) return at.lack("a barrier across work-groups");
  at.require(scope == spv::ScopeWorkgroup || scope == spv::ScopeSubgroup);
  return at.callBuiltin(mangled(scope == spv::ScopeSubgroup ? "sub_group_barrier" : "barrier", "j"),
                        at.getVoidTy(), flags);
}

Value *copyByGroup(Bypassed &at) {
  Type *element = at.pointee();
  at.require(element->isIntOrIntVectorTy() || element->isFPOrFPVectorTy());
  const bool isToLocal = at.operand(1)->getType() == at.getPtrTy(kLocal);
  const AddressSpace to = isToLocal ? kLocal : kGlobal, from = isToLocal ? kGlobal : kLocal;
  SmallVector<Value *> arguments = {at.pointer(1, to), at.pointer(2, from), at.integer(3, 64)};
  const bool isStrided = at.integer(4, 64) != at.getInt64(1);
  if (isStrided) arguments.push_back(at.integer(4, 64));
  arguments.push_back(at.handle(5, "Event"));
  const std::string parameters =
      formatv("PU3AS{}{}PU3AS{}K{}{}9ocl_event", unsigned{to}, mangled(element), unsigned{from},
              element->isVectorTy() ? "S_" : mangled(element), isStrided ? "mm" : "m");
  return at.callBuiltin(
      mangled(isStrided ? "async_work_group_strided_copy" : "async_work_group_copy", parameters),
      arguments.back()->getType(), arguments);
}

/// The library waits for all copies, so the list, which producers pass in several forms, is not
/// read.
Value *waitForCopies(Bypassed &at) {
  return at.callBuiltin(mangled("wait_group_events", "iPU3AS49ocl_event"), at.getVoidTy(),
                        {at.getInt32(0), ConstantPointerNull::get(at.getPtrTy(kGeneric))});
}

/// One clock serves all scopes.
Value *readClock(Bypassed &at) {
  at.require(at.resultType->isIntOrIntVectorTy() && at.resultType->getPrimitiveSizeInBits() == 64);
  return at.CreateBitCast(at.callBuiltin(mangled("clock_read_device", "v"), at.getInt64Ty()),
                          at.resultType);
}

Value *print(Bypassed &at) {
  SmallVector<Value *> arguments = {at.pointer(1, kConstant)};
  for (unsigned index = 2; index < at.operandCount(); ++index)
    arguments.push_back(at.operand(index));
  auto *type = FunctionType::get(at.getInt32Ty(), arguments[0]->getType(), true);
  return at.CreateCall(at.module().getOrInsertFunction("printf", type), arguments);
}

} // namespace

bool isKnownBuiltIn(std::uint32_t builtIn) {
  return llvm::any_of(kBuiltIns, [&](const BuiltIn &known) { return known.variable == builtIn; });
}

Value *expandWorkItem(Bypassed &at) {
  switch (at.opcode) {
  case kBuiltInValue: return builtInVariable(at);
  case spv::OpControlBarrier: return barrier(at);
  case spv::OpGroupAsyncCopy: return copyByGroup(at);
  case spv::OpGroupWaitEvents: return waitForCopies(at);
  case spv::OpReadClockKHR: return readClock(at);
  case spv::OpExtInst: return at.constant(0) == OpenCLLIB::Printf ? print(at) : at.done();
  default: return nullptr;
  }
}

} // namespace trefoil::compiler::spirv
