// Shared virtual memory. All of it is fine-grained, so maps and migrations only order commands.
#include "api/memory_calls.h"
#include "api/shared_memory.h"
#include "api/submission.h"

using namespace trefoil;

namespace {

void requireValidSvmFlags(cl_svm_mem_flags flags) {
  require((flags & ~(kKernelAccessFlags | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)) == 0,
          CL_INVALID_VALUE, "flags {:#x} has bits that shared virtual memory does not take", flags);
  requireValidFlags(flags & kKernelAccessFlags);
  require(!(flags & CL_MEM_SVM_ATOMICS) || (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER), CL_INVALID_VALUE,
          "CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER");
}

} // namespace

void *clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t bytes, cl_uint alignment) {
  return apiCall(__func__, handle, nullptr, [&] {
    auto &context = unwrap<Context>(handle);
    requireValidSvmFlags(flags);
    return allocateShared(context, {.origin = Allocation::Origin::Svm,
                                    .bytes = bytes,
                                    .alignment = alignment,
                                    .isReadOnly = (flags & CL_MEM_READ_ONLY) != 0});
  });
}

void clSVMFree(cl_context handle, void *pointer) {
  apiCall(__func__, handle, [&] {
    auto &context = unwrap<Context>(handle);
    if (pointer) checkedFreeable(context, Allocation::Origin::Svm, pointer);
    context.allocations.remove(pointer);
  });
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void **listed, FreeFunction function,
                        void *userData, cl_uint waitCount, const cl_event *waitList,
                        cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    const auto pointers = optionalList(listed, count, "svm_pointers");
    auto work = freeWork(submission.queue(), pointers, function, userData);
    // Held, so that no other allocation takes an address that is also freed in another way.
    for (const void *pointer : pointers)
      if (pointer && !function)
        work->owners.push_back(
            checkedFreeable(submission.queue().context(), Allocation::Origin::Svm, pointer));
    submission.submit({CL_COMMAND_SVM_FREE, std::move(work)});
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void *destination,
                          const void *source, size_t bytes, cl_uint waitCount,
                          const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    submission.submit({CL_COMMAND_SVM_MEMCPY,
                       pointerCopyWork(submission.queue().context(), destination, source, bytes),
                       blocking != CL_FALSE});
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *destination, const void *pattern,
                           size_t patternBytes, size_t bytes, cl_uint waitCount,
                           const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    submission.submit(
        {CL_COMMAND_SVM_MEMFILL,
         pointerFillWork(submission.queue().context(), destination, pattern, patternBytes, bytes)});
  });
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer,
                       size_t bytes, cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    checkedBytes(submission.queue().context(), pointer, bytes, "svm_ptr");
    require(bytes > 0, CL_INVALID_VALUE, "size is 0");
    requireValidMapFlags(flags);
    submission.submit({CL_COMMAND_SVM_MAP, pointerHoldWork(submission.queue().context(), pointer),
                       blocking != CL_FALSE});
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *pointer, cl_uint waitCount,
                         const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    requirePointer(pointer, "svm_ptr");
    submission.submit(
        {CL_COMMAND_SVM_UNMAP, pointerHoldWork(submission.queue().context(), pointer)});
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void **pointers,
                              const size_t *sizes, cl_mem_migration_flags flags, cl_uint waitCount,
                              const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    requiredList(pointers, count, "svm_pointers");
    runtime::Owners allocations;
    for (cl_uint index = 0; index < count; ++index) {
      const size_t bytes = sizes ? sizes[index] : 0;
      allocations.push_back(checkedBytes(submission.queue().context(), pointers[index], bytes,
                                         "one of svm_pointers"));
      require(bytes == 0 || allocations.back(), CL_INVALID_VALUE,
              "sizes[{0}] is {1}, but svm_pointers[{0}] is in no allocation of this context", index,
              bytes);
    }
    requireValidMigrationFlags(flags);
    submission.submit({CL_COMMAND_SVM_MIGRATE_MEM, holdWork(std::move(allocations))});
  });
}
