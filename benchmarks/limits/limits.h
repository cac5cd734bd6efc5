#pragma once

struct MandelbrotView {
  int width, height;
  float left, top, step;
  int limit;
};

/// Workloads written by hand for the CPU, to show how far a driver is from the hardware. They use
/// all cores, compute every element that the kernel does, and keep each sum in the kernel's order.
struct Limits {
  void (*covariance)(const float *returns, const float *mean, float *c, int stocks, int periods);
  void (*matmul)(const float *a, const float *b, float *c, int n);
  /// The width is a multiple of 32.
  void (*mandelbrot)(int *counts, const MandelbrotView &view);
  /// `n` is a multiple of 8.
  void (*nbody)(const float *bodies, float *acceleration, int n, float softening);
};

/// Null on a CPU without AVX2 and FMA.
const Limits *avx2Limits();
