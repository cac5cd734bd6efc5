// The function that the runtime calls: loops over groups, regions and gangs.
#pragma once

#include "compiler/plan/plan.h"
#include "compiler/workgroup/regions.h"
#include "contract/kernel_signature.h"

namespace trefoil::compiler {

inline constexpr llvm::StringLiteral kEntrySymbol = "trefoil.entry";

/// Scratch memory holds the local arguments, the local variables, and the gangs' frames.
/// Plain bytes, so that the kernel cache can hold it.
struct ScratchNeeds {
  std::uint64_t fixedBytes = 0;   ///< Besides the local arguments.
  std::uint64_t bytesPerGang = 0; ///< Not 0 if frames must outlast a barrier.
};

struct EntryPoint {
  llvm::Function *function;
  ScratchNeeds scratch;
};

/// Builds a KernelEntry named kEntrySymbol.
///
/// Needs:      Regions whose functions have been widened as the plan says.
/// Guarantees: They are inlined, and no primitive is left.
EntryPoint buildEntryPoint(const Regions &regions, const KernelSignature &signature,
                           const Specialization &facts, const Plan &plan, const FrameLayout &locals,
                           const FrameLayout &gangFrame);

} // namespace trefoil::compiler
