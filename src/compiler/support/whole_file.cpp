#include "compiler/support/whole_file.h"

#include "compiler/support/job_memory.h"

#include <llvm/Support/Error.h>

#include <fcntl.h>
#include <unistd.h>

namespace trefoil::compiler {

std::error_code writeWholeFile(const std::string &path, llvm::StringRef contents) {
  const UnwindOnFailure unwinding;
  std::string temporary = path + ".XXXXXX";
  const int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0) return llvm::errnoAsErrorCode();
  llvm::raw_fd_ostream file(descriptor, /*shouldClose=*/true, /*unbuffered=*/true);
  file << contents;
  file.close();
  std::error_code error = file.error();
  file.clear_error();
  if (!error && rename(temporary.c_str(), path.c_str()) != 0) error = llvm::errnoAsErrorCode();
  if (error) unlink(temporary.c_str());
  return error;
}

} // namespace trefoil::compiler
