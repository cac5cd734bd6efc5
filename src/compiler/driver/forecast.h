// Weighs the time that compiling takes against the time that launches take.
#pragma once

#include "compiler/driver/variant.h"

namespace trefoil::compiler {

/// Whether the launch earns its kernel high effort at once.
bool isLarge(const LaunchFacts &launch, const KernelTraits &traits);

/// For a variant of high effort. `known` is any variant of the kernel, or null.
double expectedCompileSeconds(const KernelTraits &traits, const Variant *known);

/// Whether the launch ends sooner if it waits for better code than that of `fitting`, which may be
/// null for code that has yet to be compiled.
bool waitingPays(const LaunchFacts &launch, const KernelTraits &traits, const Variant *fitting);

} // namespace trefoil::compiler
