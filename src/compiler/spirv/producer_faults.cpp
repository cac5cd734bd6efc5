#include "compiler/spirv/producer_faults.h"

#include "compiler/spirv/odd_integers.h"

#include <spirv/unified1/OpenCL.std.h>

namespace trefoil::compiler::spirv {
namespace {

class Mender {
public:
  explicit Mender(Binary &binary)
      : binary(binary), definitions(globalDefinitions(binary)), types(valueTypes(binary)) {}

  void mend(Block &block) {
    for (Instruction &instruction : std::exchange(block.body, {})) {
      mend(instruction, block.body);
      block.body.push_back(std::move(instruction));
    }
  }

private:
  void mend(Instruction &instruction, Instructions &before) {
    switch (instruction.opcode) {
    case spv::OpFConvert:
    case spv::OpSConvert:
    case spv::OpUConvert:
      if (types.lookup(instruction[0]) == instruction.type) instruction.opcode = spv::OpCopyObject;
      return;
    case spv::OpAtomicCompareExchangeWeak: // SPIR-V 1.4 has retired it.
      instruction.opcode = spv::OpAtomicCompareExchange;
      [[fallthrough]];
    case spv::OpAtomicCompareExchange: return mendUnequalOrder(instruction);
    case spv::OpBranchConditional: // SPIR-V 1.6 wants two labels.
      if (instruction[1] == instruction[2])
        instruction = {.opcode = spv::OpBranch, .operands = {id(instruction[1])}};
      return;
    case spv::OpSwitch: return widenOddSelector(instruction, before);
    case spv::OpExtInst:
      if (instruction[1] == OpenCLLIB::Ldexp) spreadExponent(instruction, before);
      return castAggregatePointers(instruction, before);
    case spv::OpGroupAsyncCopy:
      widenStride(instruction, before);
      return castAggregatePointers(instruction, before);
    default: return;
    }
  }

  /// An exchange that fails stores nothing, so it has nothing to release.
  void mendUnequalOrder(Instruction &exchange) {
    constexpr std::uint32_t kBoth = spv::MemorySemanticsAcquireReleaseMask;
    Instruction order = definitions.lookup(exchange[3]);
    if (order.opcode != spv::OpConstant || !(order[0] & (kBoth | spv::MemorySemanticsReleaseMask)))
      return;
    order.operands[0].word = (order[0] & ~(kBoth | spv::MemorySemanticsReleaseMask)) |
                             (order[0] & kBoth ? spv::MemorySemanticsAcquireMask : 0);
    order.result = binary.newId();
    exchange.operands[3] = id(order.result);
    binary.globals.push_back(std::move(order));
  }

  /// The back end gives a copy without a stride one of 32 bits.
  void widenStride(Instruction &copy, Instructions &before) {
    const Id size = types.lookup(copy[3]);
    if (types.lookup(copy[4]) == size || !size) return;
    before.push_back({spv::OpUConvert, size, binary.newId(), {id(copy[4])}});
    copy.operands[4] = id(before.back().result);
  }

  /// Old translators miscount the words of its cases.
  void widenOddSelector(Instruction &choice, Instructions &before) {
    const Instruction type = definitions.lookup(types.lookup(choice[0]));
    if (type.opcode != spv::OpTypeInt || !isOddWidth(type[0])) return;
    const Id wide = typeOf(spv::OpTypeInt, literal(llvm::alignTo(type[0], 32)), literal(0));
    before.push_back({spv::OpUConvert, wide, binary.newId(), {id(choice[0])}});
    choice.operands[0] = id(before.back().result);
  }

  /// OpenCL C's ldexp may take one exponent for a whole vector.
  void spreadExponent(Instruction &ldexp, Instructions &before) {
    constexpr std::uint32_t kMaxComponents = 16;
    const Instruction vector = definitions.lookup(ldexp.type);
    const Id scalar = types.lookup(ldexp[3]);
    if (vector.opcode != spv::OpTypeVector || vector[1] > kMaxComponents ||
        definitions.lookup(scalar).opcode != spv::OpTypeInt)
      return;
    before.push_back({spv::OpCompositeConstruct,
                      typeOf(spv::OpTypeVector, id(scalar), literal(vector[1])), binary.newId()});
    before.back().operands.assign(vector[1], id(ldexp[3]));
    ldexp.operands[3] = id(before.back().result);
  }

  /// LLVM's pointers have no pointee, and the back end passes an array for its first element.
  void castAggregatePointers(Instruction &instruction, Instructions &before) {
    for (Operand &operand : instruction.operands) {
      const Id pointee = operand.isId ? pointeeOf(operand.word) : 0;
      if (!llvm::is_contained({spv::OpTypeArray, spv::OpTypeStruct},
                              definitions.lookup(pointee).opcode))
        continue;
      const Operand storage = definitions.lookup(types.lookup(operand.word)).operands[0];
      const Id type = typeOf(spv::OpTypePointer, storage, id(accessedType(instruction, pointee)));
      before.push_back({spv::OpBitcast, type, binary.newId(), {operand}});
      operand = id(before.back().result);
      types[operand.word] = type;
    }
  }

  Id accessedType(const Instruction &instruction, Id aggregate) const {
    if (instruction.opcode == spv::OpGroupAsyncCopy) {
      const Id to = pointeeOf(instruction[1]);
      return elementOf(to == aggregate ? pointeeOf(instruction[2]) : to, spv::OpTypeArray);
    }
    if (instruction[1] == OpenCLLIB::Vloadn) return elementOf(instruction.type, spv::OpTypeVector);
    if (instruction[1] == OpenCLLIB::Vstoren)
      return elementOf(types.lookup(instruction[2]), spv::OpTypeVector);
    return elementOf(aggregate, spv::OpTypeArray);
  }

  /// 0 unless the value is a pointer.
  Id pointeeOf(Id value) const {
    const Instruction type = definitions.lookup(types.lookup(value));
    return type.opcode == spv::OpTypePointer ? type[1] : 0;
  }

  /// Looks through nested composites of one kind. An invalid type may contain itself.
  Id elementOf(Id type, spv::Op kind) const {
    constexpr unsigned kMaxDepth = 64;
    for (unsigned depth = 0; depth < kMaxDepth && definitions.lookup(type).opcode == kind; ++depth)
      type = definitions.lookup(type)[0];
    return type;
  }

  /// Declares the type unless the module has it.
  Id typeOf(spv::Op opcode, Operand first, Operand second) {
    Id &type = knownTypes[{opcode, first.word, second.word}];
    if (type) return type;
    const auto found = llvm::find_if(binary.globals, [&](const Instruction &global) {
      return global.opcode == opcode && global[0] == first.word && global[1] == second.word;
    });
    if (found != binary.globals.end()) return type = found->result;
    type = binary.newId();
    binary.globals.push_back(definitions[type] = {opcode, 0, type, {first, second}});
    return type;
  }

  Binary &binary;
  Definitions definitions;
  llvm::DenseMap<Id, Id> types;
  std::map<std::tuple<spv::Op, Id, Id>, Id> knownTypes;
};

/// The lists of variables that entry points use are often incomplete, and older producers let
/// kernels call kernels. The others are hints, and often misplaced.
bool isUnreliable(const Instruction &instruction) {
  return instruction.isDecoration(spv::DecorationFPFastMathMode) ||
         llvm::is_contained({spv::OpDecorateString, spv::OpLine, spv::OpEntryPoint,
                             spv::OpExecutionMode, spv::OpExecutionModeId, spv::OpLoopMerge},
                            instruction.opcode);
}

/// LLVM 22 passes OpAny and OpAll vectors of integers. Older validators want the format of printf
/// in constant memory, whatever the module's extensions say.
bool hasLooseOperands(const Instruction &instruction) {
  return instruction.opcode == spv::OpAny || instruction.opcode == spv::OpAll ||
         (instruction.opcode == spv::OpExtInst && instruction[1] == OpenCLLIB::Printf);
}

/// The validator does not know that a constant of over 65,532 parts goes on in other instructions.
void hideLongConstants(Instructions &globals) {
  const auto isContinuation = [](const Instruction &global) {
    return isBetween(global.opcode, spv::OpConstantCompositeContinuedINTEL,
                     spv::OpSpecConstantCompositeContinuedINTEL);
  };
  for (std::size_t index = 1; index < globals.size(); ++index)
    if (Instruction &start = globals[index - 1];
        isContinuation(globals[index]) &&
        (start.opcode == spv::OpConstantComposite || start.opcode == spv::OpSpecConstantComposite))
      start = {spv::OpConstantNull, start.type, start.result};
  std::erase_if(globals, isContinuation);
}

} // namespace

void mendInstructions(Binary &binary) {
  Mender mender(binary);
  for (Function &function : binary.functions)
    for (Block &block : function.blocks)
      mender.mend(block);
}

Binary partToValidate(Binary binary) {
  // A module without entry points must be a library.
  if (std::ranges::count(binary.globals, spv::OpEntryPoint, &Instruction::opcode) != 0)
    binary.globals.insert(binary.globals.begin(), {.opcode = spv::OpCapability,
                                                   .operands = {literal(spv::CapabilityLinkage)}});
  hideLongConstants(binary.globals);
  disguiseOddIntegers(binary);
  binary.forEachList([](Instructions &list) {
    std::erase_if(list, isUnreliable);
    for (Instruction &instruction : list)
      if (hasLooseOperands(instruction))
        instruction = {spv::OpUndef, instruction.type, instruction.result};
  });
  return binary;
}

} // namespace trefoil::compiler::spirv
