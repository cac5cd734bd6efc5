// Each output depends on a neighbourhood, in a buffer or in an image.
#include "workloads/workload.h"

#include <algorithm>

namespace {

constexpr int kWidth = 1280, kHeight = 720, kPixels = kWidth * kHeight;

size_t clampedIndex(int x, int y) {
  return std::clamp(y, 0, kHeight - 1) * kWidth + std::clamp(x, 0, kWidth - 1);
}

size_t neighbour(int pixel, int dx, int dy) {
  return clampedIndex(pixel % kWidth + dx, pixel / kWidth + dy);
}

Job stencil2d(Bench &bench) {
  constexpr int sweeps = 8;
  const auto in = bench.random(kPixels), out = bench.output(kPixels);
  return {[=, &bench] {
            for (int sweep = 0; sweep < sweeps; ++sweep)
              bench.launch("diffuse", {kWidth, kHeight}, {32, 8}, in, out, kWidth, kHeight, 0.125f);
          },
          matches(out, {.error = 1e-6, .samples = kPixels}, [=](size_t i) {
            return 0.5 * in[i] + 0.125 * (in[neighbour(i, -1, 0)] + in[neighbour(i, 1, 0)] +
                                          in[neighbour(i, 0, -1)] + in[neighbour(i, 0, 1)]);
          })};
}

Job stencil3d(Bench &bench) {
  constexpr int n = 160;
  const auto in = bench.random<double>(n * n * n), out = bench.output<double>(n * n * n);
  return {[=, &bench] { bench.launch("jacobi", {n, n, n}, {8, 8, 4}, in, out, n); },
          matches(out, {1e-14}, [=](size_t i) {
            double sum = 0;
            for (const size_t stride : {1, n, n * n}) {
              if (i / stride % n == 0 || i / stride % n == n - 1) return in[i];
              sum += in[i - stride] + in[i + stride];
            }
            return sum / 6;
          })};
}

Job convolution(Bench &bench) {
  constexpr int radius = 2, side = 2 * radius + 1;
  const auto in = bench.random(kPixels), weights = bench.random(side * side),
             out = bench.output(kPixels);
  return {[=, &bench] {
            bench.launch("convolve", {kWidth, kHeight}, {16, 8}, in, weights, out, kWidth, kHeight,
                         radius);
          },
          matches(out, {.error = 1e-5, .samples = 65'536}, [=](size_t i) {
            double sum = 0;
            for (int k = 0; k < side * side; ++k)
              sum += weights[k] * in[neighbour(i, k % side - radius, k / side - radius)];
            return sum;
          })};
}

Job medianFilter(Bench &bench) {
  const auto in = bench.random<cl_uchar>(kPixels, 0, 256), out = bench.output<cl_uchar>(kPixels);
  return {[=, &bench] { bench.launch("median", {kWidth, kHeight}, {}, in, out, kWidth, kHeight); },
          matches(out, {.samples = 65'536}, [=](size_t i) {
            int window[9];
            for (int k = 0; k < 9; ++k)
              window[k] = in[neighbour(i, k % 3 - 1, k / 3 - 1)];
            std::nth_element(window, window + 4, window + 9);
            return window[4];
          })};
}

/// An 8-bit RGBA image of noise.
struct Photo {
  explicit Photo(Bench &bench)
      : bytes(bench.random<cl_uchar>(4 * kPixels, 0, 256)),
        image(bench.device.uploadImage({CL_RGBA, CL_UNORM_INT8}, kWidth, kHeight, bytes.data())) {}

  double operator()(size_t pixel, int channel) const { return bytes[4 * pixel + channel] / 255.0; }

  Array<cl_uchar> bytes;
  ocl::Memory image;
};

Job imageRotate(Bench &bench) {
  constexpr float cosine = 0.96f, sine = 0.28f;
  const Photo photo(bench);
  const auto out = bench.output(4 * kPixels);
  return {[=, &bench] {
            bench.launch("rotate_image", {kWidth, kHeight}, {16, 8}, photo.image, out, cosine,
                         sine);
          },
          matches(out, {1e-2}, [=](size_t i) {
            const int column = i / 4 % kWidth, row = i / 4 / kWidth;
            const double centreX = (kWidth - 1) / 2.0, centreY = (kHeight - 1) / 2.0;
            const double u = centreX + cosine * (column - centreX) - sine * (row - centreY);
            const double v = centreY + sine * (column - centreX) + cosine * (row - centreY);
            const int x = std::floor(u), y = std::floor(v);
            const auto along = [&](int line) {
              return std::lerp(photo(clampedIndex(x, line), i % 4),
                               photo(clampedIndex(x + 1, line), i % 4), u - x);
            };
            return std::lerp(along(y), along(y + 1), v - y);
          })};
}

Job imageSobel(Bench &bench) {
  const Photo photo(bench);
  const auto out = bench.output(kPixels);
  return {[=, &bench] { bench.launch("sobel", {kWidth, kHeight}, {16, 8}, photo.image, out); },
          matches(out, {1e-5}, [=](size_t i) {
            double squares = 0;
            for (int channel = 0; channel < 4; ++channel) {
              double gx = 0, gy = 0;
              for (const int dy : {-1, 0, 1})
                for (const int dx : {-1, 0, 1}) {
                  gx += dx * (2 - dy * dy) * photo(neighbour(i, dx, dy), channel);
                  gy += dy * (2 - dx * dx) * photo(neighbour(i, dx, dy), channel);
                }
              squares += gx * gx + gy * gy;
            }
            return std::sqrt(squares);
          })};
}

} // namespace

std::vector<Workload> stencilWorkloads() {
  return {{"stencil_2d", stencil2d}, {"stencil_3d", stencil3d},     {"convolution", convolution},
          {"median", medianFilter},  {"image_rotate", imageRotate}, {"image_sobel", imageSobel}};
}
