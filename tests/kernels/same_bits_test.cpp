// A result does not depend on whether the compiler knows the operands, nor on lanes.
#include "support/cl_test.h"
#include "tabulate.h"

#include <bit>
#include <cmath>
#include <limits>

namespace trefoil::test {
namespace {

using ::testing::Each;

template <typename T> cl_long saturated(double x) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(x)) return 0;
  if (x <= static_cast<double>(Limits::min())) return Limits::min();
  return static_cast<cl_long>(x >= static_cast<double>(Limits::max()) ? Limits::max()
                                                                      : static_cast<T>(x));
}

std::string literal(double x) { return fmt::format("as_double({}UL)", std::bit_cast<cl_ulong>(x)); }

class SameBits : public ClTest {
protected:
  /// The values of `expressions` for each `x`, which is first loaded in lanes and then a constant.
  static std::vector<cl_long> evaluate(const std::string &type, const std::vector<double> &inputs,
                                       const std::vector<std::string> &expressions) {
    std::string source = fmt::format("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                                     "typedef {0} T; typedef {0}4 T4;"
                                     "void compute(global long *out, T x) {{",
                                     type);
    for (const std::string &expression : expressions)
      source += "*out++ = " + expression + ";";
    source +=
        fmt::format("}} kernel void f(global long *out, global long *folded, global double *in) {{"
                    "int i = get_global_id(0); compute(out + i * {}, in[i]); if (i) return;",
                    expressions.size());
    for (size_t i = 0; i < inputs.size(); ++i)
      source +=
          fmt::format("compute(folded + {}, {});", i * expressions.size(), literal(inputs[i]));

    const size_t count = inputs.size() * expressions.size();
    auto out = zeros<cl_long>(count), folded = zeros<cl_long>(count);
    run(build(source + "}"), {.global = inputs.size()}, out, folded, buffer(inputs));
    EXPECT_EQ(read(out), read(folded)) << type;
    return read(out);
  }

  /// out[0] of launches that assume `n`, and of launches that do not.
  static std::vector<cl_uint> bitsInEachVariant(const std::string &expression, cl_int n) {
    auto kernel = build(R"(kernel void f(global float *out, global const float *table, int n) {
      int i = get_global_id(0);
      float x = table[i % n];
      out[i] = )" + expression +
                        "; }");
    constexpr size_t kLarge = 1 << 20;
    auto out = zeros<cl_uint>(kLarge);
    auto table = buffer(std::vector<float>(n + 1, -99.9F));
    std::vector<cl_uint> bits;
    for (auto [size, argument] :
         {std::pair(size_t{64}, n), {kLarge, n}, {64, n + 1}, {kLarge, n}}) {
      run(kernel, {.global = size}, out, table, argument);
      if (argument == n) bits.push_back(read(out)[0]);
    }
    return bits;
  }
};

TEST_F(SameBits, CastsAndConversionsSaturate) {
  std::vector<std::string> casts;
  for (const char *type : {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"})
    for (const char *form : {"({})x", "convert_{}4((T4)x).z"})
      casts.push_back(fmt::format(fmt::runtime(form), type));
  for (const std::string type : {"half", "float", "double"}) {
    std::vector<double> inputs = {NAN, INFINITY, -INFINITY, -0.75, -1, 127.5, 256, -129, 49152};
    if (type != "half")
      inputs.insert(inputs.end(), {0x1p31 - 128, 0x1p31, -0x1p32, 0x1p32, 0x1p63, -0x1p63, 0x1p64});
    std::vector<cl_long> expected;
    for (double x : inputs)
      for (cl_long value : {saturated<int8_t>(x), saturated<uint8_t>(x), saturated<int16_t>(x),
                            saturated<uint16_t>(x), saturated<int32_t>(x), saturated<uint32_t>(x),
                            saturated<int64_t>(x), saturated<uint64_t>(x)})
        expected.insert(expected.end(), 2, value);
    EXPECT_EQ(evaluate(type, inputs, casts), expected) << type;
  }
}

TEST_F(SameBits, TheLesserOrGreaterOfTwoZerosIsTheSecond) {
  for (const char *type : {"half", "float", "double"})
    EXPECT_THAT(
        evaluate(type, {0.0, -0.0},
                 {"signbit(fmin(-x, x)) == signbit(x)", "signbit(fmax(-x, x)) == signbit(x)",
                  "!signbit(fmin(x, (T)0))", "signbit(fmax((T)0, x)) == signbit(x)",
                  "fmin(x + 1, (T)NAN) == 1", "fmax((T)NAN, x + 1) == 1"}),
        Each(1));
}

TEST_F(SameBits, MathGivesTheSameForALiteralAsForALoadedValue) {
  std::vector<std::string> calls;
  for (const char *call : {"exp(x)", "log(x)", "sin(x)", "atan(x)", "rsqrt(x)", "pow(x, x)",
                           "erf(x)", "x * x - 0.3f", "ldexp(x, -140)", "native_log2((float)x)"})
    calls.push_back(fmt::format("as_long((double)({}))", call));
  const auto inputs = tabulate<double>(12, [](int i) { return 0.1 + 0.437 * i; });
  for (const char *type : {"float", "double"})
    EXPECT_THAT(evaluate(type, inputs, calls), Each(testing::Ne(0)));
}

TEST_F(SameBits, AnArgumentThatBecomesAConstantChangesNoResult) {
  for (const char *expression : {"n * 0.1f + x", "mad((float)n, 0.1f, x)", "(int)(n * 1e9f)",
                                 "convert_uchar((float)-n)", "fmax(x * 0, (float)(n - 999))"}) {
    const std::vector<cl_uint> bits = bitsInEachVariant(expression, 999);
    EXPECT_THAT(bits, Each(bits[0])) << expression;
  }
}

} // namespace
} // namespace trefoil::test
