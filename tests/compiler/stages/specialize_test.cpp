#include "compiler/analysis/waiting_loops.h"
#include "compiler/ir/kernel_aliasing.h"
#include "compiler/prepare/machine_semantics.h"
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

  std::optional<Wait> waitOf(const std::string &body, bool disjointBuffers = true) {
    loopOf(body);
    if (disjointBuffers) KernelAliasing::assumeDisjointBuffers(*kernel);
    const auto loops = findWaitingLoops(*kernel);
    return loops.empty() ? std::nullopt : std::optional(loops.front().kind);
  }

  void specialize(Effort effort) {
    KernelSignature signature;
    signature.arguments.resize(kernel->arg_size());
    specializeKernel(*kernel, signature, {.effort = effort}, optimizer);
  }
};

TEST_F(Specializing, ARetriedSwapBecomesACallThatNeverYields) {
  markWaitingLoops(loopOf(R"(
    %doubled = shl i32 %k, 1
    %swap = cmpxchg ptr addrspace(1) %out, i32 %k, i32 %doubled monotonic monotonic
    %next = extractvalue {i32, i1} %swap, 0
    %again = icmp ne i32 %next, %k)"));
  ASSERT_TRUE(callsPrimitive(*kernel, Primitive::Wait));
  outlineRetryLoops(*kernel, optimizer);
  EXPECT_FALSE(callsPrimitive(*kernel, Primitive::Wait));
  EXPECT_THAT(textOf(*kernel), Not(HasSubstr("cmpxchg")));
}

TEST_F(Specializing, ASwapThatExpectsAFixedValueStaysALock) {
  EXPECT_EQ(waitOf(R"(
    %swap = cmpxchg ptr addrspace(1) %out, i32 0, i32 1 monotonic monotonic
    %next = extractvalue {i32, i1} %swap, 0
    %again = icmp ne i32 %next, 0)"),
            Wait::Contest);
  outlineRetryLoops(*kernel, optimizer);
  EXPECT_THAT(textOf(*kernel), HasSubstr("cmpxchg"));
}

TEST_F(Specializing, AnExchangeThatDecidesNothingIsNoWait) {
  EXPECT_EQ(waitOf(R"(
    %old = atomicrmw xchg ptr addrspace(1) %out, i32 %k monotonic
    %next = add i32 %k, 1
    %again = icmp slt i32 %next, %n)"),
            std::nullopt);
}

TEST_F(Specializing, DrawingTicketsUpToALimitIsNoWait) {
  const std::string draw = "%next = atomicrmw add ptr addrspace(1) %out, i32 1 monotonic\n";
  EXPECT_EQ(waitOf(draw + "%again = icmp slt i32 %next, %n"), std::nullopt);
  EXPECT_EQ(waitOf(draw + "%again = icmp sgt i32 %next, %n"), Wait::Poll);
}

TEST_F(Specializing, ALimitInMemoryIsNoWait) {
  EXPECT_EQ(waitOf(R"(
    %limit = load i32, ptr addrspace(1) %in
    store i32 %k, ptr addrspace(1) %out
    %next = add i32 %k, 1
    %again = icmp slt i32 %next, %limit)"),
            std::nullopt);
}

TEST_F(Specializing, FollowingLinksMayWaitOnlyIfTheKernelMayWriteThem) {
  const std::string follow = R"(
    %link = getelementptr i32, ptr addrspace(1) %in, i32 %k
    %next = load i32, ptr addrspace(1) %link
    store i32 %k, ptr addrspace(1) %out
    %again = icmp ne i32 %next, 0)";
  EXPECT_EQ(waitOf(follow), std::nullopt);
  EXPECT_EQ(waitOf(follow, /*disjointBuffers=*/false), Wait::Search);
}

TEST_F(Specializing, APlainPollReadsInEveryRound) {
  loopOf(R"(
    %next = load i32, ptr addrspace(1) %in
    %again = icmp eq i32 %next, 0)");
  specialize(Effort::High);
  EXPECT_EQ(named("next")->getParent(), named<llvm::BasicBlock>("loop"));
}

TEST_F(Specializing, NothingIsAssumedOfOverflowOrAlignment) {
  adoptMachineSemantics(parse(R"(
    %product = mul nsw i32 %n, 1103515245
    store i32 %product, ptr addrspace(1) %out, align 16
    ret void)"));
  EXPECT_THAT(textOf(*kernel), testing::AllOf(HasSubstr("mul i32"), HasSubstr("align 1\n")));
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
