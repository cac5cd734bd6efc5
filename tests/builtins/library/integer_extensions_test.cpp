// Bit fields, dot products and clocks.
#include "elementwise.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace trefoil::test {
namespace {

uint64_t bitsOf(Number x) {
  return x < 0 ? static_cast<uint64_t>(static_cast<int64_t>(x)) : static_cast<uint64_t>(x);
}

/// The number whose `count` bits `bitAt` gives.
Number assemble(int count, bool isSigned, const std::function<uint64_t(int)> &bitAt) {
  Number value = 0;
  for (int i = count - 1; i >= 0; --i) {
    const auto bit = static_cast<Number>(bitAt(i) & 1);
    value = 2 * value + (isSigned && i == count - 1 ? -bit : bit);
  }
  return value;
}

class BitFields : public ::testing::TestWithParam<std::string> {
protected:
  const ScalarType &type = typeNamed(GetParam());
  const bool isSigned = type.smallest < 0;

  void addCases(std::vector<Case> &cases, int offset, int count) const {
    const std::string signedName = type.name.substr(isSigned ? 0 : 1);
    for (const bool extendsSign : {false, true})
      cases.push_back({fmt::format("bitfield_extract_{}signed(x, {}, {})", extendsSign ? "" : "un",
                                   offset, count),
                       [=](const Arguments &a) {
                         return assemble(count, extendsSign,
                                         [&](int i) { return bitsOf(a.x) >> (offset + i); });
                       },
                       extendsSign ? signedName : "u" + signedName});
    cases.push_back({fmt::format("bitfield_insert(x, y, {}, {})", offset, count),
                     [=, this](const Arguments &a) {
                       return assemble(type.bits, isSigned, [&](int i) {
                         return i >= offset && i < offset + count ? bitsOf(a.y) >> (i - offset)
                                                                  : bitsOf(a.x) >> i;
                       });
                     }});
  }

  void expectOnSamples(const std::vector<Case> &cases) const {
    std::vector<Arguments> arguments = mixturesOf(samplesOf(type));
    arguments.resize(300);
    expectExact(type, arguments, cases);
  }
};

TEST_P(BitFields, MayBeEmptyOrWholeOrAtEitherEnd) {
  std::vector<Case> cases;
  for (const auto &[offset, count] :
       {std::pair{0, 0}, {type.bits, 0}, {0, type.bits}, {0, 1}, {2, 5}, {3, type.bits - 3}})
    addCases(cases, offset, count);
  expectOnSamples(cases);
}

TEST_P(BitFields, ReverseTheWholeType) {
  expectOnSamples({{"bit_reverse(x)", [this](const Arguments &a) {
                      return assemble(type.bits, isSigned,
                                      [&](int i) { return bitsOf(a.x) >> (type.bits - 1 - i); });
                    }}});
}

INSTANTIATE_TEST_SUITE_P(Types, BitFields, ::testing::Values("char", "ushort", "int", "ulong"),
                         parameterText);

class DotProducts : public ClTest, public ::testing::WithParamInterface<std::string> {};

TEST_P(DotProducts, ExtendEachOperandByItsSignAndSaturateTheSum) {
  const std::string &signs = GetParam();
  const ScalarType &result = typeNamed(signs == "uu" ? "uint" : "int");
  auto kernel =
      build(fmt::format(R"(kernel void f(global uint *as, global uint *bs, global long *sums,
                                                   global long4 *out) {{
    size_t i = get_global_id(0);
    uint a = as[i], b = bs[i];
    {0} sum = sums[i];
    out[i] = (long4)(dot(as_{2}(a), as_{3}(b)), dot_4x8packed_{1}_{0}(a, b),
                     dot_acc_sat(as_{2}(a), as_{3}(b), sum), dot_acc_sat_4x8packed_{1}_{0}(a, b, sum));
  }})",
                        result.name, signs, signs[0] == 'u' ? "uchar4" : "char4",
                        signs[1] == 'u' ? "uchar4" : "char4"));

  const auto byteOf = [](cl_uint word, int index, char sign) {
    return assemble(8, sign == 's', [&](int i) { return word >> (8 * index + i); });
  };
  const std::array<cl_uint, 5> words = {0, 0xffffffff, 0x80808080, 0x7f7f7f7f, 0x01fe837c};
  std::vector<cl_uint> as, bs;
  std::vector<cl_long> sums, expected;
  for (const cl_uint a : words)
    for (const cl_uint b : words)
      for (const Number sum : {result.smallest + 300, Number(7), result.largest - 300}) {
        as.push_back(a);
        bs.push_back(b);
        sums.push_back(static_cast<cl_long>(sum));
        Number dot = 0;
        for (int i = 0; i < 4; ++i)
          dot += byteOf(a, i, signs[0]) * byteOf(b, i, signs[1]);
        for (const Number value : {dot, std::clamp(dot + sum, result.smallest, result.largest)})
          expected.insert(expected.end(), 2, static_cast<cl_long>(value));
      }
  auto out = zeros<cl_long>(expected.size());
  run(kernel, {.global = as.size()}, buffer(as), buffer(bs), buffer(sums), out);
  EXPECT_EQ(read(out), expected);
}

INSTANTIATE_TEST_SUITE_P(Signs, DotProducts, ::testing::Values("uu", "ss", "us", "su"),
                         parameterText);

using Clocks = ClTest;

TEST_F(Clocks, AreReadAnewEachTime) {
  auto kernel = build(R"(kernel void f(global ulong *times, int rounds) {
    times += get_global_id(0) * (rounds + 2);
    ulong first = clock_read_work_group();
    for (int i = 1; i <= rounds; ++i)
      times[i] = clock_read_sub_group();
    barrier(CLK_LOCAL_MEM_FENCE);
    uint2 last = clock_read_hilo_device();
    times[0] = first;
    times[rounds + 1] = upsample(last.hi, last.lo);
  })");
  constexpr cl_int kRounds = 1000;
  constexpr size_t kItems = 40;
  auto out = zeros<cl_ulong>(kItems * (kRounds + 2));
  run(kernel, {.global = kItems, .local = kItems}, out, kRounds);
  const std::vector<cl_ulong> times = read(out);
  for (auto item = times.begin(); item != times.end(); item += kRounds + 2) {
    ASSERT_TRUE(std::is_sorted(item, item + kRounds + 2));
    ASSERT_LT(item[1], item[kRounds]);
  }
}

} // namespace
} // namespace trefoil::test
