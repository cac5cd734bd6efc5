// The implementation of contract/compiler.h.
#pragma once

#include "contract/compiler.h"

namespace trefoil::compiler {

std::unique_ptr<Compiler> makeProgramBuilder(const CompilerSettings &settings);

} // namespace trefoil::compiler
