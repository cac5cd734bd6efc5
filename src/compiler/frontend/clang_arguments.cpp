#include "compiler/frontend/clang_arguments.h"

#include "compiler/frontend/include_files.h"
#include "compiler/frontend/opencl_headers.h"
#include "compiler/ir/spir.h"
#include "compiler/support/source_limits.h"
#include "contract/capabilities.h"

#include <llvm/ADT/STLExtras.h>

namespace trefoil::compiler {
namespace {

/// Errors since Clang 16 or later, which programs written for older compilers still commit.
constexpr const char *kToleratedErrors[] = {"incompatible-pointer-types", "int-conversion",
                                            "implicit-int", "parentheses"};

std::string extensionArgument() {
  std::string argument = "-cl-ext=-all";
  for (const Extension &extension : kDeviceExtensions)
    argument.append(",+").append(extension.name);
  for (std::string_view feature : kLanguageFeatures)
    argument.append(",+").append(feature);
  return argument;
}

/// Clang knows only some extensions, and withholds most of those from OpenCL C 1.x. It declares
/// their functions wherever their macros are defined.
void defineExtensionMacros(std::vector<std::string> &arguments) {
  for (const Extension &extension : kDeviceExtensions)
    if (extension.name != "cl_ext_cxx_for_opencl") // It is a language, with macros of its own.
      arguments.push_back("-D" + std::string(extension.name));
  for (std::string_view feature : kLanguageFeatures)
    if (feature.starts_with("__opencl_c_integer_dot_product") ||
        feature.starts_with("__opencl_c_kernel_clock"))
      arguments.push_back("-D" + std::string(feature));
}

void selectLanguage(const CompileOptions &options, std::vector<std::string> &arguments) {
  llvm::append_values(arguments, "-x", options.isCxx() ? "clcpp" : "cl", "-D__OPENCL_VERSION__=310",
                      "-DCL_VERSION_3_1=310");
  // A function that lacks a `return` comes back to its caller, as it does in C.
  if (options.isCxx()) arguments.emplace_back("-fno-strict-return");
  // OpenCL C 3.1 is 3.0 with extensions that the device has anyway.
  if (options.language == "CL3.1")
    llvm::append_values(arguments, "-cl-std=CL3.0", "-U__OPENCL_C_VERSION__",
                        "-D__OPENCL_C_VERSION__=310");
  else
    arguments.push_back("-cl-std=" + options.language);
}

/// The text of every file goes into the module, since the program's own is on no disk.
void requestDebugInfo(DebugInfo debugInfo, std::vector<std::string> &arguments) {
  if (debugInfo == DebugInfo::None) return;
  llvm::append_values(arguments,
                      debugInfo == DebugInfo::Full ? "-debug-info-kind=standalone"
                                                   : "-debug-info-kind=line-tables-only",
                      "-dwarf-version=5", "-debugger-tuning=gdb", "-gembed-source",
                      "-gno-call-site-info", "-main-file-name", kMainFileName,
                      "-fdebug-compilation-dir=.");
}

} // namespace

std::vector<std::string> clangArguments(const CompileOptions &options, DebugInfo debugInfo,
                                        BuiltinChoice builtins) {
  std::vector<std::string> arguments = {
      "-triple", spir::kTriple, "-nostdsysteminc", "-nobuiltininc", "-cl-kernel-arg-info",
      "-cl-fp32-correctly-rounded-divide-sqrt", "-ferror-limit", "50", "-fbracket-depth",
      std::to_string(kMaxBracketDepth), "-Wno-unknown-warning-option",
      // No pass runs here. The level only makes Clang mark lifetimes and emit inline functions.
      "-O2",
      // Real kernels read memory through other types, overflow signed integers, and pass
      // uninitialised values around.
      "-relaxed-aliasing", "-fwrapv", "-no-enable-noundef-analysis",
      // Casts saturate, so that `int best = INFINITY` means what it does on a GPU.
      "-fno-strict-float-cast-overflow", "-include",
      std::string(builtins.all ? kFullOpenClHeader : kBaseOpenClHeader), "-include",
      kCorrectionsHeader};
  if (!builtins.all) arguments.emplace_back("-fdeclare-opencl-builtins");
  if (builtins.intelSubGroups) llvm::append_values(arguments, "-include", kIntelSubGroupHeader);
  if (builtins.uniformArithmetic)
    llvm::append_values(arguments, "-include", kUniformArithmeticHeader);
  selectLanguage(options, arguments);
  arguments.push_back(extensionArgument());
  defineExtensionMacros(arguments);
  requestDebugInfo(options.debug ? DebugInfo::Full : debugInfo, arguments);
  // Tells the back end that the application asked for it, and not a setting.
  if (options.debug) llvm::append_values(arguments, "-dwarf-debug-flags", "-g");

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
