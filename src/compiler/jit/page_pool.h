// Pages for loaded code. Linux lets a process have 65,530 mappings, so many objects share each.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace trefoil::compiler {

/// One object's pages: a run for code and constants, and a run for variables, close enough for
/// 32-bit offsets. No page holds parts of two objects, so loading one never disturbs another.
/// Hold loadedCodeMutex() to take or destroy them.
class PooledPages {
public:
  /// Both runs are writable and hold zeros. Null, with errno set, if the system refuses.
  static std::unique_ptr<PooledPages> take(std::size_t codeBytes, std::size_t dataBytes);
  PooledPages(const PooledPages &) = delete;
  /// The system gets the memory back, and the pool the addresses.
  ~PooledPages();

  /// Makes the code executable and no longer writable. False if the system refuses.
  bool seal();

  std::span<char> code, data;

private:
  struct Chunk;
  PooledPages() = default;

  Chunk *chunk = nullptr;
  bool isWritable = false;
};

} // namespace trefoil::compiler
