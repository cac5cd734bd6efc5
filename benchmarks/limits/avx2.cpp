#include "limits/limits.h"

#ifdef __x86_64__

#include <algorithm>
#include <atomic>
#include <functional>
#include <immintrin.h>
#include <sched.h>
#include <thread>
#include <vector>

#define AVX2 __attribute__((target("avx2,fma")))
#define UNROLLED _Pragma("GCC unroll 8")

namespace {

/// Plain threads: a driver in this process may bring its own build of TBB.
void onAllCores(int tasks, const std::function<void(int)> &task) {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  std::atomic<int> next = 0;
  const auto work = [&] {
    for (int index; (index = next++) < tasks;)
      task(index);
  };
  std::vector<std::jthread> helpers;
  for (int core = 1; core < CPU_COUNT(&cores); ++core)
    helpers.emplace_back(work);
  work();
}

constexpr int kPanel = 16, kRows = 6;

struct alignas(32) PanelRow {
  float lanes[kPanel];
};

/// c = a b for a of n x depth, where b(k, j) is b[k * down + j * across].
struct Product {
  const float *a, *b;
  float *c;
  int n, depth, down, across;
};

/// Computes kPanel columns of the product from `first`, in tiles that stay in registers. The last
/// tile of each direction overlaps the one before it rather than be partial.
AVX2 void multiplyPanel(const Product &p, int first) {
  const int start = std::min(first, p.n - kPanel), overlap = first - start;
  std::vector<PanelRow> panel(p.depth);
  for (int k = 0; k < p.depth; ++k)
    for (int j = 0; j < kPanel; ++j)
      panel[k].lanes[j] = p.b[k * p.down + (start + j) * p.across];

  for (int next = 0; next < p.n; next += kRows) {
    const int row = std::min(next, p.n - kRows);
    const float *a = p.a + row * p.depth;
    __m256 left[kRows] = {}, right[kRows] = {};
    for (ptrdiff_t k = 0, depth = p.depth; k < depth; ++k) {
      const __m256 bLeft = _mm256_load_ps(panel[k].lanes),
                   bRight = _mm256_load_ps(panel[k].lanes + 8);
      UNROLLED for (int i = 0; i < kRows; ++i) {
        const __m256 factor = _mm256_set1_ps(a[i * depth + k]);
        left[i] = _mm256_fmadd_ps(factor, bLeft, left[i]);
        right[i] = _mm256_fmadd_ps(factor, bRight, right[i]);
      }
    }
    UNROLLED for (int i = 0; i < kRows; ++i) {
      PanelRow sums;
      _mm256_store_ps(sums.lanes, left[i]);
      _mm256_store_ps(sums.lanes + 8, right[i]);
      float *to = p.c + (row + i) * p.n + first;
      if (overlap == 0)
        std::copy_n(sums.lanes, kPanel, to);
      else
        std::copy_n(sums.lanes + overlap, kPanel - overlap, to);
    }
  }
}

void multiply(const Product &product) {
  onAllCores((product.n + kPanel - 1) / kPanel,
             [&](int panel) { multiplyPanel(product, panel * kPanel); });
}

void matmul(const float *a, const float *b, float *c, int n) { multiply({a, b, c, n, n, n, 1}); }

AVX2 void centreRow(float *row, const float *mean, float ownMean, int stocks, float periods) {
  int j = 0;
  for (; j + 8 <= stocks; j += 8)
    _mm256_storeu_ps(row + j,
                     _mm256_loadu_ps(row + j) / periods - ownMean * _mm256_loadu_ps(mean + j));
  for (; j < stocks; ++j)
    row[j] = row[j] / periods - ownMean * mean[j];
}

void covariance(const float *returns, const float *mean, float *c, int stocks, int periods) {
  multiply({returns, returns, c, stocks, periods, 1, periods});
  onAllCores(stocks, [&](int i) { centreRow(c + i * stocks, mean, mean[i], stocks, periods); });
}

AVX2 void mandelbrotRow(int *counts, const MandelbrotView &view, int y) {
  constexpr int kVectors = 4; // Independent chains hide the latency of each.
  const __m256 ci = _mm256_set1_ps(view.top + y * view.step);
  for (int x = 0; x < view.width; x += 8 * kVectors) {
    __m256 cr[kVectors], zr[kVectors] = {}, zi[kVectors] = {};
    __m256i count[kVectors] = {};
    UNROLLED for (int v = 0; v < kVectors; ++v) cr[v] =
        view.left + (float(x + 8 * v) + _mm256_setr_ps(0, 1, 2, 3, 4, 5, 6, 7)) * view.step;
    for (int round = 0; round < view.limit; ++round) {
      __m256 anyInside = {};
      UNROLLED for (int v = 0; v < kVectors; ++v) {
        // A point that has escaped grows on to infinity or NaN, so it never counts again.
        const __m256 square = zi[v] * zi[v];
        const __m256 inside =
            _mm256_cmp_ps(_mm256_fmadd_ps(zr[v], zr[v], square), _mm256_set1_ps(4), _CMP_LE_OQ);
        count[v] = _mm256_sub_epi32(count[v], _mm256_castps_si256(inside));
        anyInside = _mm256_or_ps(anyInside, inside);
        zi[v] = _mm256_fmadd_ps(zr[v] + zr[v], zi[v], ci);
        zr[v] = _mm256_fmsub_ps(zr[v], zr[v], square) + cr[v];
      }
      if (_mm256_movemask_ps(anyInside) == 0) break;
    }
    UNROLLED for (int v = 0; v < kVectors; ++v) _mm256_storeu_si256(
        reinterpret_cast<__m256i *>(counts + y * view.width + x + 8 * v), count[v]);
  }
}

void mandelbrot(int *counts, const MandelbrotView &view) {
  onAllCores(view.height, [&](int y) { mandelbrotRow(counts, view, y); });
}

/// The accelerations of the eight bodies from `first`.
AVX2 void accelerate(const float *bodies, float *acceleration, int n, float softening, int first) {
  __m256 own[3], sum[4] = {};
  for (int axis = 0; axis < 3; ++axis)
    for (int lane = 0; lane < 8; ++lane)
      own[axis][lane] = bodies[4 * (first + lane) + axis];
  for (const float *other = bodies; other < bodies + 4 * n; other += 4) {
    __m256 d[3], squares = _mm256_set1_ps(softening);
    UNROLLED for (int axis = 0; axis < 3; ++axis) {
      d[axis] = other[axis] - own[axis];
      squares = _mm256_fmadd_ps(d[axis], d[axis], squares);
    }
    const __m256 pull = other[3] / (squares * _mm256_sqrt_ps(squares));
    UNROLLED for (int axis = 0; axis < 3; ++axis) sum[axis] =
        _mm256_fmadd_ps(pull, d[axis], sum[axis]);
  }
  UNROLLED for (int axis = 0; axis < 4; ++axis) for (int lane = 0; lane < 8; ++lane)
      acceleration[4 * (first + lane) + axis] = sum[axis][lane];
}

void nbody(const float *bodies, float *acceleration, int n, float softening) {
  onAllCores(n / 8, [&](int block) { accelerate(bodies, acceleration, n, softening, 8 * block); });
}

} // namespace

const Limits *avx2Limits() {
  static constexpr Limits limits = {covariance, matmul, mandelbrot, nbody};
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &limits : nullptr;
}

#else

const Limits *avx2Limits() { return nullptr; }

#endif
