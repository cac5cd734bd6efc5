#include "compiler/jit/perf_map.h"

#include "contract/file_size_limit.h"

#include <llvm/Support/FormatVariadic.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace trefoil::compiler {

void addToPerfMap(std::uint64_t address, std::uint64_t bytes, llvm::StringRef name) {
  const std::string path = llvm::formatv("/tmp/perf-{0}.map", getpid());
  const std::string line = llvm::formatv("{0:x-} {1:x-} {2}\n", address, bytes, name);
  const FileSizeSignalBlock block;
  // Anyone can write to /tmp, and may have put something under this name.
  const int file =
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
  struct stat status;
  const bool written = file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                       status.st_uid == geteuid() &&
                       write(file, line.data(), line.size()) == std::ssize(line);
  if (file >= 0) close(file);
  if (!written) llvm::errs() << "trefoil: cannot write " << path << "\n";
}

} // namespace trefoil::compiler
