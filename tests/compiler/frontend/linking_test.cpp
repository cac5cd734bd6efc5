#include "compiler/frontend/program_test.h"

namespace trefoil::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Linking : ProgramTest {
  static std::string linkFailure(const std::vector<cl_program> &inputs) {
    cl_int status = CL_SUCCESS;
    Program program = tryLink(inputs, "", status);
    EXPECT_EQ(status, CL_LINK_PROGRAM_FAILURE);
    return buildLog(program);
  }

  const std::string caller = "int answer(void);" + kernelWith("out[0] = answer();");
};

TEST_F(Linking, ObjectsAndLibrariesFormAnExecutable) {
  Program inner = link({compile("constant int base = 40;")}, "-create-library");
  Program outer =
      link({inner, compile("extern constant int base; int answer(void) { return base + 2; }")},
           "-create-library -enable-link-options");
  EXPECT_EQ(resultOf(link({compile(caller), outer}, "-cl-fast-relaxed-math")), 42);
}

TEST_F(Linking, StaticAndInlineFunctionsStayApart) {
  const std::string shared = "inline int one(void) { return 1; }";
  EXPECT_EQ(
      resultOf(link({compile(shared + "static int own(void) { return 20; }"
                                      "int answer(void) { return own() + one(); }"),
                     compile(shared + "static int own(void) { return 300; } int answer(void);" +
                             kernelWith("out[0] = answer() + own() + one();"))})),
      322);
}

TEST_F(Linking, KernelMayCallAKernelOfAnotherObject) {
  EXPECT_EQ(resultOf(link({compile("kernel void set(global int *);" + kernelWith("set(out);")),
                           compile("kernel void set(global int *to) { *to = 8; }")})),
            8);
}

TEST_F(Linking, FaultsNameTheFunction) {
  Program user = compile(caller);
  Program definition = compile("int answer(void) { return 1; }");
  EXPECT_THAT(linkFailure({user}), HasSubstr("'answer', called from 'k', is not defined"));
  EXPECT_THAT(linkFailure({user, definition, definition}), HasSubstr("'answer'"));
  EXPECT_THAT(linkFailure({user, compile("float answer(int x) { return x; }")}),
              HasSubstr("calls 'answer' with other types"));
}

TEST_F(Linking, ABufferDoesNotPassForAPrivatePointer) {
  Program user = compile("void set(int *p);" + kernelWith("set(out);"), {}, "-cl-std=CL3.0");
  EXPECT_THAT(linkFailure({user, compile("void set(int *p) { *p = 1; }")}),
              HasSubstr("calls 'set' with other types"));
}

TEST_F(Linking, InvalidOptionsAreRefused) {
  for (const char *options : {"-enable-link-options", "-no-such-option"}) {
    cl_int status = CL_SUCCESS;
    tryLink({compile(kernelWith(""))}, options, status);
    EXPECT_EQ(status, CL_INVALID_LINKER_OPTIONS) << options;
  }
}

TEST_F(Linking, EmbeddedHeadersAreFoundByTheirNames) {
  Program object = compile("#include \"math/a.h\"\n#include <../up.h>\n#include \"/abs/c.h\"\n" +
                               kernelWith("out[0] = A + B + C + UP;"),
                           {{"math/a.h", "#include \"b.h\"\n#define A 1"},
                            {"math/b.h", "#define B 20"},
                            {"math/b.h", "#error the first header of a name wins"},
                            {"/abs/c.h", "#define C 300"},
                            {"../up.h", "#define UP 4000"}});
  EXPECT_EQ(resultOf(link({object})), 4321);
}

using Signatures = ProgramTest;

TEST_F(Signatures, KernelsAreListedInSourceOrder) {
  Program program = buildProgram("kernel void b() {} void helper() {} kernel void a() { b(); }");
  EXPECT_EQ(infoText(clGetProgramInfo, program.get(), CL_PROGRAM_KERNEL_NAMES), "b;a");
}

TEST_F(Signatures, ArgumentsAreDescribedAsDeclared) {
  Kernel kernel =
      build("typedef struct { char c; } Thing;"
            "kernel void k(global const volatile unsigned int *restrict counts,"
            "              local float4 *tile, Thing thing, write_only image2d_t to) {}",
            "-cl-kernel-arg-info");
  std::array<std::string, 4> arguments;
  for (cl_uint index = 0; index < 4; ++index)
    arguments[index] = infoText(clGetKernelArgInfo, kernel.get(), index, CL_KERNEL_ARG_TYPE_NAME) +
                       " " + infoText(clGetKernelArgInfo, kernel.get(), index, CL_KERNEL_ARG_NAME);
  EXPECT_THAT(arguments,
              ElementsAre("uint* counts", "float4* tile", "Thing thing", "image2d_t to"));
  EXPECT_EQ(info<cl_bitfield>(clGetKernelArgInfo, kernel.get(), 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
            CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_VOLATILE | CL_KERNEL_ARG_TYPE_RESTRICT);
  EXPECT_EQ(info<cl_uint>(clGetKernelArgInfo, kernel.get(), 3, CL_KERNEL_ARG_ACCESS_QUALIFIER),
            CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
}

TEST_F(Signatures, AttributesAndLocalMemoryAreReported) {
  Kernel kernel = build("__attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(ushort8)))" +
                        kernelWith("local int tile[100]; tile[*out] = 1; *out = tile[0];"));
  EXPECT_EQ(infoText(clGetKernelInfo, kernel.get(), CL_KERNEL_ATTRIBUTES),
            "vec_type_hint(ushort8) reqd_work_group_size(4,2,1)");
  EXPECT_EQ(
      info<cl_ulong>(clGetKernelWorkGroupInfo, kernel.get(), device(), CL_KERNEL_LOCAL_MEM_SIZE),
      400);
}

TEST_F(Signatures, ValuesOfEveryAlignmentArrive) {
  struct Odd {
    cl_char bytes[3];
  };
  auto out = zeros<cl_long>(1);
  run(build("typedef struct { char bytes[3]; } Odd;"
            "kernel void k(char a, long16 b, Odd c, int3 d, short e, global long *out) {"
            "  *out = a + b.sf + c.bytes[2] + d.z + e; }"),
      {.global = 1}, cl_char{1}, cl_long16{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 50000}},
      Odd{{0, 0, 20}}, cl_int3{{0, 0, 300}}, cl_short{4000}, out);
  EXPECT_THAT(read(out), ElementsAre(54321));
}

} // namespace
} // namespace trefoil::test
