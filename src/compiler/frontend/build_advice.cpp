#include "compiler/frontend/build_advice.h"

#include "compiler/frontend/include_files.h"
#include "compiler/frontend/opencl_headers.h"

#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

namespace trefoil::compiler {
namespace {

namespace diag = clang::diag;
using llvm::StringRef;

constexpr unsigned kRedeclarations[] = {diag::err_attribute_overloadable_mismatch,
                                        diag::err_builtin_definition,
                                        diag::err_builtin_redeclare,
                                        diag::err_conflicting_types,
                                        diag::err_redefinition,
                                        diag::err_redefinition_different_kind,
                                        diag::err_redefinition_different_typedef,
                                        diag::err_static_non_static};

/// What the parser says where a macro has replaced the name in a declaration.
constexpr unsigned kMissingNames[] = {diag::err_expected, diag::err_expected_either,
                                      diag::err_expected_unqualified_id};

/// The extensions whose names programs tend to have chosen for themselves.
constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> kExtensionNames[] = {
    {"cl_khr_fp16", "^(half[0-9]+|HALF_.*|M_.*_H)$"},
    {"cl_khr_extended_bit_ops", "^(bit_reverse|bitfield_.*)$"}};

StringRef extensionOf(StringRef name) {
  for (const auto &[extension, names] : kExtensionNames)
    if (llvm::Regex(names).match(name)) return extension;
  return "";
}

bool isSpelledByDriver(clang::SourceLocation location, const clang::SourceManager &sources) {
  return llvm::is_contained<StringRef>({kBaseOpenClHeader, kFullOpenClHeader, kIntelSubGroupHeader},
                                       sources.getFilename(sources.getSpellingLoc(location)));
}

std::string wordAt(clang::SourceLocation location, const clang::SourceManager &sources) {
  llvm::SmallString<32> buffer;
  return clang::Lexer::getSpelling(location, buffer, sources, clang::LangOptions()).str();
}

} // namespace

void BuildAdvice::observe(clang::DiagnosticsEngine::Level level,
                          const clang::Diagnostic &diagnostic) {
  const clang::SourceLocation location = diagnostic.getLocation();
  if (location.isInvalid()) return;
  const clang::SourceManager &sources = diagnostic.getSourceManager();
  if (level == clang::DiagnosticsEngine::Note) {
    // A built-in function is declared where it is named, so any other place is the program's own.
    if (lastClash.isValid() && location != lastClash && !isSpelledByDriver(location, sources)) {
      clashingNames.pop_back();
      lastClash = {};
    }
    return;
  }
  lastClash = {};
  if (level < clang::DiagnosticsEngine::Error) return;

  if (llvm::is_contained(kRedeclarations, diagnostic.getID())) {
    clashingNames.push_back(wordAt(sources.getSpellingLoc(location), sources));
    lastClash = location;
  } else if (llvm::is_contained(kMissingNames, diagnostic.getID()) && location.isMacroID() &&
             isSpelledByDriver(location, sources)) {
    clashingNames.push_back(wordAt(sources.getExpansionLoc(location), sources));
  } else {
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    passesGenericAsPrivate |= message.str().contains("address space") &&
                              llvm::Regex("__generic [^']*\\*").match(message) &&
                              llvm::Regex("__private [^']*\\*").match(message);
  }
}

std::string BuildAdvice::notes(const CompileOptions &options,
                               llvm::function_ref<bool(const CompileOptions &)> compiles) const {
  std::string text;
  llvm::SmallSetVector<StringRef, 2> extensions;
  for (StringRef name :
       llvm::SmallSetVector<StringRef, 4>(clashingNames.begin(), clashingNames.end())) {
    const StringRef extension = extensionOf(name);
    if (!extension.empty()) extensions.insert(extension);
    text += llvm::formatv("note: '{0}' is a built-in name of {1}; rename the program's own\n", name,
                          extension.empty() ? "OpenCL C or one of its extensions"
                                            : "the extension " + extension.str());
  }
  if (passesGenericAsPrivate)
    text += "note: a pointer that names no address space is generic in this version; where private "
            "memory is meant, say so, as in 'private int *'\n";

  if (!extensions.empty()) {
    CompileOptions without = options;
    std::string words;
    for (StringRef extension : extensions)
      words += " " + without.macros.emplace_back("-U" + extension.str());
    if (compiles(without))
      text += "note: or do without the extension: the source compiles with" + words + "\n";
  }
  if (options.isVersion1() || options.language.starts_with("CL3.")) {
    CompileOptions other = options;
    other.language = options.isVersion1() ? "CL2.0" : "CL1.2";
    if (compiles(other))
      text += llvm::formatv("note: the source was built as OpenCL C {0}; it compiles with the "
                            "option -cl-std={1}\n",
                            options.language.substr(2), other.language);
  }
  return text;
}

} // namespace trefoil::compiler
