// Hashing, searching and sorting.
#include "workloads/workload.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace {

constexpr double kUintRange = 0x1p32;

Job collatz(Bench &bench) {
  constexpr int n = 256'000;
  const auto steps = bench.output<cl_uint>(n);
  return {[=, &bench] { bench.launch("collatz", {n}, {64}, steps); },
          matches(steps, {}, [](size_t i) {
            int count = 0;
            for (uint64_t value = i + 1; value != 1; ++count)
              value = value % 2 ? 3 * value + 1 : value / 2;
            return count;
          })};
}

uint32_t firstSha1Word(uint32_t message) {
  uint32_t w[80] = {message, 0x80000000};
  w[15] = 32;
  for (int t = 16; t < 80; ++t)
    w[t] = std::rotl(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 1);
  uint32_t a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476, e = 0xc3d2e1f0;
  for (int t = 0; t < 80; ++t) {
    const uint32_t f[] = {((b & c) | (~b & d)) + 0x5a827999, (b ^ c ^ d) + 0x6ed9eba1,
                          ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc, (b ^ c ^ d) + 0xca62c1d6};
    const uint32_t next = std::rotl(a, 5) + f[t / 20] + e + w[t];
    e = std::exchange(d, std::exchange(c, std::rotl(std::exchange(b, std::exchange(a, next)), 30)));
  }
  return a + 0x67452301;
}

Job sha1(Bench &bench) {
  constexpr int n = 1 << 20;
  const auto digest = bench.output<cl_uint>(n);
  return {[=, &bench] { bench.launch("sha1", {n}, {256}, digest); },
          matches(digest, {}, firstSha1Word)};
}

Job hashChain(Bench &bench) {
  constexpr int n = 256'000, rounds = 200;
  const auto keys = bench.random<cl_uint>(n, 0, kUintRange), hashes = bench.output<cl_uint>(n);
  return {[=, &bench] { bench.launch("stretch", {n}, {256}, keys, hashes, rounds); },
          matches(hashes, {}, [=](size_t i) {
            uint32_t h = keys[i];
            for (uint32_t round = 0; round < rounds; ++round) {
              h = (h ^ (h >> 16)) * 0x85ebca6b;
              h = (h ^ (h >> 13)) * 0xc2b2ae35 + round;
            }
            return h;
          })};
}

Job binarySearch(Bench &bench) {
  constexpr int n = 100'000, queries = 512'000;
  std::vector<cl_uint> values = *bench.random<cl_uint>(n, 0, kUintRange).host;
  std::sort(values.begin(), values.end());
  const auto sorted = bench.input(std::move(values)),
             keys = bench.random<cl_uint>(queries, 0, kUintRange);
  const auto position = bench.output<int>(queries);
  return {[=, &bench] { bench.launch("lower_bound", {queries}, {128}, sorted, n, keys, position); },
          matches(position, {}, [=](size_t i) {
            return std::lower_bound(sorted.data(), sorted.data() + n, keys[i]) - sorted.data();
          })};
}

Job bitonicSort(Bench &bench) {
  constexpr int n = 1 << 16;
  const auto unsorted = bench.random<cl_uint>(n, 0, kUintRange), keys = bench.output<cl_uint>(n);
  std::vector<cl_uint> sorted = *unsorted.host;
  std::sort(sorted.begin(), sorted.end());
  return {[=, &bench] {
            bench.launch("copy", {n}, {256}, unsorted, keys);
            for (int run = 2; run <= n; run *= 2)
              for (int gap = run / 2; gap > 0; gap /= 2)
                bench.launch("bitonic_step", {n}, {256}, keys, run, gap);
          },
          matches(keys, {.samples = n}, [=](size_t i) { return sorted[i]; })};
}

} // namespace

std::vector<Workload> integerWorkloads() {
  return {{"collatz", collatz},
          {"sha1", sha1},
          {"hash_chain", hashChain},
          {"binary_search", binarySearch},
          {"bitonic_sort", bitonicSort}};
}
