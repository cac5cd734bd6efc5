// Calls whose meaning depends on the work-item. They stay in the IR until the entry point is built.
#pragma once

#include "compiler/ir/address_spaces.h"

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace trefoil::compiler {

/// How far analyses follow a pointer back, so that a long chain costs no quadratic time.
inline constexpr unsigned kMaxPointerSteps = 12;

enum class Primitive : std::uint8_t {
  // Called by the built-in library: see builtins/primitives.h.
  WorkDim,
  GlobalSize,
  GlobalOffset,
  GlobalId,
  LocalSize,
  EnqueuedLocalSize,
  LocalId,
  GroupCount,
  GroupId,
  Barrier,
  LinearId,
  SubGroupSize,
  SubGroupsInGang,
  GroupSlot,
  Geometry,
  ScratchBound,
  Never, ///< False, though no pass can tell.
  // Introduced by the compiler.
  Wait,       ///< Heads a loop that may wait for another work-item: see waiting_loops.h.
  Stop,       ///< Lets other work-items run: see workgroup/stops.h.
  Turn,       ///< One bit for each lane that may go on from a stop.
  Lane,       ///< The work-item's position in its gang.
  GangFrame,  ///< Scratch memory that belongs to the gang.
  GroupState, ///< Values that the whole group shares: 0 gives the old copy, 1 the new.
  LocalFrame, ///< The start of the kernel's `local` variables.
};

struct PrimitiveCall {
  Primitive primitive;
  unsigned dimension = 0; ///< Or whatever else the one operand says.
};

std::optional<PrimitiveCall> asPrimitive(const llvm::Value *value);
bool isPrimitive(const llvm::Value *value, Primitive primitive);
bool callsPrimitive(const llvm::Function &function, Primitive primitive);

llvm::CallInst *callPrimitive(llvm::IRBuilderBase &builder, Primitive primitive,
                              unsigned dimension = 0);

/// Tells LLVM that the module's queries are free to move, merge and speculate.
void annotatePrimitives(llvm::Module &module);

/// Replaces each primitive for which `replacement` gives a value. The builder that it
/// receives inserts before the call.
using PrimitiveReplacement =
    llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &, PrimitiveCall)>;
void replacePrimitives(llvm::Function &function, PrimitiveReplacement replacement);

} // namespace trefoil::compiler
