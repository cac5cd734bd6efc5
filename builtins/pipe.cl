// A pipe is a ring of packets. Packets are numbered for ever, and a number modulo the capacity is
// a slot. No work-item ever waits for another, which might be a lane of its own gang.
#include "handles.h"
#include "overloads.h"
#include "primitives.h"

// Mirrors include/contract/pipe_layout.h.
typedef struct __attribute__((aligned(128))) {
  ulong reserved, committed;
} End;

typedef struct {
  ulong packetsOffset;
  uint packetBytes, capacity;
  End ends[2];
  ulong notes[]; // By slot: where a run ends that was committed ahead of its turn, and by whom.
} Pipe;

enum { kWriters, kReaders };

// A reservation is its first slot above its number of packets.
#define NO_RESERVATION ULONG_MAX
HELPER uint slotOf(ulong reservation) { return reservation >> 32; }
HELPER uint lengthOf(ulong reservation) { return (uint)reservation; }

HELPER global Pipe *pipeOf(Handle handle) { return (global Pipe *)(size_t)handle; }

// Lanes call these in turn, so each lane is done with the pipe before the next one starts.
#define LANE_BY_LANE __attribute__((noinline))

HELPER ulong load(global ulong *word) { return __atomic_load_n(word, __ATOMIC_SEQ_CST); }
HELPER bool advance(global ulong *word, ulong from, ulong to) {
  return __atomic_compare_exchange_n(word, &from, to, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static LANE_BY_LANE ulong reserve(global Pipe *ring, uint end, uint count) {
  ulong lead = end == kWriters ? ring->capacity : 0;
  for (;;) {
    ulong first = load(&ring->ends[end].reserved);
    if (first + count > load(&ring->ends[!end].committed) + lead) return NO_RESERVATION;
    if (advance(&ring->ends[end].reserved, first, first + count))
      return first % ring->capacity << 32 | count;
  }
}

// Packets pass to the other end in order. A run that is committed early leaves a note, and whoever
// commits the run before it passes on both. An old note names a number that has passed.
static LANE_BY_LANE void commit(global Pipe *ring, uint end, ulong reservation) {
  uint slot = slotOf(reservation), capacity = ring->capacity;
  if (slot >= capacity || lengthOf(reservation) == 0) return;
  global ulong *committed = &ring->ends[end].committed;
  ulong passed = load(committed);
  uint turn = passed % capacity;
  ulong stop = passed + slot + (slot < turn ? capacity : 0) - turn + lengthOf(reservation);
  __atomic_store_n(slot == turn ? committed : &ring->notes[slot],
                   slot == turn ? stop : stop << 1 | end, __ATOMIC_SEQ_CST);
  for (;;) {
    passed = load(committed);
    ulong note = load(&ring->notes[passed % capacity]);
    if ((note & 1) != end || note >> 1 <= passed) return;
    advance(committed, passed, note >> 1);
  }
}

HELPER bool isWithin(global Pipe *ring, ulong reservation, uint index, uint bytes) {
  return slotOf(reservation) < ring->capacity && index < lengthOf(reservation) &&
         bytes <= ring->packetBytes;
}

HELPER global char *packetAt(global Pipe *ring, ulong reservation, uint index) {
  ulong slot = (ulong)slotOf(reservation) + index;
  slot -= slot < ring->capacity ? 0 : ring->capacity;
  return (global char *)ring + ring->packetsOffset + slot * ring->packetBytes;
}

// One call for all three steps. A lane that has left a loop such as `while (write_pipe(...));`
// waits for the others, and must hold no reservation meanwhile.
static LANE_BY_LANE int transfer(global Pipe *ring, uint end, ANYWHERE void *data, uint bytes) {
  if (bytes > ring->packetBytes) return -1;
  ulong reservation = reserve(ring, end, 1);
  if (reservation == NO_RESERVATION) return -1;
  if (end == kWriters)
    __builtin_memcpy(packetAt(ring, reservation, 0), data, bytes);
  else
    __builtin_memcpy(data, packetAt(ring, reservation, 0), bytes);
  commit(ring, end, reservation);
  return 0;
}

// Clang calls the rest by these names, and adds the size and alignment of the packets' type.
#define PACKET_TYPE uint bytes, uint alignment

int __write_pipe_2(Handle handle, ANYWHERE void *data, PACKET_TYPE) {
  return transfer(pipeOf(handle), kWriters, data, bytes);
}

int __read_pipe_2(Handle handle, ANYWHERE void *data, PACKET_TYPE) {
  return transfer(pipeOf(handle), kReaders, data, bytes);
}

int __write_pipe_4(Handle handle, Handle id, uint index, ANYWHERE void *data, PACKET_TYPE) {
  if (!isWithin(pipeOf(handle), (ulong)id, index, bytes)) return -1;
  __builtin_memcpy(packetAt(pipeOf(handle), (ulong)id, index), data, bytes);
  return 0;
}

int __read_pipe_4(Handle handle, Handle id, uint index, ANYWHERE void *data, PACKET_TYPE) {
  if (!isWithin(pipeOf(handle), (ulong)id, index, bytes)) return -1;
  __builtin_memcpy(data, packetAt(pipeOf(handle), (ulong)id, index), bytes);
  return 0;
}

bool _Z19is_valid_reserve_id13ocl_reserveid(Handle id) { return (ulong)id != NO_RESERVATION; }

#define RESERVATIONS(verb, end)                                                                    \
  Handle __reserve_##verb##_pipe(Handle handle, uint count, PACKET_TYPE) {                         \
    return (Handle)reserve(pipeOf(handle), end, count);                             \
  }                                                                                                \
  void __commit_##verb##_pipe(Handle handle, Handle id, PACKET_TYPE) {                             \
    commit(pipeOf(handle), end, (ulong)id);                                                        \
  }                                                                                                \
  Handle __work_group_reserve_##verb##_pipe(Handle handle, uint count, PACKET_TYPE) {              \
    ulong reservation = 0;                                                                         \
    if (__trefoil_linear_id() == 0)                                                                \
      reservation = reserve(pipeOf(handle), end, count);                            \
    return (Handle)work_group_broadcast(reservation, 0, 0, 0);                                     \
  }                                                                                                \
  void __work_group_commit_##verb##_pipe(Handle handle, Handle id, PACKET_TYPE) {                  \
    __trefoil_barrier();                                                                           \
    if (__trefoil_linear_id() == 0) commit(pipeOf(handle), end, (ulong)id);                        \
  }                                                                                                \
  Handle __sub_group_reserve_##verb##_pipe(Handle handle, uint count, PACKET_TYPE) {               \
    ulong reservation = 0;                                                                         \
    if (get_sub_group_local_id() == 0)                                                             \
      reservation = reserve(pipeOf(handle), end, count);                            \
    return (Handle)sub_group_broadcast(reservation, 0);                                            \
  }                                                                                                \
  void __sub_group_commit_##verb##_pipe(Handle handle, Handle id, PACKET_TYPE) {                   \
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);                                                       \
    if (get_sub_group_local_id() == 0) commit(pipeOf(handle), end, (ulong)id);                     \
  }
RESERVATIONS(write, kWriters)
RESERVATIONS(read, kReaders)

// What a reader could reserve.
static LANE_BY_LANE uint countPackets(global Pipe *ring) {
  ulong written = load(&ring->ends[kWriters].committed);
  ulong taken = load(&ring->ends[kReaders].reserved);
  return written > taken ? written - taken : 0;
}

#define QUERIES(access)                                                                            \
  uint __get_pipe_num_packets_##access(Handle handle, PACKET_TYPE) {                               \
    return countPackets(pipeOf(handle));                                                           \
  }                                                                                                \
  uint __get_pipe_max_packets_##access(Handle handle, PACKET_TYPE) {                               \
    return pipeOf(handle)->capacity;                                                               \
  }
QUERIES(ro)
QUERIES(wo)
