#include "compiler/debug/debuggee_test.h"

namespace {

using namespace trefoil::test;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Gdb : public DebuggeeTest {
protected:
  /// Runs gdb's `commands`, any of which fails the test if gdb refuses it.
  std::string debug(const std::string &source, const std::string &commands,
                    const std::string &options = "-g", const std::string &settings = "") {
    folder.write("commands", "set breakpoint pending on\nset width 0\n" + commands + "\n");
    return run("TREFOIL_THREADS=1 " + settings +
                   " gdb -nx -batch -x commands --args debuggee source.txt '" + options + "'",
               source);
  }
};

constexpr const char *kCallsAndVariables = R"(typedef struct { int key; float weight; } Pair;
constant int table[3] = {10, 20, 30};
int weigh(Pair pair, int scale) {
  int product = pair.key * scale;
  return product + table[scale % 3];
}
kernel void f(global int *out, global const int *in, int n) {
  int i = get_global_id(0);
  int4 vector = (int4)(i, 1, 2, 3);
  int array[3] = {i, i + 1, i + 2};
  Pair pair = {in[i], 0.5f};
  int result = weigh(pair, 2);
  out[i] = result + vector.y + array[1];
})";

TEST_F(Gdb, AWorkItemsArgumentsVariablesAndIdsCanBePrinted) {
  const std::string session = debug(kCallsAndVariables, R"(
    break f.cl:13 if get_global_id(0) == 21 && get_global_id(1) == 1
    run
    print i
    print n
    print in[3]
    print vector
    print vector.x
    print array
    print pair
    print table
    print get_local_id(0)
    print __work_item
    list 9,9)");
  EXPECT_THAT(session, HasSubstr("13\t  out[i] = result + vector.y + array[1];\n"
                                 "$1 = 21\n$2 = 64\n$3 = 21\n$4 = {21, 1, 2, 3}\n$5 = 21\n"
                                 "$6 = {21, 22, 23}\n$7 = {key = 19, weight = 0.5}\n"
                                 "$8 = {10, 20, 30}\n$9 = 5\n"
                                 "$10 = {global_id = {21, 1, 0}, local_id = {5, 1, 0}, "
                                 "group_id = {1, 0, 0}, global_size = {64, 2, 1}, "
                                 "local_size = {16, 2, 1}, num_groups = {4, 1, 1}}\n"
                                 "9\t  int4 vector = (int4)(i, 1, 2, 3);\n"));
}

TEST_F(Gdb, StepsAndBacktracesFollowTheSource) {
  const std::string session = debug(kCallsAndVariables, R"(
    tbreak f
    run
    next
    next
    next
    next
    step
    next
    backtrace 3
    print get_global_id(0)
    up
    print array
    finish
    )");
  EXPECT_THAT(session, ContainsRegex("\n8\t[^\n]*\n9\t[^\n]*\n10\t[^\n]*\n11\t[^\n]*\n12\t[^\n]*\n"
                                     "weigh [^\n]*\n4\t[^\n]*\n5\t[^\n]*\n"
                                     "#0  weigh \\(pair=..., scale=2\\) at f.cl:5\n"
                                     "#1  f \\(out=0x[^\n]*, n=64\\) at f.cl:12\n"
                                     "#2  run_work_groups [^\n]*\n"
                                     "\\$1 = 0\n.*\\$2 = \\{0, 1, 2\\}\n"));
}

TEST_F(Gdb, AVariableThatIsSetChangesTheResult) {
  EXPECT_THAT(debug(kernelWith("int x = 5;\nout[i] = x;"),
                    "break f.cl:4 if i == 1 && get_local_id(1) == 1\nrun\nset var x = 7\ncontinue"),
              HasSubstr("out: 5 7 5 "));
}

TEST_F(Gdb, VariablesAndLocalMemoryOutlastBarriersInLoops) {
  const std::string session = debug(kernelWith(R"(local int tile[4];
    int mine = 100 + i;
    for (int round = 0; round < 3; ++round) {
      if (get_local_id(0) < 4) tile[i % 4] = i + round;
      barrier(CLK_LOCAL_MEM_FENCE);
      mine += tile[3];
      barrier(CLK_LOCAL_MEM_FENCE);
    })"),
                                    R"(
    break f.cl:6 if i == 18 && get_local_id(1) == 0
    run
    continue
    continue
    print round
    print mine
    print tile)");
  EXPECT_THAT(session, HasSubstr("$1 = 2\n$2 = 157\n$3 = {18, 19, 19, 20}\n"));
}

TEST_F(Gdb, ALineThatOnlyJumpsIsHit) {
  EXPECT_THAT(
      debug(kernelWith("if (i == 40)\n  return;\nout[i] = 1;"), "break f.cl:4\nrun\nprint i"),
      HasSubstr("4\t  return;\n$1 = 40\n"));
}

TEST_F(Gdb, ALineThatIsSkippedIsNotHit) {
  EXPECT_THAT(
      debug(kernelWith("for (int j = 0; j < 3; ++j) {\n  int k = j;\n  if (k == 2)\n    break;\n"
                       "  out[i] += k;\n}"),
            "break f.cl:6\nrun\nprint k"),
      HasSubstr("6\t    break;\n$1 = 2\n"));
}

TEST_F(Gdb, AnIncludedFileKeepsItsNameAndTheSettingActsAsTheOption) {
  folder.write("my kernels/real.cl", "int twice(int x) {\n  return 2 * x;\n}");
  EXPECT_THAT(debug("#include \"my kernels/real.cl\"\n" + kernelWith("out[i] = twice(i);"),
                    "break real.cl:2 if get_global_id(0) == 9\nrun\ninfo source", "",
                    "TREFOIL_DEBUG=1"),
              AllOf(HasSubstr("twice (x=9)"), HasSubstr("2\t  return 2 * x;\n"),
                    ContainsRegex("Located in [^\n]*/my kernels/real.cl")));
}

TEST_F(Gdb, CopiesOfTheSourceThatOthersCanChangeAreNotListed) {
  const std::string source = kernelWith("out[i] = n;");
  run("debuggee source.txt -g && sed -i s/out/planted/ trefoil-sources-*/*/f.cl", source);
  EXPECT_THAT(debug(source, "break f.cl:3\nrun"), HasSubstr("planted"));
  run("chmod o+w trefoil-sources-*");
  EXPECT_THAT(debug(source, "break f.cl:3\nrun\nprint n"),
              AllOf(HasSubstr("$1 = 64"), Not(HasSubstr("planted"))));
}

TEST_F(Gdb, OnlyTheLatestCopiesOfSourcesAreKept) {
  run("debuggee source.txt -g && cd trefoil-sources-* && touch -d '2 days ago' * && "
      "mkdir $(seq 600) && touch 1/file && touch -d yesterday $(seq 600) && "
      "touch -d '3 days ago' 1 && cd .. && debuggee source.txt -g",
      kernelWith("out[i] = 1;"));
  run("debuggee source.txt -g", kernelWith("out[i] = 2;"));
  EXPECT_EQ(
      run("cd trefoil-sources-* && ls | wc -l && ls */* | sed 's/.*f.cl/copy/;/work-items/d'"),
      "500\ncopy\ncopy\n");
}

TEST_F(Gdb, ReleasedCodeIsForgotten) {
  EXPECT_THAT(debug(kernelWith("out[i] = n;"),
                    "tbreak f\nrun\nbreak exit\ncontinue\ninfo functions run_work_groups"),
              AllOf(HasSubstr("All functions matching"), Not(HasSubstr("run_work_groups("))));
}

TEST_F(Gdb, VariablesOfASubGroupAreArraysOfLanes) {
  const std::string source =
      "__attribute__((intel_reqd_sub_group_size(8)))" +
      kernelWith("int sum = sub_group_scan_inclusive_add(i);\nout[i] = sum;");
  EXPECT_THAT(
      debug(source, "break f.cl:4 if get_global_id(0) == 8\nrun\nprint sum", "-g -cl-std=CL3.0"),
      HasSubstr("$1 = {8, 17, 27, 38, 50, 63, 77, 92}\n"));
}

constexpr const char *kRoundingMatters = R"(float x = in[i] * 0.37f + 0.1f;
  float product = x * 1.7f;
  float sum = product + 0.3f;
  for (int j = 1; j < 5; ++j) sum = sum / 3.1f * x + sin(sum) * j;
  out[i] = as_int(sum);)";

TEST_F(Gdb, RelaxedMathStillHasLinesAndTheVariablesThatRemain) {
  EXPECT_THAT(debug(kernelWith(kRoundingMatters), "break f.cl:7 if i == 9\nrun\nprint i + n",
                    "-g -cl-fast-relaxed-math"),
              HasSubstr("7\t  out[i] = as_int(sum);\n$1 = 73\n"));
}

TEST_F(Gdb, TheOptionChangesNoResult) {
  const std::string source = kernelWith(kRoundingMatters);
  for (const std::string options : {"", "-cl-fast-relaxed-math"})
    EXPECT_EQ(run("debuggee source.txt '-g " + options + "'", source),
              run("debuggee source.txt '" + options + "'", source));
}

TEST_F(Gdb, ABinaryIsDebuggedOnlyIfItsOptionsAskedForIt) {
  const std::string source = kernelWith("out[i] = n;");
  const std::string reload = " && TREFOIL_EXPLAIN=1 debuggee program.bin";
  EXPECT_THAT(run("debuggee source.txt -g" + reload, source), HasSubstr("built with -g"));
  EXPECT_THAT(run("TREFOIL_DEBUG=1 debuggee source.txt" + reload, source),
              AllOf(HasSubstr("trefoil: f: width"), Not(HasSubstr("built with -g"))));
}

} // namespace
