// Images, samplers and events, which Clang gives opaque types.
#pragma once

#include <llvm/IR/Module.h>

namespace trefoil::compiler {

/// Whether the function only gives another view of a handle, such as a sampler's bits.
bool isHandleConversion(const llvm::Function &declaration);

/// Changes the types of values in functions, also within arrays but not within structs.
/// `replacementFor` gives null for a type that stays.
void replaceTypes(llvm::Module &module,
                  llvm::function_ref<llvm::Type *(llvm::Type *)> replacementFor);

/// Replaces the opaque types by plain ones.
///
/// Needs:      The built-in functions, linked.
/// Guarantees: An image is a pointer to constant memory, a sampler is i32 and an event is a
///             pointer. No handle conversion is left.
/// Why:        Opaque types can be neither put in vectors nor given to a CPU's code generator.
void lowerHandleTypes(llvm::Module &module);

/// The same for a variable, such as a queue at program scope, whose structs may hold handles too.
void lowerHandleTypes(llvm::GlobalVariable &variable);

} // namespace trefoil::compiler
