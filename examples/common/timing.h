#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

/// Seconds on a monotonic clock that all processes share.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double secondsFor(const auto &work) {
  const double start = now();
  work();
  return now() - start;
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// Repeats `work` at least `runs` times and for at least `seconds`.
double medianSeconds(const auto &work, size_t runs, double seconds = 0) {
  std::vector<double> times;
  for (const double end = now() + seconds; times.size() < runs || now() < end;)
    times.push_back(secondsFor(work));
  return median(std::move(times));
}
