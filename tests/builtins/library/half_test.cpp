// What is particular to half. The tests of the other floating-point types run on it too.
#include "elementwise.h"

#include <algorithm>
#include <cmath>

namespace trefoil::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

const ScalarType &half() { return typeNamed("half"); }
Number toHalf(Number x) { return half().rounded(x); }

TEST(Half, EachOperatorRoundsItsResult) {
  Numbers values;
  std::ranges::copy_if(everyHalf(), std::back_inserter(values),
                       [](Number x) { return std::abs(x) < 300; });
  expectExact(
      half(), mixturesOf(values),
      {{"x / y", [](const Arguments &a) { return toHalf(a.x / a.y); }},
       {"x *= y, x - z", [](const Arguments &a) { return toHalf(toHalf(a.x * a.y) - a.z); }},
       {"x + y + z", [](const Arguments &a) { return toHalf(toHalf(a.x + a.y) + a.z); }}});
}

TEST(Half, AContractionIsComputedInFloatEvenIfItBecomesConstant) {
  // Unfused, the first result would be 0. Exactly fused, the second would be 3074.
  expectExact(half(), {{1 + 0x1p-10, 1 + 0x1p-10, 1 + 0x1p-9}, {1025, 3, 0x1p-24}},
              {{"x * y - z", [](const Arguments &a) { return a.y == 3 ? 3076 : 0x1p-20; }},
               {"x = 1025 + get_global_offset(0), x * 3 - 0x1p-24h",
                [](const Arguments &) { return 3076; }}});
}

TEST(Half, FmaRoundsOnceBesideATie) {
  // The products are ties, and the addends too small to show in a float.
  std::vector<Arguments> arguments;
  for (int odd = 1025; odd < 1365; odd += 2)
    for (const Number addend : {-0x1p-24, 0.0, 0x1p-24})
      for (const Number factor : {-3, 3})
        arguments.push_back({Number(odd), factor, addend});
  expectExact(half(), arguments,
              {{"fma(x, y, z)", [](const Arguments &a) { return toHalf(a.x * a.y + a.z); }}});
}

TEST(Half, NextafterReachesEachNeighbour) {
  const Numbers halves = everyHalf();
  std::vector<Arguments> arguments = {{kNaN, 1, kNaN}, {1, kNaN, kNaN}, {0, -0.0, -0.0}};
  for (size_t i = 0; std::isfinite(halves[i]); ++i)
    for (const Number sign : {-1, 1}) {
      arguments.push_back({sign * halves[i], sign * kInfinity, sign * halves[i + 1]});
      arguments.push_back({sign * halves[i + 1], -sign, sign * halves[i]});
    }
  expectExact(half(), arguments, {{"nextafter(x, y)", [](const Arguments &a) { return a.z; }}});
}

TEST(Half, FractStaysBelowOne) {
  expectExact(half(), each(everyHalf()), {{"fract(x, &y)", [](const Arguments &a) {
                                             if (a.x == 0 || std::isinf(a.x))
                                               return std::copysign(Number(0), a.x);
                                             return std::min<Number>(toHalf(a.x - std::floor(a.x)),
                                                                     1 - 0x1p-11);
                                           }}});
}

TEST(Half, EveryValueIsClassified) {
  expectExact(
      half(), each(everyHalf()),
      {{"convert_int$(isnormal(x)) & 1",
        [](const Arguments &a) { return std::isfinite(a.x) && std::abs(a.x) >= 0x1p-14; }, "int"},
       {"convert_int$(isinf(x)) & 1", [](const Arguments &a) { return std::isinf(a.x); }, "int"},
       {"select(y, y + 1, convert_short$(signbit(x)))",
        [](const Arguments &a) { return std::signbit(a.x); }},
       {"bitselect(y + 2, x, -y)", [](const Arguments &a) { return std::copysign(2, a.x); }}});
}

class HalfVectors : public ClTest {
protected:
  static std::vector<float> evaluate(const std::string &expression, const std::vector<float> &p) {
    auto kernel = build(R"(
      #pragma OPENCL EXTENSION cl_khr_fp16 : enable
      kernel void f(global float4 *v) {
        half4 p = convert_half4(*v);
        *v = convert_float4((half4)()" +
                        expression + ")); }");
    auto values = buffer(p);
    run(kernel, {.global = 1}, values);
    return read(values);
  }
};

TEST_F(HalfVectors, SquaresNeitherOverflowNorUnderflow) {
  EXPECT_THAT(evaluate("length(p)", {1000, -2000, 4000, 10000}), Each(11000));
  EXPECT_THAT(evaluate("distance(p.xy, p.zw)", {0x3p-24, 0, 0, 0x4p-24}), Each(0x5p-24));
  EXPECT_THAT(evaluate("normalize(p)", {6e4, -6e4, 6e4, 6e4}), ElementsAre(0.5, -0.5, 0.5, 0.5));
  EXPECT_THAT(evaluate("dot(p.xy, p.zw)", {512, -512, 513, 512}), Each(512));
}

TEST_F(HalfVectors, ShufflesMoveComponents) {
  EXPECT_THAT(evaluate("shuffle2(p, -p, (ushort4)(7, 0, 10, 5))", {1, 2, 3, 4}),
              ElementsAre(-4, 1, 3, -2));
}

} // namespace
} // namespace trefoil::test
