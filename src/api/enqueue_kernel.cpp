#include "api/submission.h"
#include "core/kernel.h"

using namespace trefoil;

namespace {

NdRange checkedRange(cl_uint dimensions, const size_t *offset, const size_t *global,
                     const size_t *local) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION,
          "work_dim is {}; pass 1, 2 or 3", dimensions);
  NdRange range{.dimensions = dimensions};
  if (local) std::copy_n(local, dimensions, range.localSize.emplace(Size3{1, 1, 1}).begin());
  for (unsigned dimension = 0; dimension < dimensions; ++dimension) {
    range.globalSize[dimension] = global ? global[dimension] : 0;
    range.globalOffset[dimension] = offset ? offset[dimension] : 0;
    require(range.globalOffset[dimension] <= SIZE_MAX - range.globalSize[dimension],
            CL_INVALID_GLOBAL_OFFSET, "the offset {} plus the size {} exceeds the range of size_t",
            range.globalOffset[dimension], range.globalSize[dimension]);
  }
  require(volume(range.globalSize) <= INT64_MAX, CL_INVALID_GLOBAL_WORK_SIZE,
          "the range {}x{}x{} has 2^63 work-items or more", range.globalSize[0],
          range.globalSize[1], range.globalSize[2]);
  return range;
}

const Kernel &kernelFor(const Submission &submission, cl_kernel handle) {
  const auto &kernel = unwrap<Kernel>(handle);
  submission.requireSameContext(kernel.context(), "the kernel");
  return kernel;
}

} // namespace

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    const Kernel &kernel = kernelFor(submission, handle);
    const NdRange range = checkedRange(dimensions, offset, global, local);
    submission.submit(
        {CL_COMMAND_NDRANGE_KERNEL, kernel.launch(submission.queue().device(), range)});
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel handle, cl_uint waitCount,
                     const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    const NdRange range{.localSize = Size3{1, 1, 1}};
    submission.submit({CL_COMMAND_TASK,
                       kernelFor(submission, handle).launch(submission.queue().device(), range)});
  });
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, NativeFunction function, void *arguments,
                             size_t bytes, cl_uint bufferCount, const cl_mem *handles,
                             const void **locations, cl_uint waitCount, const cl_event *waitList,
                             cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    require(function != nullptr, CL_INVALID_VALUE, "user_func is null");
    require((arguments == nullptr) == (bytes == 0), CL_INVALID_VALUE,
            "args is {}, but cb_args is {}", arguments ? "not null" : "null", bytes);
    optionalList(handles, bufferCount, "mem_list");
    optionalList(locations, bufferCount, "args_mem_loc");

    std::vector<BufferArgument> buffers;
    for (cl_uint index = 0; index < bufferCount; ++index) {
      const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(locations[index]) -
                                    reinterpret_cast<std::uintptr_t>(arguments);
      require(saturatingAdd(offset, sizeof(void *)) <= bytes, CL_INVALID_VALUE,
              "args_mem_loc[{}] does not point into args", index);
      buffers.push_back({handles[index] ? &submission.buffer(handles[index]) : nullptr, offset});
    }
    submission.submit(
        {CL_COMMAND_NATIVE_KERNEL,
         nativeKernelWork(submission.queue().context(), function,
                          {static_cast<const std::byte *>(arguments), bytes}, buffers)});
  });
}
