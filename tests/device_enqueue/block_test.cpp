// What an enqueued block sees, and how its program holds it.
#include "device_enqueue/device_queue_test.h"
#include "guest/guest_test.h"

#include <fmt/format.h>

namespace trefoil::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using Blocks = DeviceQueueTest;

TEST_F(Blocks, ABlockThatIsCalledNeedsNoQueue) {
  defaultQueue = {};
  const Kernel kernel = parent(R"(int (^const twice)(int) = ^(int x) { return 2 * x; };
    kernel void f(global int *out) {
      int i = get_global_id(0);
      int (^plusId)(int) = ^(int x) { return x + i; };
      i = 100;
      out[get_global_id(0)] = plusId(twice(5));
    })");
  const auto out = zeros<cl_int>(3);
  run(kernel, {.global = 3}, out);
  EXPECT_THAT(read(out), ElementsAre(10, 11, 12));
}

TEST_F(Blocks, EachLaneEnqueuesWithItsOwnCapturesAndRange) {
  const Kernel kernel = parent(R"(typedef struct { char sign; float8 scale; } Style;
    kernel void f(global int *out) {
      int row = get_global_id(0);
      Style style = {-1, (float8)row};
      if (row % 3 != 0)
        enqueue_kernel(Q, NOW, ndrange_1D(row), ^{
          out[row * 40 + get_global_id(0)] = style.sign * style.scale.s7;
        });
    })");
  const auto out = zeros<cl_int>(1600);
  run(kernel, {.global = 40}, out);
  const std::vector<cl_int> values = read(out);
  for (int row = 0; row < 40; ++row)
    for (int column = 0; column < 40; ++column)
      ASSERT_EQ(values[row * 40 + column], row % 3 != 0 && column < row ? -row : 0);
}

TEST_F(Blocks, ABlockSeesItsOwnRange) {
  const Kernel kernel = parent(R"(kernel void f(global int *out) {
    size_t offset[] = {10, 20, 30}, size[] = {5, 4, 3}, group[] = {2, 4, 1};
    enqueue_kernel(Q, NOW, ndrange_3D(offset, size, group), ^{
      atomic_inc(out);
      if (get_global_id(0) != 14 || get_global_id(1) != 23 || get_global_id(2) != 32) return;
      out[1] = get_work_dim();
      out[2] = get_local_size(0);
      out[3] = get_num_groups(0);
    });
    enqueue_kernel(Q, NOW, ndrange_2D(size), ^{ atomic_inc(out + 4); });
    out[5] = enqueue_kernel(Q, NOW, ndrange_1D(0), ^{ atomic_inc(out + 4); });
  })");
  const auto out = zeros<cl_int>(6);
  run(kernel, {.global = 1}, out);
  EXPECT_THAT(read(out), ElementsAre(60, 3, 1, 3, 20, 0));
}

TEST_F(Blocks, EachLocalArgumentHasMemoryOfItsOwn) {
  const Kernel kernel = parent(R"(kernel void f(global int *out) {
    enqueue_kernel(Q, NOW, ndrange_1D(200, 50), ^(local void *first, local void *second) {
      local int *up = first, *down = second;
      int i = get_local_id(0);
      up[i] = i;
      down[i] = 1000 - i;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = up[49 - i] + down[49 - i];
    }, 200u, 200u);
  })");
  const auto out = zeros<cl_int>(200);
  run(kernel, {.global = 1}, out);
  EXPECT_THAT(read(out), Each(1000));
}

TEST_F(Blocks, CapturedPointersMayMeetAfterALaunchInWhichTheyDidNot) {
  const Kernel kernel = parent(R"(kernel void f(global int *front, global int *back, int meet) {
    global int *end = front + 32, *other = meet ? front + 30 : back + 1;
    enqueue_kernel(Q, NOW, ndrange_1D(1), ^{ end[-2] = 1; *other = 2; end[-1] = end[-2]; });
  })");
  const auto whole = zeros<cl_int>(64), apart = zeros<cl_int>(32);
  const auto part = [&](size_t origin) {
    const cl_buffer_region region{origin, 128};
    return create<Memory>(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  run(kernel, {.global = 1}, part(0), apart, 0);
  EXPECT_EQ(read(whole)[31], 1);
  // `end` is now also the start of `back`.
  run(kernel, {.global = 1}, part(0), part(128), 1);
  EXPECT_EQ(read(whole)[31], 2);
}

TEST_F(Blocks, CapturedIntegersMayChangeAfterCodeWasMadeForThem) {
  const Kernel kernel =
      parent(R"(kernel void f(global int *out, global int *in, char step, long n) {
    enqueue_kernel(Q, NOW, ndrange_1D(1 << 16), ^{
      int sum = 0;
      for (long i = 0; i < n; i += step) sum += in[i];
      out[get_global_id(0)] = sum;
    });
  })");
  const auto out = zeros<cl_int>(1 << 16), in = buffer(std::vector<cl_int>(100, 1));
  for (const auto [step, n] : {std::pair<cl_char, cl_long>{1, 100}, {4, 100}, {4, 40}}) {
    run(kernel, {.global = 1}, out, in, step, n);
    EXPECT_THAT(read(out), Each(n / step));
  }
}

TEST_F(Blocks, CapturedObjectsOutliveTheApplicationsReferences) {
  const Kernel kernel = parent(R"(global int bias = 100;
    kernel void f(global int *out, read_only image2d_t image, sampler_t sampler,
                  write_only pipe int in, read_only pipe int back) {
      bias += 100;
      enqueue_kernel(Q, NOW, ndrange_1D(1), ^{
        int value = read_imagei(image, sampler, (int2)(5, 0)).x;
        write_pipe(in, &value);
        enqueue_kernel(Q, NOW, ndrange_1D(1), ^{
          read_pipe(back, out);
          *out += bias;
        });
      });
    })");
  std::array<cl_int, 2> pixels{3, 7};
  const cl_image_format format{CL_R, CL_SIGNED_INT32};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 2, 1};
  const auto out = zeros<cl_int>(1);
  const Event gate = userEvent();
  check(clEnqueueBarrierWithWaitList(queue(), 1, std::array{gate.get()}.data(), nullptr));
  {
    const auto pipe = create<Memory>(clCreatePipe, context(), 0, 4, 1, nullptr);
    const auto image = create<Memory>(clCreateImage, context(), CL_MEM_COPY_HOST_PTR, &format,
                                      &shape, pixels.data());
    const auto sampler = create<Sampler>(clCreateSampler, context(), CL_FALSE,
                                         CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
    setArguments(kernel, out, image, sampler, pipe, pipe);
    launchOne(kernel);
    defaultQueue = {};
  }
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_THAT(read(out), ElementsAre(207));
}

TEST_F(Blocks, HandlesMayBeFieldsAndCapturesInADebugBuildToo) {
  constexpr const char *kSource = R"(typedef struct { int value; queue_t queue; } Order;
    void send(Order order, global int *out) {
      enqueue_kernel(order.queue, NOW, ndrange_1D(1), ^{
        enqueue_kernel(order.queue, NOW, ndrange_1D(1), ^{ *out = order.value; });
      });
    }
    kernel void f(global int *out, queue_t q) {
      Order orders[] = {{5, Q}, {6, q}};
      send(orders[get_global_id(0)], out + get_global_id(0));
    })";
  for (const char *options : {"", "-g"}) {
    const auto out = zeros<cl_int>(2);
    run(parent(kSource, options), {.global = 2}, out, deviceQueue(1024));
    EXPECT_THAT(read(out), ElementsAre(5, 6)) << options;
  }
}

TEST_F(Blocks, QueriesTellWhatTheBlockThenSees) {
  const Kernel kernel = parent(R"(kernel void f(global uint *told, global uint *seen, uint size) {
    void (^child)(void) = ^{
      if (get_global_id(0) != 0) return;
      seen[0] = get_num_sub_groups();
      seen[1] = get_max_sub_group_size();
    };
    ndrange_t range = size ? ndrange_1D(400, size) : ndrange_1D(400);
    told[0] = get_kernel_sub_group_count_for_ndrange(range, child);
    told[1] = get_kernel_max_sub_group_size_for_ndrange(range, child);
    enqueue_kernel(Q, NOW, range, child);
    size_t largest = get_kernel_work_group_size(child);
    told[2] = largest % get_kernel_preferred_work_group_size_multiple(child) == 0;
    enqueue_kernel(Q, NOW, ndrange_1D(largest, largest), ^{ seen[2] = 1; });
  })");
  for (cl_uint size : {0, 8, 40}) {
    const auto told = zeros<cl_uint>(3), seen = zeros<cl_uint>(3);
    run(kernel, {.global = 1}, told, seen, size);
    EXPECT_EQ(read(told), read(seen)) << size;
    EXPECT_THAT(read(seen), Each(::testing::Gt(0)));
  }
}

TEST_F(Blocks, BlocksAreHiddenAndSurviveLinkingAndBinaries) {
  // Clang gives the blocks of both objects one name.
  const auto object = [](std::string_view function, int value, std::string_view rest) {
    Program program = createProgram(fmt::format(R"(static void spawn(global int *p) {{
        enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{{ *p = {}; }});
      }}
      void {}(global int *p) {{ spawn(p); }} {})",
                                                value, function, rest));
    check(clCompileProgram(program, 0, nullptr, "-cl-std=CL2.0", 0, nullptr, nullptr, nullptr,
                           nullptr));
    return program;
  };
  const Program first = object("one", 1, "");
  const Program second = object(
      "two", 2, "void one(global int *); kernel void f(global int *p) { one(p); two(p + 1); }");
  const std::array inputs{first.get(), second.get()};
  const auto linked =
      create<Program>(clLinkProgram, context(), 0, nullptr, "", 2, inputs.data(), nullptr, nullptr);

  const auto size = info<size_t>(clGetProgramInfo, linked, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> binary(size);
  std::array<const unsigned char *, 1> binaries{binary.data()};
  check(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof binaries, &binaries, nullptr));
  const std::array devices{device()};
  const auto loaded = create<Program>(clCreateProgramWithBinary, context(), 1, devices.data(),
                                      &size, binaries.data(), nullptr);
  check(clBuildProgram(loaded, 0, nullptr, "", nullptr, nullptr));

  EXPECT_EQ(infoText(clGetProgramInfo, loaded, CL_PROGRAM_KERNEL_NAMES), "f");
  EXPECT_EQ(info<size_t>(clGetProgramInfo, loaded, CL_PROGRAM_NUM_KERNELS), 1);
  EXPECT_EQ(refusal(clCreateKernel, loaded, "block.0.spawn"), CL_INVALID_KERNEL_NAME);
  const auto out = zeros<cl_int>(2);
  run(kernelNamed(loaded, "f"), {.global = 1}, out);
  EXPECT_THAT(read(out), ElementsAre(1, 2));
}

TEST_F(Blocks, AChildThatCannotBeCompiledFailsItsParent) {
  // Inlined, `level3` has 8 million operations.
  std::string source = "void level0(global int *p) { atomic_inc(p); }\n";
  for (int level = 1; level <= 3; ++level) {
    source += fmt::format("void level{}(global int *p) {{", level);
    for (int call = 0; call < 200; ++call)
      source += fmt::format("level{}(p);", level - 1);
    source += "}\n";
  }
  source += R"(kernel void f(global int *out) {
    out[0] = enqueue_kernel(Q, NOW, ndrange_1D(1), ^{ level3(out); });
  })";
  const auto out = zeros<cl_int>(1);
  EXPECT_EQ(outcome(parent(source), out), CL_OUT_OF_RESOURCES);
  EXPECT_THAT(read(out), ElementsAre(::testing::Lt(0)));
}

using CheckedBlocks = Guest;

TEST_F(CheckedBlocks, ACapturedPointerHasTheExtentOfTheParentsArgument) {
  inNewProcess(
      [] {
        setenv("TREFOIL_CHECK", "1", 1);
        const std::array<cl_queue_properties, 3> properties{
            CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
        run(build(R"(kernel void f(global int *out, queue_t q) {
              global int *rest = out + 1;
              enqueue_kernel(q, 0, ndrange_1D(8), ^{ rest[get_global_id(0)] = 1; });
            })",
                  "-cl-std=CL2.0"),
            {.global = 1}, zeros<cl_int>(8),
            create<Queue>(clCreateCommandQueueWithProperties, context(), device(),
                          properties.data()));
      },
      "out-of-bounds write.*'capture at byte 16', which has 32 bytes");
}

} // namespace
} // namespace trefoil::test
