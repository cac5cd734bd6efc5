#include "api/entry.h"
#include "api/identity.h"
#include "core/image.h"
#include "core/queue.h"

using namespace trefoil;

namespace {

constexpr cl_device_fp_config kIeeeArithmetic = CL_FP_DENORM | CL_FP_INF_NAN |
                                                CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |
                                                CL_FP_ROUND_TO_INF | CL_FP_FMA;
constexpr Extension kLanguageVersions[] = {
    {"OpenCL C", 1, 0}, {"OpenCL C", 1, 1}, {"OpenCL C", 1, 2}, {"OpenCL C", 3, 0}};

std::vector<Extension> languageFeatures() {
  std::vector<Extension> features;
  for (const std::string_view name : kLanguageFeatures)
    features.push_back({name, 3, 0});
  return features;
}

std::vector<cl_device_partition_property> partitionSchemes(const Device &device) {
  if (device.computeUnits() == 1) return {0};
  return {CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS};
}

cl_uint lanes(unsigned elementBytes) {
  return std::min(Device::processor().vectorBytes / elementBytes, 16U);
}

// NOLINTBEGIN(bugprone-branch-clone): unrelated queries happen to have the same answer.
void describe(const Device &device, cl_device_info param, Reply reply) {
  switch (param) {
  // Identity
  case CL_DEVICE_TYPE: return reply.with<cl_device_type>(CL_DEVICE_TYPE_CPU);
  case CL_DEVICE_NAME: return reply.withText(Device::processor().name);
  case CL_DEVICE_VENDOR: return reply.withText(kProductName);
  case CL_DEVICE_VENDOR_ID: return reply.with<cl_uint>(0); // Khronos has not assigned one.
  case CL_DEVICE_PLATFORM: return reply.with<cl_platform_id>(Platform::instance().handle());
  case CL_DEVICE_PROFILE: return reply.withText(kProfile);
  case CL_DEVICE_VERSION: return reply.withText(kVersionText);
  case CL_DEVICE_NUMERIC_VERSION: return reply.with<cl_version>(kVersion);
  case CL_DRIVER_VERSION: return reply.withText(TREFOIL_VERSION);
  case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return reply.withText("v0000-01-01-00");
  case CL_DEVICE_EXTENSIONS: return replyWithNames(reply, allExtensions());
  case CL_DEVICE_EXTENSIONS_WITH_VERSION: return replyWithVersions(reply, allExtensions());
  case CL_DEVICE_OPENCL_C_VERSION: return reply.withText("OpenCL C 1.2 Trefoil");
  case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return replyWithVersions(reply, kLanguageVersions);
  case CL_DEVICE_OPENCL_C_FEATURES: return replyWithVersions(reply, languageFeatures());

  // Execution
  case CL_DEVICE_MAX_COMPUTE_UNITS: return reply.with<cl_uint>(device.computeUnits());
  case CL_DEVICE_MAX_CLOCK_FREQUENCY: return reply.with<cl_uint>(Device::processor().megahertz);
  case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return reply.with<cl_uint>(3);
  case CL_DEVICE_MAX_WORK_ITEM_SIZES:
    return reply.with<std::array<size_t, 3>>(
        {kMaxWorkGroupSize, kMaxWorkGroupSize, kMaxWorkGroupSize});
  case CL_DEVICE_MAX_WORK_GROUP_SIZE: return reply.with<size_t>(kMaxWorkGroupSize);
  case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    return reply.with<size_t>(Device::preferredGroupMultiple());
  case CL_DEVICE_MAX_PARAMETER_SIZE: return reply.with<size_t>(kMaxArgumentBytes);
  case CL_DEVICE_PRINTF_BUFFER_SIZE: return reply.with<size_t>(kMaxPrintfBytes);
  case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return reply.with<size_t>(1);
  case CL_DEVICE_EXECUTION_CAPABILITIES:
    return reply.with<cl_device_exec_capabilities>(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL);
  case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
    return reply.with<cl_command_queue_properties>(Queue::kSupportedProperties);
  case CL_DEVICE_AVAILABLE:
  case CL_DEVICE_COMPILER_AVAILABLE:
  case CL_DEVICE_LINKER_AVAILABLE:
  case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return reply.with<cl_bool>(CL_TRUE);

  // Arithmetic. Scalar code is preferred, as the lanes are filled with work-items.
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: return reply.with<cl_uint>(1);
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: return reply.with<cl_uint>(lanes(1));
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT: return reply.with<cl_uint>(lanes(2));
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return reply.with<cl_uint>(lanes(4));
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return reply.with<cl_uint>(lanes(8));
  case CL_DEVICE_SINGLE_FP_CONFIG:
    return reply.with<cl_device_fp_config>(kIeeeArithmetic | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
  case CL_DEVICE_DOUBLE_FP_CONFIG: return reply.with<cl_device_fp_config>(kIeeeArithmetic);
  case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
    return reply.with<cl_device_atomic_capabilities>(CL_DEVICE_ATOMIC_ORDER_RELAXED |
                                                     CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP);
  case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
    return reply.with<cl_device_atomic_capabilities>(CL_DEVICE_ATOMIC_ORDER_RELAXED |
                                                     CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                                                     CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP);
  case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:
    return reply.with<cl_uint>(0); // Natural.

  // Memory
  case CL_DEVICE_ADDRESS_BITS: return reply.with<cl_uint>(64);
  case CL_DEVICE_ENDIAN_LITTLE:
  case CL_DEVICE_HOST_UNIFIED_MEMORY: return reply.with<cl_bool>(CL_TRUE);
  case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return reply.with<cl_bool>(CL_FALSE);
  case CL_DEVICE_GLOBAL_MEM_SIZE: return reply.with<cl_ulong>(Device::memoryBytes());
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return reply.with<cl_ulong>(Device::maxAllocationBytes());
  case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return reply.with<cl_uint>(8 * kMemoryAlignment);
  case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return reply.with<cl_uint>(kMemoryAlignment);
  case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:
    return reply.with<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
  case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return reply.with<cl_uint>(Device::kCacheLineBytes);
  case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return reply.with<cl_ulong>(Device::processor().cacheBytes);
  // Constant memory is ordinary memory, so these two are advice, and not enforced.
  case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return reply.with<cl_ulong>(16 << 20);
  case CL_DEVICE_MAX_CONSTANT_ARGS: return reply.with<cl_uint>(128);
  case CL_DEVICE_LOCAL_MEM_TYPE: return reply.with<cl_device_local_mem_type>(CL_GLOBAL);
  case CL_DEVICE_LOCAL_MEM_SIZE: return reply.with<cl_ulong>(kMaxLocalBytes);

  // Images
  case CL_DEVICE_IMAGE_SUPPORT: return reply.with<cl_bool>(CL_TRUE);
  case CL_DEVICE_MAX_READ_IMAGE_ARGS: return reply.with<cl_uint>(128);
  case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
  case CL_DEVICE_MAX_SAMPLERS: return reply.with<cl_uint>(64);
  case CL_DEVICE_IMAGE2D_MAX_WIDTH:
  case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return reply.with<size_t>(kMaxImageSide);
  case CL_DEVICE_IMAGE3D_MAX_WIDTH:
  case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
  case CL_DEVICE_IMAGE3D_MAX_DEPTH: return reply.with<size_t>(kMax3dImageSide);
  case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return reply.with<size_t>(maxBufferImageWidth());
  case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return reply.with<size_t>(kMaxImageLayers);

  // Sub-devices
  case CL_DEVICE_PARENT_DEVICE:
    return reply.with<cl_device_id>(device.parent() ? device.parent()->handle() : nullptr);
  case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
    return reply.with<cl_uint>(device.computeUnits() > 1 ? device.computeUnits() : 0);
  case CL_DEVICE_PARTITION_PROPERTIES:
    return reply.withList<cl_device_partition_property>(partitionSchemes(device));
  case CL_DEVICE_PARTITION_TYPE:
    return reply.withList<cl_device_partition_property>(device.partition());
  case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: return reply.with<cl_device_affinity_domain>(0);
  case CL_DEVICE_REFERENCE_COUNT: return reply.with<cl_uint>(device.referenceCount());

  // Optional features that the device lacks
  case CL_DEVICE_BUILT_IN_KERNELS:
  case CL_DEVICE_IL_VERSION: return reply.withText("");
  case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
  case CL_DEVICE_ILS_WITH_VERSION: return reply.withList<cl_name_version>({});
  case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
  case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
  case CL_DEVICE_PIPE_SUPPORT:
  case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
  case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: return reply.with<cl_bool>(CL_FALSE);
  case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
  case CL_DEVICE_HALF_FP_CONFIG:
  case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
  case CL_DEVICE_SVM_CAPABILITIES: return reply.with<cl_bitfield>(0);
  case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
  case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE: return reply.with<size_t>(0);
  case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
  case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
  case CL_DEVICE_MAX_NUM_SUB_GROUPS:
  case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
  case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
  case CL_DEVICE_MAX_PIPE_ARGS:
  case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
  case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
  case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
  case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
  case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE: return reply.with<cl_uint>(0);
  default: failUnknownQuery(param);
  }
}
// NOLINTEND(bugprone-branch-clone)

} // namespace

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param, size_t capacity, void *value,
                       size_t *size) {
  return apiCall(__func__, device,
                 [&] { describe(unwrap<Device>(device), param, {capacity, value, size}); });
}
