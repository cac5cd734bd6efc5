#include "compiler/frontend/program_test.h"

#include <sstream>

namespace trefoil::test {
namespace {

struct Printf : ProgramTest {
  static std::string outputOf(cl_kernel kernel, const Range &range, const auto &...arguments) {
    testing::internal::CaptureStdout();
    EXPECT_NO_THROW(run(kernel, range, arguments...));
    return testing::internal::GetCapturedStdout();
  }

  /// The text and the return value of one call.
  static std::pair<std::string, cl_int> call(const std::string &arguments) {
    auto status = buffer<cl_int>({7});
    const std::string text =
        outputOf(build(kernelWith("out[0] = printf(" + arguments + ");")), {.global = 1}, status);
    return {text, read(status)[0]};
  }
};

using testing::Pair;

TEST_F(Printf, ScalarsFollowC) {
  EXPECT_THAT(
      call(R"("%5d|%-4u|%#x|%+.3i|%hhd|%hu|%ld|100%%", -12, 3u, 255, 7, 200, -1, -1L << 40)"),
      Pair("  -12|3   |0xff|+007|-56|65535|-1099511627776|100%", 0));
  EXPECT_THAT(call(R"("%f|%08.2f|%e|%G|%a|%F", 1.5f, -2.25, 1e10f, 1e-10, 0.5f, INFINITY)"),
              Pair("1.500000|-0002.25|1.000000e+10|1E-10|0x1p-1|INF", 0));
  EXPECT_THAT(call(R"("%c|%5.2s|%s|", 'x', "abc", "")"), Pair("x|   ab||", 0));
}

TEST_F(Printf, VectorElementsAreSeparatedByCommas) {
  EXPECT_THAT(call(R"("%2.1v3hlf %#v2hhx %v2ld %v2lg", (float3)(1, 2, 3), (uchar2)(0xfa, 1),
                      (long2)(-1, 1L << 33), (double2)(0.5, 1e100))"),
              Pair("1.0,2.0,3.0 0xfa,0x1 -1,8589934592 0.5,1e+100", 0));
}

TEST_F(Printf, CommonSlipsPrintWhatWasMeant) {
  EXPECT_THAT(call(R"("%d %zu %ld %lf %v2f", get_global_size(0), sizeof(int), -3, 1.0, (float2)2)"),
              Pair("1 4 -3 1.000000 2.000000,2.000000", 0));
}

TEST_F(Printf, BadCallPrintsNothingAndFails) {
  for (const char *arguments :
       {R"("a%d")", R"("a%s", 5)", R"("a%n", out)", R"("a%f", 1)", R"("a%v4hld", (int2)1)",
        R"("a%*d", 3, 4)", R"("a%")", R"("a%2000000d", 1)", R"("%900000d%900000d", 1, 2)"})
    EXPECT_THAT(call(arguments), Pair("", -1)) << arguments;
}

TEST_F(Printf, EachCallOfEachWorkItemGivesAWholeLine) {
  Kernel kernel = build(R"(
    __attribute__((noinline)) void show(int item, int rows) {
      for (int row = 0; row < rows; row++)
        printf("%d/%d %v2hld %s\n", item, row, (int2)(item, -row), "end");
    }
    kernel void k() { show(get_global_id(0), get_global_id(0) % 3); })");
  std::istringstream output(outputOf(kernel, {.global = 300, .local = 10}));
  std::vector<std::string> lines, expected;
  for (std::string line; std::getline(output, line);)
    lines.push_back(line);
  for (int item = 0; item < 300; ++item)
    for (int row = 0; row < item % 3; ++row)
      expected.push_back(fmt::format("{0}/{1} {0},{2} end", item, row, -row));
  std::ranges::sort(lines);
  std::ranges::sort(expected);
  EXPECT_EQ(lines, expected);
}

TEST_F(Printf, RandomFormatsPrintOrFail) {
  Kernel kernel = build(R"(kernel void k(constant char *format, global int *status) {
    *status = printf(format, 1, 2.0, (int4)3, "text", (float2)4, status);
  })");
  const std::vector<std::string> pieces = {"%",  "%", "%d", "%f", "%s", "d", "f",  "s", "n",
                                           "p",  "c", "a",  "v4", "v2", "v", "hl", "h", "l",
                                           "99", ".", "-",  "#",  "0",  "*", "$",  " ", "\xff"};
  std::mt19937 random = seededRandom();
  auto status = zeros<cl_int>(1);
  int successes = 0;
  for (int round = 0; round < 2000; ++round) {
    const std::string format = "<" + randomText(random, pieces, 10);
    const std::vector<char> bytes(format.c_str(), format.c_str() + format.size() + 1);
    const std::string text = outputOf(kernel, {.global = 1}, buffer(bytes), status);
    ASSERT_EQ(read(status)[0], text.empty() ? -1 : 0) << format;
    successes += !text.empty();
  }
  EXPECT_GT(successes, 200);
}

} // namespace
} // namespace trefoil::test
