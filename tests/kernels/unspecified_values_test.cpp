// A value that OpenCL leaves unspecified is still a value of its type, and harms nothing else.
#include "support/cl_test.h"
#include "tabulate.h"

#include <climits>
#include <cmath>

namespace trefoil::test {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::Ge;
using ::testing::Le;

class UnspecifiedValues : public ClTest {
protected:
  /// What `statements` leave in `result`, for numbers `x` that fit no small integer.
  static std::vector<cl_int> resultsOf(const std::string &statements) {
    auto kernel = build(R"(kernel void f(global int *out, global const float *in) {
      int i = get_global_id(0), result = -1;
      float x = in[i];)" +
                        statements + "; out[i] = result; }");
    const std::array<float, 5> large = {-70000, 70000, 1e9, -1e30, NAN};
    auto out = zeros<cl_int>(64);
    run(kernel, {.global = 64}, out,
        buffer(tabulate<float>(256, [&](int i) { return large[i % large.size()]; })));
    return read(out);
  }
};

TEST_F(UnspecifiedValues, AConversionOutOfRangeStaysWithinItsType) {
  EXPECT_THAT(resultsOf("result = (uchar)x"), Each(AllOf(Ge(0), Le(UCHAR_MAX))));
  EXPECT_THAT(resultsOf("result = convert_short(x)"), Each(AllOf(Ge(SHRT_MIN), Le(SHRT_MAX))));
  EXPECT_THAT(resultsOf("result = !(fabs(in[convert_uchar(x)]) < 70000)"), Each(1));
}

TEST_F(UnspecifiedValues, AKernelMayBranchOnAConversionOutOfRange) {
  EXPECT_THAT(resultsOf("if (i < convert_int(INFINITY)) result = 1; else result = 2"),
              Each(AllOf(Ge(1), Le(2))));
}

TEST_F(UnspecifiedValues, AKernelMayBranchOnAConstantDividedByZero) {
  for (const std::string quotient : {"5 / zero", "((int2)5 / (int2)(1, zero)).y", "INT_MIN / -1"})
    EXPECT_THAT(
        resultsOf("const int zero = 0; if (i < " + quotient + ") result = 1; else result = 2"),
        Each(AllOf(Ge(1), Le(2))));
}

TEST_F(UnspecifiedValues, AConstantDividedByZeroSpoilsNoExpressionAroundIt) {
  EXPECT_THAT(resultsOf("result = 1 + ((5 % 0) & 0)"), Each(1));
  EXPECT_THAT(resultsOf("result = (1 + (((int2)5 / (int2)(1, 0)) & 0)).y"), Each(1));
  EXPECT_THAT(resultsOf("result = INT_MIN / -1 + 1"), Each(INT_MIN + 1));
}

TEST_F(UnspecifiedValues, AnUnwrittenVariableIsZero) {
  EXPECT_THAT(resultsOf("int n; if (n == 5) out[i] = 7; else result = 1"), Each(1));
  EXPECT_THAT(resultsOf("float sum; for (int j = 0; j < 3; ++j) sum += 2; result = sum"), Each(6));
  EXPECT_THAT(resultsOf("int n; if (x == 3) n = 9; result = n"), Each(0));
  EXPECT_THAT(resultsOf("struct { int3 v; short a[4]; } s; s.a[1] = 4;"
                        "result = s.v.z + s.a[0] + s.a[1] + s.a[2 + i % 2]"),
              Each(4));
}

TEST_F(UnspecifiedValues, OnlyTheLowBitsOfAVectorSubscriptCount) {
  EXPECT_THAT(resultsOf("int4 v = (int4)(1, 2, 3, 4); result = v[6] + 10 * v[4 * i + 5]"),
              Each(23));
  EXPECT_THAT(resultsOf("int3 v = 1; v[4 * i + 7] = 5; result = v.x + v.y + 10 * v.z"), Each(52));
}

TEST_F(UnspecifiedValues, ZeroHasAsManyLeadingZerosAsBits) {
  EXPECT_THAT(resultsOf("result = __builtin_clz(x == 3) + __builtin_ctz(0)"), Each(64));
}

TEST_F(UnspecifiedValues, ACastOfAConstantSaturates) {
  EXPECT_THAT(resultsOf("result = INFINITY"), Each(INT_MAX));
  EXPECT_THAT(resultsOf("result = (uint)4294967295.0f >> 1"), Each(INT_MAX));
}

TEST_F(UnspecifiedValues, TheFourthComponentOfAThreeVectorMayReachABuiltIn) {
  for (const std::string widen : {"as_float4(three)", "(float4)(three.lo, three.hi)"}) {
    const std::string start = "float3 three = (float3)(i, 0, 7); float4 v = " + widen + ";";
    EXPECT_THAT(resultsOf(start + "float4 c; result = sincos(v, &c).y + c.y"), Each(1));
    EXPECT_THAT(resultsOf(start + "int4 q; result = remquo(v, (float4)3, &q).z + q.z"), Each(3));
  }
}

} // namespace
} // namespace trefoil::test
