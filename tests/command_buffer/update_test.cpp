#include "command_buffer/command_buffer_test.h"

namespace trefoil::test {
namespace {

using testing::ElementsAre;

struct Update : CommandBufferTest {
  using Config = cl_mutable_dispatch_config_khr;

  cl_mutable_command_khr recordMutable(cl_kernel launched, const Range &range,
                                       const cl_command_properties_khr *properties = nullptr) {
    cl_mutable_command_khr command = nullptr;
    check(KHR(CommandNDRangeKernel)(commands, nullptr, properties, launched, 1, range.offset.data(),
                                    range.global.data(), range.local.data(), 0, nullptr, nullptr,
                                    &command));
    return command;
  }

  cl_int update(const std::vector<Config> &configs) {
    const std::vector<cl_uint> types(configs.size(), CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR);
    std::vector<const void *> pointers(configs.size());
    std::ranges::transform(configs, pointers.begin(), [](const Config &one) { return &one; });
    return KHR(UpdateMutableCommands)(commands, configs.size(), types.data(), pointers.data());
  }

  template <typename T>
  cl_int updateArgument(cl_mutable_command_khr command, cl_uint index, T value) {
    const std::array<T, 1> bytes{value};
    const cl_mutable_dispatch_arg_khr argument{index, sizeof bytes, &bytes};
    return update({{.command = command, .num_args = 1, .arg_list = &argument}});
  }

  cl_uint state() {
    return info<cl_uint>(KHR(GetCommandBufferInfo), commands, CL_COMMAND_BUFFER_STATE_KHR);
  }

  Commands commands = newCommands(queue(), CL_COMMAND_BUFFER_MUTABLE_KHR);
  Kernel kernel = appendDigit();
  Buffer<cl_uint> values = zeros<cl_uint>(4);
};

TEST_F(Update, ARunThatIsAlreadyEnqueuedKeepsItsArguments) {
  setArguments(kernel, values, cl_uint{1});
  auto *const command = recordMutable(kernel, {.global = 2});
  finalize(commands);
  const auto gate = userEvent();
  replay(commands, {gate});
  check(updateArgument(command, 1, cl_uint{2}));
  replay(commands);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  run(kernel, {.global = 1}); // The kernel object has not changed either.
  EXPECT_THAT(read(values), ElementsAre(121, 12, 0, 0));
}

TEST_F(Update, EachPartOfTheRangeChangesAlone) {
  const auto sizes = build(R"(kernel void f(global uint *v) {
    v[get_global_id(0)] = 10 * get_global_size(0) + get_local_size(0);
  })");
  setArguments(sizes, values);
  auto *const command = recordMutable(sizes, {.global = 4, .local = 2});
  finalize(commands);
  const size_t one = 1, two = 2;
  check(update({{.command = command, .global_work_size = &two}}));
  replay(commands);
  check(update({{.command = command, .global_work_offset = &two},
                {.command = command, .local_work_size = &one}}));
  replay(commands);
  EXPECT_THAT(read(values), ElementsAre(22, 22, 21, 21));
  EXPECT_EQ(
      info<size_t>(KHR(GetMutableCommandInfo), command, CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR),
      2);
}

TEST_F(Update, ALaunchBecomesEmptyAndBackWhateverItsLocalSizeMeanwhile) {
  setArguments(kernel, values, cl_uint{1});
  auto *const command = recordMutable(kernel, {.global = 4, .local = 2});
  finalize(commands);
  const size_t none = 0, two = 2;
  check(update({{.command = command, .global_work_size = &none, .local_work_size = &none}}));
  replay(commands);
  EXPECT_EQ(update({{.command = command, .global_work_size = &two}}), CL_INVALID_WORK_GROUP_SIZE);
  check(update({{.command = command, .global_work_size = &two, .local_work_size = &two}}));
  replay(commands);
  EXPECT_THAT(read(values), ElementsAre(1, 1, 0, 0));
}

TEST_F(Update, CodeThatAssumedSeparateBuffersIsReplacedWhenTheyBecomeOne) {
  const auto twice = build(R"(kernel void f(global uint *a, global uint *b) {
    size_t i = get_global_id(0);
    a[i] = 1;
    b[i] = 2;
    a[i] += 10;
  })");
  const auto other = zeros<cl_uint>(4);
  setArguments(twice, values, other);
  auto *const command = recordMutable(twice, {.global = 4});
  finalize(commands);
  check(updateArgument(command, 1, values.get()));
  replay(commands);
  EXPECT_THAT(read(values), testing::Each(12));
}

TEST_F(Update, APointerReplacesABuffer) {
  setArguments(kernel, values, cl_uint{5});
  auto *const command = recordMutable(kernel, {.global = 2});
  finalize(commands);
  std::vector<cl_uint> shared = {1, 2};
  const cl_mutable_dispatch_arg_khr argument{0, 0, shared.data()};
  check(update({{.command = command, .num_svm_args = 1, .arg_svm_list = &argument}}));
  check(waitFor(replay(commands)));
  EXPECT_THAT(shared, ElementsAre(15, 25));
}

TEST_F(Update, ABufferBecomesExecutableWithItsLastArgument) {
  auto *const command = recordMutable(kernel, {.global = 1});
  finalize(commands);
  check(updateArgument(command, 0, values.get()));
  EXPECT_EQ(state(), CL_COMMAND_BUFFER_STATE_FINALIZED_KHR);
  EXPECT_EQ(KHR(EnqueueCommandBuffer)(0, nullptr, commands, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
  check(updateArgument(command, 1, cl_uint{6}));
  EXPECT_EQ(state(), CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);
  replay(commands);
  EXPECT_THAT(read(values), ElementsAre(6, 0, 0, 0));
}

TEST_F(Update, OneRefusedChangeUndoesAllOthers) {
  setArguments(kernel, values, cl_uint{1});
  const cl_command_properties_khr onlyOffset[] = {CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR,
                                                  CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR, 0};
  auto *const free = recordMutable(kernel, {.global = 2, .local = 2});
  auto *const fixed = recordMutable(kernel, {.global = 1}, onlyOffset);
  const size_t three = 3, four = 4;
  const Config valid{.command = free, .global_work_size = &four};
  EXPECT_EQ(update({valid}), CL_INVALID_OPERATION); // Not yet finalized.
  finalize(commands);
  EXPECT_EQ(update({valid, {.command = fixed, .global_work_size = &four}}), CL_INVALID_OPERATION);
  EXPECT_EQ(update({valid, {.command = fixed, .work_dim = 2}}), CL_INVALID_OPERATION);
  EXPECT_EQ(update({valid, {.command = free, .local_work_size = &three}}),
            CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(update({valid, {.command = nullptr}}), CL_INVALID_MUTABLE_COMMAND_KHR);
  EXPECT_EQ(updateArgument(free, 1, cl_ulong{1}), CL_INVALID_ARG_SIZE);
  replay(commands);
  EXPECT_THAT(read(values), ElementsAre(11, 1, 0, 0));
}

TEST_F(Update, ACommandBelongsToItsBufferAndEndsWithIt) {
  setArguments(kernel, values, cl_uint{1});
  auto *const command = recordMutable(kernel, {.global = 1});
  auto owner = std::exchange(commands, newCommands(queue(), CL_COMMAND_BUFFER_MUTABLE_KHR));
  finalize(commands);
  EXPECT_EQ(updateArgument(command, 1, cl_uint{2}), CL_INVALID_MUTABLE_COMMAND_KHR);
  owner = {};
  EXPECT_EQ(
      KHR(GetMutableCommandInfo)(command, CL_MUTABLE_DISPATCH_KERNEL_KHR, 0, nullptr, nullptr),
      CL_INVALID_MUTABLE_COMMAND_KHR);
}

} // namespace
} // namespace trefoil::test
