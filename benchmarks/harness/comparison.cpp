#include "harness/comparison.h"

#include "common/timing.h"
#include "harness/child.h"

#include <deque>
#include <fmt/format.h>

namespace {

constexpr double kMilli = 1e3, kMicro = 1e6, kMega = 1e-6;

/// The figures that each driver gave for one probe, over several rounds.
class Turns {
public:
  explicit Turns(size_t drivers) : byDriver(drivers) {}

  void add(size_t driver, Figures figures) { byDriver[driver].push_back(std::move(figures)); }

  /// NaN if any turn failed.
  double medianOf(size_t driver, const std::string &figure) const {
    std::vector<double> values;
    for (const Figures &figures : byDriver[driver]) {
      if (!figures.contains(figure)) return NAN;
      values.push_back(figures.at(figure));
    }
    return median(std::move(values));
  }

  Row row(const std::string &name, const std::string &figure, double scale) const {
    Row row = {name};
    for (size_t driver = 0; driver < byDriver.size(); ++driver)
      row.values.push_back(scale * medianOf(driver, figure));
    return row;
  }

private:
  std::vector<std::vector<Figures>> byDriver;
};

/// A child for each driver, each with a new and empty cache.
std::deque<Child> childrenFor(const Comparison &comparison) {
  std::deque<Child> children;
  for (const Driver &driver : comparison.drivers) {
    std::vector options = {fmt::format("--seconds={}", comparison.seconds),
                           fmt::format("--timeout={}", comparison.timeout)};
    if (comparison.limits && children.empty()) options.emplace_back("--limits");
    children.emplace_back(driver, options);
  }
  return children;
}

Figures timeStart(Child &child) {
  const double before = now();
  Figures figures = child.askLast("start");
  if (!figures.empty()) figures["start"] = figures.at("done") - before;
  return figures;
}

} // namespace

Comparison::WorkloadTables
Comparison::measureWorkloads(const std::vector<std::string> &names) const {
  std::vector<Turns> turns(names.size(), Turns(drivers.size()));
  for (int round = 0; round < rounds; ++round) {
    std::deque<Child> children = childrenFor(*this);
    for (size_t i = 0; i < names.size(); ++i)
      for (size_t driver = 0; driver < drivers.size(); ++driver) {
        Child &child = children[driver];
        turns[i].add(driver, i + 1 < names.size() ? child.ask(names[i]) : child.askLast(names[i]));
      }
  }

  WorkloadTables tables;
  for (size_t i = 0; i < names.size(); ++i) {
    tables.first.rows.push_back(turns[i].row(names[i], "first", kMilli));
    tables.iteration.rows.push_back(turns[i].row(names[i], "iteration", kMilli));
    tables.iteration.rows.back().limit = kMilli * turns[i].medianOf(0, "limit");
  }
  return tables;
}

Table Comparison::measureOverheads() const {
  Turns cold(drivers.size()), warm = cold, listing = cold, latencies = cold, sharing = cold;
  for (int round = 0; round < 3 * rounds; ++round) {
    std::deque<Child> children = childrenFor(*this);
    for (size_t driver = 0; driver < drivers.size(); ++driver) {
      Child &child = children[driver];
      cold.add(driver, timeStart(child));
      warm.add(driver, timeStart(child));
      listing.add(driver, child.askLast("listing"));
      latencies.add(driver, child.askLast("latencies"));
      sharing.add(driver, child.askLast("sharing"));
    }
  }
  return {"Overhead",
          {cold.row("Process start to first result, empty cache (ms)", "start", kMilli),
           warm.row("Process start to first result, warm cache (ms)", "start", kMilli),
           listing.row("Listing devices (ms)", "listing", kMilli),
           latencies.row("Small launch and clFinish (us)", "finish", kMicro),
           latencies.row("Launch in a batch (us)", "chain", kMicro),
           latencies.row("100 small launches, enqueued (us)", "enqueued", kMicro),
           latencies.row("100 small launches, replayed (us)", "replayed", kMicro),
           latencies.row("Small blocking read (us)", "read", kMicro),
           latencies.row("CPU time of a launch every 2 ms (us)", "occasional", kMicro),
           sharing.row("Medium launch, quiet machine (us)", "quiet", kMicro),
           sharing.row("Medium launch, busy machine (us)", "busy", kMicro),
           sharing.row("Medium launch, busy machine, 99th percentile (us)", "tail", kMicro),
           sharing.row("Medium launch, busy over quiet", "slowdown", 1),
           cold.row("Peak memory, empty cache (MB)", "memory", kMega)}};
}
