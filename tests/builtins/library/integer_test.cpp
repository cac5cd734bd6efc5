#include "elementwise.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace trefoil::test {
namespace {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

Wide wide(Number value) { return static_cast<Wide>(value); }

class Integers : public ::testing::TestWithParam<std::string> {
protected:
  static const ScalarType &type() { return typeNamed(GetParam()); }
  static std::string unsignedName() { return type().smallest < 0 ? "u" + GetParam() : GetParam(); }

  static std::uint64_t bitsOf(Wide value) { return value & (~0ULL >> (64 - type().bits)); }
  static Number wrapped(Wide value) {
    const Number bits = bitsOf(value);
    return bits > type().largest ? bits - std::ldexp(Number(1), type().bits) : bits;
  }
  static Number saturated(Number value) {
    return std::clamp(value, type().smallest, type().largest);
  }
  /// Exact but for its sign, if both factors are large values of ulong.
  static Wide product(const Arguments &a) {
    return static_cast<Wide>(static_cast<UnsignedWide>(wide(a.x)) * wide(a.y));
  }

  static void expectOnSamples(const std::vector<Case> &cases) {
    expectExact(type(), mixturesOf(samplesOf(type())), cases);
  }
};

TEST_P(Integers, SumsAndDifferencesDoNotOverflow) {
  expectOnSamples({
      {"add_sat(x, y)", [](const Arguments &a) { return saturated(a.x + a.y); }},
      {"sub_sat(x, y)", [](const Arguments &a) { return saturated(a.x - a.y); }},
      {"hadd(x, y)", [](const Arguments &a) { return Number((wide(a.x) + wide(a.y)) >> 1); }},
      {"rhadd(x, y)", [](const Arguments &a) { return Number((wide(a.x) + wide(a.y) + 1) >> 1); }},
      {"abs(x)", [](const Arguments &a) { return std::abs(a.x); }, unsignedName()},
      {"abs_diff(x, y)", [](const Arguments &a) { return std::abs(a.x - a.y); }, unsignedName()},
  });
}

TEST_P(Integers, ProductsKeepTheirHighHalf) {
  expectOnSamples({
      {"mul_hi(x, y)", [](const Arguments &a) { return wrapped(product(a) >> type().bits); }},
      {"mad_hi(x, y, z)",
       [](const Arguments &a) { return wrapped((product(a) >> type().bits) + wide(a.z)); }},
      {"mad_sat(x, y, z)",
       [](const Arguments &a) {
         const bool isHuge = std::abs(a.x * a.y) > 0x1p100;
         return saturated(isHuge ? a.x * a.y : Number(product(a) + wide(a.z)));
       }},
  });
}

TEST_P(Integers, BitsAreCountedAndRotatedWithinTheType) {
  expectOnSamples({
      {"popcount(x)", [](const Arguments &a) { return std::popcount(bitsOf(wide(a.x))); }},
      {"clz(x)",
       [](const Arguments &a) { return type().bits - std::bit_width(bitsOf(wide(a.x))); }},
      {"ctz(x)",
       [](const Arguments &a) {
         return std::min(std::countr_zero(bitsOf(wide(a.x))), type().bits);
       }},
      {"rotate(x, y)",
       [](const Arguments &a) {
         const Wide shifted = Wide(bitsOf(wide(a.x))) << (bitsOf(wide(a.y)) % type().bits);
         return wrapped(shifted | shifted >> type().bits);
       }},
  });
}

INSTANTIATE_TEST_SUITE_P(Types, Integers, ::testing::ValuesIn(integerTypeNames()), parameterText);

TEST(Integers24, ProductsWrapAt32Bits) {
  const auto low32 = [](Number value) { return static_cast<std::int32_t>(wide(value)); };
  expectExact(typeNamed("int"), mixturesOf({0, 1, -1, 77, -4097, 0x7fffff, -0x800000}),
              {{"mul24(x, y)", [&](const Arguments &a) { return low32(a.x * a.y); }},
               {"mad24(x, y, z)", [&](const Arguments &a) { return low32(a.x * a.y + a.z); }}});
}

} // namespace
} // namespace trefoil::test
