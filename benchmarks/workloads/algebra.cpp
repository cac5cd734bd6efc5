// Dense and sparse matrices, and the FFT.
#include "workloads/workload.h"

#include <numeric>

namespace {

Job matmul(Bench &bench) {
  constexpr int n = 480;
  const auto a = bench.random(n * n), b = bench.random(n * n), c = bench.output(n * n);
  return {[=, &bench] { bench.launch("matmul", {n, n}, {16, 16}, a, b, c, n); },
          matches(c, {1e-4},
                  [=](size_t i) {
                    double sum = 0;
                    for (size_t k = 0; k < n; ++k)
                      sum += a[i / n * n + k] * b[k * n + i % n];
                    return sum;
                  }),
          [=](const Limits &limits) { limits.matmul(a.data(), b.data(), c.data(), n); }};
}

Job matvec(Bench &bench) {
  constexpr int rows = 4000, columns = 2000;
  const auto matrix = bench.random(rows * columns), x = bench.random(columns),
             y = bench.output(rows);
  return {[=, &bench] { bench.launch("matvec", {4096}, {64}, matrix, x, y, rows, columns); },
          matches(y, {2e-4}, [=](size_t row) {
            return std::inner_product(x.data(), x.data() + columns, &matrix[row * columns], 0.0);
          })};
}

/// Rows of 1 to 31 entries, scattered near the diagonal.
Job sparseRows(Bench &bench) {
  constexpr int rows = 256'000, band = 4000;
  std::vector<int> starts = {0}, columns;
  for (int row = 0; row < rows; ++row) {
    for (int left = 1 + bench.generator.bits() % 31; left > 0; --left)
      columns.push_back((row + bench.generator.bits() % band) % rows);
    starts.push_back(columns.size());
  }
  const auto start = bench.input(std::move(starts)), column = bench.input(std::move(columns));
  const auto value = bench.random(column.size), x = bench.random(rows), y = bench.output(rows);
  return {
      [=, &bench] { bench.launch("sparse_rows", {rows}, {128}, start, column, value, x, y, rows); },
      matches(y, {1e-5}, [=](size_t row) {
        double sum = 0;
        for (int k = start[row]; k < start[row + 1]; ++k)
          sum += value[k] * x[column[k]];
        return sum;
      })};
}

Job fft(Bench &bench) {
  constexpr int passes = 10, n = 1 << passes, batch = 512, floats = 2 * n * batch;
  const auto signal = bench.random(floats), odd = bench.output(floats), even = bench.output(floats);
  return {[=, &bench] {
            for (int pass = 0; pass < passes; ++pass)
              bench.launch("fft_pass", {n / 2, batch}, {64, 1},
                           pass == 0  ? signal
                           : pass % 2 ? odd
                                      : even,
                           pass % 2 ? even : odd, 1 << pass);
          },
          matches(even, {.error = 2e-4, .samples = 256}, [=](size_t i) {
            const float *x = &signal[i - i % (2 * n)];
            const size_t frequency = i / 2 % n;
            double sum = 0;
            for (size_t t = 0; t < n; ++t) {
              // The imaginary part is the real part a quarter of a turn back.
              const double angle =
                  -2 * std::numbers::pi * (double(frequency * t % n) / n + i % 2 * 0.25);
              sum += x[2 * t] * std::cos(angle) - x[2 * t + 1] * std::sin(angle);
            }
            return sum;
          })};
}

} // namespace

std::vector<Workload> algebraWorkloads() {
  return {{"matmul", matmul},
          {"matmul_tiled", matmul},
          {"matvec", matvec},
          {"sparse_rows", sparseRows},
          {"fft", fft}};
}
