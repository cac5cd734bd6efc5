#include "compiler/spirv/lacking.h"

#include "compiler/spirv/module_hints.h"
#include "compiler/spirv/newer_names.h"
#include "compiler/spirv/odd_integers.h"
#include "compiler/spirv/stand_ins.h"
#include "contract/spirv_capabilities.h"

#include <set>

namespace trefoil::compiler::spirv {
namespace {

constexpr std::uint32_t kFirstExtensionNumber = 4096;

/// The instructions of the extensions that the reader knows.
constexpr std::pair<spv::Op, spv::Op> kOfferedRanges[] = {
    {spv::OpGroupNonUniformRotateKHR, spv::OpGroupNonUniformRotateKHR},
    {spv::OpSDot, spv::OpSUDotAccSat},
    {spv::OpReadClockKHR, spv::OpReadClockKHR},
    {spv::OpSubgroupShuffleINTEL, spv::OpSubgroupImageBlockWriteINTEL},
    {spv::OpAtomicFMinEXT, spv::OpAtomicFMaxEXT},
    {spv::OpAssumeTrueKHR, spv::OpDecorateString},
    {spv::OpAtomicFAddEXT, spv::OpAtomicFAddEXT},
    {spv::OpConstantCompositeContinuedINTEL, spv::OpSpecConstantCompositeContinuedINTEL},
    {spv::OpGroupIMulKHR, spv::OpGroupLogicalXorKHR}};

bool isLacking(spv::Op opcode) {
  if (opcode < kFirstExtensionNumber)
    return isBetween(opcode, spv::OpTypePipeStorage, spv::OpCreatePipeFromPipeStorage) ||
           isBetween(opcode, spv::OpTypeNamedBarrier, spv::OpMemoryNamedBarrier) ||
           isBetween(opcode, spv::OpGroupNonUniformQuadBroadcast, spv::OpGroupNonUniformQuadSwap);
  return llvm::none_of(kOfferedRanges,
                       [&](auto range) { return isBetween(opcode, range.first, range.second); });
}

/// Those with an integer result that become calls of built-in functions.
bool isLibraryCall(spv::Op opcode) {
  return opcode == spv::OpExtInst || opcode == spv::OpAtomicLoad ||
         isBetween(opcode, spv::OpAtomicExchange, spv::OpAtomicXor) ||
         isBetween(opcode, spv::OpGroupBroadcast, spv::OpGroupSMax) ||
         isBetween(opcode, spv::OpGroupNonUniformBroadcast, spv::OpGroupNonUniformBitwiseXor) ||
         isBetween(opcode, spv::OpSubgroupShuffleINTEL, spv::OpSubgroupBlockReadINTEL) ||
         isBetween(opcode, spv::OpGroupIMulKHR, spv::OpGroupBitwiseXorKHR);
}

std::string describe(spv::Op opcode) {
  return llvm::formatv("an instruction with opcode {}", unsigned{opcode});
}

Instruction unparsed(spv::Op opcode, std::initializer_list<std::uint32_t> words) {
  return {.opcode = opcode, .operands = llvm::to_vector<4>(llvm::map_range(words, literal))};
}

/// Whether the validator is to see it. Producers declare ImageMipmap unasked.
bool isKept(std::uint32_t capability) {
  return capability == spv::CapabilityImageMipmap ||
         (llvm::is_contained(kSpirvCapabilities, capability) &&
          !llvm::is_contained(kDecorationCapabilities, capability));
}

class Sieve {
public:
  Sieve(const Instructions &all, Id bound) : bound(bound) {
    for (const Instruction &instruction : all) {
      bool hasResult = false, hasType = false;
      if (!isLacking(instruction.opcode))
        spv::HasResultAndType(instruction.opcode, &hasResult, &hasType);
      if (hasResult) defined.insert(instruction[hasType ? 1 : 0]);
    }
  }

  void take(Instruction instruction) {
    if (instruction.opcode == spv::OpFunction) function = instruction[1];
    if (function ? staysInFunction(instruction) : staysGlobal(instruction))
      kept.push_back(std::move(instruction));
  }

  Instructions kept;
  Lacking lacking;

private:
  bool staysInFunction(const Instruction &instruction) {
    if (instruction.opcode == spv::OpFunctionEnd) function = 0;
    if (isLacking(instruction.opcode))
      lacking.things.try_emplace(function, describe(instruction.opcode));
    if (instruction.opcode == spv::OpExtInst && lacking.things.contains(instruction[2]))
      lacking.things.try_emplace(function, lacking.things[instruction[2]]);
    if (isLibraryCall(instruction.opcode) && oddIntegers.contains(instruction[0]))
      lacks(function, "{} on integers of an odd width", describe(instruction.opcode));
    if (!lacking.things.contains(function)) {
      // The parser could not read a switch on such a value, for want of its width.
      if (instruction.opcode == spv::OpFunction || !usesPlaceholder(instruction)) return true;
      lacking.things[function] = lacking.things[instruction[0]];
    }
    return llvm::is_contained({spv::OpFunction, spv::OpFunctionParameter, spv::OpLabel},
                              instruction.opcode);
  }

  /// Whether the type of its result is one.
  bool usesPlaceholder(const Instruction &instruction) const {
    bool hasResult = false, hasType = false;
    spv::HasResultAndType(instruction.opcode, &hasResult, &hasType);
    return hasType && lacking.things.contains(instruction[0]);
  }

  bool staysGlobal(Instruction &global) {
    if (isLacking(global.opcode)) return replaceUnknown(global);
    if (usesPlaceholder(global)) {
      global = unparsed(spv::OpUndef, {global[0], global[1]});
      return true;
    }
    switch (global.opcode) {
    case spv::OpCapability: return isKept(global[0]);
    case spv::OpExtension: return isOffered(global.stringAt(0));
    case spv::OpExtInstImport:
      return llvm::is_contained(kSpirvInstructionSets, global.stringAt(1)) ||
             lacks(global[0], "the instruction set '{}'", global.stringAt(1));
    case spv::OpExecutionMode:
      return !changesArithmetic(global[1]) || lacks(global[0], "execution mode {}", global[1]);
    case spv::OpDecorate:
      return global[1] != spv::DecorationBuiltIn || isKnownBuiltIn(global[2]) ||
             lacks(global[0], "BuiltIn {}", global[2]);
    case spv::OpSpecConstantOp:
      if (!isLacking(static_cast<spv::Op>(global[2]))) return true;
      lacks(global[1], "{}", describe(static_cast<spv::Op>(global[2])));
      global = unparsed(spv::OpUndef, {global[0], global[1]});
      return true;
    default: replaceType(global); return true;
    }
  }

  bool isOffered(const std::string &extension) {
    if (llvm::is_contained(kSpirvExtensions, extension)) return true;
    if (!isHintExtension(extension)) lacking.extensions.push_back(extension);
    return false;
  }

  /// Without its grammar, the result is the first of two words that nothing else defines. An
  /// instruction that has none counts as a hint.
  bool replaceUnknown(Instruction &global) {
    if (global.operands.empty()) return false;
    const auto isNew = [&](std::size_t index) {
      return index < global.operands.size() && global[index] != 0 && global[index] < bound &&
             defined.insert(global[index]).second;
    };
    const std::string what = describe(global.opcode);
    if (isNew(0)) {
      lacks(global[0], "{}", what);
      makePlaceholder(global);
    } else if (types.contains(global[0]) && isNew(1)) {
      lacks(global[1], "{}", what);
      global = unparsed(spv::OpUndef, {global[0], global[1]});
    } else {
      return false;
    }
    return true;
  }

  void replaceType(Instruction &type) {
    if (!isBetween(type.opcode, spv::OpTypeVoid, spv::OpTypePipe)) return;
    types.insert(type[0]);
    const auto isAmong = [&](std::size_t index, std::initializer_list<std::uint32_t> values) {
      return llvm::is_contained(values, type[index]);
    };
    if (type.opcode == spv::OpTypeFunction) functionTypes.insert(type[0]);
    if (type.opcode == spv::OpTypeInt && isOddWidth(type[1])) oddIntegers.insert(type[0]);
    if (type.opcode == spv::OpTypeInt && (type[1] < 2 || type[1] > 64))
      lacks(type[0], "integers of {} bits", type[1]);
    else if (type.opcode == spv::OpTypeFloat && type.operands.size() > 2)
      lacks(type[0], "floating-point numbers in encoding {}", type[2]);
    else if (type.opcode == spv::OpTypeFloat && !isAmong(1, {16, 32, 64}))
      lacks(type[0], "floating-point numbers of {} bits", type[1]);
    else if (type.opcode == spv::OpTypeVector && !isAmong(2, {2, 3, 4, 8, 16}))
      lacks(type[0], "vectors of {} components", type[2]);
    else if (type.opcode == spv::OpTypeVector && oddIntegers.contains(type[1]))
      lacks(type[0], "vectors of integers of an odd width");
    else if ((type.opcode == spv::OpTypeVector || type.opcode == spv::OpTypeSampledImage) &&
             lacking.things.contains(type[1]))
      lacks(type[0], "{}", lacking.things[type[1]]);
    else if (type.opcode == spv::OpTypeArray && lacking.things.contains(type[2]))
      lacks(type[0], "{}", lacking.things[type[2]]);
    else if (type.opcode == spv::OpTypeImage && type[5] != 0)
      lacks(type[0], "multisampled images");
    else if (type.opcode == spv::OpTypePointer && type[1] >= kFirstExtensionNumber)
      lacks(type[0], "storage class {}", type[1]);
    else if (type.opcode == spv::OpTypePointer && functionTypes.contains(type[2]))
      lacks(type[0], "pointers to functions");
    else
      return;
    makePlaceholder(type);
  }

  void makePlaceholder(Instruction &type) {
    types.insert(type[0]);
    type = unparsed(spv::OpTypeStruct, {type[0]});
  }

  /// Gives false, for an instruction that goes.
  template <typename... Values> bool lacks(Id id, const char *what, const Values &...values) {
    lacking.things.try_emplace(id, llvm::formatv(what, values...).str());
    return false;
  }

  Id bound;
  Id function = 0;
  std::set<Id> defined, types, functionTypes, oddIntegers;
};

} // namespace

Lacking takeOutLacking(Instructions &unparsed, Id bound) {
  Sieve sieve(unparsed, bound);
  for (Instruction &instruction : unparsed)
    sieve.take(std::move(instruction));
  unparsed = std::move(sieve.kept);
  return std::move(sieve.lacking);
}

} // namespace trefoil::compiler::spirv
