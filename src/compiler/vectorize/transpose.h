// Between memory's order (each lane's components together) and ours (each component's lanes).
#pragma once

#include "compiler/ir/components.h"

namespace trefoil::compiler {

/// Takes a vector of four elements from each lane, and gives four vectors of all lanes.
/// Needs a multiple of four lanes. No shuffle crosses a group of four elements, since those are
/// the cheap ones on every CPU.
Components quadsToComponents(llvm::IRBuilderBase &builder, llvm::ArrayRef<llvm::Value *> quads);

/// The reverse.
Components componentsToQuads(llvm::IRBuilderBase &builder,
                             llvm::ArrayRef<llvm::Value *> components);

} // namespace trefoil::compiler
