#pragma once

#include <cmath>
#include <string>
#include <vector>

/// One measure on every driver. Less is better, and a NaN marks a failure.
struct Row {
  /// How many times better the first driver is than another.
  double ratioTo(size_t driver) const { return values[driver] / values[0]; }

  std::string name;
  std::vector<double> values;
  double limit = NAN; ///< The hand-written version's figure.
};

struct Table {
  bool failed() const;

  std::string heading;
  std::vector<Row> rows;
};

/// Over the rows that no driver failed, so that all drivers are judged on the same work.
Row geometricMean(const std::vector<Row> &rows);

/// The table in Markdown, with the first driver's ratio to each of the others.
std::string markdown(const Table &table, const std::vector<std::string> &drivers);
