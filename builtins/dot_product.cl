// The functions of cl_khr_integer_dot_product. Four products of bytes never overflow 32 bits.
#include "overloads.h"

#define DOT_PRODUCTS(Result, A, B, signs)                                                          \
  BUILTIN Result dot(A a, B b) {                                                                   \
    int4 products = CAST(int4, 4, a) * CAST(int4, 4, b);                                           \
    return products.x + products.y + products.z + products.w;                                      \
  }                                                                                                \
  BUILTIN Result dot_acc_sat(A a, B b, Result sum) { return add_sat(dot(a, b), sum); }             \
  BUILTIN Result dot_4x8packed_##signs##_##Result(uint a, uint b) {                                \
    return dot(AS(A, a), AS(B, b));                                                                \
  }                                                                                                \
  BUILTIN Result dot_acc_sat_4x8packed_##signs##_##Result(uint a, uint b, Result sum) {            \
    return dot_acc_sat(AS(A, a), AS(B, b), sum);                                                   \
  }
DOT_PRODUCTS(uint, uchar4, uchar4, uu)
DOT_PRODUCTS(int, char4, char4, ss)
DOT_PRODUCTS(int, uchar4, char4, us)
DOT_PRODUCTS(int, char4, uchar4, su)
