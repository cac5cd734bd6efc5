// The functions that the library leaves to the compiler. Each `dimension` is a literal: 0, 1 or 2.
#pragma once

#define TREFOIL_QUERY __attribute__((const))

TREFOIL_QUERY size_t __trefoil_work_dim(void);
TREFOIL_QUERY size_t __trefoil_global_size(uint dimension);
TREFOIL_QUERY size_t __trefoil_global_offset(uint dimension);
TREFOIL_QUERY size_t __trefoil_global_id(uint dimension);
TREFOIL_QUERY size_t __trefoil_local_size(uint dimension);
TREFOIL_QUERY size_t __trefoil_enqueued_local_size(uint dimension);
TREFOIL_QUERY size_t __trefoil_local_id(uint dimension);
TREFOIL_QUERY size_t __trefoil_group_count(uint dimension);
TREFOIL_QUERY size_t __trefoil_group_id(uint dimension);
TREFOIL_QUERY size_t __trefoil_linear_id(void); // Within the group.
TREFOIL_QUERY size_t __trefoil_sub_group_size(void);
TREFOIL_QUERY size_t __trefoil_sub_groups_in_gang(void); // Nearly always 1.
// Local memory for the work-group functions: 8 bytes, and 8 more for each sub-group.
TREFOIL_QUERY local void *__trefoil_group_slot(void);
// The launch's Geometry: see include/contract/kernel_abi.h.
TREFOIL_QUERY constant void *__trefoil_geometry(void);
// Local memory lies between the bounds 0 and 1, and private memory between 1 and 2.
TREFOIL_QUERY size_t __trefoil_scratch_bound(uint number);
// False, though no pass can tell.
bool __trefoil_never(void);

// Orders local and global memory.
__attribute__((convergent)) void __trefoil_barrier(void);
