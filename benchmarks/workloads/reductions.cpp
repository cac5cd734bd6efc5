// Work-items that cooperate through local memory.
#include "workloads/workload.h"

#include <numeric>

namespace {

Job rowSums(Bench &bench) {
  constexpr int rows = 8000, columns = 1000, stride = 1024;
  const auto matrix = bench.random(rows * stride, 0, 1), sums = bench.output(rows);
  return {
      [=, &bench] { bench.launch("row_sums", {8, rows}, {8, 4}, matrix, sums, columns, stride); },
      matches(sums, {1e-5}, [=](size_t row) {
        const float *first = &matrix[row * stride];
        return std::accumulate(first, first + columns, 0.0);
      })};
}

Job treeReduction(Bench &bench) {
  constexpr int group = 256, groups = 16'000, n = groups * group;
  const auto a = bench.random(n), b = bench.random(n), partial = bench.output(groups);
  return {[=, &bench] {
            bench.launch("partial_dot", {n}, {group}, a, b, partial,
                         ocl::LocalBytes{group * sizeof(float)}, n);
          },
          matches(partial, {1e-5}, [=](size_t i) {
            return std::inner_product(&a[i * group], &a[i * group] + group, &b[i * group], 0.0);
          })};
}

Job scan(Bench &bench) {
  constexpr int block = 256, middle = 32 * block, n = middle * block;
  const auto in = bench.random<cl_uint>(n, 0, 100), out = bench.output<cl_uint>(n);
  const auto totals = bench.output<cl_uint>(middle), unused = bench.output<cl_uint>(1);
  const auto topTotals = bench.input(std::vector<cl_uint>(block));
  const auto topSums = bench.output<cl_uint>(block);
  std::vector<cl_uint> sums(n);
  std::partial_sum(in.data(), in.data() + n, sums.begin());
  return {[=, &bench] {
            bench.launch("scan_blocks", {n}, {block}, in, out, totals);
            bench.launch("scan_blocks", {middle}, {block}, totals, totals, topTotals);
            bench.launch("scan_blocks", {block}, {block}, topTotals, topSums, unused);
            bench.launch("add_totals", {middle}, {block}, totals, topSums);
            bench.launch("add_totals", {n}, {block}, out, totals);
          },
          matches(out, {.samples = n}, [=](size_t i) { return sums[i]; })};
}

Job softmax(Bench &bench) {
  constexpr int rows = 4000, columns = 1000, group = 64;
  const auto in = bench.random(rows * columns, -5, 5), out = bench.output(rows * columns);
  return {[=, &bench] { bench.launch("softmax", {rows * group}, {group}, in, out, columns); },
          matches(out, {.error = 1e-7, .samples = 512}, [=](size_t i) {
            double sum = 0;
            for (size_t k = 0; k < columns; ++k)
              sum += std::exp(in[i - i % columns + k]);
            return std::exp(in[i]) / sum;
          })};
}

Job histogram(Bench &bench) {
  constexpr int n = 8'000'000, bins = 256;
  const auto data = bench.random<cl_uchar>(n, 0, bins);
  const auto counts = bench.output<cl_uint>(bins);
  std::vector<int> expected(bins);
  for (int i = 0; i < n; ++i)
    ++expected[data[i]];
  return {[=, &bench] {
            bench.device.clear(counts);
            bench.launch("histogram", {120 * 256}, {256}, data, counts, n);
          },
          matches(counts, {}, [=](size_t bin) { return expected[bin]; })};
}

} // namespace

std::vector<Workload> reductionWorkloads() {
  return {{"row_sums", rowSums},
          {"tree_reduction", treeReduction},
          {"scan", scan},
          {"softmax", softmax},
          {"histogram", histogram}};
}
