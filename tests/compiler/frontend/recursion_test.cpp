#include "compiler/frontend/program_test.h"

namespace trefoil::test {
namespace {

using testing::HasSubstr;

class Recursion : public ProgramTest {
protected:
  /// `call` may use `zero`, which the compiler does not know.
  static void expectValue(const std::string &functions, const std::string &call, cl_int value) {
    const std::string source = functions + kernelWith("int zero = *out; *out = " + call + ";");
    for (const char *options : {"", "-g"})
      EXPECT_EQ(resultOf(source, options), value) << source << " " << options;
  }
};

TEST_F(Recursion, TailCallNeedsNoStack) {
  expectValue("int count(int n, int sum) { if (n == 0) return sum; return count(n - 1, sum + 2); }",
              "count(zero + 5000000, 0)", 10'000'000);
}

TEST_F(Recursion, IntegerSumOrProductMayFollowTheCall) {
  expectValue("int f(int n) { return n < 2 ? 1 : n * f(n - 1); }", "f(zero + 6)", 720);
  expectValue("int square(int n) { return n * n; }"
              "int f(int n) { return n == 0 ? 0 : f(n - 1) + square(n) + 1; }",
              "f(zero + 3)", 17);
}

TEST_F(Recursion, FunctionsMayCallEachOtherLast) {
  expectValue("int odd(int n); int even(int n) { return n == 0 || odd(n - 1); }"
              "int odd(int n) { return n != 0 && even(n - 1); }",
              "10 * even(zero + 8) + even(zero + 7)", 10);
  expectValue("int b(int n, int s); int c(int n, int s);"
              "int a(int n, int s) { return n == 0 ? s : n & 1 ? b(n - 1, s + 1) : a(n / 2, s); }"
              "int b(int n, int s) { return n % 3 ? c(n, s + 10) : a(n, s); }"
              "int c(int n, int s) { return n > 4 ? b(n - 1, s + 100) : a(n, s); }",
              "a(zero + 9, 0)", 233);
}

TEST_F(Recursion, FunctionMayPassOnItsVariablesAndReturnAStruct) {
  expectValue("typedef struct { int a, b; } Pair;"
              "void swap(int *a, int *b) { int t = *a; *a = *b; *b = t; }"
              "Pair f(Pair p, float x) {"
              "  float whole; fract(x, &whole);"
              "  if (whole == 0) return p;"
              "  swap(&p.a, &p.b); p.b += p.a;"
              "  return f(p, x - 1);"
              "}",
              "f((Pair){0, 1}, zero + 10.5f).a", 55);
}

TEST_F(Recursion, CycleMaySpanLinkedObjects) {
  EXPECT_EQ(resultOf(link({compile("int odd(int); int even(int n) { return n ? odd(n - 1) : 7; }"),
                           compile("int even(int); int odd(int n) { return n ? even(n - 1) : 9; }" +
                                   kernelWith("*out = odd(*out + 5);"))})),
            7);
}

TEST_F(Recursion, OtherRecursionIsRefused) {
  EXPECT_THAT(buildFailure("\nint fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n" +
                           kernelWith("out[0] = fib(out[0]);")),
              HasSubstr("2:5: error: the function 'fib' is recursive"));
}

} // namespace
} // namespace trefoil::test
