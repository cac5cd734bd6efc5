#include "compiler/prepare/generic_pointers.h"
#include "ir_test.h"

namespace trefoil::compiler {
namespace {

using testing::HasSubstr;
using testing::Not;

struct GenericPointers : IrTest {
  /// `body` may use the generic pointers %global and %private, and the condition %odd.
  std::string resolved(const std::string &body) {
    resolveGenericPointers(parse(R"(
      %array = alloca [8 x i32]
      %private = addrspacecast ptr %array to ptr addrspace(4)
      %global = addrspacecast ptr addrspace(1) %in to ptr addrspace(4)
      %odd = trunc i64 %x to i1
      )" + body + R"(
      ret void
    }
    declare i32 @__trefoil_space_of(ptr addrspace(4)) memory(none)
    define void @unused() { ret void )"),
                           optimizer);
    return textOf(*kernel);
  }
};

TEST_F(GenericPointers, PointerThatWalksOneSpaceGetsThatSpace) {
  EXPECT_THAT(resolved(R"(
      br label %loop
    loop:
      %p = phi ptr addrspace(4) [%global, %entry], [%next, %loop]
      %value = load volatile i1, ptr addrspace(4) %p
      %old = atomicrmw add ptr addrspace(4) %p, i32 1 monotonic
      %next = getelementptr i32, ptr addrspace(4) %p, i64 1
      br i1 %value, label %loop, label %done
    done:)"),
              Not(HasSubstr("addrspace(4)")));
}

TEST_F(GenericPointers, QueryOfAKnownSpaceIsAConstantAndFreesTheVariable) {
  EXPECT_THAT(resolved(R"(
      %p = select i1 %odd, ptr addrspace(4) %private, ptr addrspace(4) null
      %space = call i32 @__trefoil_space_of(ptr addrspace(4) %p)
      store i32 %space, ptr addrspace(1) %out)"),
              AllOf(HasSubstr("store i32 0,"), Not(HasSubstr("alloca"))));
}

TEST_F(GenericPointers, ChoiceBetweenSpacesStaysGenericAndIsTestedAtRunTime) {
  EXPECT_THAT(resolved(R"(
      %p = select i1 %odd, ptr addrspace(4) %private, ptr addrspace(4) %global
      %space = call i32 @__trefoil_space_of(ptr addrspace(4) %p)
      store i32 %space, ptr addrspace(4) %p)"),
              AllOf(HasSubstr("ptr addrspace(4) %p,"), HasSubstr("@__trefoil_scratch_bound"),
                    Not(HasSubstr("@__trefoil_space_of"))));
}

} // namespace
} // namespace trefoil::compiler
