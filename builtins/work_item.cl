// Work-item functions and barriers, in terms of the compiler's primitives.
#include "overloads.h"
#include "primitives.h"

#define PER_DIMENSION(name, primitive, beyond)                                                     \
  BUILTIN size_t name(uint dimension) {                                                            \
    size_t x = primitive(0), y = primitive(1), z = primitive(2);                                   \
    return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : beyond;                  \
  }

PER_DIMENSION(get_global_size, __trefoil_global_size, 1)
PER_DIMENSION(get_global_offset, __trefoil_global_offset, 0)
PER_DIMENSION(get_global_id, __trefoil_global_id, 0)
PER_DIMENSION(get_local_size, __trefoil_local_size, 1)
PER_DIMENSION(get_enqueued_local_size, __trefoil_enqueued_local_size, 1)
PER_DIMENSION(get_local_id, __trefoil_local_id, 0)
PER_DIMENSION(get_num_groups, __trefoil_group_count, 1)
PER_DIMENSION(get_group_id, __trefoil_group_id, 0)

BUILTIN uint get_work_dim(void) { return (uint)__trefoil_work_dim(); }

BUILTIN size_t get_global_linear_id(void) {
  size_t x = __trefoil_global_id(0) - __trefoil_global_offset(0);
  size_t y = __trefoil_global_id(1) - __trefoil_global_offset(1);
  size_t z = __trefoil_global_id(2) - __trefoil_global_offset(2);
  return (z * __trefoil_global_size(1) + y) * __trefoil_global_size(0) + x;
}

BUILTIN size_t get_local_linear_id(void) { return __trefoil_linear_id(); }

// The flags are ignored: programs rely on every barrier ordering global memory too.
BUILTIN void barrier(cl_mem_fence_flags flags) { __trefoil_barrier(); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { __trefoil_barrier(); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  if (scope > memory_scope_work_group && scope != memory_scope_sub_group)
    atomic_work_item_fence(flags, memory_order_acq_rel, scope);
  __trefoil_barrier();
}
