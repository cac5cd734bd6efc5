#pragma once

#include <CL/cl.h>

#include <vector>

namespace trefoil::test {

/// function(0), function(1), ...
template <typename T = cl_int> std::vector<T> tabulate(size_t count, auto function) {
  std::vector<T> values(count);
  for (size_t i = 0; i < count; ++i)
    values[i] = static_cast<T>(function(static_cast<int>(i)));
  return values;
}

} // namespace trefoil::test
