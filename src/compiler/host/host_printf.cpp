// Takes OpenCL C's format apart, and lets the C library convert one element at a time.
#include "compiler/host/host_printf.h"

#include "contract/capabilities.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <bit>
#include <clocale>
#include <cstdio>
#include <optional>
#include <string>

namespace trefoil::compiler {
namespace {

struct Conversion {
  llvm::StringRef layout; ///< Flags, width and precision, which mean what they do in C.
  unsigned elements = 1;
  unsigned integerBits = 0; ///< 0 without a length modifier.
  char specifier = 0;
};

/// Skips a width or precision, unless it is too large to be printed.
bool skipCount(llvm::StringRef &format) {
  if (format.empty() || !llvm::isDigit(format.front())) return true;
  std::uint64_t count = 0;
  return !format.consumeInteger(10, count) && count <= kMaxPrintfBytes;
}

unsigned takeLengthModifier(llvm::StringRef &format) {
  constexpr std::pair<llvm::StringLiteral, unsigned> kModifiers[] = {
      {"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 64}, {"t", 64}};
  for (const auto &[modifier, bits] : kModifiers)
    if (format.consume_front(modifier)) return bits;
  return 0;
}

/// Takes what follows a percent sign off the front of `format`.
std::optional<Conversion> takeConversion(llvm::StringRef &format) {
  Conversion conversion;
  const llvm::StringRef start = format;
  format = format.ltrim("-+ #0");
  if (!skipCount(format) || (format.consume_front(".") && !skipCount(format))) return std::nullopt;
  conversion.layout = start.drop_back(format.size());
  if (format.consume_front("v") &&
      (format.consumeInteger(10, conversion.elements) || conversion.elements < 2))
    return std::nullopt;
  conversion.integerBits = takeLengthModifier(format);
  if (format.empty()) return std::nullopt;
  conversion.specifier = format.front();
  format = format.drop_front();
  return conversion;
}

template <typename T>
bool appendFormatted(std::string &text, const Conversion &conversion, const char *length, T value) {
  const std::string format = '%' + conversion.layout.str() + length + conversion.specifier;
  const int size = std::snprintf(nullptr, 0, format.c_str(), value);
  const std::size_t start = text.size();
  if (size < 0 || start + size > kMaxPrintfBytes) return false;
  text.resize(start + size);
  return std::snprintf(&text[start], size + 1, format.c_str(), value) == size;
}

/// Integers of another width than the format says are common (`%d` for a size_t), and converted.
bool appendInteger(std::string &text, const Conversion &conversion, PrintfArgument argument,
                   std::uint64_t value) {
  const unsigned implied = conversion.elements > 1 ? argument.bits : 32;
  const unsigned bits =
      std::min<unsigned>(conversion.integerBits ? conversion.integerBits : implied, argument.bits);
  const bool isSigned = conversion.specifier == 'd' || conversion.specifier == 'i';
  return appendFormatted<unsigned long long>(text, conversion, "ll",
                                             isSigned ? llvm::SignExtend64(value, bits)
                                                      : value & llvm::maxUIntN(bits));
}

bool appendElement(std::string &text, const Conversion &conversion, PrintfArgument argument,
                   std::uint64_t value) {
  const auto isOneOf = [&](llvm::StringRef specifiers) {
    return specifiers.contains(conversion.specifier);
  };
  const bool isInteger = argument.kind == PrintfArgument::Integer;
  const bool isPointer = argument.kind == PrintfArgument::Pointer;
  if (isOneOf("diouxX") && (isInteger || isPointer))
    return appendInteger(text, conversion, argument, value);
  if (isOneOf("aAeEfFgG") && argument.kind == PrintfArgument::Real)
    return appendFormatted(text, conversion, "", std::bit_cast<double>(value));
  if (isOneOf("c") && isInteger)
    return appendFormatted(text, conversion, "", static_cast<int>(value));
  if ((isOneOf("p") && (isPointer || isInteger)) || (isOneOf("s") && isPointer && value))
    return appendFormatted(text, conversion, "", reinterpret_cast<const char *>(value));
  return false;
}

std::optional<std::string> formatText(llvm::StringRef format,
                                      llvm::ArrayRef<PrintfArgument> arguments,
                                      const std::uint64_t *values) {
  std::string text;
  while (true) {
    const llvm::StringRef plain = format.substr(0, format.find('%'));
    text += plain;
    if (text.size() > kMaxPrintfBytes) return std::nullopt;
    if (plain.size() == format.size()) return text;
    format = format.drop_front(plain.size() + 1);
    if (format.consume_front("%")) {
      text += '%';
      continue;
    }
    const std::optional<Conversion> conversion = takeConversion(format);
    if (!conversion || arguments.empty()) return std::nullopt;
    const PrintfArgument argument = arguments.consume_front();
    if (argument.elements != conversion->elements) return std::nullopt;
    for (unsigned element = 0; element < argument.elements; ++element) {
      if (element) text += ',';
      if (!appendElement(text, *conversion, argument, *values++)) return std::nullopt;
    }
  }
}

} // namespace

int hostPrintf(const char *format, const PrintfArgument *arguments, std::uint32_t argumentCount,
               const std::uint64_t *values) noexcept try {
  if (!format) return -1;
  // The application's locale may have a decimal comma. This changes only this thread's.
  static const locale_t plainLocale = newlocale(LC_ALL_MASK, "C", nullptr);
  const locale_t previous = uselocale(plainLocale);
  const llvm::scope_exit restoreLocale([&] { uselocale(previous); });

  const std::optional<std::string> text = formatText(format, {arguments, argumentCount}, values);
  if (!text) return -1;
  // Going through the stream keeps the text behind what the application has printed so far.
  const bool written = std::fwrite(text->data(), 1, text->size(), stdout) == text->size();
  return std::fflush(stdout) == 0 && written ? 0 : -1;
} catch (const std::bad_alloc &) {
  return -1;
}

} // namespace trefoil::compiler
