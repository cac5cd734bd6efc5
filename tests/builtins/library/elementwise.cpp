#include "elementwise.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>
#include <regex>

namespace trefoil::test {
namespace {

// Three is the width with padding. The others are generated from the same definition as four.
constexpr std::array<size_t, 3> kWidths = {1, 3, 4};
constexpr size_t kCommonMultiple = 12;
constexpr size_t kSlotBytes = 8; // Room for a result of any type.

/// The standard library knows no limits of _Float16.
struct HalfLimits : std::numeric_limits<float> {
  static float max() { return 65504; }
  static float lowest() { return -max(); }
};

template <typename T, typename Limits = std::numeric_limits<T>>
ScalarType describe(const char *name) {
  return {.name = name,
          .bits = 8 * sizeof(T),
          .isInteger = Limits::is_integer,
          .smallest = static_cast<Number>(Limits::lowest()),
          .largest = static_cast<Number>(Limits::max()),
          .store = [](Number value, void *to) { *static_cast<T *>(to) = static_cast<T>(value); },
          .load = [](const void *from) { return Number(*static_cast<const T *>(from)); }};
}

const ScalarType &resultType(const Case &c, const ScalarType &type) {
  return typeNamed(c.result.empty() ? type.name : c.result);
}

/// The statement that evaluates one case at one width, into the section `section` of the output.
std::string statementFor(const ScalarType &type, const Case &c, size_t width, size_t section) {
  const std::string suffix = width == 1 ? "" : std::to_string(width);
  return fmt::format("if (i < n / {0}) {{ {1}{2} x = LOAD{2}(xs), y = LOAD{2}(ys), z = LOAD{2}(zs);"
                     "STORE{2}(({3}), (global {4} *)(out + {5} * n)); }}\n",
                     width, type.name, suffix,
                     std::regex_replace(c.expression, std::regex(R"(\$)"), suffix),
                     resultType(c, type).name, section);
}

std::string sourceFor(const ScalarType &type, const std::vector<Case> &cases) {
  std::string source = fmt::format(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    #define LOAD(p) p[i]
    #define LOAD3(p) vload3(i, p)
    #define LOAD4(p) vload4(i, p)
    #define STORE(v, p) (p)[i] = v
    #define STORE3(v, p) vstore3(v, i, p)
    #define STORE4(v, p) vstore4(v, i, p)
    kernel void f(global {0} *xs, global {0} *ys, global {0} *zs, global ulong *out) {{
      size_t i = get_global_id(0), n = get_global_size(0);
  )",
                                   type.name);
  size_t section = 0;
  for (const Case &c : cases)
    for (const size_t width : kWidths)
      source += statementFor(type, c, width, section++);
  return source + "}";
}

Buffer<std::byte> column(const ScalarType &type, const std::vector<Arguments> &arguments,
                         Number Arguments::*member) {
  const size_t size = type.bits / 8;
  std::vector<std::byte> bytes(arguments.size() * size);
  for (size_t i = 0; i < arguments.size(); ++i)
    type.store(arguments[i].*member, &bytes[i * size]);
  return ClTest::buffer(bytes);
}

bool agree(const ScalarType &type, Number actual, Number expected) {
  if (std::isnan(expected)) return std::isnan(actual);
  return actual == expected && (type.isInteger || std::signbit(actual) == std::signbit(expected));
}

void expectSection(const Case &c, const ScalarType &result, const std::vector<Arguments> &arguments,
                   const std::byte *section) {
  for (const Arguments &a : arguments) {
    const Number actual = result.load(section);
    const Number expected = c.reference(a);
    ASSERT_TRUE(agree(result, actual, expected))
        << fmt::format("{} is {}, not {}, for x = {}, y = {}, z = {}", c.expression, actual,
                       expected, a.x, a.y, a.z);
    section += result.bits / 8;
  }
}

} // namespace

Number ScalarType::rounded(Number value) const {
  alignas(kSlotBytes) std::array<std::byte, kSlotBytes> slot{};
  store(value, slot.data());
  return load(slot.data());
}

const ScalarType &typeNamed(const std::string &name) {
  static const std::array types = {describe<cl_char>("char"),
                                   describe<cl_uchar>("uchar"),
                                   describe<int16_t>("short"),
                                   describe<uint16_t>("ushort"),
                                   describe<int32_t>("int"),
                                   describe<uint32_t>("uint"),
                                   describe<int64_t>("long"),
                                   describe<uint64_t>("ulong"),
                                   describe<float>("float"),
                                   describe<double>("double"),
                                   describe<_Float16, HalfLimits>("half")};
  return types.at(std::ranges::find(types, name, &ScalarType::name) - types.begin());
}

std::vector<std::string> integerTypeNames() {
  return {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"};
}

Numbers samplesOf(const ScalarType &type) {
  Numbers magnitudes = {0, type.largest, type.largest - 1};
  std::mt19937_64 random(type.bits);
  for (int exponent = 0; exponent <= 64; ++exponent) {
    const Number power = std::ldexp(Number(1), exponent);
    for (const Number offset : {-1.0, -0.5, 0.0, 0.5, 1.0})
      magnitudes.push_back(power + offset);
    for (const Number step : {0x1p-23, 0x1p-24, 0x1p-25, 0x1p-52, 0x1p-53, 0x1p-54})
      magnitudes.insert(magnitudes.end(), {power * (1 - step), power * (1 + step)});
    magnitudes.push_back(std::ldexp(Number(random()), exponent - 64));
  }
  if (!type.isInteger)
    magnitudes.insert(magnitudes.end(),
                      {0x1p-1074, 0x1p-150, 0x1.8p-149, 0x1p-126, 0x1p-25, 0x1.8p-24, 0x1p-14, 0.25,
                       65519, 65520, 0x1.ffffffp127, 0x1p128, kInfinity, kNaN});

  Numbers samples;
  for (const Number magnitude : magnitudes)
    for (const Number value : {magnitude, -magnitude})
      if (!type.isInteger || (value >= type.smallest && value <= type.largest))
        samples.push_back(type.rounded(value));
  return samples;
}

Numbers everyHalf() {
  Numbers values;
  for (unsigned bits = 0; bits <= 0xffff; ++bits)
    values.push_back(std::bit_cast<_Float16>(static_cast<uint16_t>(bits)));
  return values;
}

std::vector<Arguments> each(const Numbers &values) {
  std::vector<Arguments> arguments;
  for (const Number value : values)
    arguments.push_back({.x = value});
  return arguments;
}

std::vector<Arguments> mixturesOf(const Numbers &values) {
  std::mt19937 random(values.size());
  const auto pick = [&] { return values[random() % values.size()]; };
  std::vector<Arguments> arguments(6000);
  std::ranges::generate(arguments, [&] { return Arguments{pick(), pick(), pick()}; });
  return arguments;
}

void expectExact(const ScalarType &type, const std::vector<Arguments> &arguments,
                 const std::vector<Case> &cases) {
  std::vector<Arguments> padded = arguments;
  while (padded.size() % kCommonMultiple != 0)
    padded.push_back(arguments.front());

  const size_t sectionBytes = padded.size() * kSlotBytes;
  const auto output = ClTest::zeros<std::byte>(cases.size() * kWidths.size() * sectionBytes);
  ClTest::run(ClTest::build(sourceFor(type, cases), "-cl-std=CL3.0"), {.global = padded.size()},
              column(type, padded, &Arguments::x), column(type, padded, &Arguments::y),
              column(type, padded, &Arguments::z), output);

  const std::vector<std::byte> results = ClTest::read(output);
  const std::byte *section = results.data();
  for (const Case &c : cases)
    for (const size_t width : kWidths) {
      SCOPED_TRACE(fmt::format("{} at width {}", type.name, width));
      expectSection(c, resultType(c, type), padded, section);
      section += sectionBytes;
    }
}

std::string parameterText(const ::testing::TestParamInfo<std::string> &info) { return info.param; }

} // namespace trefoil::test
