// What the checks must take from SPIR-V in another form than from OpenCL C.
#include "check_test.h"
#include "compiler/spirv/spirv_test.h"

namespace trefoil::test {
namespace {

class SpirvModules : public CheckTest {
public:
  static Kernel kernelOf(const std::string &text) {
    return kernelNamed(SpirvTest::built(SpirvTest::fromIl(SpirvTest::assemble(text))), "k");
  }
};

TEST_F(SpirvModules, ABarrierOrdersTheMemoryThatItsSemanticsName) {
  auto reports = [](int semantics) {
    const Assembly parts{.globals = fmt::format("%semantics = OpConstant %int {}", semantics),
                         .body = R"(%otherId = OpBitwiseXor %int %id %1
                                    %other = OpPtrAccessChain %globalInt %out %otherId
                                    %result = OpLoad %int %other
                                    OpControlBarrier %2 %2 %semantics)"};
    return reportsOf(kernelOf(parts.text()), {4, 4}, ints(4));
  };
  constexpr int kAcquireRelease = 0x8, kWorkgroup = 0x100, kCrossWorkgroup = 0x200;
  EXPECT_EQ(reports(kAcquireRelease | kCrossWorkgroup), "");
  EXPECT_THAT(reports(kAcquireRelease | kWorkgroup), isOneReport("lack CLK_GLOBAL_MEM_FENCE"));
}

TEST_F(SpirvModules, AMemberOfALoadedStructLeavesTheOthersUnused) {
  auto reports = [](int member) {
    const Assembly parts{.globals = R"(%localPair = OpTypePointer Workgroup %pair
                                       %localInt = OpTypePointer Workgroup %int
                                       %shared = OpVariable %localPair Workgroup)",
                         .body = fmt::format(R"(%first = OpAccessChain %localInt %shared %0
                                                OpStore %first %1
                                                %whole = OpLoad %pair %shared
                                                %result = OpCompositeExtract %int %whole {})",
                                             member)};
    std::string text = parts.text();
    text.replace(text.find("\"k\" %ids"), 8, "\"k\" %ids %shared");
    return reportsOf(kernelOf(text), {1}, ints(1));
  };
  EXPECT_EQ(reports(0), "");
  EXPECT_THAT(reports(1), isOneReport("uninitialized", "offset 4"));
}

TEST_F(SpirvModules, AnImageOfIntegersMayHaveEitherSign) {
  auto kernel = kernelOf(R"(OpCapability Addresses
    OpCapability Kernel
    OpCapability ImageBasic
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    %void = OpTypeVoid
    %int = OpTypeInt 32 0
    %int2 = OpTypeVector %int 2
    %int4 = OpTypeVector %int 4
    %pointer = OpTypePointer CrossWorkgroup %int4
    %image = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
    %kernel = OpTypeFunction %void %image %pointer
    %origin = OpConstantNull %int2
    %k = OpFunction %void None %kernel
    %in = OpFunctionParameter %image
    %out = OpFunctionParameter %pointer
    %entry = OpLabel
    %pixel = OpImageRead %int4 %in %origin
    OpStore %out %pixel
    OpReturn
    OpFunctionEnd)");
  auto reports = [&](cl_channel_type type) {
    const cl_image_format format{CL_R, type};
    const cl_image_desc shape{
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 1, .image_height = 1};
    return reportsOf(kernel, {1},
                     create<Memory>(clCreateImage, context(), 0, &format, &shape, nullptr),
                     ints(4));
  };
  EXPECT_EQ(reports(CL_SIGNED_INT8) + reports(CL_UNSIGNED_INT8), "");
  EXPECT_THAT(reports(CL_FLOAT), isOneReport("wrong type"));
}

} // namespace
} // namespace trefoil::test
