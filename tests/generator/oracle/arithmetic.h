#pragma once

#include "tree/expression.h"

namespace trefoil::generator {

/// One lane of an operation from Op::Convert on, whose first operand has the type `operand`.
/// Throws InvalidProgram if devices may differ on the result.
Lane computeLane(Op op, Type result, Type operand, Lane a, Lane b, Lane c);

/// Writes a number as it lies in memory, without the padding after three lanes.
void encode(Type type, const Value &value, std::uint8_t *bytes);
Value decode(Type type, const std::uint8_t *bytes);

} // namespace trefoil::generator
