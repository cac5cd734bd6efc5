// Macros that turn one definition into every overload of a built-in function.
//
// A definition is a macro with the parameters (T, N): a scalar type, and a width that is empty for
// scalars. `T##N` is then the type itself:
//
//   #define DEGREES(T, N) BUILTIN T##N degrees(T##N x) { return x * (T)(180 / M_PI); }
//   FOR_FLOATS(FOR_WIDTHS, DEGREES)
#pragma once
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline, unused))

#define PASTE_TOKENS(a, b) a##b
#define PASTE(a, b) PASTE_TOKENS(a, b)

// Lists of widths. Each expands to DEFINE(T, N, ...) for its widths N.
#define FOR_SCALAR(DEFINE, T, ...) DEFINE(T, , ##__VA_ARGS__)
#define FOR_VECTORS(DEFINE, T, ...)                                                                \
  DEFINE(T, 2, ##__VA_ARGS__)                                                                      \
  DEFINE(T, 3, ##__VA_ARGS__)                                                                      \
  DEFINE(T, 4, ##__VA_ARGS__)                                                                      \
  DEFINE(T, 8, ##__VA_ARGS__)                                                                      \
  DEFINE(T, 16, ##__VA_ARGS__)
#define FOR_WIDTHS(DEFINE, T, ...)                                                                 \
  FOR_SCALAR(DEFINE, T, ##__VA_ARGS__)                                                             \
  FOR_VECTORS(DEFINE, T, ##__VA_ARGS__)

// Lists of types. Each expands to WIDTHS(DEFINE, T, ...) for its types T.
#define FOR_SIGNED(WIDTHS, DEFINE, ...)                                                            \
  WIDTHS(DEFINE, char, ##__VA_ARGS__)                                                              \
  WIDTHS(DEFINE, short, ##__VA_ARGS__)                                                             \
  WIDTHS(DEFINE, int, ##__VA_ARGS__)                                                               \
  WIDTHS(DEFINE, long, ##__VA_ARGS__)
#define FOR_UNSIGNED(WIDTHS, DEFINE, ...)                                                          \
  WIDTHS(DEFINE, uchar, ##__VA_ARGS__)                                                             \
  WIDTHS(DEFINE, ushort, ##__VA_ARGS__)                                                            \
  WIDTHS(DEFINE, uint, ##__VA_ARGS__)                                                              \
  WIDTHS(DEFINE, ulong, ##__VA_ARGS__)
#define FOR_FLOATS(WIDTHS, DEFINE, ...)                                                            \
  WIDTHS(DEFINE, float, ##__VA_ARGS__)                                                             \
  WIDTHS(DEFINE, double, ##__VA_ARGS__)
#define FOR_HALF(WIDTHS, DEFINE, ...) WIDTHS(DEFINE, half, ##__VA_ARGS__)
#define FOR_FLOATS_AND_HALF(...) FOR_HALF(__VA_ARGS__) FOR_FLOATS(__VA_ARGS__)
#define FOR_INTEGERS(...) FOR_SIGNED(__VA_ARGS__) FOR_UNSIGNED(__VA_ARGS__)
#define FOR_ALL_TYPES(...) FOR_INTEGERS(__VA_ARGS__) FOR_FLOATS(__VA_ARGS__)
#define FOR_ALL_TYPES_AND_HALF(...) FOR_ALL_TYPES(__VA_ARGS__) FOR_HALF(__VA_ARGS__)

// Lists of address spaces. Each expands to DEFINE(T, N, SPACE, ...), and stands where a definition
// would: FOR_FLOATS(FOR_WIDTHS, FOR_WRITABLE_SPACES, FRACT).
#define FOR_SHARED_SPACES(T, N, DEFINE, ...)                                                       \
  DEFINE(T, N, global, ##__VA_ARGS__)                                                              \
  DEFINE(T, N, local, ##__VA_ARGS__)
#define FOR_WRITABLE_SPACES(T, N, DEFINE, ...)                                                     \
  FOR_SHARED_SPACES(T, N, DEFINE, ##__VA_ARGS__)                                                   \
  DEFINE(T, N, private, ##__VA_ARGS__)
#define FOR_READABLE_SPACES(T, N, DEFINE, ...)                                                     \
  FOR_WRITABLE_SPACES(T, N, DEFINE, ##__VA_ARGS__)                                                 \
  DEFINE(T, N, constant, ##__VA_ARGS__)

// The integer types as wide as T: SIGNED(float, 4) is int4, UNSIGNED(double, ) is ulong.
#define SIGNED(T, N) PASTE(PASTE(SIGNED_, T), N)
#define UNSIGNED(T, N) PASTE(u, SIGNED(T, N))
#define SIGNED_char char
#define SIGNED_uchar char
#define SIGNED_short short
#define SIGNED_ushort short
#define SIGNED_half short
#define SIGNED_int int
#define SIGNED_uint int
#define SIGNED_float int
#define SIGNED_long long
#define SIGNED_ulong long
#define SIGNED_double long

#define BITS(T) (8 * (int)sizeof(T))

// Chooses between two spellings, of which only one need be valid at width N.
#define IF_SCALAR(N, scalar, vector) PASTE(IF_SCALAR_, N)(scalar, vector)
#define IF_SCALAR_(scalar, vector) scalar
#define IF_SCALAR_2(scalar, vector) vector
#define IF_SCALAR_3(scalar, vector) vector
#define IF_SCALAR_4(scalar, vector) vector
#define IF_SCALAR_8(scalar, vector) vector
#define IF_SCALAR_16(scalar, vector) vector

// The number of components at width N.
#define COUNT(N) IF_SCALAR(N, 1, N)

// C's conversion of each component to `Type`, which has width N.
#define CAST(Type, N, x) IF_SCALAR(N, ((Type)(x)), __builtin_convertvector(x, Type))
// The same bits as another type.
#define AS(Type, x) __builtin_astype(x, Type)

// `F(component, ...)` for each component of a vector, separated by commas: .s0, .s1 and so on.
#define COMPONENTS(N, F, ...) PASTE(COMPONENTS_, N)(F, __VA_ARGS__)
#define COMPONENTS_2(F, ...) F(.s0, __VA_ARGS__), F(.s1, __VA_ARGS__)
#define COMPONENTS_3(F, ...) COMPONENTS_2(F, __VA_ARGS__), F(.s2, __VA_ARGS__)
#define COMPONENTS_4(F, ...) COMPONENTS_3(F, __VA_ARGS__), F(.s3, __VA_ARGS__)
#define COMPONENTS_8(F, ...)                                                                       \
  COMPONENTS_4(F, __VA_ARGS__), F(.s4, __VA_ARGS__), F(.s5, __VA_ARGS__), F(.s6, __VA_ARGS__),     \
      F(.s7, __VA_ARGS__)
#define COMPONENTS_16(F, ...)                                                                      \
  COMPONENTS_8(F, __VA_ARGS__), F(.s8, __VA_ARGS__), F(.s9, __VA_ARGS__), F(.sa, __VA_ARGS__),     \
      F(.sb, __VA_ARGS__), F(.sc, __VA_ARGS__), F(.sd, __VA_ARGS__), F(.se, __VA_ARGS__),          \
      F(.sf, __VA_ARGS__)

// Vector overloads that call the scalar one for each component:
// FOR_FLOATS(FOR_VECTORS, BY_COMPONENT_1, sin).
#define CALL_1(at, name) name(x at)
#define CALL_2(at, name) name(x at, y at)
#define CALL_3(at, name) name(x at, y at, z at)
#define BY_COMPONENT_1(T, N, name)                                                                 \
  BUILTIN T##N name(T##N x) { return (T##N)(COMPONENTS(N, CALL_1, name)); }
#define BY_COMPONENT_2(T, N, name)                                                                 \
  BUILTIN T##N name(T##N x, T##N y) { return (T##N)(COMPONENTS(N, CALL_2, name)); }
#define BY_COMPONENT_3(T, N, name)                                                                 \
  BUILTIN T##N name(T##N x, T##N y, T##N z) { return (T##N)(COMPONENTS(N, CALL_3, name)); }
