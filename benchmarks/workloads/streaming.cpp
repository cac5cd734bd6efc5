// Little arithmetic for each byte moved.
#include "workloads/workload.h"

namespace {

Job saxpy(Bench &bench) {
  constexpr int n = 12'000'000;
  const auto x = bench.random(n), y = bench.random(n), z = bench.output(n);
  return {[=, &bench] { bench.launch("saxpy", {n}, {256}, 2.5f, x, y, z, n); },
          matches(z, {1e-6}, [=](size_t i) { return 2.5 * x[i] + y[i]; })};
}

Job grayscale(Bench &bench) {
  constexpr int width = 3840, height = 2160;
  const auto rgb = bench.random<cl_uchar>(3 * width * height, 0, 256);
  const auto gray = bench.output<cl_uchar>(width * height);
  return {[=, &bench] {
            bench.launch("grayscale", {width, height}, {16, 16}, rgb, gray, width, height);
          },
          matches(gray, {}, [=](size_t i) {
            return (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) >> 8;
          })};
}

Job gridStride(Bench &bench) {
  constexpr cl_long n = 8'000'000;
  const auto x = bench.random(n), bias = bench.random(n), y = bench.output(n);
  return {[=, &bench] { bench.launch("leaky_relu", {80 * 128}, {128}, x, bias, y, cl_long{n}); },
          matches(y, {1e-6}, [=](size_t i) {
            const double v = x[i] + bias[i];
            return v > 0 ? v : 0.01 * v;
          })};
}

/// Adds one matrix to each of a stack of them.
Job stridedAdd(Bench &bench) {
  constexpr int depth = 20, rows = 150, columns = 250, plane = rows * columns, n = depth * plane;
  const auto shape = bench.input<int>({depth, rows, columns});
  const auto dense = bench.input<int>({plane, columns, 1}),
             repeated = bench.input<int>({0, columns, 1});
  const auto a = bench.random(n), b = bench.random(plane), sum = bench.output(n);
  return {[=, &bench] {
            bench.launch("strided_add", {32 * 256}, {256}, 3, n, shape, a, dense, b, repeated, sum,
                         dense);
          },
          matches(sum, {}, [=](size_t i) { return a[i] + b[i % plane]; })};
}

Job transpose(Bench &bench) {
  constexpr int width = 3200, height = 2000;
  const auto in = bench.random(width * height), out = bench.output(width * height);
  return {
      [=, &bench] { bench.launch("transpose", {width, height}, {16, 16}, in, out, width, height); },
      matches(out, {}, [=](size_t i) { return in[i % height * width + i / height]; })};
}

} // namespace

std::vector<Workload> streamingWorkloads() {
  return {{"saxpy", saxpy},
          {"grayscale", grayscale},
          {"grid_stride", gridStride},
          {"strided_add", stridedAdd},
          {"transpose", transpose},
          {"transpose_tiled", transpose}};
}
