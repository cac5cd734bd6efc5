#include "compiler/debug/source_copies.h"

#include "compiler/support/digest.h"
#include "compiler/support/whole_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

namespace fs = sys::fs;

constexpr size_t kFolderDigestBytes = 6;
constexpr size_t kMaxFolders = 500;
/// Stands for a folder that is not safe: gdb must not list what another user has put there.
constexpr const char *kNowhere = "/nonexistent";

/// Others can write to the temporary directory too, and may have taken the name.
bool makeOwnFolder(const std::string &folder) {
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status;
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

void removeOldFolders(const std::string &root) {
  std::multimap<sys::TimePoint<>, std::string, std::greater<>> byLastUse;
  std::error_code error;
  for (fs::directory_iterator entry(root, error, /*follow_symlinks=*/false), end;
       !error && entry != end; entry.increment(error))
    if (auto status = entry->status(); status && fs::is_directory(*status))
      byLastUse.emplace(status->getLastModificationTime(), entry->path());
  for (const auto &[lastUse, folder] :
       drop_begin(byLastUse, std::min(byLastUse.size(), kMaxFolders)))
    std::ignore = fs::remove_directories(folder);
}

} // namespace

std::string writeSourceCopies(const std::map<std::string, std::string> &files) {
  SmallVector<StringRef> contents;
  for (const auto &[name, text] : files)
    append_values(contents, name, text);
  SmallString<128> temporary;
  sys::path::system_temp_directory(/*erasedOnReboot=*/true, temporary);
  std::ignore = fs::make_absolute(temporary);
  const std::string root = (temporary + "/trefoil-sources-" + Twine(geteuid())).str();
  std::string folder =
      root + '/' + toHex(digestOf(contents).substr(0, kFolderDigestBytes), /*LowerCase=*/true);
  if (!makeOwnFolder(root)) return kNowhere;

  const bool isNew = utimes(folder.c_str(), nullptr) != 0; // Marks the folder as used.
  if (!makeOwnFolder(folder)) return kNowhere;
  for (const auto &[name, text] : files)
    if (const std::string file = (Twine(folder) + "/" + name).str(); !fs::exists(file))
      std::ignore = writeWholeFile(file, text);
  if (isNew) removeOldFolders(root);
  return folder;
}

} // namespace trefoil::compiler
