// The C11 atomic functions of OpenCL C 3.0. A CPU's caches are coherent, so every scope is the
// whole system.
#include "overloads.h"

// Any order but relaxed becomes sequentially consistent, which costs a read-modify-write nothing.
#define ORDERED(operation, ...)                                                                    \
  (order == memory_order_relaxed ? operation(__VA_ARGS__, __ATOMIC_RELAXED)                        \
                                 : operation(__VA_ARGS__, __ATOMIC_SEQ_CST))
#define STRONG_EXCHANGE(p, expected, desired, order)                                               \
  __atomic_compare_exchange_n(p, expected, desired, /*weak=*/false, order, order)

// Floating-point objects are moved and compared as their bits.
#define BITS_OF(T, SPACE, object) ((SPACE UNSIGNED(T, ) *)object)

#define COMPARE_EXCHANGE(T, N, EXPECTED_SPACE, SPACE, strength)                                    \
  BUILTIN bool atomic_compare_exchange_##strength##_explicit(                                      \
      volatile SPACE atomic_##T *object, EXPECTED_SPACE T *expected, T desired,                    \
      memory_order order, memory_order failureOrder, memory_scope scope) {                         \
    UNSIGNED(T, ) seen = AS(UNSIGNED(T, ), *expected);                                             \
    if (ORDERED(STRONG_EXCHANGE, BITS_OF(T, SPACE, object), &seen, AS(UNSIGNED(T, ), desired)))    \
      return true;                                                                                 \
    *expected = AS(T, seen);                                                                       \
    return false;                                                                                  \
  }

#define MOVES(T, N, SPACE)                                                                         \
  BUILTIN void atomic_init(volatile SPACE atomic_##T *object, T value) {                           \
    *(SPACE T *)object = value;                                                                    \
  }                                                                                                \
  BUILTIN T atomic_load_explicit(volatile SPACE atomic_##T *object, memory_order order,            \
                                 memory_scope scope) {                                             \
    return AS(T, ORDERED(__atomic_load_n, BITS_OF(T, SPACE, object)));                             \
  }                                                                                                \
  BUILTIN void atomic_store_explicit(volatile SPACE atomic_##T *object, T value,                   \
                                     memory_order order, memory_scope scope) {                     \
    ORDERED(__atomic_store_n, BITS_OF(T, SPACE, object), AS(UNSIGNED(T, ), value));                \
  }                                                                                                \
  BUILTIN T atomic_exchange_explicit(volatile SPACE atomic_##T *object, T value,                   \
                                     memory_order order, memory_scope scope) {                     \
    return AS(T,                                                                                   \
              ORDERED(__atomic_exchange_n, BITS_OF(T, SPACE, object), AS(UNSIGNED(T, ), value)));  \
  }                                                                                                \
  FOR_WRITABLE_SPACES(T, , COMPARE_EXCHANGE, SPACE, strong)                                        \
  FOR_WRITABLE_SPACES(T, , COMPARE_EXCHANGE, SPACE, weak)

#define FETCH(T, Operand, SPACE, key)                                                              \
  BUILTIN T atomic_fetch_##key##_explicit(volatile SPACE atomic_##T *object, Operand operand,      \
                                          memory_order order, memory_scope scope) {                \
    return ORDERED(__atomic_fetch_##key, (SPACE T *)object, (T)operand);                           \
  }

#define ARITHMETIC(T, SPACE)                                                                       \
  FETCH(T, T, SPACE, add)                                                                          \
  FETCH(T, T, SPACE, sub)                                                                          \
  FETCH(T, T, SPACE, min)                                                                          \
  FETCH(T, T, SPACE, max)                                                                          \
  FETCH(T, T, SPACE, and)                                                                          \
  FETCH(T, T, SPACE, or)                                                                           \
  FETCH(T, T, SPACE, xor)

#define FLAG(SPACE)                                                                                \
  BUILTIN bool atomic_flag_test_and_set_explicit(volatile SPACE atomic_flag *flag,                 \
                                                 memory_order order, memory_scope scope) {         \
    return atomic_exchange_explicit(flag, 1, order, scope);                                        \
  }                                                                                                \
  BUILTIN void atomic_flag_clear_explicit(volatile SPACE atomic_flag *flag, memory_order order,    \
                                          memory_scope scope) {                                    \
    atomic_store_explicit(flag, 0, order, scope);                                                  \
  }

#define FUNCTIONS(SPACE)                                                                           \
  MOVES(int, , SPACE)                                                                              \
  MOVES(uint, , SPACE)                                                                             \
  MOVES(long, , SPACE)                                                                             \
  MOVES(ulong, , SPACE)                                                                            \
  MOVES(float, , SPACE)                                                                            \
  MOVES(double, , SPACE)                                                                           \
  ARITHMETIC(int, SPACE)                                                                           \
  ARITHMETIC(uint, SPACE)                                                                          \
  ARITHMETIC(long, SPACE)                                                                          \
  ARITHMETIC(ulong, SPACE)                                                                         \
  FETCH(uintptr_t, ptrdiff_t, SPACE, add)                                                          \
  FETCH(uintptr_t, ptrdiff_t, SPACE, sub)                                                          \
  FLAG(SPACE)

FUNCTIONS(global)
FUNCTIONS(local)
