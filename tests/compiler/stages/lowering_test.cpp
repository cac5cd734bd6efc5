#include "compiler/analysis/waiting_loops.h"
#include "compiler/driver/pipeline.h"
#include "compiler/ir/kernel_aliasing.h"
#include "compiler/reshape/merge_accesses.h"
#include "compiler/workgroup/joins.h"
#include "ir_test.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/TargetSelect.h>

namespace trefoil::compiler {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Widening : public IrTest {
protected:
  GangOptions options{target, Neighbours::inGang(0, 8, true), true, true, true};

  std::string widen(const std::string &body) { return textOf(*widenKernel(parse(body), options)); }
};

constexpr const char *kCopyIf = R"(
    br i1 %c, label %copy, label %done
  copy:
    %p = getelementptr float, ptr addrspace(1) %in, i64 %x
    %v = load float, ptr addrspace(1) %p
    %q = getelementptr float, ptr addrspace(1) %out, i64 %x
    store float %v, ptr addrspace(1) %q
    br label %done
  done:
    ret void)";

TEST_F(Widening, AUniformBranchNeedsNoMask) {
  std::string text = widen(std::string("%c = icmp sgt i32 %n, 0") + kCopyIf);
  EXPECT_THAT(text, HasSubstr("load <8 x float>"));
  EXPECT_THAT(text, HasSubstr("br i1 %c"));
  EXPECT_THAT(text, Not(HasSubstr("masked.load")));
}

TEST_F(Widening, ADivergentBranchMasksItsAccessesAndKeepsThemContiguous) {
  std::string text = widen(std::string("%c = icmp ne i64 %x, 5") + kCopyIf);
  EXPECT_THAT(text, HasSubstr("masked.load.v8f32"));
  EXPECT_THAT(text, HasSubstr("masked.store.v8f32"));
  EXPECT_THAT(text, Not(HasSubstr("gather")));
}

TEST_F(Widening, AtomicsOnOneAddressAreCombined) {
  std::string text = widen(R"(
    %i = trunc i64 %x to i32
    %old = atomicrmw add ptr addrspace(1) %out, i32 %i monotonic
    ret void)");
  EXPECT_THAT(text, HasSubstr("atomicrmw add"));
  EXPECT_THAT(text, Not(HasSubstr("lanes.done")));
}

TEST_F(Widening, ASubGroupSumIsVectorArithmeticWithOneResult) {
  std::string text = widen(R"(
    %i = trunc i64 %x to i32
    %sum = call i32 @__trefoil_lanes_reduce(i32 %i, i32 0, i32 0)
    store i32 %sum, ptr addrspace(1) %out
    ret void)");
  EXPECT_THAT(text, HasSubstr("add <4 x i32>"));
  EXPECT_THAT(text, HasSubstr("store i32"));
  EXPECT_THAT(text, Not(HasSubstr("@__trefoil_lanes")));
}

TEST_F(Widening, ABroadcastIndexNeedsNoGather) {
  std::string text = widen(R"(
    %p = getelementptr i32, ptr addrspace(1) %in, i64 %x
    %own = load i32, ptr addrspace(1) %p
    %shared = call i32 @__trefoil_lanes_shuffle(i32 %own, i32 %n)
    %q = getelementptr i32, ptr addrspace(1) %in, i32 %shared
    %v = load i32, ptr addrspace(1) %q
    store i32 %v, ptr addrspace(1) %out
    ret void)");
  EXPECT_THAT(text, HasSubstr("%v = load i32"));
  EXPECT_THAT(text, Not(HasSubstr("gather")));
}

TEST_F(Widening, PrivateArraysWithAUniformIndexAreContiguous) {
  parse(R"(
    %table = alloca [100 x i64]
    %p = getelementptr i64, ptr %table, i32 %n
    store i64 %x, ptr %p
    ret void)");
  FrameLayout frame;
  placePrivateArrays(*kernel, 8, frame);
  EXPECT_EQ(frame.bytes(), 8U * 800);
  EXPECT_THAT(textOf(*widenKernel(*kernel, options)), Not(HasSubstr("scatter")));
}

constexpr const char *kPairAroundAStore = R"(
    %first = mul i64 %x, 100
    %p = getelementptr float, ptr addrspace(1) %in, i64 %first
    %a = load float, ptr addrspace(1) %p
    store float %a, ptr addrspace(1) %out
    %q = getelementptr float, ptr addrspace(1) %p, i64 1
    %b = load float, ptr addrspace(1) %q
    store float %b, ptr addrspace(1) %out
    ret void)";

TEST_F(Widening, AdjacentLoadsMergeOnlyIfNoStoreBetweenThemCanInterfere) {
  mergeAdjacentAccesses(parse(kPairAroundAStore), options.lanes, options.smallBuffers);
  EXPECT_THAT(textOf(*kernel), Not(HasSubstr("<2 x float>")));
  KernelAliasing::assumeDisjointBuffers(*kernel);
  mergeAdjacentAccesses(*kernel, options.lanes, options.smallBuffers);
  EXPECT_THAT(textOf(*kernel), HasSubstr("load <2 x float>"));
}

class Barriers : public IrTest {
protected:
  Regions split(const std::string &body) {
    return splitIntoRegions(parse(body), Neighbours::inGang(0, 8, true), {}, frame, optimizer);
  }
  FrameLayout frame;
};

TEST_F(Barriers, EachValueIsKeptNoMoreOftenThanItsShapeNeeds) {
  Regions regions = split(R"(
    %p = getelementptr i32, ptr addrspace(1) %in, i64 %x
    %own = load i32, ptr addrspace(1) %p
    %shared = load i32, ptr addrspace(1) %in
    %fixed = sdiv i32 1000, %n
    call void @__trefoil_barrier()
    %part = add i32 %own, %shared
    %sum = add i32 %part, %fixed
    store i32 %sum, ptr addrspace(1) %p
    ret void)");
  ASSERT_EQ(regions.functions.size(), 2U);
  EXPECT_EQ(frame.bytes(), 2U * 8 * 4); // %own, and %shared with padding. %p is recomputed.
  EXPECT_EQ(regions.groupState.bytes(), 4U + 4); // The next region, and %fixed.
  EXPECT_EQ(regions.placeOwner, Owner::Group);
}

TEST_F(Barriers, WorkItemsAreTrackedIfSomeMayMissABarrier) {
  Regions regions = split(R"(
    %c = icmp eq i64 %x, 0
    br i1 %c, label %wait, label %done
  wait:
    call void @__trefoil_barrier()
    br label %done
  done:
    ret void)");
  EXPECT_EQ(regions.placeOwner, Owner::Lane);
}

TEST_F(Barriers, GangsAreTrackedIfTheyDecideByWhatTheyRead) {
  Regions regions = split(R"(
    %flag = load i32, ptr addrspace(1) %in
    %c = icmp eq i32 %flag, 0
    br i1 %c, label %wait, label %done
  wait:
    call void @__trefoil_barrier()
    br label %done
  done:
    ret void)");
  EXPECT_EQ(regions.placeOwner, Owner::Gang);
}

TEST_F(Barriers, ALaneOperationAfterAWaitingLoopGetsAJoin) {
  parse(R"(
    %before = call i32 @__trefoil_lanes_reduce(i32 %n, i32 0, i32 0)
    br label %spin
  spin:
    %old = atomicrmw xchg ptr addrspace(1) %out, i32 %before monotonic
    %taken = icmp ne i32 %old, 0
    br i1 %taken, label %spin, label %after
  after:
    %first = call i32 @__trefoil_lanes_reduce(i32 %n, i32 0, i32 0)
    %second = call i32 @__trefoil_lanes_reduce(i32 %first, i32 0, i32 0)
    store i32 %second, ptr addrspace(1) %out
    ret void)");
  markWaitingLoops(*kernel);
  EXPECT_THAT(splitIntoRegions(*kernel, Neighbours::inGang(0, 8, true), findMeetingPoints(*kernel),
                               frame, optimizer)
                  .stops,
              testing::ElementsAre(Stop::Contest, Stop::Join));
}

struct Cpu {
  const char *triple, *name;
  llvm::Triple::ArchType architecture;
  unsigned naturalWidth;
};

class OtherCpus : public IrTest, public ::testing::WithParamInterface<Cpu> {};

TEST_P(OtherCpus, TheWholePipelineGivesAnObjectFile) {
  LLVMInitializeAArch64TargetInfo(), LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC(), LLVMInitializeAArch64AsmPrinter();
  LLVMInitializeX86TargetInfo(), LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC(), LLVMInitializeX86AsmPrinter();
  parse(R"(
    %p = getelementptr i32, ptr addrspace(1) %in, i64 %x
    %index = load i32, ptr addrspace(1) %p
    %q = getelementptr float, ptr addrspace(1) %in, i32 %index
    %start = load float, ptr addrspace(1) %q
    call void @__trefoil_barrier()
    br label %loop
  loop:
    %value = phi float [%start, %entry], [%next, %loop]
    %next = call float @llvm.ldexp.f32.i32(float %value, i32 %index)
    %c = fcmp olt float %next, 100.0
    br i1 %c, label %loop, label %done
  done:
    %r = getelementptr float, ptr addrspace(1) %out, i64 %x
    store float %next, ptr addrspace(1) %r
    ret void)")
      .setCallingConv(llvm::CallingConv::SPIR_KERNEL);
  std::string program;
  llvm::raw_string_ostream bitcode(program);
  llvm::WriteBitcodeToFile(*module, bitcode);
  KernelSignature signature{.name = "kernel",
                            .arguments = {{ArgumentKind::GlobalPointer, 0, 8},
                                          {ArgumentKind::GlobalPointer, 8, 8},
                                          {ArgumentKind::Value, 16, 4}}};
  const Target cpu = Target::describe(GetParam().triple, GetParam().name, "");
  const CompilerSettings settings;
  Compilation compilation(program, signature, cpu, settings);
  compilation.facts.effort = Effort::High;
  compilation.wishes[&Plan::width] = cpu.naturalWidth();
  runSteps(allSteps(), compilation, {});
  auto object =
      llvm::cantFail(llvm::object::ObjectFile::createObjectFile({compilation.objectFile, ""}));
  EXPECT_EQ(object->getArch(), GetParam().architecture);
  EXPECT_EQ(cpu.naturalWidth(), GetParam().naturalWidth);
  EXPECT_EQ(compilation.plan.width, GetParam().naturalWidth);
}

INSTANTIATE_TEST_SUITE_P(
    , OtherCpus,
    ::testing::Values(Cpu{"x86_64-linux-gnu", "x86-64", llvm::Triple::x86_64, 4},
                      Cpu{"x86_64-linux-gnu", "x86-64-v3", llvm::Triple::x86_64, 8},
                      Cpu{"x86_64-linux-gnu", "x86-64-v4", llvm::Triple::x86_64, 16},
                      Cpu{"aarch64-linux-gnu", "generic", llvm::Triple::aarch64, 4}));

} // namespace
} // namespace trefoil::compiler
