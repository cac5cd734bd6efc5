#include "compiler/frontend/program_test.h"

namespace trefoil::test {
namespace {

using testing::HasSubstr;

struct BuildOptions : ProgramTest {
  /// What the options define X as.
  static std::string textOfX(const std::string &options) {
    auto text = zeros<char>(64);
    run(build("#define QUOTE(...) #__VA_ARGS__\n"
              "#define TEXT(...) QUOTE(__VA_ARGS__)\n"
              "constant char x[] = TEXT(X);\n"
              "kernel void k(global char *out) { for (int i = 0; x[i]; ++i) out[i] = x[i]; }",
              options),
        {.global = 1}, text);
    return read(text).data();
  }

  static std::string refusal(const std::string &options) {
    Program program = createProgram(kernelWith(""));
    EXPECT_EQ(tryBuild(program, options), CL_INVALID_BUILD_OPTIONS) << options;
    return buildLog(program);
  }
};

TEST_F(BuildOptions, MacrosAreDefinedAsPeopleTypeThem) {
  const std::pair<const char *, const char *> cases[] = {
      {"-D X", "1"},
      {"-DX=", ""},
      {" \t-D\tX=-5 \r\n", "-5"},
      {"-D X=F(0,0)F(0,1)", "F(0,0)F(0,1)"},
      {"-D S(x)=#x -D X=S(word)", "\"word\""},
      {R"(-DX="unsigned int")", "unsigned int"},
      {R"(-D "X=a -D b")", "a -D b"},
      {"-DX='a + b'", "a + b"},
      {R"(-DX=a\ b)", "a b"},
      {R"(-DX=\"text\")", "\"text\""},
      {R"(-DX="\"two words\"")", "\"two words\""},
      {"-DX=' '", "' '"},
      {R"(-DX='\n')", R"('\n')"},
      {"-DX=1 -UX -DX=2", "2"},
  };
  for (const auto &[options, text] : cases)
    EXPECT_EQ(textOfX(options), text) << options;
}

TEST_F(BuildOptions, IncludeDirectoryMayHaveSpacesInItsName) {
  const TemporaryFolder top;
  for (const char *name : {"my kernels", "not -D an option", "o'brien's"}) {
    top.write(std::filesystem::path(name) / "settings.h", "#define FROM_HEADER 20\n");
    for (const char *gap : {"", " "})
      EXPECT_EQ(
          resultOf(
              "#include \"settings.h\"\n" + kernelWith("out[0] = BEFORE + FROM_HEADER + AFTER;"),
              fmt::format("-D BEFORE=100 -I{}\"{}\" -DAFTER=3", gap, (top.path / name).string())),
          123);
  }
}

TEST_F(BuildOptions, IncludeDirectoriesAreSearchedInOrder) {
  const TemporaryFolder top;
  top.write("a/value.h", "1");
  top.write("b/value.h", "2");
  EXPECT_EQ(valueOf("\n#include <value.h>\n",
                    fmt::format("-I {0}/none -I {0}/b -I {0}/a", top.path.string())),
            2);
}

TEST_F(BuildOptions, EveryStandardOptionIsAccepted) {
  EXPECT_EQ(valueOf("7", "-cl-single-precision-constant -cl-denorms-are-zero -cl-opt-disable "
                         "-cl-fp32-correctly-rounded-divide-sqrt -cl-strict-aliasing -g -w -Werror "
                         "-cl-uniform-work-group-size -cl-no-subgroup-ifp -cl-mad-enable "
                         "-cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only "
                         "-cl-fast-relaxed-math -cl-kernel-arg-info"),
            7);
}

TEST_F(BuildOptions, LanguageVersionFollowsTheOption) {
  EXPECT_EQ(valueOf("__OPENCL_C_VERSION__"), 120);
  EXPECT_EQ(valueOf("__OPENCL_C_VERSION__", "-cl-std=CL1.0"), 100);
  EXPECT_EQ(valueOf("__OPENCL_C_VERSION__", "-cl-std=CL1.1"), 110);
  EXPECT_EQ(valueOf("__OPENCL_C_VERSION__", "-cl-std=CL3.0"), 300);
  EXPECT_EQ(valueOf("__OPENCL_C_VERSION__", "-cl-std=CL2.0"), 200);
  EXPECT_EQ(valueOf("__OPENCL_C_VERSION__ + CL_VERSION_3_1", "-cl-std=CL3.1 -Werror"), 620);
  EXPECT_EQ(valueOf("__OPENCL_CPP_VERSION__", "-cl-std=CLC++"), 100);
  EXPECT_EQ(valueOf("__OPENCL_CPP_VERSION__", "-cl-std=CLC++2021"), 202100);
  EXPECT_EQ(valueOf("__OPENCL_VERSION__", "-cl-std=CL1.1"), 310);
}

TEST_F(BuildOptions, SinglePrecisionConstantsAreFloats) {
  EXPECT_EQ(valueOf("sizeof(1.0)"), 8);
  EXPECT_EQ(valueOf("sizeof(1.0)", "-cl-single-precision-constant"), 4);
}

TEST_F(BuildOptions, InfinityKeepsItsMeaningUnderFastRelaxedMath) {
  EXPECT_EQ(resultOf(kernelWith("float least = INFINITY;"
                                "least = fmin(least, out[0] + 4.0f);"
                                "out[0] = least + __FAST_RELAXED_MATH__;"),
                     "-cl-fast-relaxed-math"),
            5);
}

TEST_F(BuildOptions, WarningsCanBeSilencedOrMadeErrors) {
  const std::string source = "#warning mind the gap\n" + kernelWith("");
  EXPECT_THAT(buildLog(buildProgram(source)), HasSubstr("1:2: warning: mind the gap"));
  EXPECT_EQ(buildLog(buildProgram(source, "-w")), "");
  EXPECT_THAT(buildFailure(source, "-Werror"), HasSubstr("1:2: error: mind the gap"));
}

TEST_F(BuildOptions, InvalidOptionIsNamedInTheLog) {
  EXPECT_THAT(refusal("-DA=1 -cl-no-such-thing"), HasSubstr("'-cl-no-such-thing'"));
  EXPECT_THAT(refusal("-load plugin.so"), HasSubstr("'-load'"));
  EXPECT_THAT(refusal("-create-library"), HasSubstr("'-create-library'"));
  EXPECT_THAT(refusal("-cl-std=CL9.9"), HasSubstr("CL1.2, CL2.0, CL3.0"));
  EXPECT_THAT(refusal("-I"), HasSubstr("needs a value"));
  EXPECT_THAT(refusal("-D -w"), HasSubstr("needs a macro's name"));
  EXPECT_THAT(refusal("-I \"dir"), HasSubstr("closing quote"));
  EXPECT_THAT(refusal(repeat("-w ", 400'000)), HasSubstr("the limit is"));
}

TEST_F(BuildOptions, RandomOptionsBuildOrAreRefusedWithACause) {
  const std::vector<std::string> pieces = {
      " -D", " -I", " -U", " -W", " -w", " -cl-std=", "CL1.2", "error", "X", "=", "(", ")",
      " ",   "\"",  "'",   "\\",  "\n",  ",",         "#",     "-",     "@", ".", "1", "\xff"};
  std::mt19937 random = seededRandom();
  int successes = 0;
  for (int round = 0; round < 2000; ++round) {
    const std::string options = randomText(random, pieces, 8);
    Program program = createProgram(kernelWith(""));
    const cl_int status = tryBuild(program, options);
    successes += status == CL_SUCCESS;
    if (status == CL_SUCCESS) continue;
    ASSERT_THAT(status, testing::AnyOf(CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE));
    ASSERT_THAT(buildLog(program), HasSubstr("error")) << options;
  }
  EXPECT_GT(successes, 100);
}

} // namespace
} // namespace trefoil::test
