// The platform, devices, contexts, and what all objects have in common.
#include "support/host_test.h"

#include <CL/cl_icd.h>

#include <bit>

namespace trefoil::test {
namespace {

using Platform = HostTest;
using Handles = HostTest;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(Platform, OffersOneCpuDeviceWithOpenCl3) {
  EXPECT_EQ(infoText(clGetPlatformInfo, platform(), CL_PLATFORM_NAME), "Trefoil");
  EXPECT_THAT(infoText(clGetDeviceInfo, device(), CL_DEVICE_VERSION), HasSubstr("OpenCL 3.0 "));
  cl_uint count = 0;
  EXPECT_EQ(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count), CL_SUCCESS);
  EXPECT_EQ(count, 1);
  EXPECT_EQ(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 0, nullptr, &count),
            CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(clGetDeviceIDs(platform(), 0, 0, nullptr, &count), CL_INVALID_DEVICE_TYPE);
}

TEST_F(Platform, NoSlotOfTheDispatchTableIsNull) {
  using Slots = std::array<void *, sizeof(cl_icd_dispatch) / sizeof(void *)>;
  const cl_icd_dispatch &table = **reinterpret_cast<cl_icd_dispatch **>(platform());
  EXPECT_THAT(std::bit_cast<Slots>(table), testing::Each(testing::NotNull()));
}

TEST_F(Platform, EveryDeviceQueryOfTheCoreSpecificationIsAnswered) {
  for (cl_device_info param = CL_DEVICE_TYPE; param <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED;
       ++param) {
    const bool isUnassigned = param == 0x105F || (param >= 0x106A && param <= 0x106E);
    size_t size = 0;
    EXPECT_EQ(clGetDeviceInfo(device(), param, 0, nullptr, &size),
              isUnassigned ? CL_INVALID_VALUE : CL_SUCCESS)
        << std::hex << param;
  }
}

TEST_F(Platform, AnAnswerIsNeverWrittenPastTheSpaceGiven) {
  std::string name(7, '.');
  EXPECT_EQ(clGetPlatformInfo(platform(), CL_PLATFORM_NAME, name.size(), name.data(), nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(name, ".......");
}

TEST_F(Platform, AbsentFeaturesAreRefusedAsTheSpecificationSays) {
  EXPECT_EQ(clSVMAlloc(context(), 0, 64, 0), nullptr);
  EXPECT_EQ(refusal(clCreatePipe, context(), 0, 4, 4, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(refusal(clCreateProgramWithIL, context(), "x", 1), CL_INVALID_OPERATION);
  EXPECT_EQ(tryEnqueue(clEnqueueSVMUnmap, nullptr), CL_INVALID_OPERATION);
  const cl_queue_properties onDevice[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | kOutOfOrder, 0};
  EXPECT_EQ(refusal(clCreateCommandQueueWithProperties, context(), device(), onDevice),
            CL_INVALID_QUEUE_PROPERTIES);
}

TEST_F(Platform, ASubDeviceRunsCommandsAndOutlivesItsRelease) {
  if (computeUnits() < 2) GTEST_SKIP() << "one compute unit cannot be partitioned";
  const cl_device_partition_property tooMany[] = {CL_DEVICE_PARTITION_BY_COUNTS, computeUnits(), 1,
                                                  0, 0};
  EXPECT_EQ(clCreateSubDevices(device(), tooMany, 0, nullptr, nullptr),
            CL_INVALID_DEVICE_PARTITION_COUNT);

  const cl_device_partition_property one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
  cl_device_id part = nullptr;
  check(clCreateSubDevices(device(), one, 1, &part, nullptr));
  const auto own = create<Context>(clCreateContext, nullptr, 1, &part, nullptr, nullptr);
  check(clReleaseDevice(part));
  EXPECT_EQ(info<cl_uint>(clGetDeviceInfo, part, CL_DEVICE_MAX_COMPUTE_UNITS), 1);
  EXPECT_EQ(info<cl_device_id>(clGetDeviceInfo, part, CL_DEVICE_PARENT_DEVICE), device());
  EXPECT_EQ(refusal(clCreateCommandQueue, own, device(), 0), CL_INVALID_DEVICE);
  bool ran = false;
  check(
      waitFor(enqueueCall(create<Queue>(clCreateCommandQueue, own, part, 0), [&] { ran = true; })));
  EXPECT_TRUE(ran);
}

TEST_F(Platform, AnErrorReachesTheContextsCallbackWithItsCause) {
  std::string message;
  const auto record = +[](const char *text, const void *, size_t, void *to) {
    *static_cast<std::string *>(to) = text;
  };
  const auto own =
      create<Context>(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_CPU, record, &message);
  EXPECT_EQ(refusal(clCreateBuffer, own, 0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_THAT(message, AllOf(HasSubstr("clCreateBuffer"), HasSubstr("CL_INVALID_BUFFER_SIZE"),
                             HasSubstr("size is 0")));

  EXPECT_EQ(refusal(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_GPU, record, &message),
            CL_DEVICE_NOT_FOUND);
  EXPECT_THAT(message, HasSubstr("the only device is a CPU"));
}

TEST_F(Handles, OneOfAnotherKindIsRefused) {
  const Memory memory = newBuffer(4);
  EXPECT_EQ(clFinish(reinterpret_cast<cl_command_queue>(memory.get())), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clRetainKernel(reinterpret_cast<cl_kernel>(context())), CL_INVALID_KERNEL);
  EXPECT_EQ(clGetImageInfo(memory, CL_IMAGE_WIDTH, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
}

TEST_F(Handles, AReleasedOneIsRefusedEvenAfterOthersAreCreated) {
  cl_mem released = newBuffer(4);
  const Memory newer = newBuffer(4);
  EXPECT_EQ(clReleaseMemObject(released), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clRetainMemObject(released), CL_INVALID_MEM_OBJECT);
}

TEST_F(Handles, AWildPointerIsRefusedWithoutBeingRead) {
  auto *const wild = reinterpret_cast<cl_event>(0x1230);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue(), 1, &wild, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(tryEnqueue(clEnqueueUnmapMemObject, reinterpret_cast<cl_mem>(wild), nullptr),
            CL_INVALID_MEM_OBJECT);
}

TEST_F(Handles, ObjectsOfTwoContextsDoNotMix) {
  const auto foreign = create<Event>(clCreateUserEvent, newContext());
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue(), 1, std::array{foreign.get()}.data(), nullptr),
            CL_INVALID_CONTEXT);
}

TEST_F(Handles, AContextEndsAfterItsLastObjectAndCallsBackInReverse) {
  static std::vector<int> calls;
  calls.clear();
  Context own = newContext();
  check(
      clSetContextDestructorCallback(own, [](cl_context, void *) { calls.push_back(1); }, nullptr));
  check(
      clSetContextDestructorCallback(own, [](cl_context, void *) { calls.push_back(2); }, nullptr));
  auto memory = create<Memory>(clCreateBuffer, own, 0, 4, nullptr);
  cl_context released = std::exchange(own, {});
  EXPECT_EQ(clReleaseContext(released), CL_INVALID_CONTEXT);
  EXPECT_THAT(calls, ElementsAre());
  memory = {};
  EXPECT_THAT(calls, ElementsAre(2, 1));
}

TEST_F(Handles, AContextOutlivesItsNativeKernels) {
  static std::atomic<bool> released, destroyed;
  released = destroyed = false;
  {
    const Context own = newContext();
    check(
        clSetContextDestructorCallback(own, [](cl_context, void *) { destroyed = true; }, nullptr));
    const auto awaitRelease = [](void *) { eventually([] { return released.load(); }); };
    check(clEnqueueNativeKernel(create<Queue>(clCreateCommandQueue, own, device(), 0), awaitRelease,
                                nullptr, 0, 0, nullptr, nullptr, 0, nullptr, nullptr));
  }
  EXPECT_FALSE(destroyed);
  released = true;
  EXPECT_TRUE(eventually([] { return destroyed.load(); }));
}

} // namespace
} // namespace trefoil::test
