// Keeps the walk in docs/debugging.md true.
#include "compiler/debug/debuggee_test.h"

#include <sstream>

namespace {

using namespace trefoil::test;
using testing::HasSubstr;

class Walk : public DebuggeeTest {
protected:
  const std::filesystem::path project = PROJECT_FOLDER;
  const std::string page = readFile(project / "docs/debugging.md");
};

TEST_F(Walk, ThePageHasTheKernelsAsTheyAre) {
  for (const char *file : {"smooth.cl", "advance.cl"}) {
    const std::string source = readFile(project / "examples/debugging" / file);
    EXPECT_THAT(page, HasSubstr(source.substr(source.find('\n'))));
  }
}

TEST_F(Walk, ThePageHasTheReportOfTheChecks) {
  const std::string output = run("! TREFOIL_CHECK=1 debugging-example");
  EXPECT_THAT(output, HasSubstr("smooth.cl:11"));
  EXPECT_THAT(page, HasSubstr(output));
}

// The plan's own line differs between CPUs.
TEST_F(Walk, ThePageHasTheSlowSpots) {
  const std::string output = run("TREFOIL_EXPLAIN=1 debugging-example --slow --steps 1");
  EXPECT_THAT(output, HasSubstr("advance.cl:8"));
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);)
    if (line.starts_with("  ")) EXPECT_THAT(page, HasSubstr(line + '\n'));
}

} // namespace
