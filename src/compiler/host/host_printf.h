// The host's side of OpenCL C's printf.
#pragma once

#include <cstdint>

namespace trefoil::compiler {

/// The type that an argument really has, whatever the format claims.
struct PrintfArgument {
  enum Kind : std::uint8_t { Integer, Real, Pointer, Unprintable };
  Kind kind;
  std::uint8_t bits;     ///< Of one element.
  std::uint8_t elements; ///< 1 for a scalar.
};

/// Writes the text to stdout in one piece and returns 0. If the format is invalid, does not fit
/// the arguments or gives more than kMaxPrintfBytes, writes nothing and returns -1.
/// `values` has one word for each element of each argument: an integer, a double or an address.
int hostPrintf(const char *format, const PrintfArgument *arguments, std::uint32_t argumentCount,
               const std::uint64_t *values) noexcept;

inline constexpr const char *kHostPrintfSymbol = "__trefoil_printf";

} // namespace trefoil::compiler
