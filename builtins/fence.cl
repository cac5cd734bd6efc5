// Memory fences. A work-group runs on one thread, which sees its own accesses in order, so only
// memory that other groups can see needs one.
#include "overloads.h"

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                    memory_scope scope) {
  if (!(flags & ~CLK_LOCAL_MEM_FENCE) || order == memory_order_relaxed) return;
  // Only this order keeps a load behind an earlier store, for which the CPU must wait.
  if (order == memory_order_seq_cst &&
      (scope == memory_scope_device || scope == memory_scope_all_devices))
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
  else
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

#define FENCE(name, order)                                                                         \
  BUILTIN void name(cl_mem_fence_flags flags) {                                                    \
    atomic_work_item_fence(flags, order, memory_scope_work_group);                                 \
  }
FENCE(mem_fence, memory_order_acq_rel)
FENCE(read_mem_fence, memory_order_acquire)
FENCE(write_mem_fence, memory_order_release)
