#include "compiler/analysis/locks.h"
#include "compiler/specialize/retry_loops.h"
#include "compiler/specialize/specialize.h"
#include "ir_test.h"

#include <llvm/Support/FormatVariadic.h>

namespace trefoil::compiler {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Specializing : public IrTest {
protected:
  /// `body` computes %again, and may count with %k.
  llvm::Function &loopOf(const std::string &body) {
    return parse(R"(
      br label %loop
    loop:
      %k = phi i32 [0, %entry], [%next, %loop]
      )" + body + R"(
      br i1 %again, label %loop, label %after
    after:
      ret void)");
  }

  void specialize(Effort effort) {
    KernelSignature signature;
    signature.arguments.resize(kernel->arg_size());
    specializeKernel(*kernel, signature, {.effort = effort}, optimizer);
  }
};

TEST_F(Specializing, ARetriedSwapBecomesACallAndIsNoLock) {
  loopOf(R"(
    %doubled = shl i32 %k, 1
    %swap = cmpxchg ptr addrspace(1) %out, i32 %k, i32 %doubled monotonic monotonic
    %next = extractvalue {i32, i1} %swap, 0
    %again = icmp ne i32 %next, %k)");
  ASSERT_TRUE(mayTakeLocks(*kernel));
  outlineRetryLoops(*kernel, optimizer);
  EXPECT_FALSE(mayTakeLocks(*kernel));
  EXPECT_THAT(textOf(*kernel), Not(HasSubstr("cmpxchg")));
}

TEST_F(Specializing, ASwapThatExpectsAFixedValueStaysALock) {
  loopOf(R"(
    %swap = cmpxchg ptr addrspace(1) %out, i32 0, i32 1 monotonic monotonic
    %next = extractvalue {i32, i1} %swap, 0
    %again = icmp ne i32 %next, 0)");
  outlineRetryLoops(*kernel, optimizer);
  EXPECT_TRUE(mayTakeLocks(*kernel));
}

TEST_F(Specializing, AnExchangeInACountedLoopIsNoLock) {
  EXPECT_FALSE(mayTakeLocks(loopOf(R"(
    %old = atomicrmw xchg ptr addrspace(1) %out, i32 %k monotonic
    %next = add i32 %k, 1
    %again = icmp slt i32 %next, %n)")));
}

TEST_F(Specializing, DrawingTicketsUpToALimitIsNoLock) {
  const std::string draw = "%next = atomicrmw add ptr addrspace(1) %out, i32 1 monotonic\n";
  EXPECT_FALSE(mayTakeLocks(loopOf(draw + "%again = icmp slt i32 %next, %n")));
  EXPECT_TRUE(mayTakeLocks(loopOf(draw + "%again = icmp sgt i32 %next, %n")));
}

TEST_F(Specializing, ProbingAHashTableNeedsNoYield) {
  loopOf(R"(
    %slot = getelementptr i32, ptr addrspace(1) %out, i32 %k
    %swap = cmpxchg ptr addrspace(1) %slot, i32 0, i32 %n monotonic monotonic
    %owner = extractvalue {i32, i1} %swap, 0
    %again = icmp ugt i32 %owner, %n
    %following = add i32 %k, 1
    %wrapped = and i32 %following, 1023
    %next = select i1 %again, i32 %wrapped, i32 %k)");
  ASSERT_FALSE(findWaitingLoops(*kernel).empty());
  specialize(Effort::Normal);
  EXPECT_TRUE(findWaitingLoops(*kernel).empty());
}

TEST_F(Specializing, ALargeLaunchUnrollsALoopToKeepASmallArrayInRegisters) {
  std::string body = R"(
      %array = alloca [32 x i32]
      br label %loop
    loop:
      %k = phi i32 [0, %entry], [%next, %loop]
      %v0 = phi i32 [%n, %entry], [%v10, %loop]
  )";
  for (int i = 0; i < 10; ++i)
    body +=
        llvm::formatv("%v{0} = call i32 @llvm.fshl.i32(i32 %v{1}, i32 %n, i32 %v{1})\n", i + 1, i);
  body += R"(
      %cell = getelementptr i32, ptr %array, i32 %k
      store i32 %v10, ptr %cell
      %next = add i32 %k, 1
      %again = icmp ult i32 %next, 32
      br i1 %again, label %loop, label %after
    after:
      %middle = getelementptr i32, ptr %array, i32 20
      %result = load i32, ptr %middle
      store i32 %result, ptr addrspace(1) %out
      ret void)";
  parse(body);
  specialize(Effort::Normal);
  EXPECT_THAT(textOf(*kernel), HasSubstr("alloca"));
  parse(body);
  specialize(Effort::High);
  EXPECT_THAT(textOf(*kernel), Not(HasSubstr("alloca")));
}

} // namespace
} // namespace trefoil::compiler
