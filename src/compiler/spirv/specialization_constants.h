// Both functions need a module without decoration groups.
#pragma once

#include "compiler/spirv/binary.h"

namespace trefoil::compiler::spirv {

/// The size that the application must pass for each SpecId. A Boolean takes one byte.
std::map<std::uint32_t, std::uint32_t> constantSizes(Binary &binary);

/// Makes the values the constants' defaults.
void setConstants(Binary &binary, const SpecializationConstants &values);

} // namespace trefoil::compiler::spirv
