#include "support/host_test.h"

#include <CL/cl_ext.h>

namespace trefoil::test {
namespace {

using testing::ElementsAre;

struct Kernels : HostTest {
  static Kernel named(const char *name) {
    static const Program program = buildProgram(R"(
      typedef struct { char tag; double weight; short3 parts; } Record;
      kernel void add(global int *v, int amount) { v[get_global_id(0)] += amount; }
      kernel void gather(global double *out, char small, Record record, float16 wide,
                         constant int *table, global int *absent) {
        out[0] = small; out[1] = record.tag + record.weight + record.parts.z;
        out[2] = wide.sf; out[3] = table[1]; out[4] = absent == 0;
      }
      kernel void exchange(global int *out, local char *odd, local int4 *aligned) {
        size_t i = get_local_id(0);
        odd[i] = i; aligned[i] = 10 * (int)i;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = odd[2 - i] + aligned[2 - i].w + (size_t)aligned % 16;
      }
      __attribute__((reqd_work_group_size(2, 1, 1)))
      kernel void pairs(global int *out) { out[get_global_id(0)] = get_local_size(0); }
      kernel void last(global int *out, local int *unused, local int *used) {
        used[0] = get_local_size(0) + 1000 * get_local_size(1);
        barrier(CLK_LOCAL_MEM_FENCE);
        *out = used[0];
      }
      kernel void visit(global int *out) {
        size_t x = get_global_id(0) - 5, y = get_global_id(1) - 6, z = get_global_id(2) - 7;
        atomic_inc(&out[x + get_global_size(0) * (y + get_global_size(1) * z)]);
      })");
    return kernelNamed(program, name);
  }

  static cl_int tryLaunch(cl_kernel kernel, const Range &range) {
    return tryEnqueue(clEnqueueNDRangeKernel, kernel, range.global.dimensions, range.offset.data(),
                      range.global.data(), range.local.data());
  }
};

TEST_F(Kernels, EveryKindOfArgumentArrives) {
  struct {
    cl_char tag = 1;
    cl_double weight = 0.5;
    cl_short3 parts{{0, 0, 20}};
  } record;
  cl_float16 wide{};
  wide.s[15] = 8;
  const auto out = zeros<cl_double>(5);
  run(named("gather"), {.global = 1}, out, cl_char{-3}, record, wide, buffer<cl_int>({0, 9}),
      Memory());
  EXPECT_THAT(read(out), ElementsAre(-3, 21.5, 8, 9, 1));
}

TEST_F(Kernels, LocalArgumentsAreApartAlignedAndLimited) {
  const Kernel kernel = named("exchange");
  const auto out = zeros<cl_int>(3);
  run(kernel, {.global = 3, .local = 3}, out, Local{3}, Local{48});
  EXPECT_THAT(read(out), ElementsAre(22, 11, 0));
  EXPECT_EQ(info<cl_ulong>(clGetKernelWorkGroupInfo, kernel, device(), CL_KERNEL_LOCAL_MEM_SIZE),
            51);
  setArgument(kernel, 2, Local{SIZE_MAX});
  EXPECT_EQ(tryLaunch(kernel, {.global = 3}), CL_OUT_OF_RESOURCES);
}

TEST_F(Kernels, ALocalArgumentMayBeEmpty) {
  const auto out = zeros<cl_int>(1);
  run(named("last"), {.global = 1}, out, Local{0}, Local{4});
  EXPECT_THAT(read(out), ElementsAre(1001));
}

TEST_F(Kernels, TheSuggestedLocalSizeIsTheOneThatALaunchGets) {
  const auto suggest = reinterpret_cast<clGetKernelSuggestedLocalWorkSizeKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(platform(), "clGetKernelSuggestedLocalWorkSizeKHR"));
  const Kernel kernel = named("last");
  const Extent global{48, 35};
  std::array<size_t, 3> local{};
  EXPECT_EQ(suggest(queue(), kernel, 2, nullptr, global.data(), local.data()),
            CL_INVALID_KERNEL_ARGS);
  const auto out = zeros<cl_int>(1);
  run(kernel, {.global = global}, out, Local{4}, Local{4});
  check(suggest(queue(), kernel, 2, nullptr, global.data(), local.data()));
  const cl_int seen = read(out)[0];
  EXPECT_THAT(local, ElementsAre(seen % 1000, seen / 1000, 0));
  EXPECT_EQ(suggest(queue(), kernel, 2, nullptr, nullptr, local.data()),
            CL_INVALID_GLOBAL_WORK_SIZE);
}

TEST_F(Kernels, SubGroupQueriesAgreeWithWhatTheKernelSees) {
  const Kernel kernel = build(R"(kernel void f(global ulong *out) {
    out[0] = get_max_sub_group_size(); out[1] = get_num_sub_groups();
  })",
                              "-cl-std=CL3.0");
  const auto out = zeros<cl_ulong>(2);
  for (const Extent &local : {Extent{3}, Extent{40}, Extent{8, 3}, Extent{5, 2, 7}}) {
    const auto ask = [&](cl_kernel_sub_group_info param) {
      return info<size_t>(clGetKernelSubGroupInfo, kernel, device(), param,
                          local.dimensions * sizeof(size_t), local.data());
    };
    run(kernel, {.global = local, .local = local}, out);
    EXPECT_THAT(read(out), ElementsAre(ask(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE),
                                       ask(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE)));
  }
  EXPECT_EQ(clGetKernelSubGroupInfo(kernel, device(), CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 32,
                                    std::array<size_t, 4>().data(), 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST_F(Kernels, ALocalSizeIsFoundForANumberOfSubGroupsIfThereIsOne) {
  const Program program = buildProgram(R"(
    __attribute__((intel_reqd_sub_group_size(32))) kernel void wide() {}
    __attribute__((reqd_work_group_size(8, 3, 1))) kernel void fixed() {})",
                                       "-cl-std=CL3.0");
  const auto sizeFor = [&](const char *name, size_t count) {
    return info<std::array<size_t, 2>>(clGetKernelSubGroupInfo, kernelNamed(program, name),
                                       device(), CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT,
                                       sizeof count, &count);
  };
  EXPECT_THAT(sizeFor("wide", 3), ElementsAre(96, 1));
  EXPECT_THAT(sizeFor("wide", 129), ElementsAre(0, 0));
  EXPECT_THAT(sizeFor("fixed", 3), ElementsAre(8, 3));
  EXPECT_THAT(sizeFor("fixed", 2), ElementsAre(0, 0));
  EXPECT_EQ(info<size_t>(clGetKernelSubGroupInfo, kernelNamed(program, "wide"), device(),
                         CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0, nullptr),
            32);
}

TEST_F(Kernels, ArgumentsAreCapturedAtEnqueueAndByAClone) {
  const Kernel kernel = named("add");
  const auto values = zeros<cl_int>(1);
  const Event gate = userEvent();
  setArguments(kernel, values, 1);
  enqueue(clEnqueueTask, queue(), {gate}, kernel);
  setArgument(kernel, 1, 10);
  const auto clone = create<Kernel>(clCloneKernel, kernel);
  setArgument(kernel, 1, 100);
  enqueue(clEnqueueTask, queue(), {}, clone);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_THAT(read(values), ElementsAre(11));
}

TEST_F(Kernels, EachWorkItemOfALargeRangeRunsOnce) {
  const size_t count = 66 * 35 * 21;
  const auto visits = zeros<cl_int>(count);
  const Kernel kernel = named("visit");
  run(kernel, {.global = {66, 35, 21}, .local = {3, 5, 1}, .offset = {5, 6, 7}}, visits);
  run(kernel, {.global = {66, 35, 21}, .offset = {5, 6, 7}}, visits);
  EXPECT_EQ(std::ranges::count(read(visits), 2), count);
}

TEST_F(Kernels, AnEmptyRangeSucceedsAndRunsNothing) {
  const auto values = zeros<cl_int>(1);
  run(named("add"), {.global = 0}, values, 1);
  EXPECT_THAT(read(values), ElementsAre(0));
}

TEST_F(Kernels, ARequiredLocalSizeIsUsedAndEnforced) {
  const Kernel kernel = named("pairs");
  const auto out = zeros<cl_int>(4);
  run(kernel, {.global = 4}, out);
  EXPECT_THAT(read(out), ElementsAre(2, 2, 2, 2));
  EXPECT_EQ(tryLaunch(kernel, {.global = 4, .local = 4}), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_F(Kernels, BadArgumentsAreRefused) {
  const Kernel kernel = named("add");
  const cl_long number = 0x1230;
  EXPECT_EQ(clSetKernelArg(kernel, 2, 4, &number), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelArg(kernel, 1, 8, &number), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(kernel, 1, 4, nullptr), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(kernel, 0, 8, &number), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(tryLaunch(kernel, {.global = 1}), CL_INVALID_KERNEL_ARGS);
  setArguments(kernel, zeros<cl_int>(1), 1); // The buffer is released at once.
  EXPECT_EQ(tryLaunch(kernel, {.global = 1}), CL_INVALID_MEM_OBJECT);
}

TEST_F(Kernels, AnImageMustHaveTheTypeAndAllowTheAccessOfItsParameter) {
  const Kernel kernel =
      build("typedef read_only image2d_t Picture; kernel void f(Picture image) {}");
  const auto trySet = [&](const cl_image_desc &shape, cl_mem_flags flags) {
    const cl_image_format format{CL_R, CL_FLOAT};
    const auto image = create<Memory>(clCreateImage, context(), flags, &format, &shape, nullptr);
    return clSetKernelArg(kernel, 0, sizeof(cl_mem), std::array{image.get()}.data());
  };
  EXPECT_EQ(trySet({CL_MEM_OBJECT_IMAGE2D, 2, 2}, CL_MEM_READ_ONLY), CL_SUCCESS);
  EXPECT_EQ(trySet({CL_MEM_OBJECT_IMAGE2D, 2, 2}, CL_MEM_WRITE_ONLY), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(trySet({CL_MEM_OBJECT_IMAGE3D, 2, 2, 2}, CL_MEM_READ_ONLY), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof(cl_mem), nullptr), CL_INVALID_MEM_OBJECT);
}

TEST_F(Kernels, AnArgumentOfAnotherContextIsRefused) {
  const auto foreign = create<Memory>(clCreateBuffer, newContext(), 0, 4, nullptr);
  EXPECT_EQ(clSetKernelArg(named("add"), 0, sizeof(cl_mem), std::array{foreign.get()}.data()),
            CL_INVALID_CONTEXT);
}

TEST_F(Kernels, BadRangesAreRefused) {
  const Kernel kernel = named("add");
  const auto values = zeros<cl_int>(8);
  setArguments(kernel, values, 1);
  EXPECT_EQ(tryLaunch(kernel, {}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(tryLaunch(kernel, {.global = 8, .local = 3}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(tryLaunch(kernel, {.global = 8, .local = 0}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(tryLaunch(kernel, {.global = {256, 256}, .local = {256, 256}}),
            CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(tryLaunch(kernel, {.global = 8, .offset = SIZE_MAX}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(tryLaunch(kernel, {.global = {1ULL << 32, 1ULL << 32}}), CL_INVALID_GLOBAL_WORK_SIZE);
}

} // namespace
} // namespace trefoil::test
