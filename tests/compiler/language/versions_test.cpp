// What each version of the language offers, and what follows from it for a launch.
#include "compiler/language/language_test.h"
#include "contract/capabilities.h"

namespace trefoil::test {
namespace {

using testing::HasSubstr;

struct Versions : LanguageTest {
  static cl_int launchUnevenGroups(cl_program program) {
    Kernel kernel = kernelNamed(program, "k");
    auto out = zeros<cl_int>(10);
    setArguments(kernel, out);
    const size_t global = 10, local = 4;
    const cl_int status =
        clEnqueueNDRangeKernel(queue(), kernel, 1, nullptr, &global, &local, 0, nullptr, nullptr);
    check(clFinish(queue()));
    return status;
  }

  const std::array<std::string, 5> standards = {"-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.0",
                                                "-cl-std=CL3.1", "-cl-std=CLC++"};
};

TEST_F(Versions, EveryExtensionHasAMacroAndMayBeEnabled) {
  std::string source;
  for (const Extension &extension : kDeviceExtensions)
    source +=
        fmt::format("#pragma OPENCL EXTENSION {0} : enable\n#if {1}defined({0})\n#error\n#endif\n",
                    extension.name, extension.name == "cl_ext_cxx_for_opencl" ? "" : "!");
  for (const std::string &standard : standards)
    EXPECT_EQ(buildLog(buildProgram(source + kernelWith(""), standard + " -Werror")), "");
  EXPECT_THAT(buildLog(buildProgram(source + "#pragma OPENCL EXTENSION cl_khr_none : enable\n")),
              HasSubstr("'cl_khr_none' unknown"));
}

TEST_F(Versions, FunctionsOfExtensionsAreDeclaredInAllOfThem) {
  for (const std::string &standard : standards) {
    EXPECT_EQ(
        valueOf("bit_reverse(1u << 31) + dot_4x8packed_uu_uint(2, 3) + sub_group_shuffle(4, 0)",
                standard),
        11);
    EXPECT_EQ(valueOf("intel_sub_group_shuffle(5, 0)", standard), 5);
  }
}

TEST_F(Versions, ProgramMayDefineAFunctionThatAnExtensionHasToo) {
  EXPECT_EQ(resultOf("uint bit_reverse(uint x) { return x + 1; }" +
                     kernelWith("out[0] = intel_sub_group_shuffle(bit_reverse(1u), 0);")),
            2);
}

TEST_F(Versions, LogNamesTheExtensionThatANameClashesWithAndHowToDoWithout) {
  const std::pair<const char *, std::string> cases[] = {
      {"typedef struct { short x, y; } half2; int f(void) { return (half2){1, 2}.y; }",
       "cl_khr_fp16"},
      {"constant int HALF_MAX = 2; int f(void) { return HALF_MAX; }", "cl_khr_fp16"},
      {"constant int bit_reverse[] = {0, 2, 1, 3}; int f(void) { return bit_reverse[1]; }",
       "cl_khr_extended_bit_ops"}};
  for (const std::string standard : {"-cl-std=CL1.2", "-cl-std=CL3.0"})
    for (const auto &[start, extension] : cases) {
      const std::string source = start + kernelWith("out[0] = f();");
      EXPECT_THAT(buildFailure(source, standard),
                  testing::AllOf(HasSubstr("of the extension " + extension + "; rename"),
                                 HasSubstr("compiles with -U" + extension)));
      EXPECT_EQ(resultOf(source, fmt::format("{} -U{}", standard, extension)), 2);
    }
}

TEST_F(Versions, LogAsksToRenameWhatClashesWithAnyOtherBuiltIn) {
  const std::pair<const char *, std::string> cases[] = {
      {"constant int get_sub_group_size = 2; int f(void) { return get_sub_group_size; }",
       "get_sub_group_size"},
      {"constant int read_pipe = 2; int f(void) { int x; x = read_pipe; return x; }", "read_pipe"},
      {"typedef int queue_t; queue_t f(void) { return 2; }", "queue_t"}};
  for (const auto &[start, name] : cases) {
    const std::string source = start + kernelWith("out[0] = f();");
    EXPECT_THAT(buildFailure(source, "-cl-std=CL3.0"),
                HasSubstr("note: '" + name + "' is a built-in name"));
    EXPECT_EQ(resultOf(fmt::format("#define {0} my_{0}\n{1}", name, source), "-cl-std=CL3.0"), 2);
  }
}

TEST_F(Versions, LogGivesNoAdviceOnOtherErrors) {
  EXPECT_THAT(buildFailure(kernelWith("int mask; float mask; out[0] = missing;")),
              testing::Not(testing::ContainsRegex("built-in name|compiles with|generic")));
}

TEST_F(Versions, LogNamesTheOptionThatASourceOfVersion2Needs) {
  for (const std::string &source : {kernelWith("out[0] = work_group_reduce_add(2);"),
                                    "void set(int *p) { *p = 2; }" + kernelWith("set(out);"),
                                    "global int count = 1;" + kernelWith("out[0] = ++count;")}) {
    EXPECT_THAT(buildFailure(source), HasSubstr("compiles with the option -cl-std=CL2.0"));
    EXPECT_EQ(resultOf(source, kVersion2), 2);
  }
}

TEST_F(Versions, LogSaysThatAPlainPointerIsGenericInVersion3) {
  const auto sourceWith = [](const std::string &pointer) {
    return "void set(private int *p) { *p = 2; } void f(" + pointer + " p) { set(p); }" +
           kernelWith("int x; f(&x); out[0] = x;");
  };
  EXPECT_THAT(buildFailure(sourceWith("int *"), "-cl-std=CL3.0"),
              testing::AllOf(HasSubstr("as in 'private int *'"), HasSubstr("-cl-std=CL1.2")));
  EXPECT_EQ(resultOf(sourceWith("private int *"), "-cl-std=CL3.0"), 2);
  EXPECT_EQ(resultOf(sourceWith("int *"), "-cl-std=CL1.2"), 2);
}

TEST_F(Versions, ErrorInTheCodeForAFeatureFailsTheBuild) {
  for (const char *fault : {"#error no", "int f(void) { return no; }", "#define out no no"})
    EXPECT_THAT(
        buildFailure(fmt::format("#ifdef cl_khr_fp16\n{}\n#endif\n", fault) + kernelWith("")),
        HasSubstr("error: "));
}

TEST_F(Versions, LastGroupMayBeSmallerFromVersion2On) {
  auto out = zeros<cl_int>(10);
  run(build(kernelWith("local int last;"
                       "if (get_local_id(0) == get_local_size(0) - 1) last = get_global_id(0);"
                       "barrier(CLK_LOCAL_MEM_FENCE);"
                       "out[get_global_linear_id()] = 10 * last + get_enqueued_local_size(0);"),
            kVersion2),
      {.global = 10, .local = 4}, out);
  EXPECT_THAT(read(out), testing::ElementsAre(34, 34, 34, 34, 74, 74, 74, 74, 94, 94));
}

TEST_F(Versions, Version1AndTheOptionAskForUniformGroups) {
  const std::string source = kernelWith(""), uniform = " -cl-uniform-work-group-size";
  EXPECT_EQ(launchUnevenGroups(buildProgram(source)), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launchUnevenGroups(buildProgram(source, kVersion2 + uniform)),
            CL_INVALID_WORK_GROUP_SIZE);

  Program loaded = loadAndBuild(binaryOf(buildProgram(source, kVersion2)));
  EXPECT_EQ(launchUnevenGroups(loaded), CL_SUCCESS);
  check(tryBuild(loaded, uniform));
  EXPECT_EQ(launchUnevenGroups(loaded), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_F(Versions, OneObjectOfVersion1MakesALinkedProgramUniform) {
  Program object = compile(kernelWith(""), {}, kVersion2);
  EXPECT_EQ(launchUnevenGroups(link({object})), CL_SUCCESS);
  EXPECT_EQ(launchUnevenGroups(link({object, compile("void f(void) {}")})),
            CL_INVALID_WORK_GROUP_SIZE);
}

TEST_F(Versions, PlainPointersPassBetweenObjectsOfAnyVersions) {
  const auto linked = [](const char *body, const char *caller, const char *callee) {
    return link({compile("int *bump(int *p, int by);" + kernelWith(body), {}, caller),
                 compile("int *bump(int *p, int by) { *p += by; return p; }", {}, callee)});
  };
  const char *body = "int x = 1; out[0] = *bump(bump(&x, 2), 3);";
  EXPECT_EQ(resultOf(linked(body, "-cl-std=CL3.0", "-cl-std=CL1.2")), 6);
  EXPECT_EQ(resultOf(linked(body, "-cl-std=CL1.2", "-cl-std=CL3.0")), 6);
}

TEST_F(Versions, RequiredSubGroupSizeIsReportedOrRefused) {
  const std::string source = "__attribute__((intel_reqd_sub_group_size(SIZE)))" + kernelWith("");
  EXPECT_EQ(infoText(clGetKernelInfo, build(source, "-DSIZE=8").get(), CL_KERNEL_ATTRIBUTES),
            "intel_reqd_sub_group_size(8)");
  EXPECT_THAT(buildFailure(source, "-DSIZE=12"),
              HasSubstr("requires sub-groups of 12; the device offers 4, 8, 16, 32, 64"));
}

TEST_F(Versions, DebugBuildCarriesItsSourceAndRuns) {
  const std::string source = "// " + repeat("remark ", 2000) + "\n" + kernelWith("out[0] = 3;");
  Program debug = buildProgram(source, "-g");
  EXPECT_GT(binaryOf(debug).size(), source.size());
  EXPECT_LT(binaryOf(buildProgram(source)).size(), source.size());
  EXPECT_EQ(resultOf(debug), 3);
}

} // namespace
} // namespace trefoil::test
