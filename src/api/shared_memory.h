// What shared virtual memory and unified shared memory have in common. Commands take any address
// of the process; one in an allocation of the context is checked against its end.
#pragma once

#include "core/context.h"
#include "runtime/work.h"

namespace trefoil {

void *allocateShared(Context &context, const Allocation::Description &description);
/// Fails with CL_INVALID_VALUE unless that API has returned the pointer, and has not freed it.
std::shared_ptr<const Allocation> checkedFreeable(const Context &context, Allocation::Origin origin,
                                                  const void *pointer);

/// The allocation that holds the bytes, or null for memory of the application's own.
std::shared_ptr<const Allocation> checkedBytes(const Context &context, const void *pointer,
                                               size_t bytes, std::string_view name);

/// For a command that moves no data. It keeps the allocation that the pointer is in, if any.
std::unique_ptr<runtime::Work> pointerHoldWork(const Context &context, const void *pointer);

/// These two give null for 0 bytes.
std::unique_ptr<runtime::Work> pointerCopyWork(Context &context, void *destination,
                                               const void *source, size_t bytes);
std::unique_ptr<runtime::Work> pointerFillWork(Context &context, void *destination,
                                               const void *pattern, size_t patternBytes,
                                               size_t bytes);

} // namespace trefoil
