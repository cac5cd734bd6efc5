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

// Orders local and global memory.
__attribute__((convergent)) void __trefoil_barrier(void);
