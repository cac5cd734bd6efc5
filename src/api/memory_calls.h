// Checks that buffers and images share.
#pragma once

#include "api/entry.h"
#include "core/memory/image.h"

namespace trefoil {

Memory &unwrapBuffer(cl_mem handle, cl_int error = CL_INVALID_MEM_OBJECT);
Image &unwrapImage(cl_mem handle);

/// Fails with CL_INVALID_VALUE for unknown flags, and for flags that exclude each other.
void requireValidFlags(cl_mem_flags flags);

/// These two fail with CL_INVALID_VALUE as well.
void requireValidMapFlags(cl_map_flags flags);
void requireValidMigrationFlags(cl_mem_migration_flags flags);

/// Checks what the application gave for an object that has no parent. The size is left to fill.
Memory::Description describeNewMemory(const cl_mem_properties *properties, cl_mem_flags flags,
                                      void *hostPointer);
/// The same for an object that lies at `offset` in another, and inherits from it.
Memory::Description describeView(Memory &parent, cl_mem_flags flags, std::uint64_t offset);

} // namespace trefoil
