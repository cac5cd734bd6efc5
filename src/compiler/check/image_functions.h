// Calls of the functions that read and write images.
#pragma once

#include "compiler/check/host_calls.h"

namespace trefoil::compiler::check {

/// Has the host judge the call first, if `instruction` is one. The call itself stays, since no
/// argument leads the built-in library outside the image.
void checkImageCall(llvm::Instruction &instruction, PointerOrigins &origins, TableBuilder &table,
                    HostCalls &host);

} // namespace trefoil::compiler::check
