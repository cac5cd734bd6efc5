#include "compiler/frontend/program_test.h"

#include "contract/capabilities.h"

#include <pthread.h>

namespace trefoil::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Source = ProgramTest;
using SourceErrors = ProgramTest;
using SourceLimits = ProgramTest;

TEST_F(Source, CleanBuildLeavesTheLogEmpty) {
  EXPECT_EQ(buildLog(buildProgram("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" +
                                  kernelWith("out[0] = sin(1.0);"))),
            "");
}

TEST_F(Source, BuildsAsEditorsSaveIt) {
  const std::string kernel = kernelWith("out[0] = TWICE(21);");
  const std::string plain = "#define TWICE(x) \\\n ((x) + \\\n (x))\n" + kernel + "\n";
  const std::string crlf = "#define TWICE(x) \\\r\n ((x) + \\\r\n (x))\r\n" + kernel + "\r\n";
  for (const std::string &source :
       {"\xef\xbb\xbf" + plain, crlf, "// caf\xe9\n" + plain, plain + "// the end", plain + '\0'})
    EXPECT_EQ(resultOf(source), 42) << source;
}

TEST_F(Source, MacrosNameExactlyWhatTheDeviceOffers) {
  std::string sum = "0";
  for (const Extension &extension : kDeviceExtensions)
    sum += fmt::format(" + {}", extension.name == "cl_ext_cxx_for_opencl" ? "1" : extension.name);
  for (std::string_view feature : kLanguageFeatures)
    sum += fmt::format(" + {}", feature);
  EXPECT_EQ(valueOf(sum, "-cl-std=CL3.0"),
            std::ssize(kDeviceExtensions) + std::ssize(kLanguageFeatures));
  for (const char *macro : {"cl_khr_gl_msaa_sharing", "cl_amd_media_ops", "FP_FAST_FMAF",
                            "__x86_64__", "__FAST_RELAXED_MATH__"})
    EXPECT_EQ(valueOf(fmt::format("\n#ifdef {}\n1\n#else\n0\n#endif\n", macro), "-cl-std=CL3.0"), 0)
        << macro;
}

TEST_F(Source, InlineFunctionNeedsNoExternalDefinition) {
  EXPECT_EQ(resultOf("inline int twice(int x) { return 2 * x; }\n"
                     "inline __attribute__((noinline)) int next(int x) { return x + 1; }\n" +
                         kernelWith("out[0] = twice(next(3));"),
                     "-cl-opt-disable"),
            8);
}

TEST_F(Source, InlineKernelIsAKernel) {
  EXPECT_EQ(resultOf("inline " + kernelWith("out[0] = 5;")), 5);
}

TEST_F(Source, FunctionMayBeDeclaredBeforeAndAfterItsDefinition) {
  Program program = buildProgram("static int base(void) { return 1; }\n"
                                 "extern int early(void); int late(void);\n" +
                                 kernelWith("out[0] = early() + late();") +
                                 "int early(void) { return 20 + base(); }\n"
                                 "int late(void) { return 300; } int late(void);");
  EXPECT_EQ(resultOf(program), 321);
  EXPECT_EQ(buildLog(program), "");
}

TEST_F(Source, KernelMayCallAnotherKernel) {
  EXPECT_EQ(resultOf("typedef struct { int a, b; } Pair;\n"
                     "kernel void add(global int *to, Pair p) { p.a += p.b; *to += p.a; }\n" +
                     kernelWith("Pair p = {3, 4}; add(out, p); add(out, p);")),
            14);
}

TEST_F(Source, MemoryMayBeReadThroughAnotherType) {
  EXPECT_EQ(resultOf(kernelWith("out[0] = 1; *(global float *)out = 2.0f; out[0] >>= 28;")), 4);
}

TEST_F(Source, SignedOverflowWrapsWithOrWithoutTheOptionsThatAskForIt) {
  for (const char *options : {"", "-fwrapv -fno-strict-overflow -fno-strict-aliasing"})
    EXPECT_EQ(resultOf(kernelWith("int x = out[0] + INT_MAX; out[0] = x + 1 < x;"), options), 1);
}

TEST_F(Source, EmptyAssemblyPassesItsOperandsOn) {
  for (const char *options : {"", "-g"})
    EXPECT_EQ(resultOf("__asm__(\"\");" + kernelWith(R"(
                int a = out[0] + 1, b = 20, copy;
                float2 v = (float2)(0, 300);
                long wide;
                __asm__("");
                __asm__ volatile("" ::: "memory");
                __asm__ volatile("" : "+r"(a));
                __asm__ volatile(" \n" : "+m"(b), "+r"(v), "+r"(out) : "r"(a));
                __asm__("" : "=r"(copy), "=r"(wide) : "1"(50000), "0"(4000));
                out[0] = a + b + v.y + copy + wide;)"),
                       options),
              54321);
}

TEST_F(Source, OverloadOfABuiltinLeavesItsOtherOverloads) {
  EXPECT_EQ(resultOf("__attribute__((overloadable)) int min(int a, int b, int c) {\n"
                     "  return min(min(a, b), c);\n}\n" +
                     kernelWith("out[0] = min(9, 5, 7) + min(0.5f, 2.0f) * 20;")),
            15);
}

TEST_F(Source, NamesOfTheCLibraryAreFree) {
  EXPECT_EQ(resultOf("float floorf(float x) { return x + 100; }\n"
                     "constant int memset = 7;\n" +
                     kernelWith("out[0] = floorf(1.0f) + floor(out[0] + 2.5f) + memset;")),
            110);
  auto out = zeros<cl_int>(1);
  run(build("kernel void memcpy(global int *out) { out[0] = 3; }"), {.global = 1}, out);
  EXPECT_EQ(read(out)[0], 3);
}

TEST_F(Source, ClangsOwnMathBuiltinsReachTheLibrary) {
  EXPECT_EQ(valueOf("__builtin_exp2f(out[0] + 3.0f) + __builtin_pow(out[0] + 3.0, 2.5) + 0.1f"),
            23);
}

TEST_F(Source, LongLongDivides) {
  EXPECT_EQ(resultOf(kernelWith("long long n = out[0] + 1000; out[0] = n * n * n / (n + 7);")),
            993048);
}

TEST_F(Source, FaultsThatOtherCompilersTolerateAreWarnings) {
  const std::pair<std::string, const char *> cases[] = {
      {"int first(global float *p) { return 6; }" + kernelWith("out[0] = first(out);"),
       "incompatible pointer types"},
      {kernelWith("out[0] = 5 + (-1 < out[0] < 2);"), "chained comparison"},
      {"__attribute__((vendor_hint(3))) " + kernelWith("out[0] = 6;"), "unknown attribute"},
      {"#define GLOBAL __global\nGLOBAL int six(global int *p) { return p[0] + 6; }" +
           kernelWith("out[0] = six(out);"),
       "2:1: warning: a return type has no address space"},
  };
  for (const auto &[source, warning] : cases) {
    Program program = buildProgram(source);
    EXPECT_EQ(resultOf(program), 6);
    EXPECT_THAT(buildLog(program), HasSubstr(warning));
    EXPECT_THAT(buildFailure(source, "-Werror"), HasSubstr("error: "));
  }
}

TEST_F(SourceErrors, LogGivesLineAndColumn) {
  EXPECT_THAT(buildFailure("kernel void k(global int *out) {\n  out[0] = missing;\n}"),
              AllOf(HasSubstr("<source>:2:12: error: use of undeclared identifier 'missing'"),
                    HasSubstr("out[0] = missing;")));
}

TEST_F(SourceErrors, UndefinedFunctionIsNamedEvenIfTheHostHasIt) {
  for (const std::string name : {"never_written", "getpid", "floorf", "__trefoil_printf"})
    EXPECT_THAT(
        buildFailure("int " + name + "(void);\n" + kernelWith("out[0] = " + name + "();")),
        HasSubstr("1:5: error: the function '" + name + "', called from 'k', is not defined"));
  EXPECT_EQ(valueOf("1"), 1);
}

TEST_F(SourceErrors, UndefinedVariableIsNamed) {
  EXPECT_THAT(buildFailure("extern constant int table[4];" + kernelWith("out[0] = table[1];")),
              HasSubstr("the variable 'table' is not defined"));
}

TEST_F(SourceErrors, FunctionThatNoKernelReachesMayBeIncomplete) {
  EXPECT_EQ(resultOf("int missing(void); int unused(void) { return missing(); }" +
                     kernelWith("out[0] = 2;")),
            2);
}

TEST_F(SourceErrors, InlineAssemblyIsRefused) {
  EXPECT_THAT(buildFailure(kernelWith("__asm__(\"nop\");")), HasSubstr("inline assembly"));
  EXPECT_THAT(buildFailure("__asm__(\"nop\");" + kernelWith("")), HasSubstr("inline assembly"));
}

TEST_F(SourceErrors, HeaderThatIsNoRegularFileIsRefused) {
  EXPECT_THAT(buildFailure("#include \"/dev/zero\""), HasSubstr("cannot open file '/dev/zero'"));
}

TEST_F(SourceLimits, DeepNestingIsRefusedOnASmallStack) {
  const auto buildAll = [](void *) -> void * {
    const size_t depth = 200'000;
    const std::pair<std::string, const char *> cases[] = {
        {kernelWith("out[0] = " + repeat("(", depth) + "1" + repeat(")", depth) + ";"), "nesting"},
        {kernelWith(repeat("{", depth) + repeat("}", depth)), "nesting"},
        {kernelWith("out[0] = " + repeat("!", depth) + "1;"), "nested too deeply"},
        {kernelWith("int" + repeat("*", depth) + "p;"), "nested too deeply"},
        {"#if " + repeat("!", depth) + "1\n#endif", "nested too deeply"},
        {kernelWith("int x = 1; out[0] = x" + repeat("+x", depth) + ";"), "100000 tokens"},
        {kernelWith("out[0] = 1" + repeat("+({1;})", depth) + ";"), "100000 tokens"},
    };
    for (const auto &[source, cause] : cases)
      EXPECT_THAT(buildFailure(source), HasSubstr(cause)) << source.substr(0, 60);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, buildAll, nullptr), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  EXPECT_EQ(valueOf("1"), 1);
}

TEST_F(SourceLimits, SourcesWithinTheLimitsBuildCleanly) {
  EXPECT_EQ(valueOf(repeat("(", 1000) + "5" + repeat(")", 1000)), 5);
  EXPECT_EQ(resultOf("constant int table[] = {" + repeat("1, ", 200'000) + "9};" +
                     kernelWith("out[0] = table[out[0] + 200000];")),
            9);
  EXPECT_EQ(
      buildLog(buildProgram(kernelWith("int x = *out; *out = x" + repeat("+x", 45'000) + ";"))),
      "");
}

TEST_F(SourceLimits, RunawayMacrosAreRefused) {
  std::string source = "#define M0\n";
  for (int level = 0; level < 40; ++level)
    source += fmt::format("#define M{} M{} M{}\n", level + 1, level, level);
  EXPECT_THAT(buildFailure(source + "M40"), HasSubstr("more than 20000000 tokens"));
}

TEST_F(SourceLimits, OversizedSourceIsRefused) {
  EXPECT_THAT(buildFailure(std::string((64 << 20) + 1, ' ')), HasSubstr("the limit is 67108864"));
}

TEST_F(SourceLimits, OversizedDataIsRefused) {
  EXPECT_THAT(buildFailure(kernelWith("int big[1 << 25]; out[0] = big[out[0]];")),
              HasSubstr("needs 134217728 bytes of private memory"));
  EXPECT_THAT(buildFailure("constant int big[1 << 30] = {1};" + kernelWith("*out = big[*out];")),
              HasSubstr("needs 4294967296 bytes of constant data"));
  EXPECT_THAT(buildFailure("struct Big { char c[5000]; }; kernel void k(struct Big big) {}"),
              HasSubstr("needs 5000 bytes of arguments"));
}

} // namespace
} // namespace trefoil::test
