// Whole files and temporary ones. A failure throws, and names the path and the cause.
#pragma once

#include <filesystem>
#include <string>

namespace trefoil::tool {

/// Throws with errno's text.
[[noreturn]] void failOn(std::string_view action, const std::filesystem::path &path);

std::string readFile(const std::filesystem::path &path);
/// `mode` is that of fopen.
void writeFile(const std::filesystem::path &path, std::string_view bytes, const char *mode = "wb");

class TemporaryFolder {
public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder &) = delete;
  ~TemporaryFolder();

  /// Absolute.
  const std::filesystem::path &path() const { return path_; }

private:
  std::filesystem::path path_;
};

} // namespace trefoil::tool
