// Kernels that get their arrays and sizes inside a struct, as those from C++ do.
#include "compiler/plans/plan_test.h"

namespace trefoil::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Closures : public PlanTest {
protected:
  struct Closure {
    cl_int *out;
    const cl_int *first, *second;
    const void *unused;
    cl_int rounds;
    std::array<cl_int, 16> table;
  };

  static Kernel withBody(const std::string &body) {
    return build(R"(typedef struct {
        global int *out;
        global const int *in[2];
        global void *unused;
        int rounds, table[16];
      } Closure;
      kernel void f(Closure c) { size_t i = get_global_id(0); )" +
                     body + "}",
                 "-cl-std=CL2.0");
  }

  static Kernel adder() {
    return withBody(R"(for (int k = 0; k < c.rounds; k++)
                         c.out[i] += c.in[0][i] + c.in[1][i] + c.table[i % 16];)");
  }

  /// 0, 1, 2 and so on.
  static cl_int *counting(size_t count = kItems) {
    auto *values = static_cast<cl_int *>(clSVMAlloc(context(), 0, count * sizeof(cl_int), 0));
    std::iota(values, values + count, 0);
    return values;
  }

  static constexpr size_t kItems = 64;
  static inline const Environment kHighEffort = {{"TREFOIL_EFFORT", "2"}};
};

TEST_F(Closures, AVariantKnowsThePointersAndIntegersInAStruct) {
  inChild(kHighEffort, [] {
    // Neither memory that is read twice nor a pointer that is never used can do harm.
    cl_int *in = counting();
    const Closure closure{counting(), in, in, &in, 3, {0, 100}};
    run(adder(), {.global = kItems}, closure);
    EXPECT_EQ(closure.out[17], 17 + 3 * 134);
    EXPECT_EQ(closure.out[63], 7 * 63);
  });
  EXPECT_THAT(variants(), ElementsAre(AllOf(HasSubstr("c+32 = 3"), Not(HasSubstr("overlap")))));
}

TEST_F(Closures, APointerToTheEndOfAnAllocationBelongsToIt) {
  inChild(kHighEffort, [] {
    const Closure closure{counting(), counting() + kItems};
    run(withBody("c.out[i] = c.in[0][-1 - (long)i];"), {.global = kItems}, closure);
    EXPECT_EQ(closure.out[1], kItems - 2);
  });
  EXPECT_THAT(variants(), ElementsAre(Not(HasSubstr("overlap"))));
}

TEST_F(Closures, APointerWithABiasIsNotTakenForTheAllocationInWhichItLies) {
  inChild(kHighEffort, [] {
    cl_int *values = counting();
    const cl_int *elsewhere = counting() + 1;
    const auto bias = (std::intptr_t(values) - std::intptr_t(elsewhere)) / 4;
    run(withBody("global const int *own = c.in[0] + c.rounds + i; int old = *own;"
                 "c.out[i] = 100; c.out[i] = old + *own;"),
        {.global = kItems}, Closure{values, elsewhere, nullptr, nullptr, cl_int(bias)});
    EXPECT_EQ(values[7], 107);
  });
}

// DPC++ passes the pointers that a lambda captures as plain arguments.
TEST_F(Closures, NeitherIsAPlainArgumentWithABias) {
  inChild(kHighEffort, [] {
    cl_int *values = counting();
    const cl_int *elsewhere = counting() + 1;
    const Kernel kernel = build(R"(kernel void f(long bias, global int *out, global const int *in) {
      size_t i = get_global_id(0);
      int old = in[bias + i];
      out[i] = 100;
      out[i] = old + in[bias + i];
    })");
    setArguments(kernel, cl_long{(std::intptr_t(values) - std::intptr_t(elsewhere)) / 4});
    check(clSetKernelArgSVMPointer(kernel, 1, values));
    check(clSetKernelArgSVMPointer(kernel, 2, elsewhere));
    run(kernel, {.global = kItems});
    check(clFinish(queue()));
    EXPECT_EQ(values[7], 107);
  });
}

TEST_F(Closures, EachLaunchGetsTheMembersOfItsOwnStruct) {
  inChild(kHighEffort, [] {
    const Kernel kernel = adder();
    cl_int *in = counting();
    for (const cl_int rounds : {1, 2, 3}) {
      const Closure closure{counting(), in, in, nullptr, rounds};
      setArguments(kernel, closure);
      run(create<Kernel>(clCloneKernel, kernel), {.global = kItems});
      EXPECT_EQ(closure.out[5], 5 + 10 * rounds);
    }
  });
}

TEST_F(Closures, MembersThatOverlapSeeEachOthersWrites) {
  inChild(kHighEffort, [] {
    const Kernel kernel = adder();
    cl_int *in = counting(), *both = counting();
    run(kernel, {.global = kItems}, Closure{counting(), in, in, nullptr, 3});
    run(kernel, {.global = kItems}, Closure{both, in, both, nullptr, 3});
    EXPECT_EQ(both[1], 15);
    std::vector<cl_int> foreign(kItems, 1);
    run(kernel, {.global = kItems}, Closure{foreign.data(), foreign.data(), in, nullptr, 3});
    EXPECT_EQ(foreign[1], 15);
  });
  EXPECT_THAT(variants(),
              ElementsAre(Not(HasSubstr("overlap")), HasSubstr("2 of the buffers may overlap"),
                          HasSubstr("; buffers may overlap")));
}

TEST_F(Closures, APointerThatIsChosenAtRunTimeStillReadsWhatWasWritten) {
  inChild(kHighEffort, [] {
    cl_int *both = counting();
    run(withBody("int old = c.in[i & 1][i]; c.out[i] = 7; c.out[i] += old + c.in[i & 1][i];"),
        {.global = kItems}, Closure{both, both, both});
    EXPECT_EQ(both[9], 7 + 9 + 7);
  });
}

TEST_F(Closures, AWorkItemMayChangeItsCopy) {
  inChild(kHighEffort, [] {
    const Closure closure{.out = counting(), .rounds = 4};
    run(withBody(R"(c.table[i % 16] = 1;
                    ((int *)&c)[8 + i % 2] = 50;
                    c.out += i;
                    *c.out = c.rounds + c.table[2];)"),
        {.global = kItems}, closure);
    EXPECT_THAT(std::vector(closure.out, closure.out + 4), ElementsAre(50, 4, 51, 4));
  });
}

TEST_F(Closures, TheApplicationSeesOnlyTheParametersThatItDeclared) {
  inChild({}, [] {
    const Kernel kernel = adder();
    EXPECT_EQ(info<cl_uint>(clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS), 1U);
    EXPECT_EQ(clSetKernelArgSVMPointer(kernel, 1, nullptr), CL_INVALID_ARG_INDEX);
  });
}

TEST_F(Closures, TheChecksKnowTheBoundsOfAMember) {
  inChild({{"TREFOIL_CHECK", "on"}},
          [] { run(withBody("c.out[i + 1] = 0;"), {.global = kItems}, Closure{counting()}); });
  EXPECT_THAT(report(), HasSubstr("the pointer at byte 0 of argument 0"));
}

TEST_F(Closures, LaunchesWithSuchArgumentsAreFused) {
  inChild({{"TREFOIL_FUSE", "always"}}, [] {
    const Kernel kernel = withBody("c.out[i] = c.in[0][i] + c.rounds;");
    cl_int *in = counting(kLarge), *middle = counting(kLarge), *out = counting(kLarge);
    const Event gate = userEvent();
    for (const Closure &closure :
         {Closure{middle, in, nullptr, nullptr, 1}, Closure{out, middle, nullptr, nullptr, 20}}) {
      setArguments(kernel, closure);
      enqueue(clEnqueueNDRangeKernel, queue(), {gate}, kernel, 1, nullptr, &kLarge, nullptr);
    }
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    check(clFinish(queue()));
    EXPECT_EQ(out[kLarge - 1], kLarge + 20);
  });
  EXPECT_THAT(report(), HasSubstr("2 launches are merged into 1 kernel"));
}

} // namespace
} // namespace trefoil::test
