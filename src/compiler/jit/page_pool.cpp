// A chunk is two mappings: an executable one, and a writable one behind it. Free pages keep their
// protection, so holes do not split a mapping. Only loading does, and Linux joins the parts again.
// All is private memory, so a forked child shares nothing with its parent.
#include "compiler/jit/page_pool.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/Support/Memory.h>

#include <list>
#include <optional>
#include <sys/mman.h>
#include <unistd.h>

namespace trefoil::compiler {
namespace {

// An object that is larger gets a chunk that fits it.
constexpr std::size_t kChunkCodeBytes = 8 << 20;
constexpr std::size_t kChunkDataBytes = 2 << 20;

constexpr int kWritable = PROT_READ | PROT_WRITE;
constexpr int kExecutable = PROT_READ | PROT_EXEC;

std::size_t pageBytes() { return sysconf(_SC_PAGESIZE); }

bool protect(std::span<char> pages, int protection) {
  return pages.empty() || mprotect(pages.data(), pages.size(), protection) == 0;
}

/// False if the application has locked its memory.
bool discard(std::span<char> pages) {
  return pages.empty() || madvise(pages.data(), pages.size(), MADV_DONTNEED) == 0;
}

/// Tells which pages of a mapping are free. Giving some back allocates nothing.
class PageRuns {
public:
  explicit PageRuns(std::size_t bytes) : isFree(bytes / pageBytes(), true), freeBytes(bytes) {}

  std::optional<std::span<char>> findFree(std::size_t bytes) const {
    if (bytes == 0) return std::span(start, 0);
    if (bytes > freeBytes) return std::nullopt;
    const std::size_t count = bytes / pageBytes();
    for (int first = isFree.find_first(); first >= 0 && first + count <= isFree.size();) {
      const int used = isFree.find_first_unset_in(first, first + count);
      if (used < 0) return std::span(start + first * pageBytes(), bytes);
      first = isFree.find_next(used);
    }
    return std::nullopt;
  }

  void take(std::span<char> run) {
    isFree.reset(indexOf(run.data()), indexOf(run.data() + run.size()));
    freeBytes -= run.size();
  }

  void giveBack(std::span<char> run) {
    isFree.set(indexOf(run.data()), indexOf(run.data() + run.size()));
    freeBytes += run.size();
  }

  std::span<char> all() const { return {start, isFree.size() * pageBytes()}; }

  char *start = nullptr;

private:
  unsigned indexOf(const char *page) const { return (page - start) / pageBytes(); }

  llvm::BitVector isFree;
  std::size_t freeBytes;
};

} // namespace

struct PooledPages::Chunk {
  Chunk(std::size_t codeBytes, std::size_t dataBytes) : code(codeBytes), data(dataBytes) {}
  Chunk(const Chunk &) = delete;
  ~Chunk() {
    if (code.start) munmap(code.start, bytes());
  }

  std::size_t bytes() const { return code.all().size() + data.all().size(); }

  bool map() {
    void *start = mmap(nullptr, bytes(), kWritable, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return false;
    code.start = static_cast<char *>(start);
    data.start = code.start + code.all().size();
    madvise(start, bytes(), MADV_NOHUGEPAGE); // One small kernel would take 2 MiB.
    // Linux joins parts of a mapping only if they have the bookkeeping that its first write makes.
    *static_cast<volatile char *>(start) = 0;
    return true;
  }

  bool hasRoom(std::size_t codeBytes, std::size_t dataBytes) const {
    return code.findFree(codeBytes) && data.findFree(dataBytes);
  }

  static std::list<Chunk> all;

  PageRuns code, data;
  std::size_t objects = 0;
};

std::list<PooledPages::Chunk> PooledPages::Chunk::all;

std::unique_ptr<PooledPages> PooledPages::take(std::size_t codeBytes, std::size_t dataBytes) {
  codeBytes = llvm::alignTo(codeBytes, pageBytes());
  dataBytes = llvm::alignTo(dataBytes, pageBytes());
  std::unique_ptr<PooledPages> pages(new PooledPages);
  auto chunk = std::ranges::find_if(
      Chunk::all, [&](const Chunk &known) { return known.hasRoom(codeBytes, dataBytes); });
  if (chunk == Chunk::all.end()) {
    chunk = Chunk::all.emplace(Chunk::all.end(), std::max(codeBytes, kChunkCodeBytes),
                               std::max(dataBytes, kChunkDataBytes));
    if (!chunk->map() || !protect(chunk->code.all(), kExecutable)) {
      Chunk::all.erase(chunk);
      return nullptr;
    }
  }
  pages->chunk = &*chunk;
  ++chunk->objects;
  chunk->code.take(pages->code = *chunk->code.findFree(codeBytes));
  chunk->data.take(pages->data = *chunk->data.findFree(dataBytes));
  pages->isWritable = true;
  if (!protect(pages->code, kWritable)) return nullptr;
  std::ranges::fill(pages->code, 0);
  return pages;
}

bool PooledPages::seal() {
  if (!protect(code, kExecutable)) return false;
  isWritable = false;
  llvm::sys::Memory::InvalidateInstructionCache(code.data(), code.size());
  return true;
}

PooledPages::~PooledPages() {
  if (!chunk) return;
  if (--chunk->objects == 0) {
    Chunk::all.remove_if([&](const Chunk &known) { return &known == chunk; });
    return;
  }
  if (isWritable) protect(code, kExecutable);
  discard(code);
  if (!discard(data)) std::ranges::fill(data, 0);
  chunk->code.giveBack(code);
  chunk->data.giveBack(data);
}

} // namespace trefoil::compiler
