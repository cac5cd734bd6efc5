// Small kernels, each with a weakness that a real program has shown.
#include "workloads/workload.h"

#include <algorithm>
#include <cmath>

namespace {

Job filterBank(Bench &bench) {
  constexpr int n = 1024, taps = 512, filters = 256;
  const auto signal = bench.random<double>(n + taps),
             weights = bench.random<double>(taps * filters);
  const auto out = bench.output<double>(n * filters);
  return {[=, &bench] {
            bench.launch("filter_bank", {n / 4, filters / 4}, {16, 4}, signal, weights, out, n,
                         taps, filters);
          },
          matches(out, {1e-12}, [=](size_t i) {
            double sum = 0;
            for (size_t t = 0; t < taps; ++t)
              sum += signal[i % n + t] * weights[t * filters + i / n];
            return sum;
          })};
}

Job phasors(Bench &bench) {
  constexpr int n = 16384, sources = 384;
  const auto where = bench.random(n, -4, 4), source = bench.random(2 * sources, -10, 10);
  const auto out = bench.output(2 * n);
  return {[=, &bench] { bench.launch("phasors", {n}, {256}, where, source, out, sources); },
          matches(out, {1e-3}, [=](size_t i) {
            double sum = 0;
            for (size_t s = 0; s < sources; ++s) {
              const double angle = source[2 * s] * where[i % n];
              sum += source[2 * s + 1] * (i < n ? std::cos(angle) : std::sin(angle));
            }
            return sum;
          })};
}

Job privateBins(Bench &bench) {
  constexpr int group = 256, items = 64 * group, each = 256;
  const auto keys = bench.random<unsigned>(items * each, 0, 1 << 30);
  const auto out = bench.output<int>(16 * items);
  return {[=, &bench] { bench.launch("private_bins", {items}, {group}, keys, out, each * group); },
          matches(out, {}, [=](size_t i) {
            const size_t item = i % items, start = item / group * each * group + item % group;
            int count = 0;
            for (size_t k = 0; k < each; ++k)
              count += (keys[start + k * group] >> 9 & 15) == i / items;
            return count;
          })};
}

Job crossedIds(Bench &bench) {
  constexpr int rows = 512, columns = 256;
  const auto in = bench.random(rows * columns, 0, 1), out = bench.output(rows * columns);
  return {[=, &bench] { bench.launch("crossed_ids", {16 * 8, 64 * 16}, {8, 16}, in, out); },
          matches(out, {1e-5}, [=](size_t i) {
            double sum = 0;
            for (size_t k = i - i % columns; k <= i; ++k)
              sum += in[k];
            return sum;
          })};
}

Job groupPerColumn(Bench &bench) {
  constexpr int n = 2048;
  const auto in = bench.random(n * n), out = bench.output(n);
  return {[=, &bench] { bench.launch("group_per_column", {n * 16}, {16}, in, out); },
          matches(out, {}, [=](size_t column) {
            float top = -1;
            for (size_t row = 0; row < n; ++row)
              top = std::max(top, in[row * n + column]);
            return top;
          })};
}

Job halfTiles(Bench &bench) {
  constexpr int n = 512;
  // The bits of the numbers from 0.5 to 1.
  constexpr int kHalfOfOne = 0x3800, kSteps = 1024;
  const auto a = bench.random<std::uint16_t>(n * n, kHalfOfOne, kHalfOfOne + kSteps),
             b = bench.random<std::uint16_t>(n * n, kHalfOfOne, kHalfOfOne + kSteps);
  const auto out = bench.output(n * n);
  return {[=, &bench] { bench.launch("half_tiles", {8 * 8, 16 * 16}, {8, 16}, a, b, out); },
          matches(out, {1e-3}, [=](size_t i) {
            const auto valueOf = [](int bits) { return 0.5 + 0.5 * (bits - kHalfOfOne) / kSteps; };
            double sum = 0;
            for (size_t k = 0; k < n; ++k)
              sum += valueOf(a[i / n * n + k]) * valueOf(b[k * n + i % n]);
            return sum;
          })};
}

Job byteFlags(Bench &bench) {
  constexpr int n = 3'000'000, group = 256;
  // Three in ten are 1.
  const auto pending = bench.random<signed char>(n, 0, 1 / 0.7);
  const auto front = bench.output<signed char>(n), seen = bench.output<signed char>(n);
  const auto any = bench.output<int>(1);
  return {[=, &bench] {
            bench.launch("byte_flags", {(n / group + 1) * group}, {group}, pending, front, seen,
                         any, n);
          },
          matches(seen, {}, [=](size_t i) { return pending[i] ? 2 : -1; })};
}

Job wavefront(Bench &bench) {
  constexpr int tiles = 96, n = tiles * 16 + 1;
  const auto cost = bench.random<int>(n * n, 0, 100), best = bench.output<int>(n * n);
  // The first row and column keep the bits that outputs start with.
  const auto expected = std::make_shared<std::vector<int>>(n * n, -1);
  std::vector<int> &sums = *expected;
  for (size_t y = 1; y < n; ++y)
    for (size_t i = y * n + 1; i < (y + 1) * n; ++i)
      sums[i] = cost[i] + std::min({sums[i - n - 1], sums[i - n], sums[i - 1]});
  return {[=, &bench] {
            for (int diagonal = 0; diagonal < 2 * tiles - 1; ++diagonal)
              bench.launch("wavefront", {16L * std::min(diagonal + 1, 2 * tiles - 1 - diagonal)},
                           {16}, cost, best, n, diagonal, std::max(0, diagonal - tiles + 1));
          },
          matches(best, {}, [=](size_t i) { return (*expected)[i]; })};
}

} // namespace

std::vector<Workload> hardWorkloads() {
  return {{"hard_filter_bank", filterBank},
          {"hard_phasors", phasors},
          {"hard_private_bins", privateBins},
          {"hard_crossed_ids", crossedIds},
          {"hard_group_per_column", groupPerColumn},
          {"hard_half_tiles", halfTiles},
          {"hard_byte_flags", byteFlags},
          {"hard_wavefront", wavefront}};
}
