// The functions of cl_khr_extended_bit_ops.
#include "overloads.h"

// A scalar whose `count` lowest bits are set. A shift by the whole width would wrap to none.
#define LOW_BITS(U, count) ((count) < BITS(U) ? (U)(((U)1 << (count)) - 1) : (U) - 1)

#define BIT_FIELDS(T, N)                                                                           \
  BUILTIN T##N bitfield_insert(T##N base, T##N insert, uint offset, uint count) {                  \
    T field = LOW_BITS(UNSIGNED(T, ), count) << offset;                                            \
    return (base & (T)~field) | ((insert << (T)offset) & field);                                   \
  }                                                                                                \
  BUILTIN UNSIGNED(T, N) bitfield_extract_unsigned(T##N base, uint offset, uint count) {           \
    return (AS(UNSIGNED(T, N), base) >> (T)offset) &                                               \
           (UNSIGNED(T, ))LOW_BITS(UNSIGNED(T, ), count);                                          \
  }                                                                                                \
  BUILTIN SIGNED(T, N) bitfield_extract_signed(T##N base, uint offset, uint count) {               \
    T spare = BITS(T) - count;                                                                     \
    UNSIGNED(T, N) atTop = AS(UNSIGNED(T, N), base) << (T)(spare - offset);                        \
    return count == 0 ? (SIGNED(T, N))0 : AS(SIGNED(T, N), atTop) >> spare;                        \
  }                                                                                                \
  BUILTIN T##N bit_reverse(T##N base) { return __builtin_elementwise_bitreverse(base); }
FOR_INTEGERS(FOR_WIDTHS, BIT_FIELDS)
