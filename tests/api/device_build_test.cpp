// One program on several devices of a context.
#include "support/host_test.h"

namespace trefoil::test {
namespace {

using testing::ElementsAre;

/// A context of two sub-devices and their parent.
struct DeviceBuilds : HostTest {
  static constexpr const char *kValue = R"(__attribute__((reqd_work_group_size(VALUE, 1, 1)))
    kernel void f(global int *out) { *out = VALUE; })";
  static constexpr const char *kCounter = R"(global int count = 10;
    kernel void f(global int *out) { *out = ++count; })";

  void SetUp() override {
    if (computeUnits() < 2) GTEST_SKIP() << "the device cannot be partitioned";
    const cl_device_partition_property scheme[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0};
    check(clCreateSubDevices(device(), scheme, 2, devices.data(), nullptr));
    devices[kParent] = device();
    shared = create<Context>(clCreateContext, nullptr, 3, devices.data(), nullptr, nullptr);
    std::ranges::for_each(devices, clReleaseDevice);
  }

  Program fromSource(const char *source) const {
    return create<Program>(clCreateProgramWithSource, shared, 1, &source, nullptr);
  }
  cl_int buildOn(cl_program program, size_t which, const char *options) const {
    return clBuildProgram(program, 1, &devices[which], options, nullptr, nullptr);
  }

  /// Launches one group on each device in turn.
  std::vector<cl_int> results(cl_kernel kernel) const {
    const auto out = create<Memory>(clCreateBuffer, shared, 0, sizeof(cl_int), nullptr);
    setArguments(kernel, out);
    std::vector<cl_int> values;
    for (cl_device_id each : devices) {
      const auto on = create<Queue>(clCreateCommandQueue, shared, each, 0);
      const size_t items =
          std::max<size_t>(1, info<std::array<size_t, 3>>(clGetKernelWorkGroupInfo, kernel, each,
                                                          CL_KERNEL_COMPILE_WORK_GROUP_SIZE)[0]);
      enqueue(clEnqueueNDRangeKernel, on, {}, kernel, 1, nullptr, &items, &items);
      enqueue(clEnqueueReadBuffer, on, {}, out, CL_TRUE, 0, sizeof(cl_int), &values.emplace_back());
    }
    return values;
  }
  std::vector<cl_int> results(cl_program program) const {
    return results(kernelNamed(program, "f"));
  }

  static constexpr size_t kParent = 2;
  std::array<cl_device_id, 3> devices{};
  Context shared;
};

TEST_F(DeviceBuilds, ASubDeviceFollowsItsParentOnlyUntilItHasABuildOfItsOwn) {
  const Program program = fromSource(kValue);
  check(buildOn(program, kParent, "-DVALUE=1"));
  EXPECT_THAT(results(program), ElementsAre(1, 1, 1));
  check(buildOn(program, 0, "-DVALUE=2"));
  check(buildOn(program, kParent, "-DVALUE=3"));
  EXPECT_THAT(results(program), ElementsAre(2, 3, 3));
  EXPECT_EQ(buildOn(program, kParent, ""), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(infoText(clGetProgramBuildInfo, program, devices[0], CL_PROGRAM_BUILD_OPTIONS),
            "-DVALUE=2");
  EXPECT_EQ(infoText(clGetProgramBuildInfo, program, devices[0], CL_PROGRAM_BUILD_LOG), "");
  EXPECT_EQ(
      info<cl_build_status>(clGetProgramBuildInfo, program, devices[0], CL_PROGRAM_BUILD_STATUS),
      CL_BUILD_SUCCESS);
}

TEST_F(DeviceBuilds, ObjectsLinksAndBinariesStayApart) {
  const Program part = fromSource(kValue);
  for (const auto &[which, options] : {std::pair(1, "-DVALUE=4"), std::pair(2, "-DVALUE=5")})
    check(
        clCompileProgram(part, 1, &devices[which], options, 0, nullptr, nullptr, nullptr, nullptr));
  const auto linked = create<Program>(clLinkProgram, shared, 0, nullptr, "", 1,
                                      std::array{part.get()}.data(), nullptr, nullptr);
  EXPECT_THAT(results(linked), ElementsAre(5, 4, 5));

  const auto sizes = info<std::array<size_t, 3>>(clGetProgramInfo, linked, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> bytes(sizes[0] + sizes[1] + sizes[2]);
  std::array<const unsigned char *, 3> binaries{&bytes[0], &bytes[sizes[0]],
                                                &bytes[sizes[0] + sizes[1]]};
  check(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof binaries, binaries.data(), nullptr));
  const auto loaded = create<Program>(clCreateProgramWithBinary, shared, 3, devices.data(),
                                      sizes.data(), binaries.data(), nullptr);
  check(buildOn(loaded, kParent, ""));
  EXPECT_THAT(results(loaded), ElementsAre(5, 4, 5));
}

TEST_F(DeviceBuilds, EachDeviceHasItsOwnVariablesWhichClonesShare) {
  const Program program = fromSource(kCounter);
  check(clBuildProgram(program, 0, nullptr, "-cl-std=CL3.0", nullptr, nullptr));
  const Kernel kernel = kernelNamed(program, "f");
  EXPECT_THAT(results(kernel), ElementsAre(11, 11, 11));
  EXPECT_THAT(results(create<Kernel>(clCloneKernel, kernel)), ElementsAre(12, 12, 12));
}

TEST_F(DeviceBuilds, SubDevicesHaveTheirOwnVariablesInAProgramOfTheirParentAlone) {
  const Program part = fromSource(kCounter);
  check(clCompileProgram(part, 0, nullptr, "-cl-std=CL3.0", 0, nullptr, nullptr, nullptr, nullptr));
  const auto linked = create<Program>(clLinkProgram, shared, 1, &devices[kParent], "", 1,
                                      std::array{part.get()}.data(), nullptr, nullptr);
  EXPECT_THAT(results(linked), ElementsAre(11, 11, 11));
}

} // namespace
} // namespace trefoil::test
