// Memory that is named by its address: SVM, USM, and buffers with a device address.
#include "support/host_test.h"

#include <CL/cl_trefoil.h>
#include <sys/mman.h>

#include <numeric>
#include <span>

#define EXTENSION(name)                                                                            \
  reinterpret_cast<name##_fn>(clGetExtensionFunctionAddressForPlatform(platform(), #name))

namespace trefoil::test {
namespace {

using testing::Each;
using testing::ElementsAre;

struct Pointers : HostTest {
  static Kernel named(const char *name) {
    static const Program program = buildProgram(R"(
      typedef struct Node { global struct Node *next; long value; } Node;
      kernel void add(global int *v, int amount) { v[get_global_id(0)] += amount; }
      kernel void overwrite(global int *a, global int *b) { a[1] = 1; b[0] = 2; a[0] = a[1]; }
      kernel void pick(global int *out, global const int *from, global const long *at) {
        out[get_global_id(0)] = from[at[get_global_id(0)]];
      }
      kernel void sum(global Node *head) {
        for (global Node *node = head->next; node; node = node->next) head->value += node->value;
      }
      kernel void answer(global atomic_int *flag) {
        while (atomic_load_explicit(flag, memory_order_acquire, memory_scope_all_svm_devices) != 1)
          ;
        atomic_store_explicit(flag, 2, memory_order_release, memory_scope_all_svm_devices);
      })",
                                                "-cl-std=CL2.0");
    return kernelNamed(program, name);
  }

  static void setPointers(cl_kernel kernel, std::initializer_list<const void *> pointers) {
    cl_uint index = 0;
    for (const void *pointer : pointers)
      check(clSetKernelArgSVMPointer(kernel, index++, pointer));
  }
};

struct Svm : Pointers {
  ~Svm() override {
    for (void *pointer : allocated)
      clSVMFree(context(), pointer);
  }

  template <typename T> std::span<T> allocate(size_t count, cl_svm_mem_flags flags = 0) {
    auto *values = static_cast<T *>(clSVMAlloc(context(), flags, count * sizeof(T), 0));
    allocated.push_back(values);
    std::fill_n(values, count, T{});
    return {values, count};
  }

  std::vector<void *> allocated;
};

TEST_F(Svm, AKernelTakesAPointerIntoAnAllocationOrIntoTheHostsMemory) {
  const Kernel kernel = named("add");
  std::array<cl_int, 4> own{};
  for (const std::span<cl_int> values : {allocate<cl_int>(4), std::span<cl_int>(own)}) {
    setPointers(kernel, {&values[1]});
    setArgument(kernel, 1, 7);
    run(kernel, {.global = 2});
    EXPECT_THAT(values, ElementsAre(0, 7, 7, 0));
  }
}

TEST_F(Svm, ArgumentsMayMeetAfterALaunchInWhichTheyDidNot) {
  const Kernel kernel = named("overwrite");
  const auto shared = allocate<cl_int>(2);
  setPointers(kernel, {shared.data(), allocate<cl_int>(1).data()});
  run(kernel, {.global = 1});
  EXPECT_THAT(shared, ElementsAre(1, 1));

  std::array<cl_int, 2> own{};
  for (const std::span<cl_int> values : {shared, std::span<cl_int>(own)}) {
    setPointers(kernel, {values.data(), &values[1]});
    run(kernel, {.global = 1});
    EXPECT_THAT(values, ElementsAre(2, 2));
  }
}

TEST_F(Svm, ABufferOverAnAllocationMeetsAPointerIntoIt) {
  const auto values = allocate<cl_int>(2);
  const Memory view = newBuffer(values.size_bytes(), CL_MEM_USE_HOST_PTR, values.data());
  EXPECT_TRUE(info<cl_bool>(clGetMemObjectInfo, view, CL_MEM_USES_SVM_POINTER));
  EXPECT_FALSE(info<cl_bool>(clGetMemObjectInfo, newBuffer(4), CL_MEM_USES_SVM_POINTER));
  const Kernel kernel = named("overwrite");
  check(clSetKernelArgSVMPointer(kernel, 1, &values[1]));
  run(kernel, {.global = 1}, view);
  EXPECT_THAT(values, ElementsAre(2, 2));
  EXPECT_EQ(refusal(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, 9, values.data()),
            CL_INVALID_BUFFER_SIZE);
}

TEST_F(Svm, APointerOfTheHostsReachesFurtherThan32Bits) {
  constexpr size_t kBytes = size_t{5} << 30, kCount = 64;
  void *mapped = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(mapped, MAP_FAILED);
  const auto out = allocate<cl_int>(kCount);
  const auto at = allocate<cl_long>(kCount);
  std::vector<cl_int> expected(kCount);
  std::iota(expected.begin(), expected.end(), 1);
  for (size_t index = 0; index < kCount; ++index) {
    at[index] = static_cast<cl_long>((index % 2 << 30) + index);
    static_cast<cl_int *>(mapped)[at[index]] = expected[index];
  }
  const Kernel kernel = named("pick");
  setPointers(kernel, {out.data(), mapped, at.data()});
  run(kernel, {.global = kCount});
  munmap(mapped, kBytes);
  EXPECT_THAT(out, testing::ElementsAreArray(expected));
}

TEST_F(Svm, AKernelFollowsPointersThatAreNotItsArguments) {
  struct Node {
    Node *next;
    cl_long value;
  };
  Node last{nullptr, 20};
  Node *middle = allocate<Node>(1).data(), *head = allocate<Node>(1).data();
  *middle = {&last, 3};
  head->next = middle;
  const Kernel kernel = named("sum");
  setPointers(kernel, {head});
  check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void *),
                            std::array{middle}.data()));
  run(kernel, {.global = 1});
  EXPECT_EQ(head->value, 23);
}

TEST_F(Svm, TheHostAndARunningKernelSeeEachOthersAtomics) {
  cl_int &flag = allocate<cl_int>(1, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)[0];
  const Kernel kernel = named("answer");
  setPointers(kernel, {&flag});
  const Event launch = enqueue(clEnqueueTask, queue(), {}, kernel);
  EXPECT_TRUE(eventually([&] { return statusOf(launch) == CL_RUNNING; }));
  std::atomic_ref(flag).store(1);
  EXPECT_TRUE(eventually([&] { return std::atomic_ref(flag).load() == 2; }));
  check(waitFor(launch));
}

TEST_F(Svm, FillsCopiesAndMapsRunInTheQueuesOrder) {
  const auto values = allocate<cl_short>(6);
  const Event gate = userEvent();
  const std::array<cl_short, 2> pattern{3, 4};
  enqueue(clEnqueueSVMMemFill, queue(), {gate}, &values[2], pattern.data(), 4, 8);
  check(tryEnqueue(clEnqueueSVMMemcpy, CL_FALSE, values.data(), &values[3], 2));
  EXPECT_THAT(values, Each(0));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(tryEnqueue(clEnqueueSVMMap, CL_TRUE, CL_MAP_READ, values.data(), values.size_bytes()));
  EXPECT_THAT(values, ElementsAre(4, 0, 3, 4, 3, 4));
  check(tryEnqueue(clEnqueueSVMUnmap, values.data()));
}

TEST_F(Svm, AnEnqueuedFreeWaitsForItsTurnOrCallsBack) {
  void *pointer = clSVMAlloc(context(), 0, 4, 0);
  const auto isAllocated = [&] {
    return info<cl_bool>(clGetMemObjectInfo, newBuffer(4, CL_MEM_USE_HOST_PTR, pointer),
                         CL_MEM_USES_SVM_POINTER);
  };
  void *given = nullptr;
  const auto note = +[](cl_command_queue, cl_uint, void **pointers, void *to) {
    *static_cast<void **>(to) = pointers[0];
  };
  check(waitFor(enqueue(clEnqueueSVMFree, queue(), {}, 1, &pointer, note, &given)));
  EXPECT_EQ(given, pointer);

  const Event gate = userEvent();
  const Event freeing = enqueue(clEnqueueSVMFree, queue(), {gate}, 1, &pointer, nullptr, nullptr);
  EXPECT_TRUE(isAllocated());
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(waitFor(freeing));
  EXPECT_FALSE(isAllocated());
  EXPECT_EQ(tryEnqueue(clEnqueueSVMFree, 1, &pointer, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(Svm, AnAllocationThatIsFreedTooEarlyServesTheCommandsThatNameIt) {
  constexpr size_t kBytes = 256 << 20; // Too large to be kept for reuse.
  auto *values = static_cast<cl_int *>(clSVMAlloc(context(), 0, kBytes, 0));
  values[0] = 5;
  const Kernel kernel = named("add");
  setPointers(kernel, {values});
  setArgument(kernel, 1, 1);
  const Event gate = userEvent();
  enqueue(clEnqueueTask, queue(), {gate}, kernel);
  cl_int result = 0;
  check(tryEnqueue(clEnqueueSVMMemcpy, CL_FALSE, &result, values, sizeof result));
  clSVMFree(context(), values);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(queue()));
  EXPECT_EQ(result, 6);
}

TEST_F(Svm, BadAllocationsAndCommandsAreRefused) {
  EXPECT_EQ(clSVMAlloc(context(), 0, 0, 0), nullptr);
  EXPECT_EQ(clSVMAlloc(context(), 0, SIZE_MAX, 0), nullptr);
  EXPECT_EQ(clSVMAlloc(context(), 0, 4, 3), nullptr);
  EXPECT_EQ(clSVMAlloc(context(), CL_MEM_SVM_ATOMICS, 4, 0), nullptr);
  EXPECT_EQ(clSVMAlloc(context(), CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, 0), nullptr);

  const auto bytes = allocate<char>(16);
  std::array<char, 32> own{};
  EXPECT_EQ(tryEnqueue(clEnqueueSVMMemcpy, CL_TRUE, &bytes[1], own.data(), 16), CL_INVALID_VALUE);
  EXPECT_EQ(tryEnqueue(clEnqueueSVMMemcpy, CL_TRUE, nullptr, own.data(), 1), CL_INVALID_VALUE);
  EXPECT_EQ(tryEnqueue(clEnqueueSVMMemcpy, CL_TRUE, &own[3], own.data(), 4), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(tryEnqueue(clEnqueueSVMMemcpy, CL_TRUE, &own[4], own.data(), 4), CL_SUCCESS);
  EXPECT_EQ(tryEnqueue(clEnqueueSVMMemFill, &bytes[2], own.data(), 4, 4), CL_INVALID_VALUE);
  EXPECT_EQ(tryEnqueue(clEnqueueSVMMemFill, bytes.data(), own.data(), 0, 4), CL_INVALID_VALUE);
  EXPECT_EQ(tryEnqueue(clEnqueueSVMMap, CL_TRUE, CL_MAP_READ, bytes.data(), 17), CL_INVALID_VALUE);

  const Kernel kernel = named("add");
  EXPECT_EQ(clSetKernelArgSVMPointer(kernel, 1, bytes.data()), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArgSVMPointer(kernel, 2, bytes.data()), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, 7, own.data()),
            CL_INVALID_VALUE);
  EXPECT_EQ(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, 0, nullptr), CL_SUCCESS);
}

struct Usm : Pointers {
  static cl_int *allocate(size_t count) {
    return static_cast<cl_int *>(create<void *>(EXTENSION(clSharedMemAllocINTEL), context(),
                                                nullptr, nullptr, count * sizeof(cl_int), 0));
  }
  static cl_int release(void *pointer) { return EXTENSION(clMemFreeINTEL)(context(), pointer); }
  template <typename T> static T about(const void *pointer, cl_mem_info_intel param) {
    return info<T>(EXTENSION(clGetMemAllocInfoINTEL), context(), pointer, param);
  }
};

TEST_F(Usm, EveryTypeOfAllocationIsFilledComputedOnAndCopied) {
  const Kernel kernel = named("add");
  for (void *values :
       {create<void *>(EXTENSION(clHostMemAllocINTEL), context(), nullptr, 12, 0),
        create<void *>(EXTENSION(clDeviceMemAllocINTEL), context(), device(), nullptr, 12, 128),
        create<void *>(EXTENSION(clSharedMemAllocINTEL), context(), device(), nullptr, 12, 4)}) {
    EXPECT_EQ(reinterpret_cast<uintptr_t>(values) % 128, 0);
    const cl_int pattern = 30;
    check(tryEnqueue(EXTENSION(clEnqueueMemsetINTEL), values, 0x7FF, 12));
    check(tryEnqueue(EXTENSION(clEnqueueMemFillINTEL), values, &pattern, 4, 4));
    check(tryEnqueue(EXTENSION(clEnqueueMigrateMemINTEL), values, 12, 0));
    check(tryEnqueue(EXTENSION(clEnqueueMemAdviseINTEL), values, 12, 0));
    check(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, values));
    setArgument(kernel, 1, 4);
    run(kernel, {.global = 2});
    std::array<cl_int, 3> copy{};
    const Event copied =
        enqueue(EXTENSION(clEnqueueMemcpyINTEL), queue(), {}, CL_TRUE, copy.data(), values, 12);
    EXPECT_THAT(copy, ElementsAre(34, 3, -1));
    EXPECT_EQ(info<cl_command_type>(clGetEventInfo, copied, CL_EVENT_COMMAND_TYPE),
              CL_COMMAND_MEMCPY_INTEL);
    EXPECT_EQ(release(values), CL_SUCCESS);
  }
}

TEST_F(Usm, AnyPointerIntoAnAllocationDescribesIt) {
  const cl_mem_properties_intel properties[] = {CL_MEM_ALLOC_FLAGS_INTEL,
                                                CL_MEM_ALLOC_WRITE_COMBINED_INTEL, 0};
  auto *bytes = static_cast<char *>(
      create<void *>(EXTENSION(clDeviceMemAllocINTEL), context(), device(), properties, 10, 0));
  EXPECT_EQ(about<cl_uint>(bytes + 9, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_DEVICE_INTEL);
  EXPECT_EQ(about<void *>(bytes + 9, CL_MEM_ALLOC_BASE_PTR_INTEL), bytes);
  EXPECT_EQ(about<size_t>(bytes + 9, CL_MEM_ALLOC_SIZE_INTEL), 10);
  EXPECT_EQ(about<cl_device_id>(bytes, CL_MEM_ALLOC_DEVICE_INTEL), device());
  EXPECT_EQ(about<cl_bitfield>(bytes, CL_MEM_ALLOC_FLAGS_INTEL), properties[1]);

  EXPECT_EQ(about<cl_uint>(bytes + 10, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
  check(release(bytes));
  EXPECT_EQ(about<void *>(bytes, CL_MEM_ALLOC_BASE_PTR_INTEL), nullptr);
  EXPECT_EQ(about<size_t>(nullptr, CL_MEM_ALLOC_SIZE_INTEL), 0);
}

TEST_F(Usm, ABlockingFreeWaitsForTheCommandsOfAReleasedQueue) {
  cl_int *values = allocate(1);
  values[0] = 9;
  std::atomic<cl_int> seen = 0;
  enqueueCall(newQueue(), [values, &seen] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    seen = values[0];
  });
  check(EXTENSION(clMemBlockingFreeINTEL)(context(), values));
  EXPECT_EQ(seen, 9);
  EXPECT_EQ(about<cl_uint>(values, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
}

TEST_F(Usm, ABlockingFreeWaitsForEachKindOfCommandThatMayUseTheAllocation) {
  const Kernel direct = named("add"), indirect = named("sum");
  const cl_bool yes = CL_TRUE;
  check(clSetKernelExecInfo(indirect, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, sizeof yes,
                            &yes));
  const auto other = zeros<cl_long>(2);
  setArgument(indirect, 0, other);
  setArgument(direct, 1, 1);
  cl_int *values = nullptr, copy = 0;
  const std::function<Event()> commands[] = {
      [&] { return enqueue(clEnqueueTask, queue(), {}, direct); },
      [&] { return enqueue(clEnqueueTask, queue(), {}, indirect); },
      [&] { return enqueue(clEnqueueReadBuffer, queue(), {}, other, CL_FALSE, 0, 4, values); },
      [&] { return enqueue(clEnqueueSVMMemcpy, queue(), {}, CL_FALSE, &copy, values, 4); }};
  for (const auto &command : commands) {
    values = allocate(1);
    setPointers(direct, {values});
    const Event gate = userEvent();
    enqueue(clEnqueueBarrierWithWaitList, queue(), {gate});
    const Event user = command();
    const std::jthread opener([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      clSetUserEventStatus(gate, CL_COMPLETE);
    });
    check(EXTENSION(clMemBlockingFreeINTEL)(context(), values));
    EXPECT_EQ(statusOf(user), CL_COMPLETE) << &command - commands;
  }
}

TEST_F(Usm, ABlockingFreeDoesNotWaitForOtherCommandsButLeavesThemTheMemory) {
  constexpr size_t kCount = 64 << 20; // Too large to be kept for reuse.
  auto *first = reinterpret_cast<cl_long *>(allocate(kCount));
  auto *second = reinterpret_cast<cl_long *>(allocate(kCount));
  first[0] = reinterpret_cast<cl_long>(second);
  second[0] = 0;
  first[1] = second[1] = 4;
  const auto head = buffer<cl_long>({reinterpret_cast<cl_long>(first), 1});
  const Kernel kernel = named("sum");
  setArgument(kernel, 0, head);
  const Event gate = userEvent();
  enqueue(clEnqueueTask, queue(), {gate}, kernel);
  for (void *node : {first, second})
    check(EXTENSION(clMemBlockingFreeINTEL)(context(), node));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(read(head)[1], 9);
}

TEST_F(Usm, AnAllocationMayBeAlignedToAPage) {
  for (const cl_uint alignment : {256, 4096, 2 << 20}) {
    auto *bytes = static_cast<char *>(
        create<void *>(EXTENSION(clHostMemAllocINTEL), context(), nullptr, 10, alignment));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(bytes) % alignment, 0);
    EXPECT_EQ(about<void *>(bytes + 9, CL_MEM_ALLOC_BASE_PTR_INTEL), bytes);
    EXPECT_EQ(release(bytes), CL_SUCCESS);
  }
}

TEST_F(Usm, OnlyTheStartOfALivingAllocationIsFreed) {
  cl_int *values = allocate(2);
  void *svm = clSVMAlloc(context(), 0, 4, 0);
  EXPECT_EQ(release(nullptr), CL_SUCCESS);
  EXPECT_EQ(release(values + 1), CL_INVALID_VALUE);
  EXPECT_EQ(release(svm), CL_INVALID_VALUE);
  EXPECT_EQ(EXTENSION(clMemFreeINTEL)(newContext(), values), CL_INVALID_VALUE);
  clSVMFree(context(), svm);
  clSVMFree(context(), values);
  EXPECT_EQ(release(values), CL_SUCCESS);
  EXPECT_EQ(release(values), CL_INVALID_VALUE);
}

TEST_F(Usm, BadAllocationsAreRefused) {
  const auto onHost = EXTENSION(clHostMemAllocINTEL);
  EXPECT_EQ(refusal(onHost, nullptr, nullptr, 4, 0), CL_INVALID_CONTEXT);
  EXPECT_EQ(refusal(onHost, context(), nullptr, 0, 0), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal(onHost, context(), nullptr, SIZE_MAX, 0), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal(onHost, context(), nullptr, 4, 4 << 20), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(EXTENSION(clDeviceMemAllocINTEL), context(), nullptr, nullptr, 4, 0),
            CL_INVALID_DEVICE);
  std::array<cl_mem_properties_intel, 3> properties{CL_MEM_ALLOC_FLAGS_INTEL,
                                                    CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL};
  EXPECT_EQ(refusal(onHost, context(), properties.data(), 4, 0), CL_INVALID_PROPERTY);
  properties[1] |= CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL;
  EXPECT_EQ(refusal(EXTENSION(clSharedMemAllocINTEL), context(), device(), properties.data(), 4, 0),
            CL_INVALID_PROPERTY);
}

TEST_F(Usm, ThreadsAllocateAndFreeAtOnce) {
  std::array<std::jthread, 4> threads;
  for (std::jthread &thread : threads)
    thread = std::jthread([] {
      for (size_t count = 1; count <= 500; ++count) {
        cl_int *values = allocate(count);
        EXPECT_EQ(about<size_t>(&values[count - 1], CL_MEM_ALLOC_SIZE_INTEL), 4 * count);
        EXPECT_EQ(release(values), CL_SUCCESS);
      }
    });
}

using DeviceAddresses = Pointers;

TEST_F(DeviceAddresses, AnAddressInABufferServesAsAnArgument) {
  const cl_mem_properties properties[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
  std::vector<cl_int> initial(34, 1);
  const Buffer<cl_int> values{create<Memory>(clCreateBufferWithProperties, context(), properties,
                                             CL_MEM_COPY_HOST_PTR, 34 * 4, initial.data()),
                              34};
  const cl_buffer_region tail{128, 8};
  const auto part =
      create<Memory>(clCreateSubBuffer, values, 0, CL_BUFFER_CREATE_TYPE_REGION, &tail);
  const auto address = info<cl_ulong>(clGetMemObjectInfo, part, CL_MEM_DEVICE_ADDRESS_EXT);
  EXPECT_EQ(address, info<cl_ulong>(clGetMemObjectInfo, values, CL_MEM_DEVICE_ADDRESS_EXT) + 128);

  const Kernel kernel = named("overwrite");
  check(EXTENSION(clSetKernelArgDevicePointerEXT)(kernel, 1, address + 4));
  run(kernel, {.global = 1}, part);
  initial[32] = initial[33] = 2;
  EXPECT_EQ(read(values), initial);
  EXPECT_EQ(clGetMemObjectInfo(newBuffer(4), CL_MEM_DEVICE_ADDRESS_EXT, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
}

TEST_F(Pointers, ACopiedHostPointerOrAMigrationStaysWithinItsAllocation) {
  void *shared = clSVMAlloc(context(), 0, 64, 0);
  EXPECT_EQ(refusal(clCreateBuffer, context(), CL_MEM_COPY_HOST_PTR, 65, shared),
            CL_INVALID_BUFFER_SIZE);
  const cl_image_format format{CL_R, CL_FLOAT};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 4, 5};
  EXPECT_EQ(refusal(clCreateImage, context(), CL_MEM_COPY_HOST_PTR, &format, &shape, shared),
            CL_INVALID_IMAGE_SIZE);
  const auto migrate = [](const void *pointer, size_t bytes) {
    return tryEnqueue(clEnqueueSVMMigrateMem, 1, &pointer, &bytes, 0);
  };
  EXPECT_EQ(migrate(shared, 64), CL_SUCCESS);
  EXPECT_EQ(migrate(shared, 65), CL_INVALID_VALUE);
  EXPECT_EQ(migrate(&shape, 1), CL_INVALID_VALUE);
  clSVMFree(context(), shared);
}

} // namespace
} // namespace trefoil::test
