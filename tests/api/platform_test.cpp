// The platform, devices, contexts, and what all objects have in common.
#include "support/host_test.h"

#include <CL/cl_icd.h>
#include <CL/cl_trefoil.h>

#include <span>

namespace trefoil::test {
namespace {

using Platform = HostTest;
using Handles = HostTest;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(Platform, OffersOneCpuDeviceWithOpenCl31) {
  EXPECT_EQ(infoText(clGetPlatformInfo, platform(), CL_PLATFORM_NAME), "Trefoil");
  EXPECT_THAT(infoText(clGetDeviceInfo, device(), CL_DEVICE_VERSION), HasSubstr("OpenCL 3.1 "));
  cl_uint count = 0;
  EXPECT_EQ(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count), CL_SUCCESS);
  EXPECT_EQ(count, 1);
  EXPECT_EQ(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 0, nullptr, &count),
            CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(clGetDeviceIDs(platform(), 0, 0, nullptr, &count), CL_INVALID_DEVICE_TYPE);
}

TEST_F(Platform, NoSlotOfTheDispatchTableIsNull) {
  // OpenCL 3.1 adds one slot to those that the headers know.
  const std::span slots(*reinterpret_cast<void ***>(platform()),
                        sizeof(cl_icd_dispatch) / sizeof(void *) + 1);
  EXPECT_THAT(slots, testing::Each(testing::NotNull()));
  EXPECT_EQ(slots.back(), clGetExtensionFunctionAddressForPlatform(
                              platform(), "clGetKernelSuggestedLocalWorkSizeKHR"));
}

TEST_F(Platform, EveryDeviceQueryOfTheCoreSpecificationIsAnswered) {
  for (cl_device_info param = CL_DEVICE_TYPE; param <= CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR;
       ++param) {
    const bool isUnassigned = param == 0x105F;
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
  EXPECT_EQ(refusal(clCreateFromGLBuffer, context(), 0, 1), CL_INVALID_OPERATION);
  EXPECT_EQ(clSetProgramReleaseCallback(
                createProgram(" "), [](cl_program, void *) {}, nullptr),
            CL_INVALID_OPERATION);
  EXPECT_EQ(
      clGetExtensionFunctionAddressForPlatform(platform(), "clCreateSemaphoreWithPropertiesKHR"),
      nullptr);
}

TEST_F(Platform, AQueueIsCreatedThroughTheExtensionsName) {
  const auto function = reinterpret_cast<clCreateCommandQueueWithPropertiesKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(platform(),
                                               "clCreateCommandQueueWithPropertiesKHR"));
  const cl_queue_properties_khr properties[] = {CL_QUEUE_PROPERTIES, kOutOfOrder, 0};
  const auto created = create<Queue>(function, context(), device(), properties);
  EXPECT_EQ(info<cl_bitfield>(clGetCommandQueueInfo, created, CL_QUEUE_PROPERTIES), kOutOfOrder);
}

TEST_F(Platform, TheDeviceAndTheDriverHaveUuidsOfTheirOwn) {
  using Uuid = std::array<cl_uchar, CL_UUID_SIZE>;
  const auto uuid = info<Uuid>(clGetDeviceInfo, device(), CL_DEVICE_UUID);
  EXPECT_EQ(uuid[6] >> 4, 8);
  EXPECT_NE(uuid, info<Uuid>(clGetDeviceInfo, device(), CL_DRIVER_UUID));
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
