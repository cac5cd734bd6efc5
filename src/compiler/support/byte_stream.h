// The encoding of program binaries and cache entries: little-endian integers, and strings and
// lists behind a 32-bit count. A record has one `transfer` function that serves both directions.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Endian.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace trefoil::compiler {

template <typename T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

class ByteWriter {
public:
  void operator()(auto &&...fields) { (write(fields), ...); }

  std::string bytes;

private:
  template <Scalar T> void write(T &value) {
    for (std::size_t index = 0; index < sizeof(T); ++index)
      bytes += static_cast<char>(static_cast<std::uint64_t>(value) >> (8 * index));
  }
  void write(std::string &text) {
    (*this)(static_cast<std::uint32_t>(text.size()));
    bytes += text;
  }
  template <typename T> void write(std::vector<T> &list) {
    (*this)(static_cast<std::uint32_t>(list.size()));
    for (T &element : list)
      write(element);
  }
  template <typename A, typename B> void write(std::pair<A, B> &pair) {
    (*this)(pair.first, pair.second);
  }
  void write(auto &record) { transfer(*this, record); }
};

/// Throws std::out_of_range if the bytes end too soon.
class ByteReader {
public:
  explicit ByteReader(llvm::StringRef bytes) : rest(bytes) {}

  void operator()(auto &...fields) { (read(fields), ...); }

  llvm::StringRef take(std::size_t size) {
    if (size > rest.size()) throw std::out_of_range("the data ends too soon");
    const llvm::StringRef taken = rest.take_front(size);
    rest = rest.drop_front(size);
    return taken;
  }

  llvm::StringRef rest;

private:
  std::uint32_t count() { return llvm::support::endian::read32le(take(4).data()); }

  template <Scalar T> void read(T &value) {
    std::uint64_t bits = 0;
    for (const char byte : llvm::reverse(take(sizeof(T))))
      bits = bits << 8 | static_cast<std::uint8_t>(byte);
    value = static_cast<T>(bits);
  }
  void read(std::string &text) { text = take(count()); }
  template <typename T> void read(std::vector<T> &list) {
    for (std::uint32_t left = count(); left > 0; --left)
      read(list.emplace_back());
  }
  template <typename A, typename B> void read(std::pair<A, B> &pair) {
    (*this)(pair.first, pair.second);
  }
  void read(auto &record) { transfer(*this, record); }
};

} // namespace trefoil::compiler
