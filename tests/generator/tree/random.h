// Random choices that depend on the seed alone, unlike the standard library's distributions.
#pragma once

#include "type.h"

#include <initializer_list>
#include <vector>

namespace trefoil::generator {

class Random {
public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// SplitMix64 (Steele, Lea and Flood, 2014).
  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  int below(std::size_t bound) { return int(bits() % bound); }
  int between(int low, int high) { return low + below(high - low + 1); }
  bool percent(int chance) { return below(100) < chance; }

  template <typename T> T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <typename T> T pick(const std::vector<T> &choices) {
    return choices[below(choices.size())];
  }

  /// Small integers, so that comparisons go both ways, and some at the ends of the range.
  Lane number(Type type) {
    if (type.isFloat()) return fromReal(type, between(-400, 400) / pick({4.0, 70.0, 300.0}));
    int kind = below(10);
    if (kind < 5) return wrap(type, between(type.isSigned() ? -4 : 0, 12));
    if (kind < 7)
      return wrap(type, (Lane(1) << (type.scalarBits() - 1) << below(2)) + 3 - below(8));
    return wrap(type, bits());
  }

private:
  std::uint64_t state_;
};

} // namespace trefoil::generator
