#include "compiler/language/language_test.h"

namespace trefoil::test {
namespace {

using testing::Each;
using testing::HasSubstr;

struct ProgramVariables : LanguageTest {
  static size_t variableBytes(cl_program program) {
    return info<size_t>(clGetProgramBuildInfo, program, device(),
                        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE);
  }

  const std::string counter = "int count = 5;" + kernelWith("out[0] = ++count;");
};

TEST_F(ProgramVariables, KeepTheirValuesBetweenLaunches) {
  Program program = buildProgram(counter, kVersion2);
  EXPECT_EQ(resultOf(program), 6);
  EXPECT_EQ(resultOf(program), 7);
  EXPECT_EQ(variableBytes(program), 4);
}

TEST_F(ProgramVariables, KernelsAndTheirVariantsShareOneCopy) {
  Program program = buildProgram(R"(
    int *total(void) { static int value; return &value; }
    kernel void add(void) { atomic_add((global int *)total(), get_local_size(0)); }
    kernel void k(global int *out) { out[0] = *total(); })",
                                 kVersion2);
  Kernel add = kernelNamed(program, "add");
  run(add, {.global = 64, .local = 2});
  run(add, {.global = 64, .local = 32});
  EXPECT_EQ(resultOf(program), 64 * 2 + 64 * 32);
}

TEST_F(ProgramVariables, EachProgramAndEachBuildStartsAfresh) {
  Program first = buildProgram(counter, kVersion2), second = buildProgram(counter, kVersion2);
  EXPECT_EQ(resultOf(first), 6);
  EXPECT_EQ(resultOf(second), 6);
  check(tryBuild(first, kVersion2));
  EXPECT_EQ(resultOf(first), 6);
  EXPECT_EQ(resultOf(second), 7);
}

TEST_F(ProgramVariables, BinaryHoldsTheInitialValues) {
  Program original = buildProgram(counter, kVersion2);
  EXPECT_EQ(resultOf(original), 6);
  Program loaded = loadAndBuild(binaryOf(original));
  EXPECT_EQ(resultOf(loaded), 6);
  check(tryBuild(loaded));
  EXPECT_EQ(resultOf(loaded), 6);
}

TEST_F(ProgramVariables, InitialisersMayPointAtOtherVariables) {
  EXPECT_EQ(resultOf(R"(
    constant int table[] = {1, 2, 3};
    int values[] = {10, 20};
    struct Links { constant int *fixed; int *changing; constant char *text; struct Links *self; };
    struct Links links = {table + 2, values + 1, "abc", &links};
    global int *constant first = values;)" +
                         kernelWith(R"(
    values[1] += 100;
    out[0] = *links.fixed + *links.self->changing + (links.text[1] - 'a') + *first +
             1000 * (links.fixed == &table[2]);)"),
                     kVersion2),
            3 + 120 + 1 + 10 + 1000);
}

TEST_F(ProgramVariables, AddressMayTravelThroughABuffer) {
  Program program = buildProgram(R"(
    int value;
    kernel void publish(global ulong *slot) { *slot = (ulong)&value; }
    kernel void use(global ulong *slot) { value = 1; *(global int *)*slot = 8; *slot = value; })",
                                 kVersion2);
  auto slot = zeros<cl_ulong>(1);
  run(kernelNamed(program, "publish"), {.global = 1}, slot);
  run(kernelNamed(program, "use"), {.global = 1}, slot);
  EXPECT_EQ(read(slot)[0], 8);
}

TEST_F(ProgramVariables, WorkItemsIndexALargeAlignedArray) {
  EXPECT_EQ(resultsOf("int cells[1 << 20] __attribute__((aligned(256)));" + kernelWith(R"(
              int i = get_global_id(0);
              cells[i << 12] += i;
              barrier(CLK_GLOBAL_MEM_FENCE);
              out[i] = cells[(i ^ 1) << 12] + (size_t)cells % 256;)")),
            forEachItem([](int i) { return i ^ 1; }));
}

TEST_F(ProgramVariables, LinkedObjectsShareExternalOnesOnly) {
  const auto object = [](const std::string &source) { return compile(source, {}, kVersion2); };
  EXPECT_EQ(resultOf(link({object("int both = 1; static int own = 10;"
                                  "void bump(void) { both += own++; }"),
                           object("extern int both; static int own = 100; void bump(void);" +
                                  kernelWith("bump(); out[0] = both + own++;"))})),
            111);
}

TEST_F(ProgramVariables, MayHaveTheNameOfAHostFunction) {
  EXPECT_THAT(
      resultsOf("int memcpy = 3, fmaf = 4;" + kernelWith("out[get_global_id(0)] = memcpy + fmaf;")),
      Each(7));
}

TEST_F(ProgramVariables, MayBeQueuesOrAliases) {
  EXPECT_EQ(resultOf("struct { queue_t queues[2]; int value; } both;"
                     "int real = 4; extern int other __attribute__((alias(\"real\")));" +
                         kernelWith("both.queues[1] = get_default_queue();"
                                    "out[0] = (both.value += 3) + other;"),
                     kVersion2),
            7);
}

TEST_F(ProgramVariables, UndefinedOrTooLargeOnesFailTheBuild) {
  EXPECT_THAT(buildFailure("extern int x;" + kernelWith("out[0] = x;"), kVersion2),
              HasSubstr("the variable 'x' is not defined"));
  EXPECT_THAT(buildFailure("char x[1L << 40];" + kernelWith("out[0] = x[1];"), kVersion2),
              HasSubstr("the limit is 1073741824"));
}

} // namespace
} // namespace trefoil::test
