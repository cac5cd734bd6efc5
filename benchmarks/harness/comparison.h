// The parent's side of each measurement: the drivers take turns, and the medians fill a table.
#pragma once

#include "harness/driver.h"
#include "harness/results.h"

struct Comparison {
  struct WorkloadTables {
    Table iteration = {"Kernel time (ms)"};
    Table first = {"Source to first result (ms)"};
  };

  WorkloadTables measureWorkloads(const std::vector<std::string> &names) const;
  Table measureOverheads() const;

  std::vector<Driver> drivers;
  double seconds = 0.2;
  int rounds = 1;
  int timeout = 60;
  bool limits = false;
};
