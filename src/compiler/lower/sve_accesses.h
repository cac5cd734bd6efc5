#pragma once

#include "compiler/lower/mask_lanes.h"

#include <llvm/IR/IntrinsicInst.h>

namespace trefoil::compiler {

bool isMaskedAccess(const llvm::Instruction &instruction);

/// Replaces a masked load, store, gather or scatter by one predicated access for each register.
///
/// Why: LLVM does that itself only for registers of 256 bits or more, and most SVE cores have 128.
void predicateAccess(llvm::IntrinsicInst &access, const MaskLanes &masks, const Target &target);

} // namespace trefoil::compiler
