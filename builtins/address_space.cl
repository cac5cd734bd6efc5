// The functions that ask where a generic pointer points.
#include "overloads.h"

// The library is compiled without the generic address space, so that its pointers say what they
// are.
#define GENERIC __attribute__((opencl_generic))

// As src/compiler/ir/address_spaces.h numbers them.
enum { kPrivate = 0, kGlobal = 1, kLocal = 3 };

// src/compiler/prepare/generic_pointers.cpp answers.
__attribute__((const)) uint __trefoil_space_of(const GENERIC void *pointer);

// Clang turns to_global and its kin into calls of these, which are not overloaded.
#define CONVERSION(SPACE, number)                                                                  \
  SPACE void *__to_##SPACE(GENERIC void *pointer) {                                                \
    return __trefoil_space_of(pointer) == number ? (SPACE void *)pointer : 0;                      \
  }
CONVERSION(global, kGlobal)
CONVERSION(local, kLocal)
CONVERSION(private, kPrivate)

BUILTIN cl_mem_fence_flags get_fence(const GENERIC void *pointer) {
  return __trefoil_space_of(pointer) == kLocal ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
BUILTIN cl_mem_fence_flags get_fence(GENERIC void *pointer) {
  return get_fence((const GENERIC void *)pointer);
}
