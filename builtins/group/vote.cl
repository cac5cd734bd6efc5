// Votes and ballots in a sub-group. It has at most 64 work-items, so a ballot fits a ulong.
#include "group/lanes.h"

HELPER uint4 asBallot(ulong bits) { return (uint4)(AS(uint2, bits), 0, 0); }
HELPER ulong allLanes(void) { return ~0UL >> (64 - fullSize()); }
HELPER ulong bitsOf(uint4 ballot) { return AS(ulong, ballot.xy) & allLanes(); }
HELPER ulong ownBit(void) { return 1UL << ownLane(); }
HELPER ulong lanesBelow(void) { return ownBit() - 1; }
HELPER ulong lanesUpToOwn(void) { return lanesBelow() | ownBit(); }
HELPER uint firstActiveLane(void) { return __builtin_ctzl(__trefoil_lanes_ballot(true)); }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { __trefoil_lanes_sync(); }
BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  atomic_work_item_fence(flags, memory_order_acq_rel, scope);
  __trefoil_lanes_sync();
}

#define VOTES(prefix)                                                                              \
  BUILTIN int prefix##_any(int predicate) { return __trefoil_lanes_ballot(predicate) != 0; }       \
  BUILTIN int prefix##_all(int predicate) { return __trefoil_lanes_ballot(!predicate) == 0; }
VOTES(sub_group)
VOTES(sub_group_non_uniform)

BUILTIN int sub_group_elect(void) { return ownLane() == firstActiveLane(); }

#define WITH_FIRST_LANE(T, N)                                                                      \
  BUILTIN T sub_group_broadcast_first(T x) {                                                       \
    return __trefoil_lanes_shuffle(x, firstActiveLane());                                          \
  }                                                                                                \
  BUILTIN int sub_group_non_uniform_all_equal(T x) {                                               \
    return sub_group_all(x == sub_group_broadcast_first(x));                                       \
  }
FOR_ALL_TYPES_AND_HALF(FOR_SCALAR, WITH_FIRST_LANE)

BUILTIN uint4 sub_group_ballot(int predicate) {
  return asBallot(__trefoil_lanes_ballot(predicate));
}
BUILTIN int sub_group_inverse_ballot(uint4 ballot) { return (bitsOf(ballot) & ownBit()) != 0; }
BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint index) {
  return ballot[index / 32 % 4] >> index % 32 & 1;
}
BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) {
  return __builtin_popcountl(bitsOf(ballot));
}
BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) {
  return __builtin_popcountl(bitsOf(ballot) & lanesUpToOwn());
}
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) {
  return __builtin_popcountl(bitsOf(ballot) & lanesBelow());
}
BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) { return __builtin_ctzg(bitsOf(ballot), -1); }
BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) {
  return 63 - __builtin_clzg(bitsOf(ballot), 64);
}

BUILTIN uint4 get_sub_group_eq_mask(void) { return asBallot(ownBit()); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return asBallot(lanesBelow()); }
BUILTIN uint4 get_sub_group_le_mask(void) { return asBallot(lanesUpToOwn()); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return asBallot(allLanes() & ~lanesBelow()); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return asBallot(allLanes() & ~lanesUpToOwn()); }
