#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

/// SplitMix64. Unlike <random>'s distributions, it draws the same with every standard library.
class Random {
public:
  explicit Random(uint64_t seed) : state(seed) {}

  uint32_t bits() {
    uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return (z ^ (z >> 31)) >> 32;
  }

  /// In [low, high).
  double uniform(double low = 0, double high = 1) { return low + (high - low) * 0x1p-32 * bits(); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

private:
  uint64_t state;
};
