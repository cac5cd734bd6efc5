// Notes that tell how to mend a source which clashes with the language's version or its extensions.
#pragma once

#include "compiler/frontend/build_options.h"

#include <clang/Basic/Diagnostic.h>

namespace trefoil::compiler {

class BuildAdvice {
public:
  /// Takes each of Clang's messages in turn.
  void observe(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &diagnostic);

  /// Lines for the end of a failed build's log. They name only options with which `compiles` holds.
  std::string notes(const CompileOptions &options,
                    llvm::function_ref<bool(const CompileOptions &)> compiles) const;

private:
  std::vector<std::string> clashingNames;
  /// Where the last of them stands, while Clang's notes on it may follow.
  clang::SourceLocation lastClash;
  bool passesGenericAsPrivate = false;
};

} // namespace trefoil::compiler
