// All that the application passes to one build from source.
#pragma once

#include "contract/compiler.h"

namespace trefoil::compiler {

struct SourceBuild {
  ProgramKind kind; ///< An Object or an Executable.
  std::string_view source;
  std::string_view options;
  std::span<const EmbeddedHeader> headers;
};

} // namespace trefoil::compiler
