// The functions that record commands. Their operands are checked as those of clEnqueue are.
#include "api/command_buffer_calls.h"
#include "api/range.h"
#include "api/shared_memory.h"
#include "api/transfers.h"
#include "core/queue/command_buffer.h"

namespace trefoil::khr {
namespace {

/// The parameters that every recording function has, checked.
class Recording : public Operands {
public:
  Recording(cl_command_buffer_khr buffer, cl_command_queue queue, cl_uint waitCount,
            const cl_sync_point_khr *waitList, cl_sync_point_khr *point)
      : Operands(unwrap<CommandBuffer>(buffer).queue()), buffer_(unwrap<CommandBuffer>(buffer)),
        waitList_(optionalList(waitList, waitCount, "sync_point_wait_list",
                               CL_INVALID_SYNC_POINT_WAIT_LIST_KHR)),
        point_(point) {
    require(!queue, CL_INVALID_COMMAND_QUEUE,
            "command_queue must be null, as a command buffer has one queue");
  }

  void add(Command command, const cl_command_properties_khr *properties,
           const cl_mutable_command_khr *mutableHandle) const {
    require(!properties || *properties == 0, CL_INVALID_VALUE, "only a launch has properties");
    require(!mutableHandle, CL_INVALID_VALUE,
            "mutable_handle must be null, as only a launch can be updated");
    answer(buffer_.record(std::move(command), waitList_));
  }

  void addLaunch(Kernel &kernel, const NdRange &range, const cl_command_properties_khr *list,
                 cl_mutable_command_khr *mutableHandle) const {
    const auto launch =
        std::make_shared<RecordedLaunch>(buffer_, kernel, range, checkedProperties(list, range));
    answer(buffer_.record(launch, waitList_));
    if (mutableHandle) *mutableHandle = launch->handle();
  }

private:
  RecordedLaunch::Properties checkedProperties(const cl_command_properties_khr *list,
                                               const NdRange &range) const {
    RecordedLaunch::Properties properties;
    cl_mutable_dispatch_asserts_khr asserts = buffer_.properties().asserts;
    properties.list = readProperties(list, CL_INVALID_VALUE, [&](auto name, auto value) {
      switch (name) {
      case CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR:
        require((value & ~RecordedLaunch::kAllFields) == 0, CL_INVALID_VALUE,
                "the fields {:#x} are not made of CL_MUTABLE_DISPATCH_ values", value);
        properties.updatableFields = value;
        break;
      case CL_MUTABLE_DISPATCH_ASSERTS_KHR: asserts |= checkedAsserts(value); break;
      default: fail(CL_INVALID_VALUE, "{:#x} is not a property of a launch", name);
      }
    });
    require(!asserts || range.localSize, CL_INVALID_VALUE,
            "local_work_size is null, so the number of work-groups cannot be asserted");
    return properties;
  }

  void answer(cl_sync_point_khr point) const {
    if (point_) *point_ = point;
  }

  CommandBuffer &buffer_;
  CommandBuffer::SyncPoints waitList_;
  cl_sync_point_khr *point_;
};

} // namespace

cl_int clCommandBarrierWithWaitListKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                                       const cl_command_properties_khr *properties,
                                       cl_uint waitCount, const cl_sync_point_khr *waitList,
                                       cl_sync_point_khr *point,
                                       cl_mutable_command_khr *mutableHandle) {
  return apiCall(__func__, buffer, [&] {
    const Recording recording(buffer, queue, waitCount, waitList, point);
    recording.add({CL_COMMAND_BARRIER}, properties, mutableHandle);
  });
}

cl_int clCommandCopyBufferKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                              const cl_command_properties_khr *properties, cl_mem source,
                              cl_mem destination, size_t sourceOffset, size_t destinationOffset,
                              size_t bytes, cl_uint waitCount, const cl_sync_point_khr *waitList,
                              cl_sync_point_khr *point, cl_mutable_command_khr *mutableHandle) {
  return apiCall(__func__, buffer, [&] {
    const Recording recording(buffer, queue, waitCount, waitList, point);
    recording.add(
        copyBuffer(recording, source, destination, sourceOffset, destinationOffset, bytes),
        properties, mutableHandle);
  });
}

cl_int clCommandCopyBufferRectKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                                  const cl_command_properties_khr *properties, cl_mem source,
                                  cl_mem destination, const size_t *sourceOrigin,
                                  const size_t *destinationOrigin, const size_t *region,
                                  size_t sourceRowPitch, size_t sourceSlicePitch,
                                  size_t destinationRowPitch, size_t destinationSlicePitch,
                                  cl_uint waitCount, const cl_sync_point_khr *waitList,
                                  cl_sync_point_khr *point, cl_mutable_command_khr *mutableHandle) {
  return apiCall(__func__, buffer, [&] {
    const Recording recording(buffer, queue, waitCount, waitList, point);
    recording.add(
        copyBufferRect(recording, {source, sourceOrigin, sourceRowPitch, sourceSlicePitch},
                       {destination, destinationOrigin, destinationRowPitch, destinationSlicePitch},
                       region),
        properties, mutableHandle);
  });
}

cl_int clCommandCopyBufferToImageKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                                     const cl_command_properties_khr *properties, cl_mem source,
                                     cl_mem image, size_t offset, const size_t *origin,
                                     const size_t *region, cl_uint waitCount,
                                     const cl_sync_point_khr *waitList, cl_sync_point_khr *point,
                                     cl_mutable_command_khr *mutableHandle) {
  return apiCall(__func__, buffer, [&] {
    const Recording recording(buffer, queue, waitCount, waitList, point);
    recording.add(copyBufferToImage(recording, source, image, offset, origin, region), properties,
                  mutableHandle);
  });
}

cl_int clCommandCopyImageKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                             const cl_command_properties_khr *properties, cl_mem source,
                             cl_mem destination, const size_t *sourceOrigin,
                             const size_t *destinationOrigin, const size_t *region,
                             cl_uint waitCount, const cl_sync_point_khr *waitList,
                             cl_sync_point_khr *point, cl_mutable_command_khr *mutableHandle) {
  return apiCall(__func__, buffer, [&] {
    const Recording recording(buffer, queue, waitCount, waitList, point);
    recording.add(
        copyImage(recording, source, destination, sourceOrigin, destinationOrigin, region),
        properties, mutableHandle);
  });
}

cl_int clCommandCopyImageToBufferKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                                     const cl_command_properties_khr *properties, cl_mem image,
                                     cl_mem destination, const size_t *origin, const size_t *region,
                                     size_t offset, cl_uint waitCount,
                                     const cl_sync_point_khr *waitList, cl_sync_point_khr *point,
                                     cl_mutable_command_khr *mutableHandle) {
  return apiCall(__func__, buffer, [&] {
    const Recording recording(buffer, queue, waitCount, waitList, point);
    recording.add(copyImageToBuffer(recording, image, destination, origin, region, offset),
                  properties, mutableHandle);
  });
}

cl_int clCommandFillBufferKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                              const cl_command_properties_khr *properties, cl_mem destination,
                              const void *pattern, size_t patternBytes, size_t offset, size_t bytes,
                              cl_uint waitCount, const cl_sync_point_khr *waitList,
                              cl_sync_point_khr *point, cl_mutable_command_khr *mutableHandle) {
  return apiCall(__func__, buffer, [&] {
    const Recording recording(buffer, queue, waitCount, waitList, point);
    recording.add(fillBuffer(recording, destination, pattern, patternBytes, offset, bytes),
                  properties, mutableHandle);
  });
}

cl_int clCommandFillImageKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                             const cl_command_properties_khr *properties, cl_mem image,
                             const void *colour, const size_t *origin, const size_t *region,
                             cl_uint waitCount, const cl_sync_point_khr *waitList,
                             cl_sync_point_khr *point, cl_mutable_command_khr *mutableHandle) {
  return apiCall(__func__, buffer, [&] {
    const Recording recording(buffer, queue, waitCount, waitList, point);
    recording.add(fillImage(recording, image, colour, origin, region), properties, mutableHandle);
  });
}

cl_int clCommandSVMMemcpyKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                             const cl_command_properties_khr *properties, void *destination,
                             const void *source, size_t bytes, cl_uint waitCount,
                             const cl_sync_point_khr *waitList, cl_sync_point_khr *point,
                             cl_mutable_command_khr *mutableHandle) {
  return apiCall(__func__, buffer, [&] {
    const Recording recording(buffer, queue, waitCount, waitList, point);
    recording.add({CL_COMMAND_SVM_MEMCPY,
                   pointerCopyWork(recording.queue().context(), destination, source, bytes)},
                  properties, mutableHandle);
  });
}

cl_int clCommandSVMMemFillKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                              const cl_command_properties_khr *properties, void *destination,
                              const void *pattern, size_t patternBytes, size_t bytes,
                              cl_uint waitCount, const cl_sync_point_khr *waitList,
                              cl_sync_point_khr *point, cl_mutable_command_khr *mutableHandle) {
  return apiCall(__func__, buffer, [&] {
    const Recording recording(buffer, queue, waitCount, waitList, point);
    recording.add({CL_COMMAND_SVM_MEMFILL, pointerFillWork(recording.queue().context(), destination,
                                                           pattern, patternBytes, bytes)},
                  properties, mutableHandle);
  });
}

cl_int clCommandNDRangeKernelKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                                 const cl_command_properties_khr *properties, cl_kernel handle,
                                 cl_uint dimensions, const size_t *offset, const size_t *global,
                                 const size_t *local, cl_uint waitCount,
                                 const cl_sync_point_khr *waitList, cl_sync_point_khr *point,
                                 cl_mutable_command_khr *mutableHandle) {
  return apiCall(__func__, buffer, [&] {
    const Recording recording(buffer, queue, waitCount, waitList, point);
    Kernel &kernel = recording.kernel(handle);
    recording.addLaunch(kernel, checkedRange(dimensions, offset, global, local), properties,
                        mutableHandle);
  });
}

} // namespace trefoil::khr
