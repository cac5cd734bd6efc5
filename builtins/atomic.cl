// The C11 atomic functions, and those of cl_ext_float_atomics. A CPU's caches are coherent, so
// every scope is the whole system.
#include "overloads.h"

// Any order but relaxed becomes sequentially consistent, which costs a load or a
// read-modify-write nothing.
#define ORDERED(operation, ...)                                                                    \
  (order == memory_order_relaxed ? operation(__VA_ARGS__, __ATOMIC_RELAXED)                        \
                                 : operation(__VA_ARGS__, __ATOMIC_SEQ_CST))
#define STRONG_EXCHANGE(p, expected, desired, order)                                               \
  __atomic_compare_exchange_n(p, expected, desired, /*weak=*/false, order, order)

// Floating-point objects are moved and compared as their bits.
#define BITS_OF(T, SPACE, object) ((SPACE UNSIGNED(T, ) *)object)
#define FROM_BITS(T, bits) AS(T, (UNSIGNED(T, ))bits)

#define LIST(...) __VA_ARGS__

// Defines the forms that leave out the scope or the order, then opens the one that has both.
#define ALL_FORMS(Result, name, parameters, arguments)                                             \
  BUILTIN Result name##_explicit(LIST parameters, memory_order order) {                            \
    return name##_explicit(LIST arguments, order, memory_scope_device);                            \
  }                                                                                                \
  BUILTIN Result name(LIST parameters) {                                                           \
    return name##_explicit(LIST arguments, memory_order_seq_cst, memory_scope_device);             \
  }                                                                                                \
  BUILTIN Result name##_explicit(LIST parameters, memory_order order, memory_scope scope)

#define COMPARE_EXCHANGE(T, N, EXPECTED_SPACE, SPACE, name)                                        \
  BUILTIN bool name##_explicit(volatile SPACE atomic_##T *object, EXPECTED_SPACE T *expected,      \
                               T desired, memory_order onSuccess, memory_order onFailure,          \
                               memory_scope scope) {                                               \
    const memory_order order = onSuccess == memory_order_relaxed ? onFailure : onSuccess;          \
    UNSIGNED(T, ) seen = AS(UNSIGNED(T, ), *expected);                                             \
    if (ORDERED(STRONG_EXCHANGE, BITS_OF(T, SPACE, object), &seen, AS(UNSIGNED(T, ), desired)))    \
      return true;                                                                                 \
    *expected = AS(T, seen);                                                                       \
    return false;                                                                                  \
  }                                                                                                \
  BUILTIN bool name##_explicit(volatile SPACE atomic_##T *object, EXPECTED_SPACE T *expected,      \
                               T desired, memory_order onSuccess, memory_order onFailure) {        \
    return name##_explicit(object, expected, desired, onSuccess, onFailure, memory_scope_device);  \
  }                                                                                                \
  BUILTIN bool name(volatile SPACE atomic_##T *object, EXPECTED_SPACE T *expected, T desired) {    \
    return name##_explicit(object, expected, desired, memory_order_seq_cst, memory_order_seq_cst); \
  }

#define MOVES(T, N, SPACE)                                                                         \
  BUILTIN void atomic_init(volatile SPACE atomic_##T *object, T value) {                           \
    *(SPACE T *)object = value;                                                                    \
  }                                                                                                \
  ALL_FORMS(T, atomic_load, (volatile SPACE atomic_##T * object), (object)) {                      \
    return FROM_BITS(T, ORDERED(__atomic_load_n, BITS_OF(T, SPACE, object)));                      \
  }                                                                                                \
  ALL_FORMS(void, atomic_store, (volatile SPACE atomic_##T * object, T value), (object, value)) {  \
    if (order == memory_order_release)                                                             \
      __atomic_store_n(BITS_OF(T, SPACE, object), AS(UNSIGNED(T, ), value), __ATOMIC_RELEASE);     \
    else                                                                                           \
      ORDERED(__atomic_store_n, BITS_OF(T, SPACE, object), AS(UNSIGNED(T, ), value));              \
  }                                                                                                \
  ALL_FORMS(T, atomic_exchange, (volatile SPACE atomic_##T * object, T value), (object, value)) {  \
    return FROM_BITS(                                                                              \
        T, ORDERED(__atomic_exchange_n, BITS_OF(T, SPACE, object), AS(UNSIGNED(T, ), value)));     \
  }

#define COMPARISONS(T, N, SPACE)                                                                   \
  FOR_WRITABLE_SPACES(T, , COMPARE_EXCHANGE, SPACE, atomic_compare_exchange_strong)                \
  FOR_WRITABLE_SPACES(T, , COMPARE_EXCHANGE, SPACE, atomic_compare_exchange_weak)

#define FETCH(T, Operand, SPACE, key)                                                              \
  ALL_FORMS(T, atomic_fetch_##key, (volatile SPACE atomic_##T * object, Operand operand),          \
            (object, operand)) {                                                                   \
    return ORDERED(__atomic_fetch_##key, (SPACE T *)object, (T)operand);                           \
  }

#define ARITHMETIC(T, N, SPACE)                                                                    \
  FETCH(T, T, SPACE, add)                                                                          \
  FETCH(T, T, SPACE, sub)                                                                          \
  FETCH(T, T, SPACE, min)                                                                          \
  FETCH(T, T, SPACE, max)

#define INTEGER(T, SPACE)                                                                          \
  MOVES(T, , SPACE)                                                                                \
  COMPARISONS(T, , SPACE)                                                                          \
  ARITHMETIC(T, , SPACE)                                                                           \
  FETCH(T, T, SPACE, and)                                                                          \
  FETCH(T, T, SPACE, or)                                                                           \
  FETCH(T, T, SPACE, xor)

// Clang's header lets the operand of an atomic pointer have the other signedness.
#define MIXED_SIGNS(T, Operand, SPACE)                                                             \
  FETCH(T, Operand, SPACE, and)                                                                    \
  FETCH(T, Operand, SPACE, or)                                                                     \
  FETCH(T, Operand, SPACE, xor)                                                                    \
  FETCH(T, Operand, SPACE, min)

#define FLAG(SPACE)                                                                                \
  ALL_FORMS(bool, atomic_flag_test_and_set, (volatile SPACE atomic_flag * flag), (flag)) {         \
    return atomic_exchange_explicit(flag, 1, order, scope);                                        \
  }                                                                                                \
  ALL_FORMS(void, atomic_flag_clear, (volatile SPACE atomic_flag * flag), (flag)) {                \
    atomic_store_explicit(flag, 0, order, scope);                                                  \
  }

#define FUNCTIONS(SPACE)                                                                           \
  INTEGER(int, SPACE)                                                                              \
  INTEGER(uint, SPACE)                                                                             \
  INTEGER(long, SPACE)                                                                             \
  INTEGER(ulong, SPACE)                                                                            \
  FOR_FLOATS_AND_HALF(FOR_SCALAR, MOVES, SPACE)                                                    \
  FOR_FLOATS_AND_HALF(FOR_SCALAR, ARITHMETIC, SPACE)                                               \
  FOR_FLOATS(FOR_SCALAR, COMPARISONS, SPACE)                                                       \
  FETCH(uintptr_t, ptrdiff_t, SPACE, add)                                                          \
  FETCH(uintptr_t, ptrdiff_t, SPACE, sub)                                                          \
  MIXED_SIGNS(intptr_t, uintptr_t, SPACE)                                                          \
  MIXED_SIGNS(uintptr_t, intptr_t, SPACE)                                                          \
  FLAG(SPACE)

FUNCTIONS(global)
FUNCTIONS(local)

// Where Clang declares functions on demand, it gives the value of this one the atomic type.
#define STORE_HALF(T, N, SPACE, name, ...)                                                         \
  BUILTIN void name(volatile SPACE atomic_half *object, atomic_half value, ##__VA_ARGS__) {        \
    __atomic_store_n(BITS_OF(T, SPACE, object), *BITS_OF(T, private, &value), __ATOMIC_SEQ_CST);   \
  }
FOR_SHARED_SPACES(half, , STORE_HALF, atomic_store)
FOR_SHARED_SPACES(half, , STORE_HALF, atomic_store_explicit, memory_order order)
FOR_SHARED_SPACES(half, , STORE_HALF, atomic_store_explicit, memory_order order, memory_scope scope)
