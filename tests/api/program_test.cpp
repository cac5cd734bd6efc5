#include "support/host_test.h"

namespace trefoil::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Programs : HostTest {
  static constexpr const char *kStore = "kernel void store(global int *v) { *v = VALUE; }";

  static cl_int tryBuild(cl_program program, const char *options) {
    return clBuildProgram(program, 0, nullptr, options, nullptr, nullptr);
  }

  static Program compiled(std::string_view source, const char *options = "") {
    Program program = createProgram(source);
    check(clCompileProgram(program, 0, nullptr, options, 0, nullptr, nullptr, nullptr, nullptr));
    return program;
  }

  static cl_int stored(cl_program program) {
    const auto value = zeros<cl_int>(1);
    run(kernelNamed(program, "store"), {.global = 1}, value);
    return read(value)[0];
  }
};

TEST_F(Programs, OnlySpirvIsAnIntermediateLanguage) {
  EXPECT_EQ(refusal(clCreateProgramWithIL, context(), nullptr, 0), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(clCreateProgramWithIL, context(), kStore, 32), CL_INVALID_VALUE);
  const Program program = createProgram(kStore);
  EXPECT_EQ(clSetProgramSpecializationConstant(program, 1, 1, kStore), CL_INVALID_PROGRAM);
  size_t ilBytes = 1;
  check(clGetProgramInfo(program, CL_PROGRAM_IL, 0, nullptr, &ilBytes));
  EXPECT_EQ(ilBytes, 0);
}

TEST_F(Programs, SourceIsJoinedFromCountedAndTerminatedStrings) {
  const char *strings[] = {"one, unused", " two", " three\0"};
  const size_t lengths[] = {3, 0, 7};
  const auto program = create<Program>(clCreateProgramWithSource, context(), 3, +strings, lengths);
  EXPECT_EQ(infoText(clGetProgramInfo, program, CL_PROGRAM_SOURCE), "one two three");
}

TEST_F(Programs, AFailedBuildCallsBackKeepsItsLogAndCanBeRepeated) {
  const Program program = createProgram(kStore);
  cl_build_status seen = CL_BUILD_NONE;
  const auto record = [](cl_program built, void *to) {
    clGetProgramBuildInfo(built, device(), CL_PROGRAM_BUILD_STATUS, sizeof seen, to, nullptr);
  };
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", record, &seen), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(seen, CL_BUILD_ERROR);
  EXPECT_THAT(buildLog(program), HasSubstr("VALUE"));
  EXPECT_EQ(refusal(clCreateKernel, program, "store"), CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_EQ(tryBuild(program, "-no-such-option"), CL_INVALID_BUILD_OPTIONS);
  check(tryBuild(program, "-DVALUE=3"));
  EXPECT_EQ(stored(program), 3);
}

TEST_F(Programs, ARebuildWaitsForKernelObjectsButNotForLaunches) {
  const Program program = buildProgram(kStore, "-DVALUE=1");
  const auto value = zeros<cl_int>(1);
  const Event gate = userEvent();
  Kernel kernel = kernelNamed(program, "store");
  setArguments(kernel, value);
  enqueue(clEnqueueTask, queue(), {gate}, kernel);
  EXPECT_EQ(tryBuild(program, "-DVALUE=2"), CL_INVALID_OPERATION);
  kernel = {};
  EXPECT_EQ(tryBuild(program, "-DVALUE=2"), CL_SUCCESS);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_THAT(read(value), ElementsAre(1));
  EXPECT_EQ(stored(program), 2);
}

TEST_F(Programs, EachDeviceRunsWhatWasBuiltForIt) {
  if (computeUnits() < 2) GTEST_SKIP() << "one compute unit cannot be partitioned";
  const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0};
  std::array<cl_device_id, 2> parts{};
  check(clCreateSubDevices(device(), counts, 2, parts.data(), nullptr));
  const auto both = create<Context>(clCreateContext, nullptr, 2, parts.data(), nullptr, nullptr);
  const char *source = kStore;
  const auto program = create<Program>(clCreateProgramWithSource, both, 1, &source, nullptr);
  check(clBuildProgram(program, 1, &parts[0], "-DVALUE=0", nullptr, nullptr));
  check(clBuildProgram(program, 1, &parts[1], "-DVALUE=1", nullptr, nullptr));
  const Kernel kernel = kernelNamed(program, "store");
  cl_int value = -1;
  const auto memory = create<Memory>(clCreateBuffer, both, CL_MEM_USE_HOST_PTR, 4, &value);
  setArguments(kernel, memory);
  for (const cl_int index : {0, 1}) {
    const auto own = create<Queue>(clCreateCommandQueue, both, parts[index], 0);
    check(waitFor(enqueue(clEnqueueTask, own, {}, kernel)));
    EXPECT_EQ(value, index);
    check(clReleaseDevice(parts[index]));
  }
}

TEST_F(Programs, ABuildForADeviceServesItsSubDevices) {
  if (computeUnits() < 2) GTEST_SKIP() << "one compute unit cannot be partitioned";
  const cl_device_partition_property one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
  std::array<cl_device_id, 2> devices{device()};
  check(clCreateSubDevices(device(), one, 1, &devices[1], nullptr));
  const auto both = create<Context>(clCreateContext, nullptr, 2, devices.data(), nullptr, nullptr);
  check(clReleaseDevice(devices[1]));
  const char *source = kStore;
  const auto program = create<Program>(clCreateProgramWithSource, both, 1, &source, nullptr);
  check(clBuildProgram(program, 1, &devices[0], "-DVALUE=0", nullptr, nullptr));
  EXPECT_EQ(
      info<cl_build_status>(clGetProgramBuildInfo, program, devices[1], CL_PROGRAM_BUILD_STATUS),
      CL_BUILD_SUCCESS);
}

TEST_F(Programs, AFailedLinkStillGivesAProgramWithTheLog) {
  const Program caller =
      compiled("int seven(void); kernel void store(global int *v) { *v = seven(); }");
  const Program callee = compiled("int seven(void) { return 7; }");
  const std::array inputs{caller.get(), callee.get()};
  cl_int status = CL_SUCCESS;
  const Program broken(
      clLinkProgram(context(), 0, nullptr, "", 1, inputs.data(), nullptr, nullptr, &status));
  EXPECT_EQ(status, CL_LINK_PROGRAM_FAILURE);
  EXPECT_THAT(buildLog(broken), HasSubstr("seven"));
  EXPECT_EQ(stored(create<Program>(clLinkProgram, context(), 0, nullptr, "", 2, inputs.data(),
                                   nullptr, nullptr)),
            7);
}

TEST_F(Programs, ArgumentInformationNeedsItsOptionWhichALinkPassesOn) {
  const char *source = "kernel void store(global int *v) {}";
  EXPECT_EQ(clGetKernelArgInfo(build(source), 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr),
            CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
  const Program object = compiled(source, "-cl-kernel-arg-info");
  const auto linked = create<Program>(clLinkProgram, context(), 0, nullptr, "", 1,
                                      std::array{object.get()}.data(), nullptr, nullptr);
  EXPECT_EQ(infoText(clGetKernelArgInfo, kernelNamed(linked, "store"), 0, CL_KERNEL_ARG_NAME), "v");
}

TEST_F(Programs, ABuildFromSourceWithNullOptionsHasArgumentInformation) {
  const Program program = createProgram("kernel void store(global int *v) {}");
  check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  EXPECT_EQ(infoText(clGetKernelArgInfo, kernelNamed(program, "store"), 0, CL_KERNEL_ARG_NAME),
            "v");
}

TEST_F(Programs, ABinaryLoadsAgainAndADamagedOneHasItsStatusSet) {
  const Program original = buildProgram(kStore, "-DVALUE=5");
  const auto size = info<size_t>(clGetProgramInfo, original, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> binary(size);
  const unsigned char *bytes = binary.data();
  check(clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void *>(&bytes),
                         nullptr));
  const std::array devices{device()};
  const auto loaded = create<Program>(clCreateProgramWithBinary, context(), 1, devices.data(),
                                      &size, &bytes, nullptr);
  check(tryBuild(loaded, ""));
  EXPECT_EQ(stored(loaded), 5);

  binary.back() ^= 1;
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(
      refusal(clCreateProgramWithBinary, context(), 1, devices.data(), &size, &bytes, &status),
      CL_INVALID_BINARY);
  EXPECT_EQ(status, CL_INVALID_BINARY);
}

TEST_F(Programs, ThreadsBuildLaunchAndReleaseAtOnce) {
  const Program shared = buildProgram(kStore, "-DVALUE=-1");
  std::vector<std::jthread> threads(16);
  for (cl_int index = 0; std::jthread &thread : threads)
    thread = std::jthread([&shared, value = ++index] {
      EXPECT_EQ(stored(shared), -1);
      EXPECT_EQ(stored(buildProgram(kStore, "-DVALUE=" + std::to_string(value))), value);
    });
}

TEST_F(Programs, InputsOfAnotherContextAreRefused) {
  const char *source = "kernel void f() {}";
  const auto foreign =
      create<Program>(clCreateProgramWithSource, newContext(), 1, &source, nullptr);
  check(clCompileProgram(foreign, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
  const std::array inputs{foreign.get()};
  EXPECT_EQ(clCompileProgram(createProgram(source), 0, nullptr, "", 1, inputs.data(),
                             std::array{"f.h"}.data(), nullptr, nullptr),
            CL_INVALID_CONTEXT);
  EXPECT_EQ(refusal(clLinkProgram, context(), 0, nullptr, "", 1, inputs.data(), nullptr, nullptr),
            CL_INVALID_CONTEXT);
}

TEST_F(Programs, OnlyAnExecutableTellsOfItsConstructors) {
  for (const cl_program_info name :
       {CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT})
    EXPECT_EQ(clGetProgramInfo(createProgram(kStore), name, 0, nullptr, nullptr),
              CL_INVALID_PROGRAM_EXECUTABLE);
}

TEST_F(Programs, NoGroupHasMoreSubGroupsThanItsKernelReports) {
  const Kernel kernel = build("kernel void f() {}");
  const auto most = info<size_t>(clGetKernelSubGroupInfo, kernel, device(),
                                 CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, nullptr);
  for (size_t row = 1; row <= 4096; row *= 2) {
    const std::array<size_t, 2> local{row, 4096 / row};
    EXPECT_LE(info<size_t>(clGetKernelSubGroupInfo, kernel, device(),
                           CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, sizeof local, local.data()),
              most);
  }
}

} // namespace
} // namespace trefoil::test
