#include "compiler/plan/candidates.h"
#include "ir_test.h"

#include <llvm/Support/FormatVariadic.h>

namespace trefoil::compiler {
namespace {

class Planning : public IrTest {
protected:
  Plan plan(const std::string &body, Effort effort) {
    Specialization facts{.ownTiles = true, .smallBuffers = true, .effort = effort};
    return listCandidates(parse(body), facts, target).front();
  }

  Plan planLargeRow(const std::string &body) {
    Specialization facts{
        .ownTiles = true, .gangRoom = {0, 1, 1}, .smallBuffers = true, .effort = Effort::High};
    return listCandidates(parse(body), facts, target).front();
  }

  /// Sums `term`, computed from the counter %k, over 512 rounds.
  static std::string sumOf(const std::string &term) {
    return R"(
      %row = mul i64 %y, 512
      br label %loop
    loop:
      %k = phi i64 [0, %entry], [%next, %loop]
      %sum = phi float [0.0, %entry], [%more, %loop]
      %far = mul i64 %k, 512
      %down = add i64 %far, %x
      %p = getelementptr float, ptr addrspace(1) %in, i64 %down
      %column = load float, ptr addrspace(1) %p
      )" + term +
           R"(
      %more = fadd float %sum, %term
      %next = add i64 %k, 1
      %done = icmp eq i64 %next, 512
      br i1 %done, label %after, label %loop
    after:
      %cell = add i64 %row, %x
      %q = getelementptr float, ptr addrspace(1) %out, i64 %cell
      store float %more, ptr addrspace(1) %q
      ret void)";
  }
};

TEST_F(Planning, LanesFollowTheContiguousDimension) {
  Plan chosen = plan(R"(
    %row = mul i64 %x, 1000
    %cell = add i64 %row, %y
    %p = getelementptr float, ptr addrspace(1) %out, i64 %cell
    store float 1.0, ptr addrspace(1) %p
    ret void)",
                     Effort::Normal);
  EXPECT_EQ(chosen.laneDimension, 1U);
  EXPECT_EQ(chosen.width, 16U);
}

TEST_F(Planning, AMatrixProductGetsRowsOnlyWhenTheLaunchIsLarge) {
  std::string product = sumOf(R"(
    %along = add i64 %row, %k
    %r = getelementptr float, ptr addrspace(1) %in, i64 %along
    %factor = load float, ptr addrspace(1) %r
    %term = fmul float %factor, %column)");
  EXPECT_GE(plan(product, Effort::High).rows, 4U);
  EXPECT_EQ(plan(product, Effort::Normal).rows, 1U);
}

TEST_F(Planning, ColumnSumsRunBreadthFirst) {
  EXPECT_TRUE(planLargeRow(sumOf("%term = fneg float %column")).breadthFirst);
}

TEST_F(Planning, ALoopThatAlsoWalksAlongRowsDoesNotRunBreadthFirst) {
  std::string product = sumOf(R"(
    %start = mul i64 %x, 1000
    %along = add i64 %start, %k
    %r = getelementptr float, ptr addrspace(1) %in, i64 %along
    %factor = load float, ptr addrspace(1) %r
    %term = fmul float %factor, %column)");
  Plan chosen = planLargeRow(product);
  ASSERT_GT(chosen.width, 1U);
  EXPECT_FALSE(chosen.breadthFirst);
}

TEST_F(Planning, AWalkDownAColumnGetsLanesEvenIfItsWorkRunsLaneByLane) {
  std::string body = "%bin = fptoui float %column to i64\n"
                     "%count = getelementptr i32, ptr addrspace(3) null, i64 %bin\n";
  for (int i = 0; i < 4; ++i)
    body += "atomicrmw add ptr addrspace(3) %count, i32 1 monotonic\n";
  EXPECT_GT(plan(sumOf(body + "%term = fneg float %column"), Effort::High).width, 1U);
}

TEST_F(Planning, ALongKernelWhoseVectorsFillTheRegistersIsNotWidened) {
  auto chainOf = [](const char *type) {
    std::string body = "%i = trunc i64 %x to i32\n";
    body += llvm::formatv("%v0 = insertelement {0} zeroinitializer, i32 %i, i32 0\n", type);
    for (int i = 0; i < 3000; ++i)
      body += llvm::formatv("%v{0} = mul {1} %v{2}, %v{2}\n", i + 1, type, i);
    return body + "ret void";
  };
  EXPECT_EQ(plan(chainOf("<4 x i32>"), Effort::Normal).width, 16U);
  Plan chosen = plan(chainOf("<16 x i32>"), Effort::Normal);
  EXPECT_EQ(chosen.width, 1U);
  EXPECT_EQ(chosen.reason, Plan::OwnVectors);
}

TEST_F(Planning, ALoopWhoseRoundsDependOnEachOtherGetsLanes) {
  Plan chosen = plan(R"(
    br label %loop
  loop:
    %k = phi i32 [0, %entry], [%next, %loop]
    %state = phi i64 [%x, %entry], [%mixed, %loop]
    %high = lshr i64 %state, 29
    %folded = xor i64 %state, %high
    %product = mul i64 %folded, 6364136223846793005
    %mixed = add i64 %product, 1
    %next = add i32 %k, 1
    %done = icmp eq i32 %next, 1000
    br i1 %done, label %after, label %loop
  after:
    %p = getelementptr i64, ptr addrspace(1) %out, i64 %x
    store i64 %mixed, ptr addrspace(1) %p
    ret void)",
                     Effort::Normal);
  EXPECT_EQ(chosen.width, 16U);
}

TEST_F(Planning, RowsThatShareACacheSetGetNoMoreLanesThanItHasWays) {
  auto widthFor = [&](int rowLength) {
    std::string body = sumOf(llvm::formatv(R"(
      %start = mul i64 %x, {0}
      %along = add i64 %start, %k
      %r = getelementptr float, ptr addrspace(1) %out, i64 %along
      %term = fmul float %sum, %sum
      store float %term, ptr addrspace(1) %r)",
                                           rowLength));
    return planLargeRow(body).width;
  };
  EXPECT_GE(widthFor(1000), 16U);
  EXPECT_EQ(widthFor(1024), target.costs.ways);
}

TEST_F(Planning, VectorsOfDoublesThatOverflowTheRegistersGetFewerLanes) {
  Plan chosen = planLargeRow(R"(
    %id = uitofp i64 %x to double
    %start = insertelement <16 x double> zeroinitializer, double %id, i32 0
    br label %loop
  loop:
    %k = phi i32 [0, %entry], [%next, %loop]
    %a = phi <16 x double> [%start, %entry], [%c, %loop]
    %b = phi <16 x double> [%start, %entry], [%d, %loop]
    %c = fmul <16 x double> %a, %b
    %d = fadd <16 x double> %b, %c
    %next = add i32 %k, 1
    %done = icmp eq i32 %next, %n
    br i1 %done, label %after, label %loop
  after:
    ret void)");
  EXPECT_EQ(chosen.width, 4U);
}

TEST_F(Planning, AKernelThatOnlySpinsGainsNothingFromLanes) {
  Plan chosen = plan(R"(
    br label %spin
  spin:
    %old = atomicrmw xchg ptr addrspace(1) %out, i32 1 monotonic
    %taken = icmp ne i32 %old, 0
    br i1 %taken, label %spin, label %after
  after:
    ret void)",
                     Effort::High);
  EXPECT_EQ(chosen.width, 1U);
  EXPECT_EQ(chosen.reason, Plan::Cheapest);
}

} // namespace
} // namespace trefoil::compiler
