#include "check_test.h"

namespace trefoil::test {
namespace {

using Alignment = CheckTest;

TEST_F(Alignment, AMisalignedVectorIsReportedAndStillRead) {
  auto kernel = build(R"(kernel void wide(global int4 *out, global const int *a, int start) {
    *out = *(global const int4 *)(a + start);
  })");
  auto out = ints(4), a = buffer<cl_int>({0, 1, 2, 3, 4, 5, 6, 7});
  EXPECT_EQ(reportsOf(kernel, {1}, out, a, 4), "");
  EXPECT_THAT(reportsOf(kernel, {1}, out, a, 1),
              isOneReport("misaligned read", "16 bytes at offset 4 of global argument 1 'a'",
                          "must be aligned to 16 bytes, but lies 4 bytes past"));
  EXPECT_THAT(read(out), ElementsAre(1, 2, 3, 4));
}

TEST_F(Alignment, EveryAddressSpaceIsChecked) {
  auto kernel = build(R"(constant uchar table[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    kernel void spaces(global uchar *a, global uint *out, local uchar *tile, int at) {
      uchar own[16];
      *(global uint *)(a + at) = 1;
      *(local uint *)(tile + at) = 2;
      *(uint *)(own + at) = 3;
      out[0] = *(constant uint *)(table + at);
      out[1] = a[at] + tile[at] + own[at];
    })");
  auto out = ints(2);
  EXPECT_EQ(reportsOf(kernel, {1}, ints(4), out, Local{16}, 4), "");
  const std::string reports = reportsOf(kernel, {1}, ints(4), out, Local{16}, 2);
  EXPECT_EQ(countOf("misaligned write in", reports), 3);
  EXPECT_THAT(reports, AllOf(HasSubstr("'a'"), HasSubstr("'tile'"), HasSubstr("private variable"),
                             HasSubstr("offset 2 of constant variable 'table'")));
  EXPECT_THAT(read(out), ElementsAre(0x05040302, 6));
}

TEST_F(Alignment, ACastOfAnArraysElementHasTheDemandOfItsNewType) {
  auto kernel = build(R"(typedef struct __attribute__((packed)) { float4 v; } Loose;
    kernel void cast(global float4 *out, int at) {
      local float one, tile[2][4];
      one = 1;
      ((local Loose *)&tile[0][at % 4 + 1])->v = one;
      *(local float4 *)&tile[0][at] = 2;
      *out = vload4(0, &tile[0][at]);
    })");
  EXPECT_EQ(reportsOf(kernel, {1}, ints(4), 4), "");
  EXPECT_THAT(reportsOf(kernel, {1}, ints(4), 2),
              isOneReport("misaligned write", "<source>:6:", "offset 8 of local variable 'tile'"));
}

TEST_F(Alignment, AFaultThatTheOptimiserCouldSeeIsKept) {
  auto kernel = build(R"(kernel void folded(global uint *out) {
    uint pair[2] = {0x04030201, 0x08070605};
    *out = *(uint *)((uchar *)pair + 1);
  })");
  auto out = ints(1);
  EXPECT_THAT(reportsOf(kernel, {1}, out), isOneReport("misaligned read", "<source>:3:"));
  EXPECT_THAT(read(out), ElementsAre(0x05040302));
}

TEST_F(Alignment, ComponentsStructsAndBuiltInFunctionsHaveTheirTypesDemands) {
  auto kernel = build(R"(typedef struct { long v[3]; } Longs;
    kernel void kinds(global uchar *a, global float *out, int by) {
      out[0] = ((global float4 *)(a + 4 * by))->y;
      *(global float3 *)(a + 4 * by) = (float3)(1, 2, 3);
      *(global Longs *)(a + 4 * by) = *(global Longs *)(a + 64);
      out[1] = vload4(0, (global float *)(a + 2 * by)).x;
      out[2] = vloada_half4(0, (global half *)(a + 4 * by)).x;
      vstorea_half3((float3)1, 1, (global half *)(a + 4 * by));
      atomic_inc((global int *)(a + 2 * by));
    })");
  EXPECT_EQ(reportsOf(kernel, {1}, ints(32), ints(3), 4), "");
  const std::string reports = reportsOf(kernel, {1}, ints(32), ints(3), 1);
  for (int line = 3; line <= 9; ++line)
    EXPECT_THAT(reports, HasSubstr(fmt::format("<source>:{}: ", line)));
  EXPECT_EQ(countOf("trefoil: misaligned", reports), 7);
}

TEST_F(Alignment, VloadPackedStructsAndAlignedBytesDemandNoMore) {
  auto kernel = build(R"(typedef struct __attribute__((packed)) { char c; int i; float4 v; } Packed;
    kernel void loose(global Packed *p, global float *f, int at) {
      p[at].i = 5;
      p[at].v.y = p[at].v.x + p[at].i;
      Packed own[2] = {p[at], p[at - 1]};
      vstore4(vload4(0, f + at) + own[at].v, 1, f + at);
      vstore3(vload_half3(1, (global half *)f + at), 3, f + at);
      uchar bytes[64];
      float4 *aligned = (float4 *)(((size_t)(bytes + at) + 15) & -16L);
      aligned[at] = 1;
      f[0] = aligned[at].z;
    })");
  EXPECT_EQ(reportsOf(kernel, {1}, ints(16), ints(16), 1), "");
}

} // namespace
} // namespace trefoil::test
