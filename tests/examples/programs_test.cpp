#include <filesystem>
#include <fstream>
#include <gmock/gmock.h>
#include <sys/wait.h>

namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

/// Runs the programs in an empty folder of their own.
class Programs : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_TRUE(mkdtemp(folder.data()));
    setenv("TEST_FOLDER", folder.c_str(), 1);
    setenv("PROGRAM_FOLDER", PROGRAM_FOLDER, 1);
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  /// Returns what the shell command printed.
  std::string run(const std::string &command, int exitCode = 0) {
    const std::string script =
        R"(cd "$TEST_FOLDER"; PATH="$PROGRAM_FOLDER:$PATH"; )" + command + " >log 2>&1";
    const int status = std::system(script.c_str()); // NOLINT(bugprone-command-processor)
    EXPECT_EQ(status, W_EXITCODE(exitCode, 0)) << command << '\n' << read("log");
    return read("log");
  }

  std::string read(const std::string &name) const {
    std::ifstream file(folder + "/" + name);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  std::string folder = testing::TempDir() + "trefoil-examples-XXXXXX";
};

TEST_F(Programs, SolarMatchesItsReferenceWithAndWithoutFastMath) {
  run("trefoil-solar --columns 75 --runs 1 --fast-math-limit 3e-6 --output new/folder");
  EXPECT_THAT(read("new/folder/solar.svg"), HasSubstr("Heating rate (K/day)"));
}

TEST_F(Programs, SolarFailsWhenACheckFails) {
  EXPECT_THAT(run("trefoil-solar --columns 8 --runs 1 --fast-math-limit 0", 1),
              HasSubstr("FAILED"));
}

TEST_F(Programs, PortfolioMatchesItsReferenceWithMoreStocksThanDays) {
  run("trefoil-portfolio --stocks 101 --days 60 --runs 1");
  EXPECT_THAT(read("portfolio.svg"), HasSubstr("data:image/png;base64,iVBORw0KGgo"));
}

TEST_F(Programs, BadArgumentsAreNamed) {
  for (const auto &[command, message] : {
           std::pair{"trefoil-solar --columns 0", "'0' is not a whole number from 1 to"},
           {"trefoil-solar --columns 12x", "'12x' is not a whole number"},
           {"trefoil-solar --platform nonesuch", "no OpenCL platform has 'nonesuch'"},
           {"trefoil-portfolio --shrinkage nan", "'nan' is not a number from"},
           {"OCL_ICD_VENDORS=$PWD trefoil-portfolio", "found no driver"},
           {"trefoil-benchmark nonesuch", "no workload matches 'nonesuch'"},
           {"trefoil-benchmark --driver a.icd", "takes NAME=FILE"},
           {"trefoil-benchmark --driver a=missing.icd", "'missing.icd' is not a file"},
           {"trefoil-benchmark --preload a=log", "no --driver is named 'a'"},
       })
    EXPECT_THAT(run(command, 2), HasSubstr(message));
}

TEST_F(Programs, TheBenchmarkReportsADriverThatFailsAndGoesOn) {
  const std::string output =
      run("echo missing.so >broken.icd; cp \"$OCL_ICD_VENDORS\"/*.icd good.icd; "
          "trefoil-benchmark hash_chain --seconds 0.001 --chart chart.svg "
          "--driver '<broken|>=broken.icd' --driver good=good.icd",
          1);
  EXPECT_THAT(output, ContainsRegex(R"(hash_chain +\| +failed \| +[0-9.]+ \|)"));
  EXPECT_THAT(output, HasSubstr(R"(\<broken\|>)"));
  EXPECT_THAT(read("chart.svg"), HasSubstr("&#60;broken|&#62;"));
}

} // namespace
