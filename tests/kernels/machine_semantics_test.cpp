// Overflow and misaligned accesses, which OpenCL C leaves undefined and processors do not.
#include "support/cl_test.h"
#include "tabulate.h"

#include <cstring>

namespace trefoil::test {
namespace {

using MachineSemantics = ClTest;

TEST_F(MachineSemantics, SignedOverflowWraps) {
  auto kernel = build(R"(kernel void f(global long *out) {
    int id = get_global_id(0), hash = id * 1103515245 + 12345, top = INT_MAX - 2 + id % 4;
    out[id] = (long)hash + (hash & 0x7fffffff) % 1000 + (hash < 0) + 2 * (top + 1 < top) +
              mad24(id, 0x7fffff, INT_MAX) / 4;
  })");
  constexpr size_t kItems = 4096;
  auto out = zeros<cl_long>(kItems);
  run(kernel, {.global = kItems}, out);
  EXPECT_EQ(read(out), tabulate<cl_long>(kItems, [](unsigned id) {
              const auto hash = int(id * 1103515245 + 12345);
              return cl_long{hash} + (hash & 0x7fffffff) % 1000 + (hash < 0) + 2 * (id % 4 == 2) +
                     int(id * 0x7fffff + INT_MAX) / 4;
            }));
}

TEST_F(MachineSemantics, AnAccessMayHaveAnyAlignmentInEverySpace) {
  constexpr int kItems = 32, kBytes = 160;
  const auto bytes = tabulate<cl_uchar>(kItems * kBytes, [](int i) { return i * 7 + i / 251; });
  for (const auto &[type, size] :
       {std::pair{"ushort", 2}, {"uint", 4}, {"ulong", 8}, {"uint4", 16}, {"uint16", 64}}) {
    auto kernel = build(R"(kernel void f(global uchar *out, constant uchar *in, int shift) {
      local uchar shared[32 * 160];
      uint words[40];
      int id = get_global_id(0), start = id * 160, own = shift + id % 3;
      for (int i = 0; i < 40; i++) words[i] = 0;
      *(local T *)(shared + start + shift) = *(constant T *)(in + start + own);
      barrier(CLK_LOCAL_MEM_FENCE);
      *(T *)((uchar *)words + own) = *(local T *)(shared + start + shift);
      for (int i = 0; i < 20; i++) ((global uint *)(out + start))[i] = words[i];
      *(global T *)(out + start + 80 + shift) = *(T *)((uchar *)words + own);
    })",
                        std::string("-DT=") + type);
    for (const int shift : {1, 4}) {
      auto out = zeros<cl_uchar>(bytes.size());
      run(kernel, {.global = kItems, .local = kItems}, out, buffer(bytes), shift);
      std::vector<cl_uchar> expected(bytes.size());
      for (int id = 0; id < kItems; ++id) {
        const int start = id * kBytes, own = start + shift + id % 3;
        for (const int to : {own, start + 80 + shift})
          std::memcpy(&expected[to], &bytes[own], size);
      }
      EXPECT_EQ(read(out), expected) << type << " at " << shift;
    }
  }
}

TEST_F(MachineSemantics, AReadJustOutsideAPrivateArrayMayBeDiscarded) {
  auto kernel = build(R"(kernel void f(global int *values) {
    int rows[2][1024], me = get_global_id(0), row = values[me] % 2;
    for (int i = 0; i < 2048; i++) rows[i / 1024][i % 1024] = i;
    values[me] = rows[row - 1][me] * values[64 + row] + rows[row + 1][1023 - me] * values[65 - row];
  })");
  auto values = buffer(tabulate(66, [](int i) { return i % 64; }));
  run(kernel, {.global = 64, .local = 64}, values);
  EXPECT_EQ(read(values), tabulate(66, [](int i) {
              return i >= 64 ? i - 64 : i % 2 ? i : 2047 - i;
            }));
}

TEST_F(MachineSemantics, AWideSubGroupMayHaveGigabytesOfPrivateMemory) {
  auto kernel = build(R"(__attribute__((intel_reqd_sub_group_size(64)))
    kernel void f(global int *places) {
      int table[10000000], me = get_global_id(0);
      table[places[me]] = me;
      table[places[me] - 9000000] = -1;
      places[me] = sub_group_shuffle(table[places[64 + me]], me);
    })",
                      "-cl-std=CL3.0");
  const auto far = [](int i) { return 9999000 + 7 * (i % 64); };
  auto places = buffer(tabulate(128, far));
  run(kernel, {.global = 64, .local = 64}, places);
  EXPECT_EQ(read(places), tabulate(128, [&](int i) { return i < 64 ? i : far(i); }));
}

} // namespace
} // namespace trefoil::test
