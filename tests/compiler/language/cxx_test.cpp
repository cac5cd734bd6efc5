#include "compiler/language/language_test.h"

namespace trefoil::test {
namespace {

using testing::Each;
using testing::HasSubstr;

struct CxxForOpenCl : LanguageTest {
  const std::string cxx = "-cl-std=CLC++";
};

TEST_F(CxxForOpenCl, TemplatesLambdasAndDestructorsWork) {
  const std::string source = R"(
    namespace shapes {
    template <typename T> struct Span {
      T *start;
      T &operator[](size_t i) const { return start[i]; }
    };
    struct Doubler { int &value; ~Doubler() { value *= 2; } };
    }
    template <typename F> int twice(F f, int x) { return f(f(x)); })" +
                             kernelWith(R"(
    int i = get_global_id(0);
    shapes::Span<int> all{out};
    shapes::Doubler doubler{all[i]};
    all[i] = twice([&](int x) { return x + i; }, (int)sqrt(9.0f));)");
  for (const char *options : {"-cl-std=CLC++", "-cl-std=CLC++1.0", "-cl-std=CLC++2021 -g"})
    EXPECT_EQ(resultsOf(source, options), forEachItem([](int i) { return 6 + 4 * i; })) << options;
}

TEST_F(CxxForOpenCl, ObjectsAtProgramScopeAreConstructedInOrderByEachBuild) {
  Program program = buildProgram(R"(
    int digits;
    struct Digit { int value; Digit(int x) : value(x) { digits = 10 * digits + x; } ~Digit() {} };
    Digit first(1), others[] = {2, 3};
    const Digit last(4);)" + kernelWith("out[0] = digits++ * 10 + last.value;"),
                                 cxx);
  EXPECT_EQ(infoText(clGetProgramInfo, program.get(), CL_PROGRAM_KERNEL_NAMES), "k");
  EXPECT_EQ(resultOf(program), 12344);
  EXPECT_EQ(resultOf(program), 12354);
  EXPECT_EQ(resultOf(loadAndBuild(binaryOf(program))), 12344);
}

TEST_F(CxxForOpenCl, StaticObjectOfAFunctionIsConstructedOnce) {
  EXPECT_THAT(resultsOf("int calls; struct Once { int value; Once() : value(++calls) {} };"
                        "int get() { static Once once; return once.value; }" +
                            kernelWith("out[get_global_id(0)] = get();"),
                        cxx),
              Each(1));
}

TEST_F(CxxForOpenCl, StaticObjectOfAFunctionMayMeetSubGroupFunctions) {
  EXPECT_THAT(resultsOf("int calls; int get() { static int once = ++calls; return once; }" +
                            kernelWith("out[get_global_id(0)] = sub_group_reduce_min(get());"),
                        cxx),
              Each(1));
}

TEST_F(CxxForOpenCl, UndefinedMemberIsNamed) {
  EXPECT_THAT(buildFailure("struct A { static int f(int); };" + kernelWith("*out = A::f(1);"), cxx),
              HasSubstr("'A::f(int)', called from 'k', is not defined"));
}

} // namespace
} // namespace trefoil::test
