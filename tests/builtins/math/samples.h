// The arguments on which math functions are tested.
#pragma once

#include "functions.h"

#include <bit>
#include <climits>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <random>

namespace trefoil::test {

template <typename T> struct Samples {
  void add(T x, T y, T z, int n) {
    xs.push_back(x);
    ys.push_back(y);
    zs.push_back(z);
    ns.push_back(n);
  }
  size_t size() const { return xs.size(); }

  std::vector<T> xs, ys, zs;
  std::vector<int> ns;
};

template <typename T> std::vector<T> specialValues() {
  using Limits = std::numeric_limits<T>;
  constexpr T pi = std::numbers::pi_v<T>, epsilon = Limits::epsilon();
  // The numbers of each precision that lie closest to a multiple of pi/2.
  constexpr T nearMultiple = sizeof(T) == 4 ? 0x1.f37c8ap+95 : 0x1.6ac5b262ca1ffp+849;
  std::vector<T> values = {Limits::quiet_NaN()};
  for (T value : std::initializer_list<T>{0,
                                          Limits::denorm_min(),
                                          Limits::min() - Limits::denorm_min(),
                                          Limits::min(),
                                          0.25,
                                          0.5,
                                          1 - epsilon / 2,
                                          1,
                                          1 + epsilon,
                                          1.5,
                                          pi / 2,
                                          2,
                                          2.5,
                                          3,
                                          pi,
                                          7,
                                          8,
                                          9,
                                          1 / epsilon - T(0.5),
                                          1 / epsilon + 1,
                                          2 / epsilon,
                                          nearMultiple,
                                          Limits::max(),
                                          Limits::infinity()})
    values.insert(values.end(), {value, -value});
  return values;
}

/// Every pair of special values. As they come, z and n take all their special values with each x.
template <typename T> void addSpecialSamples(Samples<T> &samples, bool isUnary) {
  const std::vector<int> integers = {0, 1,  -1,  2,    -2,   3,     -3,      7,       8,
                                     9, 24, 277, -277, 2098, -2098, 1 << 30, INT_MAX, INT_MIN};
  const std::vector<T> values = specialValues<T>();
  for (size_t i = 0; i < values.size(); ++i)
    for (size_t j = 0; j < (isUnary ? 1 : values.size()); ++j)
      samples.add(values[i], values[j], values[(i + j) % values.size()],
                  integers[j % integers.size()]);
}

template <typename T> void addRandomSamples(Samples<T> &samples, Interval focus, size_t count) {
  using Limits = std::numeric_limits<T>;
  std::mt19937_64 random(count);
  auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  auto anyValue = [&]() -> T {
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    switch (random() % 8) {
    case 0: {
      T value = std::bit_cast<T>(static_cast<Bits>(random()));
      return std::isnan(value) ? 0 : value;
    }
    case 1: return between(-1, 1) * std::exp2(between(-Limits::digits, Limits::digits));
    case 2: return between(-4, 4) * Limits::min();
    case 3: return 1 + between(-1, 1) * std::exp2(between(-Limits::digits, 0));
    case 4: return between(-2, 2);
    default: return between(focus.low, focus.high);
    }
  };
  for (size_t i = 0; i < count; ++i) {
    T x = anyValue(), y = anyValue();
    // Half of the exponents spread x^y over the whole range, where pow needs all its precision.
    if (i % 2 && x != 0 && std::abs(x) != 1)
      y = between(Limits::min_exponent - Limits::digits, Limits::max_exponent) /
          std::log2(std::abs(x));
    int n = std::abs(y) < 2e9 ? static_cast<int>(y) + static_cast<int>(random() % 3) : 5;
    // A third of the addends cancel the product, which shows whether fma rounds it.
    samples.add(x, i % 8 == 1 ? std::round(y) : y, i % 3 ? anyValue() : -x * y, n);
  }
}

} // namespace trefoil::test
