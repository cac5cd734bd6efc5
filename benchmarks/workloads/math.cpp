// Floating-point arithmetic and built-in functions.
#include "workloads/workload.h"

namespace {

Job blackScholes(Bench &bench) {
  constexpr int n = 4'000'000;
  constexpr float rate = 0.02f, volatility = 0.3f;
  const auto spot = bench.random(n, 5, 30), strike = bench.random(n, 1, 100);
  const auto years = bench.random(n, 0.25, 10), price = bench.output(n);
  return {
      [=, &bench] {
        bench.launch("call_price", {n}, {128}, spot, strike, years, price, rate, volatility);
      },
      matches(price, {5e-5}, [=](size_t i) {
        const auto normal = [](double d) { return std::erfc(-d / std::numbers::sqrt2) / 2; };
        const double spread = volatility * std::sqrt(years[i]);
        const double d1 = (std::log(spot[i] / strike[i]) + rate * years[i]) / spread + spread / 2;
        return spot[i] * normal(d1) - strike[i] * std::exp(-rate * years[i]) * normal(d1 - spread);
      })};
}

Job haversine(Bench &bench) {
  constexpr int n = 1'000'000;
  constexpr float north = 0.9f, east = 0.2f;
  const auto latitude = bench.random(n, -0.6, 1.5), longitude = bench.random(n, -3.1, 3.1);
  const auto angle = bench.output(n);
  return {
      [=, &bench] { bench.launch("haversine", {n}, {}, latitude, longitude, angle, north, east); },
      matches(angle, {1e-5}, [=](size_t i) {
        const double from = north, to = latitude[i], apart = double(longitude[i]) - east;
        return std::acos(std::sin(from) * std::sin(to) +
                         std::cos(from) * std::cos(to) * std::cos(apart));
      })};
}

Job doubleMath(Bench &bench) {
  constexpr int n = 1'000'000;
  const auto x = bench.random<double>(n, 0.01, 50), y = bench.output<double>(n);
  return {[=, &bench] { bench.launch("damped_wave", {n}, {}, x, y, 1.3); },
          matches(y, {1e-13}, [=](size_t i) {
            return std::pow(x[i], 1.3) * std::exp(-0.1 * x[i]) * std::sin(3 * x[i]) +
                   std::log(1 + x[i]) * std::cos(x[i]);
          })};
}

Job mandelbrot(Bench &bench) {
  constexpr MandelbrotView view = {.width = 768,
                                   .height = 576,
                                   .left = -2.25f,
                                   .top = -1.125f,
                                   .step = 3.0f / 768,
                                   .limit = 256};
  const auto counts = bench.output<int>(view.width * view.height);
  return {[=, &bench] {
            bench.launch("mandelbrot", {view.width, view.height}, {16, 16}, counts, view.left,
                         view.top, view.step, view.limit);
          },
          matches(counts, {.outliers = 0.005},
                  [=](int i) {
                    const int x = i % view.width, y = i / view.width;
                    double re = 0, im = 0;
                    int count = 0;
                    for (; count < view.limit && re * re + im * im <= 4; ++count) {
                      const double next = re * re - im * im + (view.left + x * view.step);
                      im = 2 * re * im + (view.top + y * view.step);
                      re = next;
                    }
                    return count;
                  }),
          [=](const Limits &limits) { limits.mandelbrot(counts.data(), view); }};
}

Job nbody(Bench &bench) {
  constexpr int n = 3072;
  constexpr float softening = 0.01f;
  const auto bodies = bench.random(4 * n, 0, 1), acceleration = bench.output(4 * n);
  return {
      [=, &bench] { bench.launch("accelerations", {n}, {64}, bodies, acceleration, n, softening); },
      matches(acceleration, {.error = 5e-3, .samples = 256},
              [=](size_t i) {
                const float *own = &bodies[i - i % 4];
                double sum = 0;
                for (const float *other = bodies.data(); other < bodies.data() + 4 * n;
                     other += 4) {
                  const double d[4] = {other[0] - own[0], other[1] - own[1], other[2] - own[2], 0};
                  const double squares = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + softening;
                  sum += other[3] * d[i % 4] / (squares * std::sqrt(squares));
                }
                return sum;
              }),
      [=](const Limits &limits) {
        limits.nbody(bodies.data(), acceleration.data(), n, softening);
      }};
}

Job kmeans(Bench &bench) {
  constexpr int n = 96'000, clusters = 32, features = 16;
  const auto points = bench.random(n * features), centres = bench.random(clusters * features);
  const auto cluster = bench.output<int>(n);
  return {[=, &bench] {
            bench.launch("nearest_centre", {n}, {256}, points, centres, cluster, clusters,
                         features);
          },
          matches(cluster, {.outliers = 0.0005}, [=](size_t i) {
            std::pair<double, int> nearest = {INFINITY, 0};
            for (int c = 0; c < clusters; ++c) {
              double squares = 0;
              for (int f = 0; f < features; ++f)
                squares += std::pow(points[i * features + f] - centres[c * features + f], 2);
              nearest = std::min(nearest, {squares, c});
            }
            return nearest.second;
          })};
}

} // namespace

std::vector<Workload> mathWorkloads() {
  return {{"black_scholes", blackScholes}, {"haversine", haversine}, {"double_math", doubleMath},
          {"mandelbrot", mandelbrot},      {"nbody", nbody},         {"kmeans", kmeans}};
}
