#include "support/host_test.h"

#include <algorithm>
#include <numeric>

namespace trefoil::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

constexpr const char *kKernels = R"(
kernel void put(write_only pipe int p, global int *results) {
  int value = get_global_id(0);
  results[get_global_id(0) - get_global_offset(0)] = write_pipe(p, &value);
}
kernel void take(read_only pipe int p, global int *values) {
  int value = -1;
  read_pipe(p, &value);
  values[get_global_id(0)] = value;
}
kernel void count(read_only pipe int p, global uint *counts) {
  counts[0] = get_pipe_num_packets(p);
  counts[1] = get_pipe_max_packets(p);
}

// Each run of packets counts up from a multiple of its length.
#define RUNS(scope, length, member)                                                               \
  kernel void put_##scope(write_only pipe int p) {                                                \
    reserve_id_t id = scope##_reserve_write_pipe(p, length);                                      \
    if (!is_valid_reserve_id(id)) return;                                                         \
    int value = get_global_id(0);                                                                 \
    write_pipe(p, id, member, &value);                                                            \
    scope##_commit_write_pipe(p, id);                                                             \
  }                                                                                               \
  kernel void take_##scope(read_only pipe int p, global int *values) {                            \
    reserve_id_t id = scope##_reserve_read_pipe(p, length);                                       \
    if (!is_valid_reserve_id(id)) return;                                                         \
    read_pipe(p, id, member, values + get_global_id(0));                                          \
    scope##_commit_read_pipe(p, id);                                                              \
  }
RUNS(work_group, get_local_size(0), get_local_id(0))
RUNS(sub_group, get_sub_group_size(), get_sub_group_local_id())
)";

std::vector<cl_int> upTo(size_t count) {
  std::vector<cl_int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

std::vector<cl_int> sorted(std::vector<cl_int> values) {
  std::ranges::sort(values);
  return values;
}

class Pipes : public HostTest {
protected:
  static Kernel named(const std::string &name) {
    static const Program program = buildProgram(kKernels, "-cl-std=CL3.0");
    return kernelNamed(program, name);
  }
  static Memory pipe(cl_uint capacity, cl_uint packetBytes = sizeof(cl_int)) {
    return create<Memory>(clCreatePipe, context(), 0, packetBytes, capacity, nullptr);
  }
  static std::vector<cl_int> put(const Memory &pipe, size_t count, size_t first = 0) {
    const auto results = zeros<cl_int>(count);
    run(named("put"), {.global = count, .offset = first}, pipe, results);
    return read(results);
  }
  static std::vector<cl_int> take(const Memory &pipe, size_t count) {
    const auto values = zeros<cl_int>(count);
    run(named("take"), {.global = count}, pipe, values);
    return read(values);
  }
  static std::vector<cl_uint> countOf(const Memory &pipe) {
    const auto counts = zeros<cl_uint>(2);
    run(named("count"), {.global = 1}, pipe, counts);
    return read(counts);
  }
};

TEST_F(Pipes, APipeDescribesItself) {
  const Memory p = pipe(100, 12);
  EXPECT_EQ(info<cl_uint>(clGetPipeInfo, p, CL_PIPE_PACKET_SIZE), 12);
  EXPECT_EQ(info<cl_uint>(clGetPipeInfo, p, CL_PIPE_MAX_PACKETS), 100);
  EXPECT_EQ(info<cl_mem_object_type>(clGetMemObjectInfo, p, CL_MEM_TYPE), CL_MEM_OBJECT_PIPE);
  EXPECT_EQ(info<cl_mem_flags>(clGetMemObjectInfo, p, CL_MEM_FLAGS),
            CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS);
}

TEST_F(Pipes, BadSizesAndFlagsAreRefused) {
  const auto largest = info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_PIPE_MAX_PACKET_SIZE);
  EXPECT_EQ(refusal(clCreatePipe, context(), 0, 0, 4, nullptr), CL_INVALID_PIPE_SIZE);
  EXPECT_EQ(refusal(clCreatePipe, context(), 0, 4, 0, nullptr), CL_INVALID_PIPE_SIZE);
  EXPECT_EQ(refusal(clCreatePipe, context(), 0, largest + 1, 4, nullptr), CL_INVALID_PIPE_SIZE);
  EXPECT_EQ(refusal(clCreatePipe, context(), CL_MEM_READ_ONLY, 4, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(clCreatePipe, context(), 0, largest, CL_UINT_MAX, nullptr),
            CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

TEST_F(Pipes, PipesAndBuffersCannotStandForEachOther) {
  const Memory p = pipe(4), plain = zeros<cl_int>(4);
  const Kernel kernel = named("put");
  const std::array<cl_mem, 2> swapped{plain, p};
  for (cl_uint index : {0, 1})
    EXPECT_EQ(clSetKernelArg(kernel, index, sizeof(cl_mem), &swapped[index]),
              CL_INVALID_MEM_OBJECT);
  cl_uint word = 0;
  EXPECT_EQ(clGetPipeInfo(plain, CL_PIPE_MAX_PACKETS, 4, &word, nullptr), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clEnqueueFillBuffer(queue(), p, &word, 4, 0, 4, 0, nullptr, nullptr),
            CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clGetImageInfo(p, CL_IMAGE_WIDTH, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
}

TEST_F(Pipes, AFullPipeRefusesWritesAndAnEmptyOneReads) {
  const Memory p = pipe(37);
  EXPECT_EQ(std::ranges::count(put(p, 100), 0), 37);
  EXPECT_THAT(countOf(p), ElementsAre(37, 37));
  EXPECT_EQ(std::ranges::count(take(p, 100), -1), 63);
  EXPECT_THAT(countOf(p), ElementsAre(0, 37));
}

TEST_F(Pipes, PacketsKeepTheirOrderAroundTheRing) {
  const Memory p = pipe(3);
  put(p, 1);
  for (cl_int next = 1; next < 10; ++next) {
    put(p, 1, next);
    EXPECT_THAT(take(p, 1), ElementsAre(next - 1));
  }
}

TEST_F(Pipes, APacketThatIsTooLargeIsNotWritten) {
  const Memory p = pipe(8, 2);
  EXPECT_THAT(put(p, 8), Each(-1));
}

TEST_F(Pipes, GroupsAndSubGroupsMoveUnbrokenRuns) {
  for (const auto &[scope, length] : {std::pair{"work_group", 64}, {"sub_group", 16}}) {
    const Memory p = pipe(1024 + 7);
    put(p, 100); // The runs then wrap around the ring.
    take(p, 100);
    const auto values = zeros<cl_int>(1024);
    run(named(std::string("put_") + scope), {.global = 1024, .local = 64}, p);
    run(named(std::string("take_") + scope), {.global = 1024, .local = 64}, p, values);
    const std::vector<cl_int> taken = read(values);
    EXPECT_EQ(sorted(taken), upTo(1024)) << scope;
    for (int index = 0; index < 1024; ++index)
      ASSERT_EQ(taken[index], taken[index - index % length] + index % length) << scope;
  }
}

TEST_F(Pipes, SomeSubGroupsOfAGroupMayReserveAlone) {
  const Kernel kernel = build(R"(kernel void f(write_only pipe int p) {
    if (get_sub_group_id() % 2) return;
    reserve_id_t id = sub_group_reserve_write_pipe(p, get_sub_group_size());
    int value = get_sub_group_id() / 2 * get_max_sub_group_size() + get_sub_group_local_id();
    write_pipe(p, id, get_sub_group_local_id(), &value);
    sub_group_commit_write_pipe(p, id);
  })",
                              "-cl-std=CL3.0");
  const Memory p = pipe(100);
  run(kernel, {.global = 69, .local = 69}, p); // Sub-groups 0 and 2 of 16, and 4 of 5.
  EXPECT_THAT(countOf(p), ElementsAre(37, 100));
  EXPECT_EQ(sorted(take(p, 37)), upTo(37));
}

TEST_F(Pipes, ARunThatIsCommittedEarlyWaitsForThoseBeforeIt) {
  const Kernel kernel = build(R"(kernel void f(write_only pipe int p, global uint *seen) {
    reserve_id_t ids[3];
    for (int i = 0; i < 6; ++i) {
      if (i % 2 == 0) ids[i / 2] = reserve_write_pipe(p, 2);
      write_pipe(p, ids[i / 2], i % 2, &i);
    }
    for (int i = 2; i >= 0; --i) {
      commit_write_pipe(p, ids[i]);
      seen[i] = get_pipe_num_packets(p);
    }
    int value = 9;
    seen[3] = is_valid_reserve_id(reserve_write_pipe(p, 2)) || is_valid_reserve_id(CLK_NULL_RESERVE_ID);
    seen[4] = write_pipe(p, CLK_NULL_RESERVE_ID, 0, &value) < 0;
  })",
                              "-cl-std=CL2.0");
  const Memory p = pipe(7);
  const auto seen = zeros<cl_uint>(5);
  for (int lap = 0; lap < 4; ++lap) {
    run(kernel, {.global = 1}, p, seen);
    EXPECT_THAT(read(seen), ElementsAre(6, 0, 0, 0, 1));
    for (cl_int expected = 0; expected < 6; ++expected)
      EXPECT_THAT(take(p, 1), ElementsAre(expected));
  }
}

TEST_F(Pipes, StructsPassWhole) {
  const Program program = buildProgram(R"(
    typedef struct { char tag; float4 position; long weights[5]; } Item;
    kernel void put(write_only pipe Item p) {
      int i = get_global_id(0);
      Item item = {i, (float4)i, {0, 0, 0, 0, i}};
      reserve_id_t id = reserve_write_pipe(p, 1);
      write_pipe(p, id, 0, &item);
      commit_write_pipe(p, id);
    }
    kernel void take(read_only pipe Item p, global int *sums) {
      Item item;
      if (read_pipe(p, &item) == 0) sums[item.tag] = (item.position.w + item.weights[4]) / 2;
    })",
                                       "-cl-std=CL2.0");
  const Memory p = pipe(50, 80);
  const auto sums = zeros<cl_int>(50);
  run(kernelNamed(program, "put"), {.global = 50}, p);
  run(kernelNamed(program, "take"), {.global = 50}, p, sums);
  EXPECT_EQ(read(sums), upTo(50));
}

TEST_F(Pipes, ProducersAndConsumersOnAllThreadsLoseNothing) {
  // Both ends of one pipe, so that every thread is producer and consumer at once.
  const Kernel kernel = build(R"(
    kernel void f(write_only pipe int in, read_only pipe int out, global int *seen) {
      int value = get_global_id(0);
      reserve_id_t id = reserve_write_pipe(in, 1);
      if (is_valid_reserve_id(id)) {
        write_pipe(in, id, 0, &value);
        commit_write_pipe(in, id);
      } else {
        atomic_inc(seen + value);
      }
      if (read_pipe(out, &value) == 0) atomic_inc(seen + value);
    })",
                              "-cl-std=CL2.0");
  constexpr size_t kItems = 1 << 19;
  const Memory p = pipe(41);
  const auto seen = zeros<cl_int>(kItems);
  run(kernel, {.global = kItems}, p, p, seen);
  std::vector<cl_int> counts = read(seen);
  for (cl_int left : take(p, 41))
    if (left >= 0) ++counts[left];
  EXPECT_EQ(std::ranges::count(counts, 1), kItems);
}

TEST_F(Pipes, WorkItemsThatRetryDoNotWaitForEachOther) {
  const Kernel kernel = build(R"(
    kernel void f(write_only pipe int in, read_only pipe int out, global int *seen) {
      int value = get_global_id(0);
      reserve_id_t id;
      do id = reserve_write_pipe(in, 1); while (!is_valid_reserve_id(id));
      write_pipe(in, id, 0, &value);
      commit_write_pipe(in, id);
      while (read_pipe(out, &value) != 0) {}
      seen[value] = value;
    })",
                              "-cl-std=CL2.0");
  const Memory p = pipe(2);
  const auto seen = zeros<cl_int>(64);
  run(kernel, {.global = 64, .local = 64}, p, p, seen);
  EXPECT_EQ(read(seen), upTo(64));
}

} // namespace
} // namespace trefoil::test
