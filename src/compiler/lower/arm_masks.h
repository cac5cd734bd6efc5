#pragma once

#include "compiler/lower/mask_widening.h"
#include "compiler/target/target.h"

namespace trefoil::compiler {

/// Spells out the tests, blends and accesses that use a mask, in NEON's or SVE's terms.
///
/// Needs: Widened masks.
/// Why:   Neither has an instruction that collects the lanes' signs. LLVM narrows a mask to bytes
///        before each test, takes some apart lane by lane, and compares again before each blend.
void lowerArmMasks(llvm::Function &function, const WideMasks &wide, const Target &target);

} // namespace trefoil::compiler
