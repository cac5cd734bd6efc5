// Device-side enqueue: each function hands its work to the launch's ChildLauncher.
#include "handles.h"
#include "overloads.h"
#include "primitives.h"

// These mirror include/contract/device_enqueue.h.
typedef struct {
  uint dimensions;
  size_t offset[3], size[3], groupSize[3];
} Range;

typedef struct {
  Handle queue;
  const ANYWHERE Handle *waitList;
  ANYWHERE Handle *event;
  uint waitCount;
} Order;

typedef struct {
  const ANYWHERE void *captures;
  const ANYWHERE size_t *localBytes;
  uint captureBytes, localCount, block;
} BlockCall;

typedef constant void *Launch;
#define LAUNCH __trefoil_geometry()

__attribute__((const)) Handle trefoil_enqueue_default_queue(Launch);
int trefoil_enqueue_kernel(Launch, const Order *, const ANYWHERE Range *, const BlockCall *);
int trefoil_enqueue_marker(Launch, const Order *);
uint trefoil_enqueue_describe_block(Launch, uint block, uchar query, const ANYWHERE Range *);
Handle trefoil_enqueue_create_event(Launch);
bool trefoil_enqueue_is_valid(Launch, Handle event);
void trefoil_enqueue_retain(Launch, Handle event);
void trefoil_enqueue_release(Launch, Handle event);
void trefoil_enqueue_set_status(Launch, Handle event, int status);
void trefoil_enqueue_capture_times(Launch, Handle event, global void *nanoseconds);

// The compiler turns every enqueue_kernel and get_kernel_ query into one of these two.
int __trefoil_enqueue_block(Handle queue, const ANYWHERE Range *range, uint waitCount,
                            const ANYWHERE Handle *waitList, ANYWHERE Handle *event, uint block,
                            const ANYWHERE void *captures, uint captureBytes, uint localCount,
                            const ANYWHERE size_t *localBytes) {
  Order order = {queue, waitList, event, waitCount};
  BlockCall call = {captures, localBytes, captureBytes, localCount, block};
  return trefoil_enqueue_kernel(LAUNCH, &order, range, &call);
}

uint __trefoil_describe_block(uint block, uint query, const ANYWHERE Range *range) {
  return trefoil_enqueue_describe_block(LAUNCH, block, query, range);
}

BUILTIN Handle get_default_queue(void) { return trefoil_enqueue_default_queue(LAUNCH); }

int _Z14enqueue_marker9ocl_queuejPU3AS4K12ocl_clkeventPU3AS4S0_(Handle queue, uint waitCount,
                                                                const ANYWHERE Handle *waitList,
                                                                ANYWHERE Handle *event) {
  Order order = {queue, waitList, event, waitCount};
  return trefoil_enqueue_marker(LAUNCH, &order);
}

BUILTIN Handle create_user_event(void) { return trefoil_enqueue_create_event(LAUNCH); }

bool _Z14is_valid_event12ocl_clkevent(Handle event) {
  return trefoil_enqueue_is_valid(LAUNCH, event);
}

void _Z12retain_event12ocl_clkevent(Handle event) { trefoil_enqueue_retain(LAUNCH, event); }

void _Z13release_event12ocl_clkevent(Handle event) { trefoil_enqueue_release(LAUNCH, event); }

void _Z21set_user_event_status12ocl_clkeventi(Handle event, int status) {
  trefoil_enqueue_set_status(LAUNCH, event, status);
}

void _Z28capture_event_profiling_info12ocl_clkeventiPU3AS1v(Handle event, int name,
                                                            global void *nanoseconds) {
  if (name == CLK_PROFILING_COMMAND_EXEC_TIME)
    trefoil_enqueue_capture_times(LAUNCH, event, nanoseconds);
}

BUILTIN Range ndrange_1D(size_t offset, size_t size, size_t groupSize) {
  return (Range){1, {offset, 0, 0}, {size, 1, 1}, {groupSize, 1, 1}};
}
BUILTIN Range ndrange_1D(size_t size, size_t groupSize) { return ndrange_1D(0, size, groupSize); }
BUILTIN Range ndrange_1D(size_t size) { return ndrange_1D(0, size, 0); }

#define RANGES(N)                                                                                  \
  BUILTIN Range ndrange_##N##D(const size_t *offset, const size_t *size,                           \
                               const size_t *groupSize) {                                          \
    return (Range){N,                                                                              \
                   {offset[0], offset[1], N == 3 ? offset[2] : 0},                                 \
                   {size[0], size[1], N == 3 ? size[2] : 1},                                       \
                   {groupSize[0], groupSize[1], N == 3 ? groupSize[2] : 1}};                       \
  }                                                                                                \
  BUILTIN Range ndrange_##N##D(const size_t *size, const size_t *groupSize) {                      \
    size_t zeros[3] = {0};                                                                         \
    return ndrange_##N##D(zeros, size, groupSize);                                                 \
  }                                                                                                \
  BUILTIN Range ndrange_##N##D(const size_t *size) {                                               \
    size_t zeros[3] = {0};                                                                         \
    return ndrange_##N##D(zeros, size, zeros);                                                     \
  }
RANGES(2)
RANGES(3)
