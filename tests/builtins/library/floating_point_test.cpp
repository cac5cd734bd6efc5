// The common, relational and geometric functions.
#include "elementwise.h"

#include <algorithm>
#include <cmath>

namespace trefoil::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsNan;

using Floats = ::testing::TestWithParam<std::string>;

TEST_P(Floats, BoundsAndStepsFollowTheirDefinitions) {
  const ScalarType &type = typeNamed(GetParam());
  expectExact(type, mixturesOf({-8, -0.5, 0, 0.25, 1, 2, 3, 1024}),
              {{"min(x, y)", [](const Arguments &a) { return std::min(a.x, a.y); }},
               {"max(x, y)", [](const Arguments &a) { return std::max(a.x, a.y); }},
               {"step(x, y)", [](const Arguments &a) { return a.y >= a.x; }},
               {"mix(x, y, (z - z + 1) / 4)",
                [&](const Arguments &a) { return type.rounded(a.x + (a.y - a.x) / 4); }},
               {"smoothstep(z - z, z - z + 4, x)", [&](const Arguments &a) {
                  const Number t = std::clamp<Number>(a.x / 4, 0, 1);
                  return type.rounded(t * t * (3 - 2 * t));
                }}});
}

TEST_P(Floats, ClampAndSignGiveNumbersForNaN) {
  const ScalarType &type = typeNamed(GetParam());
  expectExact(type, each(samplesOf(type)),
              {{"clamp(x, y - 2, y + 3)",
                [](const Arguments &a) { return std::fmin(std::fmax(a.x, -2), 3); }},
               {"sign(x)", [](const Arguments &a) -> Number {
                  if (std::isnan(a.x)) return 0;
                  return a.x == 0 ? a.x : std::copysign(1, a.x);
                }}});
}

TEST_P(Floats, RelationsKnowNaNAndInfinity) {
  const auto truth = [](const std::string &call) { return "convert_int$(" + call + ") & 1"; };
  expectExact(
      typeNamed(GetParam()), mixturesOf({-kInfinity, -1, -0.0, 0, 2, kInfinity, kNaN}),
      {{truth("isnotequal(x, y)"), [](const Arguments &a) { return a.x != a.y; }, "int"},
       {truth("islessgreater(x, y)"),
        [](const Arguments &a) { return std::islessgreater(a.x, a.y); }, "int"},
       {truth("isunordered(x, y)"), [](const Arguments &a) { return std::isunordered(a.x, a.y); },
        "int"},
       {truth("isfinite(x)"), [](const Arguments &a) { return std::isfinite(a.x); }, "int"},
       {truth("isnormal(x)"), [](const Arguments &a) { return std::isnormal(a.x); }, "int"}});
}

INSTANTIATE_TEST_SUITE_P(Types, Floats, ::testing::Values("half", "float", "double"),
                         parameterText);

using Relational = ClTest;

TEST_F(Relational, AnyAndAllLookAtEverySignBit) {
  auto kernel = build(R"(kernel void f(global int *out) {
    int i = get_global_id(0);
    char16 one = (char16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) == (char)i;
    out[i] = any(one) + 2 * all(~one) + 4 * any(convert_long3(one.s012)) + 8 * any(one & (char)127);
  })");
  auto out = zeros<cl_int>(17);
  run(kernel, {.global = 17}, out);
  EXPECT_THAT(read(out), ElementsAre(5, 5, 5, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2));
}

class Geometric : public ClTest {
protected:
  /// Evaluates an expression of the vector `p` for each four of `components`.
  template <typename T>
  static std::vector<T> evaluate(const std::string &expression, const std::vector<T> &components) {
    auto kernel = build("kernel void f(global T *v) { T p = v[get_global_id(0)];"
                        "v[get_global_id(0)] = " +
                            expression + "; }",
                        sizeof(T) == 4 ? "-DT=float4" : "-DT=double4");
    auto values = buffer(components);
    run(kernel, {.global = components.size() / 4}, values);
    return read(values);
  }

  template <typename T> static void expectAccurateAtEveryScale() {
    using Limits = std::numeric_limits<T>;
    std::vector<T> components;
    for (int e = Limits::min_exponent - Limits::digits; e < Limits::max_exponent - 4; ++e)
      for (const T component : {1, -2, 4, 10}) // Its length is 11.
        components.push_back(std::ldexp(component, e));

    const std::vector<T> lengths = evaluate("length(p)", components);
    const std::vector<T> directions = evaluate("normalize(p)", components);
    for (size_t i = 0; i < components.size(); ++i) {
      const T unit = components[i - i % 4];
      ASSERT_NEAR(lengths[i] / unit, 11, 22 * Limits::epsilon()) << unit;
      ASSERT_NEAR(directions[i], components[i] / unit / 11, 2 * Limits::epsilon()) << unit;
    }
  }
};

TEST_F(Geometric, FloatSquaresNeitherOverflowNorUnderflow) { expectAccurateAtEveryScale<float>(); }

TEST_F(Geometric, DoubleSquaresNeitherOverflowNorUnderflow) {
  expectAccurateAtEveryScale<double>();
}

TEST_F(Geometric, NormalizeHasItsSpecialCases) {
  EXPECT_THAT(evaluate<float>("normalize(p)", {0, 0, 0, 0, 5, -INFINITY, 0, 1, 1, NAN, 0, 0}),
              ElementsAre(0, 0, 0, 0, 0, -1, 0, 0, IsNan(), IsNan(), IsNan(), IsNan()));
  EXPECT_THAT(evaluate<float>("fast_normalize(p)", {0, 0, 0, 0, 0, 4, 0, 0}),
              ElementsAre(0, 0, 0, 0, 0, 1, 0, 0));
}

TEST_F(Geometric, CrossIsRightHandedAndDistanceEuclidean) {
  EXPECT_THAT(evaluate<float>("cross(p, (T)(0, 1, 0, 9))", {2, 0, 0, 7}), ElementsAre(0, 0, 2, 0));
  EXPECT_THAT(evaluate<double>("distance(p.xy, p.zw)", {1, 2, 4, 6}), ElementsAre(5, 5, 5, 5));
}

} // namespace
} // namespace trefoil::test
