#pragma once

#include "support/cl_test.h"

#include <sys/wait.h>

#include <filesystem>
#include <fstream>

namespace trefoil::test {

/// Each test has an empty folder, whose name needs quoting, to run commands in.
class ShellTest : public ClTest {
protected:
  struct Outcome {
    int status = 0; ///< Negative for a signal.
    std::string out, errors;
  };

  void SetUp() override {
    std::string name = std::filesystem::temp_directory_path() / "trefoil test XXXXXX";
    ASSERT_TRUE(mkdtemp(name.data()));
    folder = name;
  }
  void TearDown() override { remove_all(folder); }

  /// `trefoil` and `subject` are on the path, and the loader finds no driver.
  Outcome shell(const std::string &command) const {
    const std::string script =
        fmt::format("cd '{}' && export PATH='{}:{}':\"$PATH\" OCL_ICD_VENDORS=\"$PWD\" "
                    "XDG_CACHE_HOME=\"$PWD\" && exec >.out 2>.errors && {}",
                    folder.string(), COMMAND_FOLDER, SUBJECT_FOLDER, command);
    // NOLINTNEXTLINE(bugprone-command-processor): the tests type what a user would.
    const int status = std::system(script.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), contents(".out"),
            contents(".errors")};
  }

  std::string contents(const std::string &file) const {
    std::ifstream stream(folder / file, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
  }
  void save(const std::string &file, std::string_view text) const {
    create_directories((folder / file).parent_path());
    std::ofstream(folder / file, std::ios::binary) << text;
  }

  std::filesystem::path folder;
};

} // namespace trefoil::test
