// Memory fences. Each binds the compiler. A group with local memory runs on one thread, which sees
// its own accesses in order, so only global memory needs the CPU's help. It gets that in every
// scope, as a group without local memory may be spread over threads.
#include "overloads.h"

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                    memory_scope scope) {
  if (order == memory_order_relaxed) return;
  if (flags == CLK_LOCAL_MEM_FENCE)
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
  else if (order == memory_order_seq_cst)
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
  else
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

#define FENCE(name, order)                                                                         \
  BUILTIN void name(cl_mem_fence_flags flags) {                                                    \
    atomic_work_item_fence(flags, order, memory_scope_work_group);                                 \
  }
// It commits stores before later loads, which no weaker order does.
FENCE(mem_fence, memory_order_seq_cst)
FENCE(read_mem_fence, memory_order_acquire)
FENCE(write_mem_fence, memory_order_release)
