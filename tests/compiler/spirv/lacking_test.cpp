// A kernel that uses what the device lacks fails alone.
#include "compiler/spirv/spirv_test.h"

namespace trefoil::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::uint16_t kOpBitReverse = 204, kOpTypeQueue = 37, kUnknownOpcode = 30000;

struct SpirvLacking : SpirvTest {
  /// Adds the kernel `needy`, which calls a function with this body. `k` gives twice its id.
  static Words withNeedyKernel(Assembly parts, const std::string &body) {
    parts.capabilities =
        "OpCapability !30001\nOpExtension \"SPV_NEW_things\"\n" + parts.capabilities;
    parts.modes.insert(0, "OpEntryPoint Kernel %needy \"needy\"\n");
    parts.functions += R"(%helper = OpFunction %void None %kernel
      %to = OpFunctionParameter %globalInt
      %inHelper = OpLabel
      )" + body + R"(
      OpReturn
      OpFunctionEnd
      %needy = OpFunction %void None %kernel
      %target = OpFunctionParameter %globalInt
      %inNeedy = OpLabel
      %call = OpFunctionCall %void %helper %target
      OpReturn
      OpFunctionEnd)";
    parts.body = "%result = OpIMul %int %id %2";
    return assemble(parts);
  }

  /// What the context is told when `needy` is launched.
  static std::string refusalOfLaunch(const std::string &binary) {
    static std::string message;
    cl_device_id target = device();
    const auto listening = create<Context>(
        clCreateContext, nullptr, 1, &target,
        [](const char *text, const void *, size_t, void *) { message = text; }, nullptr);
    const size_t size = binary.size(), one = 1;
    const auto *bytes = reinterpret_cast<const unsigned char *>(binary.data());
    const Kernel kernel = kernelNamed(built(create<Program>(clCreateProgramWithBinary, listening, 1,
                                                            &target, &size, &bytes, nullptr)),
                                      "needy");
    const auto commands =
        create<Queue>(clCreateCommandQueueWithProperties, listening, target, nullptr);
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), nullptr));
    EXPECT_EQ(
        clEnqueueNDRangeKernel(commands, kernel, 1, nullptr, &one, nullptr, 0, nullptr, nullptr),
        CL_OUT_OF_RESOURCES);
    return std::exchange(message, "");
  }

  static void expectFailsAlone(const Words &il, const std::string &thing) {
    const Program program = built(fromIl(il));
    const auto namesTheCause =
        AllOf(HasSubstr("'needy'"), HasSubstr(thing), HasSubstr("SPV_NEW_things"));
    EXPECT_THAT(buildLog(program), AllOf(namesTheCause, Not(HasSubstr("'k'"))));
    EXPECT_THAT(refusalOfLaunch(binaryOf(program)), namesTheCause);
    EXPECT_THAT(resultsOf(program), ElementsAre(0, 2, 4, 6));
  }
};

TEST_F(SpirvLacking, AnInstruction) {
  const Words il = withNeedyKernel({.decorations = "OpName %x \"x\""},
                                   "%x = OpBitReverse %int %1\nOpStore %to %x");
  expectFailsAlone(withOpcode(il, kOpBitReverse, kUnknownOpcode), "opcode 30000");
}

TEST_F(SpirvLacking, ATypeAndWhatIsMadeOfIt) {
  const Words il = withNeedyKernel({.globals = R"(%new = OpTypeQueue
                                      %holder = OpTypeStruct %int %new
                                      %none = OpConstantNull %holder
                                      %pointer = OpTypePointer CrossWorkgroup %holder
                                      %variable = OpVariable %pointer CrossWorkgroup %none)"},
                                   "%x = OpAccessChain %globalInt %variable %0\nOpStore %x %1");
  expectFailsAlone(withOpcode(il, kOpTypeQueue, kUnknownOpcode), "opcode 30000");
}

TEST_F(SpirvLacking, AConstant) {
  constexpr std::uint16_t kOpConstantNull = 46;
  const Words il = withNeedyKernel({.globals = "%new = OpConstantNull %int"}, "OpStore %to %new");
  expectFailsAlone(withOpcode(il, kOpConstantNull, kUnknownOpcode), "opcode 30000");
}

TEST_F(SpirvLacking, IntegersOfOver64Bits) {
  expectFailsAlone(
      withNeedyKernel({.globals = "%huge = OpTypeInt 128 0"}, "%x = OpUConvert %huge %3"),
      "integers of 128 bits");
}

TEST_F(SpirvLacking, BuiltInFunctionsOfIntegersOfAnOddWidth) {
  expectFailsAlone(withNeedyKernel({.capabilities = "%set = OpExtInstImport \"OpenCL.std\"",
                                    .globals = "%odd = OpTypeInt 24 0"},
                                   "%x = OpUConvert %odd %3\n%y = OpExtInst %odd %set clz %x"),
                   "integers of an odd width");
}

TEST_F(SpirvLacking, PointersToFunctions) {
  expectFailsAlone(withNeedyKernel({.globals = R"(%method = OpTypePointer Function %kernel
                                      %table = OpTypePointer CrossWorkgroup %method)"},
                                   "%x = OpBitcast %table %to\n%y = OpLoad %method %x"),
                   "pointers to functions");
}

TEST_F(SpirvLacking, ABarrierAcrossGroups) {
  const Program program = built(fromIl(withNeedyKernel({}, "OpControlBarrier %1 %1 %0")));
  EXPECT_THAT(refusalOfLaunch(binaryOf(program)), HasSubstr("a barrier across work-groups"));
  EXPECT_THAT(resultsOf(program), ElementsAre(0, 2, 4, 6));
}

TEST_F(SpirvLacking, AnEncodingOfFloats) {
  constexpr std::uint16_t kOpTypeFloat = 22, kOpTypeMatrix = 24;
  const Words il = withNeedyKernel({.globals = R"(%brain = OpTypeMatrix !16 0
                                      %brains = OpTypeVector %brain 2)"},
                                   "%x = OpBitcast %brains %3");
  expectFailsAlone(withOpcode(il, kOpTypeMatrix, kOpTypeFloat), "encoding 0");
}

TEST_F(SpirvLacking, AnInstructionSet) {
  expectFailsAlone(withNeedyKernel({.capabilities = "%set = OpExtInstImport \"GLSL.std.450\""},
                                   "%x = OpExtInst %int %set SAbs %3\nOpStore %to %x"),
                   "GLSL.std.450");
}

TEST_F(SpirvLacking, ABuiltInVariable) {
  expectFailsAlone(withNeedyKernel({.decorations = "OpDecorate %new BuiltIn !30002",
                                    .globals = "%new = OpVariable %inputIds Input"},
                                   "%x = OpLoad %long3 %new"),
                   "BuiltIn 30002");
}

TEST_F(SpirvLacking, AnotherRounding) {
  expectFailsAlone(withNeedyKernel({.modes = "OpExecutionMode %needy RoundingModeRTZ 32"}, ""),
                   "execution mode 4463");
}

TEST_F(SpirvLacking, NamedBarriers) {
  expectFailsAlone(withNeedyKernel({.capabilities = "OpCapability NamedBarrier",
                                    .globals = "%barrier = OpTypeNamedBarrier"},
                                   "%x = OpNamedBarrierInitialize %barrier %1"),
                   "opcode 328");
}

TEST_F(SpirvLacking, AnInstructionThatTheProducerHasLeftAsAnImport) {
  const Program program = built(fromIl(withNeedyKernel(
      {.decorations = R"(OpDecorate %new LinkageAttributes "_Z11__spirv_Newv" Import)",
       .globals = "%plain = OpTypeFunction %void",
       .functions = "%new = OpFunction %void None %plain\nOpFunctionEnd\n"},
      "%x = OpFunctionCall %void %new")));
  EXPECT_THAT(refusalOfLaunch(binaryOf(program)), HasSubstr("__spirv_New"));
  EXPECT_THAT(resultsOf(program), ElementsAre(0, 2, 4, 6));
}

} // namespace
} // namespace trefoil::test
