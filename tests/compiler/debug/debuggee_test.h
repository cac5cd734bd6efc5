// Runs programs in a folder of their own, which is also their temporary and cache directory.
#pragma once

#include "compiler/frontend/program_test.h"

namespace trefoil::test {

class DebuggeeTest : public testing::Test {
protected:
  /// What a shell command prints. It finds the source in `source.txt`.
  std::string run(const std::string &command, std::string_view source = "") const {
    folder.write("source.txt", source);
    setenv("TEST_FOLDER", folder.path.c_str(), 1);
    setenv("PROGRAM_FOLDER", PROGRAM_FOLDER, 1);
    const std::string script = R"(cd "$TEST_FOLDER" && export PATH="$PROGRAM_FOLDER:$PATH" )"
                               R"(TMPDIR="$PWD" XDG_CACHE_HOME="$PWD" && { )" +
                               command + "; } >log 2>&1";
    const int status = std::system(script.c_str()); // NOLINT(bugprone-command-processor)
    std::string log = readFile(folder.path / "log");
    EXPECT_EQ(status, 0) << command << '\n' << log;
    return log;
  }

  /// A kernel for `debuggee`, whose `body` starts on line 3.
  static std::string kernelWith(const std::string &body) {
    return "kernel void f(global int *out, global const int *in, int n) {\n"
           "  int i = get_global_id(0);\n" +
           body + "\n}\n";
  }

  TemporaryFolder folder;
};

} // namespace trefoil::test
