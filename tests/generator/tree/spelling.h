// How types and expressions are written in OpenCL C.
#pragma once

#include "program.h"

namespace trefoil::generator {

/// With a space at its end, unless it is empty.
std::string qualifier(Space space);
std::string typeName(Type type);
std::string literal(Type type, Lane lane);
std::string commaSeparated(const std::vector<std::string> &items);
/// The `_half4` of `vload_half4`, or the `2` of `vstore2`.
std::string vectorAccessSuffix(Type value, Type pointer);
/// The `ui` of `read_imageui`.
std::string imageSuffix(Type colour);

std::string spell(const Program &program, const Expr &expr);
std::vector<std::string> spell(const Program &program, const std::vector<Expr> &exprs);

} // namespace trefoil::generator
