// Reads from TREFOIL_EXPLAIN's report which ways of running a kernel a seed has tested.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace trefoil::generator {

/// All that a run of a few hundred seeds should reach.
std::vector<std::string> planNames();

/// The names of the plans that the kernel's variants have, on a CPU with this many `float`s in
/// a register.
std::set<std::string> plansIn(const std::string &log, int lanesPerRegister);

/// The first line of each variant's report.
std::string summarizeVariants(const std::string &log);

} // namespace trefoil::generator
