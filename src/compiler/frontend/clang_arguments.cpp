#include "compiler/frontend/clang_arguments.h"

#include "compiler/frontend/include_files.h"
#include "compiler/frontend/source_limits.h"
#include "contract/capabilities.h"

#include <llvm/ADT/STLExtras.h>

namespace trefoil::compiler {
namespace {

/// Errors since Clang 16 or later, which programs written for older compilers still commit.
constexpr const char *kToleratedErrors[] = {"incompatible-pointer-types", "int-conversion",
                                            "implicit-int"};

std::string extensionArgument() {
  std::string argument = "-cl-ext=-all";
  for (const Extension &extension : kDeviceExtensions)
    argument.append(",+").append(extension.name);
  for (std::string_view feature : kLanguageFeatures)
    argument.append(",+").append(feature);
  return argument;
}

} // namespace

std::vector<std::string> clangArguments(const CompileOptions &options, bool declareAllBuiltins) {
  std::vector<std::string> arguments = {
      "-triple", "spir64-unknown-unknown", "-x", "cl", "-cl-std=" + options.language,
      extensionArgument(), "-D__OPENCL_VERSION__=300", "-nostdsysteminc", "-nobuiltininc",
      "-cl-kernel-arg-info", "-cl-fp32-correctly-rounded-divide-sqrt", "-discard-value-names",
      "-ferror-limit", "50", "-fbracket-depth", std::to_string(kMaxBracketDepth),
      "-Wno-unknown-warning-option",
      // No pass runs here. The level only makes Clang mark lifetimes and emit inline functions.
      "-O2",
      // Real kernels read memory through other types, and pass uninitialised values around.
      "-relaxed-aliasing", "-no-enable-noundef-analysis", "-include",
      std::string(declareAllBuiltins ? kFullOpenClHeader : kBaseOpenClHeader)};
  if (!declareAllBuiltins) arguments.emplace_back("-fdeclare-opencl-builtins");

  if (options.singlePrecisionConstants) arguments.emplace_back("-cl-single-precision-constant");
  if (options.noSignedZeros) arguments.emplace_back("-cl-no-signed-zeros");
  // Infinities and NaN keep their meaning: programs use INFINITY as a start value under these
  // options too, and LLVM would make the whole result undefined.
  if (options.unsafeMath || options.fastRelaxedMath)
    arguments.emplace_back("-cl-unsafe-math-optimizations");
  if (options.fastRelaxedMath) arguments.emplace_back("-D__FAST_RELAXED_MATH__");

  if (!llvm::is_contained(options.warnings, "-Werror"))
    for (const char *warning : kToleratedErrors)
      arguments.push_back(std::string("-Wno-error=") + warning);
  llvm::append_range(arguments, options.warnings);
  llvm::append_range(arguments, options.macros);

  llvm::append_values(arguments, "-I", kEmbeddedHeaderDirectory);
  for (const std::string &directory : options.includeDirectories)
    llvm::append_values(arguments, "-I", directory);
  llvm::append_values(arguments, "-I", ".");
  return arguments;
}

} // namespace trefoil::compiler
