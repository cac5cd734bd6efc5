// What one translation unit may hold. docs/building-programs.md states these limits.
#pragma once

#include <cstddef>

namespace trefoil::compiler {

inline constexpr std::size_t kMaxSourceBytes = 64 << 20; ///< Of the source, and of each header.
inline constexpr std::size_t kMaxOptionBytes = 1 << 20;
inline constexpr std::size_t kMaxTokens = 20'000'000; ///< Every step of macro expansion counts.
inline constexpr std::size_t kMaxStatementTokens = 100'000;
inline constexpr unsigned kMaxBracketDepth = 1024;
inline constexpr std::size_t kMaxParserStackBytes = 16 << 20; ///< Bounds all other nesting.
inline constexpr std::size_t kMaxConstantBytes = 256 << 20;   ///< Of what one kernel declares.

} // namespace trefoil::compiler
