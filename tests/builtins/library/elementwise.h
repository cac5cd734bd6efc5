// Checks element-wise built-ins against references on the host, as scalars and as vectors.
#pragma once

#include "support/cl_test.h"

#include <functional>
#include <limits>
#include <string>
#include <vector>

namespace trefoil::test {

/// Holds every value of every scalar type of OpenCL C exactly.
using Number = long double;
using Numbers = std::vector<Number>;
static_assert(std::numeric_limits<Number>::digits >= 64);

inline constexpr Number kInfinity = std::numeric_limits<Number>::infinity();
inline constexpr Number kNaN = std::numeric_limits<Number>::quiet_NaN();

struct ScalarType {
  std::string name;
  int bits;
  bool isInteger;
  Number smallest, largest;
  /// Converts in the current rounding mode.
  void (*store)(Number value, void *to);
  Number (*load)(const void *from);

  /// What `store` and then `load` leave of `value`.
  Number rounded(Number value) const;
};

const ScalarType &typeNamed(const std::string &name);
std::vector<std::string> integerTypeNames();

/// Values around zero, around powers of two and at the ends of the type, and seeded random ones.
Numbers samplesOf(const ScalarType &type);
/// In the order of their bits.
Numbers everyHalf();

struct Arguments {
  Number x = 0, y = 0, z = 0;
};

/// Each value as `x`.
std::vector<Arguments> each(const Numbers &values);
/// Seeded picks of `x`, `y` and `z`.
std::vector<Arguments> mixturesOf(const Numbers &values);

struct Case {
  /// OpenCL C in terms of x, y and z, in which `$` stands for the vector width.
  std::string expression;
  std::function<Number(const Arguments &)> reference;
  /// The type of the result, if it is not that of the arguments.
  std::string result = {};
};

/// Expects exact agreement, in the sign of a floating-point zero too. All NaNs are alike.
void expectExact(const ScalarType &type, const std::vector<Arguments> &arguments,
                 const std::vector<Case> &cases);

/// Names the instances of a test whose parameter is a type's name.
std::string parameterText(const ::testing::TestParamInfo<std::string> &info);

} // namespace trefoil::test
