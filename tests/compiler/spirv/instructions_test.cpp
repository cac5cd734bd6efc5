// Valid instructions that compilers seldom emit, and the translator alone cannot read.
#include "compiler/spirv/spirv_test.h"

namespace trefoil::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using SpirvInstruction = SpirvTest;

TEST_F(SpirvInstruction, CompositesAreBuiltFromRunTimeValuesAndVectorsOfAnyLength) {
  EXPECT_THAT(resultsOf({.body = R"(
    %two = OpCompositeConstruct %int2 %id %3
    %four = OpCompositeConstruct %int4 %1 %two %2
    %mixed = OpVectorShuffle %int4 %two %four 3 0xffffffff 1 5
    %first = OpCompositeExtract %int %mixed 0
    %last = OpCompositeExtract %int %mixed 3
    %both = OpCompositeConstruct %pair %first %last
    %copy = OpCopyObject %pair %both
    %a = OpCompositeExtract %int %copy 0
    %b = OpCompositeExtract %int %copy 1
    %result = OpIMul %int %a %b)"}),
              ElementsAre(0, 2, 4, 6));
}

TEST_F(SpirvInstruction, ExtendedArithmeticGivesTheHighWord) {
  const auto highWords = [](const char *opcode, const char *left) {
    return resultsOf({.globals = fmt::format("%left = OpConstant %int {}", left),
                      .body = fmt::format("%both = {} %pair %left %id\n"
                                          "%result = OpCompositeExtract %int %both 1",
                                          opcode)});
  };
  EXPECT_THAT(highWords("OpIAddCarry", "0xfffffffe"), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(highWords("OpISubBorrow", "2"), ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(highWords("OpUMulExtended", "0x80000000"), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(highWords("OpSMulExtended", "0x80000000"), ElementsAre(0, -1, -1, -2));
}

TEST_F(SpirvInstruction, IntegersOfOddWidthsWrapAndTouchOnlyTheirOwnBytes) {
  EXPECT_THAT(resultsOf({.globals = R"(
    %int24 = OpTypeInt 24 0
    %int40 = OpTypeInt 40 0
    %tiny = OpTypeInt 2 0
    %global24 = OpTypePointer CrossWorkgroup %int24
    %marked = OpConstant %int 0x55fffffe
    %all40 = OpConstant %int40 0xffffffffff)",
                         .body = R"(
    OpStore %place %marked
    %field = OpBitcast %global24 %place
    %old = OpLoad %int24 %field Aligned 1
    %step = OpUConvert %int24 %id
    %new = OpIAdd %int24 %old %step
    OpControlBarrier %2 %2 %0
    OpStore %field %new Aligned 1
    %long40 = OpUConvert %int40 %id
    %wrapped = OpIAdd %int40 %long40 %all40
    %low = OpUConvert %tiny %wrapped
    OpSwitch %low %after 2 %chosen
    %chosen = OpLabel
    OpStore %place %3
    OpBranch %after
    %after = OpLabel
    %result = OpLoad %int %place)"}),
              ElementsAre(0x55fffffe, 0x55ffffff, 0x55000000, 3));
}

// The bodies have the faults of those that Khronos's writer emits.
TEST_F(SpirvInstruction, TheWritersHelpersMeanWhatTheirIntrinsicsDo) {
  EXPECT_THAT(resultsOf({.decorations =
                             R"(OpDecorate %shift LinkageAttributes "spirv.llvm_fshl_i32" Export)",
                         .globals = R"(%ternary = OpTypeFunction %int %int %int %int
                                       %width = OpConstant %int 32)",
                         .functions = R"(%shift = OpFunction %int None %ternary
    %high = OpFunctionParameter %int
    %low = OpFunctionParameter %int
    %count = OpFunctionParameter %int
    %inShift = OpLabel
    %rest = OpISub %int %width %count
    %left = OpShiftLeftLogical %int %high %count
    %right = OpShiftRightLogical %int %low %rest
    %both = OpBitwiseOr %int %left %right
    OpReturnValue %both
    OpFunctionEnd)",
                         .body = "%result = OpFunctionCall %int %shift %1 %2 %id"}),
              ElementsAre(1, 2, 4, 8));
  EXPECT_THAT(
      resultsOf(
          {.decorations =
               R"(OpDecorate %times LinkageAttributes "spirv.llvm_umul_with_overflow_i32" Export)",
           .globals = R"(%checked = OpTypeStruct %int %bool
                                       %binary = OpTypeFunction %checked %int %int
                                       %half = OpConstant %int 0x80000000)",
           .functions = R"(%times = OpFunction %checked None %binary
    %a = OpFunctionParameter %int
    %b = OpFunctionParameter %int
    %inTimes = OpLabel
    %product = OpIMul %int %a %b
    %quotient = OpUDiv %int %product %a
    %differs = OpINotEqual %bool %quotient %a
    %answer = OpCompositeConstruct %checked %product %differs
    OpReturnValue %answer
    OpFunctionEnd)",
           .body = R"(%got = OpFunctionCall %checked %times %half %id
    %overflows = OpCompositeExtract %bool %got 1
    %result = OpSelect %int %overflows %1 %0)"}),
      ElementsAre(0, 0, 1, 1));
}

TEST_F(SpirvInstruction, ShiftsAndCountsTakeOperandsOfAnotherWidth) {
  EXPECT_THAT(resultsOf({.body = R"(
    %count = OpBitCount %int %wideId
    %result = OpShiftLeftLogical %int %count %wideId)"}),
              ElementsAre(0, 2, 4, 16));
}

TEST_F(SpirvInstruction, BitFieldsMayBeEmptyOrFillTheWord) {
  const auto withCounts = [](const std::string &operation) {
    return resultsOf({.capabilities = R"(OpCapability BitInstructions
                                         OpExtension "SPV_KHR_bit_instructions")",
                      .globals = R"(%bits = OpConstant %int 0x1234abcd
                                    %32 = OpConstant %int 32
                                    %counts = OpConstantComposite %int4 %0 %2 %4 %32)",
                      .body = "%count = OpVectorExtractDynamic %int %counts %id\n%result = " +
                              operation + " %0 %count"});
  };
  EXPECT_THAT(withCounts("OpBitFieldUExtract %int %bits"), ElementsAre(0, 1, 13, 0x1234abcd));
  EXPECT_THAT(withCounts("OpBitFieldSExtract %int %bits"), ElementsAre(0, 1, -3, 0x1234abcd));
  EXPECT_THAT(withCounts("OpBitFieldInsert %int %bits %2"),
              ElementsAre(0x1234abcd, 0x1234abce, 0x1234abc2, 2));
}

TEST_F(SpirvInstruction, IntegerDotProductsHeedSignsAndSaturate) {
  const auto dot = [](const std::string &operation) {
    return resultsOf({.capabilities = R"(OpCapability DotProduct
                                         OpCapability DotProductInput4x8BitPacked
                                         OpExtension "SPV_KHR_integer_dot_product")",
                      .globals = R"(%bytes = OpConstant %int 0x020000ff
                                    %nearTop = OpConstant %int 0x7fffff00)",
                      .body = "%result = " + operation + " PackedVectorFormat4x8Bit"});
  };
  EXPECT_THAT(dot("OpSDot %int %bytes %id"), ElementsAre(0, -1, -2, -3));
  EXPECT_THAT(dot("OpUDot %int %bytes %bytes"), Each(255 * 255 + 4));
  EXPECT_THAT(dot("OpSUDotAccSat %int %id %bytes %nearTop"),
              ElementsAre(0x7fffff00, CL_INT_MAX, CL_INT_MAX, CL_INT_MAX));
}

TEST_F(SpirvInstruction, EachWorkItemHasItsOwnInitializedVariable) {
  EXPECT_THAT(resultsOf({.variables = "%sum = OpVariable %privateInt Function %4", .body = R"(
    %old = OpLoad %int %sum
    %result = OpIAdd %int %old %id
    OpStore %sum %result)"}),
              ElementsAre(4, 5, 6, 7));
}

TEST_F(SpirvInstruction, PointersAreMeasuredComparedAndCopiedThrough) {
  EXPECT_THAT(resultsOf({.variables = "%copy = OpVariable %privateInt Function", .body = R"(
    %address = OpBitcast %long %place
    %again = OpBitcast %globalInt %address
    %distance = OpPtrDiff %int %again %out
    %isFirst = OpPtrEqual %bool %place %out
    %size = OpSizeOf %int %place
    %chosen = OpSelect %int %isFirst %size %distance
    OpStore %place %chosen
    OpCopyMemory %copy %place Aligned 4 Volatile
    %result = OpLoad %int %copy)"}),
              ElementsAre(4, 1, 2, 3));
}

TEST_F(SpirvInstruction, ALogicalCopyMayChangeThePacking) {
  EXPECT_THAT(resultsOf({.decorations = "OpDecorate %tight CPacked",
                         .globals = R"(%loose = OpTypeStruct %char %pair
                                       %tight = OpTypeStruct %char %pair
                                       %empty = OpConstantNull %loose)",
                         .body = R"(%from = OpCompositeInsert %loose %id %empty 1 1
                                    %to = OpCopyLogical %tight %from
                                    %result = OpCompositeExtract %int %to 1 1)"}),
              ElementsAre(0, 1, 2, 3));
}

TEST_F(SpirvInstruction, ABuiltInVariableCanBeIndexed) {
  EXPECT_THAT(resultsOf({.globals = "%inputLong = OpTypePointer Input %long", .body = R"(
    %dimension = OpBitwiseAnd %int %id %1
    %component = OpAccessChain %inputLong %ids %dimension
    %value = OpLoad %long %component
    %result = OpUConvert %int %value)"}),
              ElementsAre(0, 0, 2, 0));
}

TEST_F(SpirvInstruction, CasesMayShareABlockAndBlocksComeInAnyOrder) {
  EXPECT_THAT(resultsOf({.body = R"(
    OpSwitch %id %first 0 %join 2 %join
    %second = OpLabel
    OpBranch %join
    %first = OpLabel
    OpBranch %second
    %join = OpLabel
    %result = OpPhi %int %4 %entry %id %second)"}),
              ElementsAre(4, 1, 4, 3));
}

TEST_F(SpirvInstruction, RemaindersTakeTheSignOfTheOperandThatTheyName) {
  const auto remainders = [](const char *opcode) {
    return resultsOf({.globals = "%divisor = OpConstant %float -3",
                      .body = fmt::format(R"(%x = OpConvertUToF %float %id
                                             %rest = {} %float %x %divisor
                                             %result = OpConvertFToS %int %rest)",
                                          opcode)});
  };
  EXPECT_THAT(remainders("OpFRem"), ElementsAre(0, 1, 2, 0));
  EXPECT_THAT(remainders("OpFMod"), ElementsAre(0, -2, -1, 0));
}

TEST_F(SpirvInstruction, ContractionOffKeepsTheRoundingOfAProduct) {
  // The square of 4097 is odd and above 2^24.
  EXPECT_THAT(resultsOf({.modes = "OpExecutionMode %k ContractionOff",
                         .globals = "%base = OpConstant %int 4097\n"
                                    "%rounded = OpConstant %float 16785408",
                         .body = R"(%whole = OpIAdd %int %base %id
                                    %x = OpConvertUToF %float %whole
                                    %square = OpFMul %float %x %x
                                    %error = OpFSub %float %square %rounded
                                    %result = OpConvertFToS %int %error)"}),
              ElementsAre(0, 8196, 16392, 24592));
}

TEST_F(SpirvInstruction, NamesDoNotMakeFunctionsTheSame) {
  const auto giving = [](const char *name, const char *value) {
    return fmt::format("%{0} = OpFunction %int None %getter\n%{0}Entry = OpLabel\n"
                       "OpReturnValue {1}\nOpFunctionEnd\n",
                       name, value);
  };
  EXPECT_THAT(resultsOf({.modes = R"(OpName %f "k" OpName %g "k" OpName %k "other")",
                         .globals = "%getter = OpTypeFunction %int",
                         .functions = giving("f", "%1") + giving("g", "%2"),
                         .body = R"(%a = OpFunctionCall %int %f
                                    %b = OpFunctionCall %int %g
                                    %result = OpIAdd %int %a %b)"}),
              Each(3));
}

TEST_F(SpirvInstruction, AnExchangeThatFailsMayClaimToRelease) {
  EXPECT_THAT(resultsOf({.globals = "%both = OpConstant %int 0x308", .body = R"(OpStore %place %id
                    %old = OpAtomicCompareExchange %int %place %1 %both %both %4 %2
                    %result = OpLoad %int %place)"}),
              ElementsAre(0, 1, 4, 3));
}

} // namespace
} // namespace trefoil::test
