// The functions of cl_khr_kernel_clock. The CPU's time-stamp counter serves every scope. LLVM
// takes reading it to have side effects, so no reading is merged with another or leaves its loop.
#include "overloads.h"

#define CLOCK(scope)                                                                               \
  BUILTIN ulong clock_read_##scope(void) { return __builtin_readcyclecounter(); }                  \
  BUILTIN uint2 clock_read_hilo_##scope(void) { return as_uint2(clock_read_##scope()); }
CLOCK(device)
CLOCK(work_group)
CLOCK(sub_group)
