/* cl_khr_command_buffer 0.9.8 and cl_khr_command_buffer_mutable_dispatch 0.9.5, for systems whose
 * <CL/cl_ext.h> has revision 0.9.0. With headers that have these revisions it adds nothing.
 *
 * Look the functions up with clGetExtensionFunctionAddressForPlatform, and cast to the `_t` types
 * below. The old header's prototypes and `_fn` types have other parameters. */
#ifndef CL_TREFOIL_COMMAND_BUFFER_H
#define CL_TREFOIL_COMMAND_BUFFER_H

#ifndef CL_ENABLE_BETA_EXTENSIONS
#define CL_ENABLE_BETA_EXTENSIONS
#endif
#include <CL/cl_ext.h>

#ifndef CL_COMMAND_BUFFER_STATE_FINALIZED_KHR
/* NOLINTBEGIN: this is C, with the names that the specification gives. */

#define CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR 0x129A
#define CL_COMMAND_BUFFER_CONTEXT_KHR 0x1299
#define CL_COMMAND_BUFFER_STATE_FINALIZED_KHR 2
#define CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR 0x12B7
#define CL_MUTABLE_DISPATCH_ASSERTS_KHR 0x12B8
#define CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR (1 << 0)
#define CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR 0x12A2

typedef cl_properties cl_command_properties_khr;
typedef cl_uint cl_command_buffer_update_type_khr;
typedef cl_bitfield cl_mutable_dispatch_asserts_khr;

/* The number and the structure have changed, and kept their names. */
#undef CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR
#define CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR 0
#define cl_mutable_dispatch_config_khr cl_mutable_dispatch_config_0_9_5
typedef struct {
  cl_mutable_command_khr command;
  cl_uint num_args;
  cl_uint num_svm_args;
  cl_uint num_exec_infos;
  cl_uint work_dim;
  const cl_mutable_dispatch_arg_khr *arg_list;
  const cl_mutable_dispatch_arg_khr *arg_svm_list;
  const cl_mutable_dispatch_exec_info_khr *exec_info_list;
  const size_t *global_work_offset;
  const size_t *global_work_size;
  const size_t *local_work_size;
} cl_mutable_dispatch_config_khr;

typedef cl_command_buffer_khr CL_API_CALL
clCreateCommandBufferKHR_t(cl_uint num_queues, const cl_command_queue *queues,
                           const cl_command_buffer_properties_khr *properties, cl_int *errcode_ret);
typedef cl_int CL_API_CALL clRetainCommandBufferKHR_t(cl_command_buffer_khr command_buffer);
typedef cl_int CL_API_CALL clReleaseCommandBufferKHR_t(cl_command_buffer_khr command_buffer);
typedef cl_int CL_API_CALL clFinalizeCommandBufferKHR_t(cl_command_buffer_khr command_buffer);
typedef cl_int CL_API_CALL clEnqueueCommandBufferKHR_t(cl_uint num_queues, cl_command_queue *queues,
                                                       cl_command_buffer_khr command_buffer,
                                                       cl_uint num_events_in_wait_list,
                                                       const cl_event *event_wait_list,
                                                       cl_event *event);
typedef cl_int CL_API_CALL clUpdateMutableCommandsKHR_t(
    cl_command_buffer_khr command_buffer, cl_uint num_configs,
    const cl_command_buffer_update_type_khr *config_types, const void **configs);
typedef cl_int CL_API_CALL clGetCommandBufferInfoKHR_t(cl_command_buffer_khr command_buffer,
                                                       cl_command_buffer_info_khr param_name,
                                                       size_t param_value_size, void *param_value,
                                                       size_t *param_value_size_ret);
typedef cl_int CL_API_CALL clGetMutableCommandInfoKHR_t(cl_mutable_command_khr command,
                                                        cl_mutable_command_info_khr param_name,
                                                        size_t param_value_size, void *param_value,
                                                        size_t *param_value_size_ret);

/* The first and the last parameters of every function that records a command. */
#define TREFOIL_COMMAND_TARGET                                                                     \
  cl_command_buffer_khr command_buffer, cl_command_queue command_queue,                            \
      const cl_command_properties_khr *properties
#define TREFOIL_COMMAND_ORDER                                                                      \
  cl_uint num_sync_points_in_wait_list, const cl_sync_point_khr *sync_point_wait_list,             \
      cl_sync_point_khr *sync_point, cl_mutable_command_khr *mutable_handle

typedef cl_int CL_API_CALL clCommandBarrierWithWaitListKHR_t(TREFOIL_COMMAND_TARGET,
                                                             TREFOIL_COMMAND_ORDER);
typedef cl_int CL_API_CALL clCommandCopyBufferKHR_t(TREFOIL_COMMAND_TARGET, cl_mem src_buffer,
                                                    cl_mem dst_buffer, size_t src_offset,
                                                    size_t dst_offset, size_t size,
                                                    TREFOIL_COMMAND_ORDER);
typedef cl_int CL_API_CALL clCommandCopyBufferRectKHR_t(
    TREFOIL_COMMAND_TARGET, cl_mem src_buffer, cl_mem dst_buffer, const size_t *src_origin,
    const size_t *dst_origin, const size_t *region, size_t src_row_pitch, size_t src_slice_pitch,
    size_t dst_row_pitch, size_t dst_slice_pitch, TREFOIL_COMMAND_ORDER);
typedef cl_int CL_API_CALL clCommandCopyBufferToImageKHR_t(
    TREFOIL_COMMAND_TARGET, cl_mem src_buffer, cl_mem dst_image, size_t src_offset,
    const size_t *dst_origin, const size_t *region, TREFOIL_COMMAND_ORDER);
typedef cl_int CL_API_CALL clCommandCopyImageKHR_t(TREFOIL_COMMAND_TARGET, cl_mem src_image,
                                                   cl_mem dst_image, const size_t *src_origin,
                                                   const size_t *dst_origin, const size_t *region,
                                                   TREFOIL_COMMAND_ORDER);
typedef cl_int CL_API_CALL clCommandCopyImageToBufferKHR_t(TREFOIL_COMMAND_TARGET, cl_mem src_image,
                                                           cl_mem dst_buffer,
                                                           const size_t *src_origin,
                                                           const size_t *region, size_t dst_offset,
                                                           TREFOIL_COMMAND_ORDER);
typedef cl_int CL_API_CALL clCommandFillBufferKHR_t(TREFOIL_COMMAND_TARGET, cl_mem buffer,
                                                    const void *pattern, size_t pattern_size,
                                                    size_t offset, size_t size,
                                                    TREFOIL_COMMAND_ORDER);
typedef cl_int CL_API_CALL clCommandFillImageKHR_t(TREFOIL_COMMAND_TARGET, cl_mem image,
                                                   const void *fill_color, const size_t *origin,
                                                   const size_t *region, TREFOIL_COMMAND_ORDER);
typedef cl_int CL_API_CALL clCommandNDRangeKernelKHR_t(
    TREFOIL_COMMAND_TARGET, cl_kernel kernel, cl_uint work_dim, const size_t *global_work_offset,
    const size_t *global_work_size, const size_t *local_work_size, TREFOIL_COMMAND_ORDER);
typedef cl_int CL_API_CALL clCommandSVMMemcpyKHR_t(TREFOIL_COMMAND_TARGET, void *dst_ptr,
                                                   const void *src_ptr, size_t size,
                                                   TREFOIL_COMMAND_ORDER);
typedef cl_int CL_API_CALL clCommandSVMMemFillKHR_t(TREFOIL_COMMAND_TARGET, void *svm_ptr,
                                                    const void *pattern, size_t pattern_size,
                                                    size_t size, TREFOIL_COMMAND_ORDER);

#undef TREFOIL_COMMAND_TARGET
#undef TREFOIL_COMMAND_ORDER

/* NOLINTEND */
#endif
#endif
