// Device-side enqueue and its events, as the calls that Clang emits.
#include "compiler/spirv/bypassed.h"
#include "compiler/spirv/stand_ins.h"
#include "contract/kernel_signature.h"

namespace trefoil::compiler::spirv {
namespace {

using namespace llvm;

/// OpenCL C's ndrange_t.
Type *rangeType(Bypassed &at) {
  Type *sizes = ArrayType::get(at.getInt64Ty(), 3);
  return StructType::get(at.getInt32Ty(), sizes, sizes, sizes);
}

Value *inMemory(Bypassed &at, Value *value) {
  Value *copy = at.variable(value->getType());
  at.CreateStore(value, copy);
  return copy;
}

/// The specification passes a range by value, and the translator's writer by address.
Value *range(Bypassed &at, unsigned index) {
  Value *given = at.operand(index);
  if (given->getType()->isPointerTy()) return at.pointer(index, kPrivate);
  at.require(at.bytesOf(given->getType()) == at.bytesOf(rangeType(at)));
  return inMemory(at, given);
}

Value *buildRange(Bypassed &at) {
  Type *sizes = at.operand(0)->getType();
  const std::uint64_t dimensions = sizes->isArrayTy() ? sizes->getArrayNumElements() : 1;
  at.require(at.bytesOf(at.resultType) == at.bytesOf(rangeType(at)) &&
             at.bytesOf(sizes) == 8 * dimensions && sizes->isArrayTy() == (dimensions > 1));
  Value *result = at.variable(rangeType(at));
  SmallVector<Value *> arguments = {result};
  for (unsigned index : {2, 0, 1}) { // The offset, the global size and the local size.
    at.require(at.operand(index)->getType() == sizes);
    arguments.push_back(dimensions == 1 ? at.integer(index, 64) : inMemory(at, at.operand(index)));
  }
  at.callBuiltin(
      mangled("ndrange_" + Twine(dimensions) + "D", dimensions == 1 ? "mmm" : "PKmS0_S0_"),
      at.getVoidTy(), arguments);
  return at.CreateAlignedLoad(at.resultType, result, Align(8));
}

/// Appends the function and its parameter, which are the operands from `index` on.
void appendBlock(Bypassed &at, unsigned index, SmallVectorImpl<Value *> &arguments) {
  Function *invoke = at.module().getFunction((kInvokePrefix + Twine(at.constant(index))).str());
  at.require(invoke != nullptr);
  append_values(arguments, at.CreateAddrSpaceCast(invoke, at.getPtrTy(kGeneric)),
                at.pointer(index + 1));
}

/// The translator's writer passes the address of each size, which is a size_t.
Value *localSizes(Bypassed &at, unsigned first) {
  Value *sizes = at.variable(ArrayType::get(at.getInt64Ty(), at.operandCount() - first));
  for (unsigned index = first; index < at.operandCount(); ++index) {
    Value *size = at.operand(index)->getType()->isPointerTy()
                      ? at.CreateLoad(at.getInt64Ty(), at.operand(index))
                      : at.integer(index, 64);
    at.CreateStore(size, at.CreateConstGEP1_64(at.getInt64Ty(), sizes, index - first));
  }
  return sizes;
}

Value *enqueueKernel(Bypassed &at) {
  constexpr unsigned kInvoke = 6, kFirstLocalSize = 10;
  SmallVector<Value *> arguments = {at.handle(0, "Queue"), at.integer(1), range(at, 2),
                                    at.integer(3),         at.pointer(4), at.pointer(5)};
  appendBlock(at, kInvoke, arguments);
  if (at.operandCount() <= kFirstLocalSize)
    return at.callBuiltin("__enqueue_kernel_basic_events", at.getInt32Ty(), arguments);
  append_values(arguments, at.getInt32(at.operandCount() - kFirstLocalSize),
                localSizes(at, kFirstLocalSize));
  return at.callBuiltin("__enqueue_kernel_events_varargs", at.getInt32Ty(), arguments);
}

Value *queryBlock(Bypassed &at, StringRef query, unsigned index, Value *forRange = nullptr) {
  SmallVector<Value *> arguments;
  if (forRange) arguments.push_back(forRange);
  appendBlock(at, index, arguments);
  return at.callBuiltin("__get_kernel_" + query + "_impl", at.getInt32Ty(), arguments);
}

/// A block cannot ask for another size of sub-group.
Value *mostSubGroups(Bypassed &at, unsigned index) {
  return at.CreateUDiv(queryBlock(at, "work_group_size", index), at.getInt32(kDefaultSubGroupSize));
}

Value *localSizeForSubGroups(Bypassed &at) {
  Value *count = at.integer(0);
  Value *fits = at.CreateICmpULE(count, mostSubGroups(at, 1));
  return at.CreateSelect(fits, at.CreateMul(count, at.getInt32(kDefaultSubGroupSize)),
                         at.getInt32(0));
}

Value *callOnEvent(Bypassed &at, StringRef name, Type *result, StringRef moreParameters = "",
                   ArrayRef<Value *> more = {}) {
  SmallVector<Value *> arguments = {at.handle(0, "DeviceEvent")};
  append_range(arguments, more);
  return at.callBuiltin(mangled(name, "12ocl_clkevent" + moreParameters), result, arguments);
}

Value *makeHandle(Bypassed &at, StringRef function, StringRef type) {
  return at.callBuiltin(mangled(function, "v"), TargetExtType::get(at.getContext(), type));
}

} // namespace

Value *expandEnqueue(Bypassed &at) {
  switch (at.opcode) {
  case spv::OpBuildNDRange: return buildRange(at);
  case spv::OpEnqueueKernel: return enqueueKernel(at);
  case spv::OpEnqueueMarker:
    return at.callBuiltin(mangled("enqueue_marker", "9ocl_queuejPU3AS4K12ocl_clkeventPU3AS4S0_"),
                          at.getInt32Ty(),
                          {at.handle(0, "Queue"), at.integer(1), at.pointer(2), at.pointer(3)});
  case spv::OpGetKernelWorkGroupSize: return queryBlock(at, "work_group_size", 0);
  case spv::OpGetKernelPreferredWorkGroupSizeMultiple:
    return queryBlock(at, "preferred_work_group_size_multiple", 0);
  case spv::OpGetKernelNDrangeSubGroupCount:
    return queryBlock(at, "sub_group_count_for_ndrange", 1, range(at, 0));
  case spv::OpGetKernelNDrangeMaxSubGroupSize:
    return queryBlock(at, "max_sub_group_size_for_ndrange", 1, range(at, 0));
  case spv::OpGetKernelMaxNumSubgroups: return mostSubGroups(at, 0);
  case spv::OpGetKernelLocalSizeForSubgroupCount: return localSizeForSubGroups(at);
  case spv::OpGetDefaultQueue: return makeHandle(at, "get_default_queue", "spirv.Queue");
  case spv::OpCreateUserEvent: return makeHandle(at, "create_user_event", "spirv.DeviceEvent");
  case spv::OpRetainEvent: return callOnEvent(at, "retain_event", at.getVoidTy());
  case spv::OpReleaseEvent: return callOnEvent(at, "release_event", at.getVoidTy());
  case spv::OpIsValidEvent: return callOnEvent(at, "is_valid_event", at.getInt1Ty());
  case spv::OpSetUserEventStatus:
    return callOnEvent(at, "set_user_event_status", at.getVoidTy(), "i", at.integer(1));
  case spv::OpCaptureEventProfilingInfo:
    return callOnEvent(at, "capture_event_profiling_info", at.getVoidTy(), "iPU3AS1v",
                       {at.integer(1), at.pointer(2, kGlobal)});
  default: return nullptr;
  }
}

} // namespace trefoil::compiler::spirv
