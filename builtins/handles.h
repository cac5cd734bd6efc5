// For the functions of pipes and of device-side enqueue.
#pragma once

// What the compiler makes of a pipe, queue_t, clk_event_t or reserve_id_t. The library is compiled
// without those types, so a function that is overloaded on one is defined by its mangled name.
typedef private void *Handle;

#define ANYWHERE __attribute__((opencl_generic))
