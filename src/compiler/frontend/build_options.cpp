#include "compiler/frontend/build_options.h"

#include "compiler/support/build_error.h"
#include "compiler/support/source_limits.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringExtras.h>

namespace trefoil::compiler {
namespace {

using llvm::StringRef;

constexpr llvm::StringLiteral kLanguages[] = {"CL1.0", "CL1.1", "CL1.2",    "CL2.0",    "CL3.0",
                                              "CL3.1", "CLC++", "CLC++1.0", "CLC++2021"};

constexpr std::pair<llvm::StringLiteral, bool CompileOptions::*> kSwitches[] = {
    {"-cl-single-precision-constant", &CompileOptions::singlePrecisionConstants},
    {"-cl-no-signed-zeros", &CompileOptions::noSignedZeros},
    {"-cl-unsafe-math-optimizations", &CompileOptions::unsafeMath},
    {"-cl-fast-relaxed-math", &CompileOptions::fastRelaxedMath},
    {"-cl-uniform-work-group-size", &CompileOptions::uniformGroups},
    {"-g", &CompileOptions::debug},
};

/// Each of these permits something that is not done, or asks for something that always is.
constexpr llvm::StringLiteral kWithoutEffect[] = {"-cl-denorms-are-zero",
                                                  "-cl-finite-math-only",
                                                  "-cl-fp32-correctly-rounded-divide-sqrt",
                                                  "-cl-kernel-arg-info",
                                                  "-cl-mad-enable",
                                                  "-cl-no-subgroup-ifp",
                                                  "-cl-opt-disable",
                                                  "-cl-strict-aliasing",
                                                  "-fno-strict-aliasing",
                                                  "-fno-strict-overflow",
                                                  "-fwrapv",
                                                  "-O0",
                                                  "-O1",
                                                  "-O2",
                                                  "-O3"};

[[noreturn]] void reject(const llvm::Twine &cause) {
  failBuild(BuildStatus::InvalidOptions, cause.str());
}

/// The length of the character constant that `text` starts with, such as 'a' or '\n', or 0.
std::size_t characterConstantLength(StringRef text) {
  if (text.starts_with("'\\")) return text.find('\'', 3) + 1;
  return text.size() >= 3 && text[0] == '\'' && text[2] == '\'' ? 3 : 0;
}

/// Takes one word off the front of `text`. Quotes keep spaces in a word and are removed, and a
/// backslash escapes a double quote or a space. Any other backslash is text, as in `-D S='\n'`.
std::string takeWord(StringRef &text) {
  std::string word;
  char quote = 0;
  while (!text.empty() && (quote || !llvm::isSpace(text.front()))) {
    std::size_t literal = quote ? 0 : characterConstantLength(text);
    if (text.starts_with("\\\"") || (!quote && text.starts_with("\\ "))) {
      text = text.drop_front();
      literal = 1;
    }
    const char next = text.front();
    // An apostrophe with no partner is part of a name, as in /home/o'brien.
    const bool opens =
        !quote && (next == '"' || (next == '\'' && text.drop_front().contains(next)));
    if (literal)
      word += text.take_front(literal);
    else if (opens)
      quote = next;
    else if (quote && next == quote)
      quote = 0;
    else
      word += next;
    text = text.drop_front(std::max<std::size_t>(literal, 1));
  }
  if (quote) reject("the option '" + word + "' lacks a closing quote");
  return word;
}

std::vector<std::string> splitWords(StringRef text) {
  if (text.size() > kMaxOptionBytes)
    reject("the options take " + llvm::Twine(text.size()) + " bytes; the limit is " +
           llvm::Twine(kMaxOptionBytes));
  std::vector<std::string> words;
  while (!(text = text.ltrim()).empty())
    words.push_back(takeWord(text));
  return words;
}

/// The value of an option such as -D, either joined to it or in the next word.
std::string takeValue(StringRef option, llvm::ArrayRef<std::string> &rest) {
  if (option.size() > 2) return option.drop_front(2).str();
  if (rest.empty()) reject("the option '" + option + "' needs a value");
  return rest.consume_front();
}

bool isWarningOption(StringRef option) {
  return option == "-w" || (option.size() > 2 && option.starts_with("-W") && !option.contains(','));
}

bool applySwitch(StringRef option, CompileOptions &options) {
  for (const auto &[name, field] : kSwitches)
    if (option == name) return options.*field = true;
  return llvm::is_contained(kWithoutEffect, option);
}

CompileOptions parseCompileWords(llvm::ArrayRef<std::string> words) {
  CompileOptions options;
  while (!words.empty()) {
    StringRef option = words.consume_front();
    if (option.starts_with("-D") || option.starts_with("-U")) {
      const std::string macro = takeValue(option, words);
      if (macro.empty() || macro.starts_with('-'))
        reject("the option '" + option + "' needs a macro's name, not '" + macro + "'");
      options.macros.push_back(option.take_front(2).str() + macro);
    } else if (option.starts_with("-I")) {
      options.includeDirectories.push_back(takeValue(option, words));
    } else if (option.consume_front("-cl-std=")) {
      options.language = option.upper();
      if (!llvm::is_contained(kLanguages, options.language))
        reject("the language '" + option + "' is not supported; -cl-std takes " +
               llvm::join(llvm::ArrayRef(kLanguages), ", "));
    } else if (isWarningOption(option)) {
      options.warnings.push_back(option.str());
    } else if (!applySwitch(option, options)) {
      reject("unknown option '" + option + "'");
    }
  }
  return options;
}

} // namespace

CompileOptions parseCompileOptions(std::string_view text) {
  return parseCompileWords(splitWords(text));
}

LinkOptions parseLinkOptions(std::string_view text) {
  std::vector<std::string> words = splitWords(text);
  const bool createLibrary = std::erase(words, "-create-library") > 0;
  if (std::erase(words, "-enable-link-options") > 0 && !createLibrary)
    reject("the option '-enable-link-options' needs '-create-library'");
  // Applications often pass one string to both steps. None of these changes compiled code.
  parseCompileWords(words);
  return {createLibrary};
}

} // namespace trefoil::compiler
