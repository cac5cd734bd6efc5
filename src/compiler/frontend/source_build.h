// All that the application passes to one build from source.
#pragma once

#include "contract/compiler.h"

namespace trefoil::compiler {

/// What a module says about its source, whatever the options.
enum class DebugInfo : std::uint8_t { None, Lines, Full };

struct SourceBuild {
  ProgramKind kind; ///< An Object or an Executable.
  std::string_view source;
  std::string_view options;
  std::span<const EmbeddedHeader> headers;
  DebugInfo debugInfo = DebugInfo::None;
};

} // namespace trefoil::compiler
