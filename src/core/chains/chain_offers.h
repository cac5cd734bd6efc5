// Which commands are offered for chains.
#pragma once

#include "contract/chains.h"
#include "runtime/work.h"

namespace trefoil {

Fusion fusionSetting();

/// Whether commands that name this many bytes can gain from a chain. Smaller ones stay in the cache
/// by themselves.
bool isLargeEnoughForChains(std::uint64_t bytes);

/// Whether it is the first to name a large buffer, which may be a temporary of an array expression.
bool makesTemporary(const ChainCommand &command);

/// Attaches the command to its work, if that is offered or the report needs it. Work that is not
/// offered may run at once, as its operands then get their pages.
void offerForChains(runtime::Work &work, ChainCommand command);
bool isOffered(const runtime::Work &work);

/// For a command that will join no chain after all, and may run at any time.
void withdrawOffer(const ChainCommand &command) noexcept;

/// For a command that is about to run by itself.
void provideOperands(const ChainCommand &command) noexcept;

} // namespace trefoil
