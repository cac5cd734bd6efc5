// What the compiler knows of the CPU that it generates code for.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

namespace trefoil::compiler {

/// What the cost model knows of the CPU. Times are in cycles, and those of operations are the
/// intervals at which independent ones can start.
struct CpuCosts {
  double cyclesPerNanosecond = 3;

  double scalar = 0.3;
  double vector = 0.5;
  double memory = 0.6; ///< A load or store that finds its line in the first-level cache.
  double division = 5;
  /// The instructions for each register that a saturating conversion to a signed and to an unsigned
  /// integer takes, and a rounding of halves away from zero.
  double signedConversionSteps = 4, unsignedConversionSteps = 3, roundingSteps = 4;
  double misprediction = 3; ///< For each branch, as most are predicted.
  double gatherLane = 1.4;
  double scatterLane = 2.5;
  double laneLoop = 2.5; ///< The overhead for each lane of what runs lane by lane.
  double atomic = 10;
  double spill = 2.7; ///< A register's way to the stack and back.

  double loadLatency = 5;
  double floatLatency = 3;
  double integerLatency = 1;
  double vectorIntegerLatency = 1;
  /// The operations that can wait for their operands, while the CPU runs ahead of them.
  double window = 80;
  /// The operations that the CPU can keep decoded.
  double decodedOperations = 3000;

  /// For a line that no prefetcher foresees. Such misses overlap, so this is below their latency.
  double miss = 12;
  double streamedByte = 0.1; ///< For a line that one does.
  /// The lines that the prefetchers can follow side by side.
  unsigned streams = 16;
  unsigned lineBytes = 64;
  /// The first-level cache holds only this many lines that are a multiple of `wayBytes` apart.
  unsigned ways = 8;
  unsigned wayBytes = 4096;
};

enum class InstructionSet : std::uint8_t {
  X86,
  Neon,
  Sve, ///< With NEON, for one length of its registers.
};

struct Target {
  std::string triple;
  std::string cpu;
  std::string features;

  InstructionSet instructions = InstructionSet::X86;
  unsigned vectorBits = 128;
  unsigned vectorRegisters = 16;
  bool hasFma = false;
  /// Masks stay in registers of their own, and a shuffle picks freely from two registers.
  bool hasMaskRegisters = false;
  bool hasMaskedAccesses = false; ///< Masked loads and stores of every type cost no extra.
  bool hasMaskedLoads = false;    ///< At least for elements of 32 and 64 bits.
  /// It moves a single lane to memory in one instruction, so idle lanes can store to a sink.
  bool hasLaneStores = false;
  bool hasStructureAccesses = false;  ///< An access can part or interleave up to four components.
  bool hasGathers = false;            ///< They are no slower than one load for each lane.
  bool hasExponentOperations = false; ///< All of ir/cpu_operations.h, and `ldexp`.
  unsigned estimateBits = 0; ///< Of its estimate of a reciprocal square root, if it has one.
  /// From how many registers one instruction picks 32-bit elements by indices in another.
  unsigned permutedRegisters = 0;
  bool hasBytePermutes = false; ///< It can also pick bytes.
  /// Other CPUs may see its accesses in any order, unless it is told otherwise.
  bool hasWeakOrder = false;
  /// A store can be told not to read its line first. Arm's cores find that out by themselves.
  bool hasBypassingStores = false;
  CpuCosts costs;

  /// The CPU with this LLVM name, or this machine's if the name is empty. Either way it has no
  /// feature that this machine lacks. Throws CompileError.
  static Target describe(const std::string &cpuName);
  /// Any CPU whose back end is registered with LLVM. If it has SVE, its registers have `sveBits`:
  /// 128, 256 or 512. Throws CompileError.
  static Target describe(const std::string &triple, const std::string &cpu,
                         const std::string &features, unsigned sveBits);

  /// A TargetMachine serves one thread at a time.
  std::unique_ptr<llvm::TargetMachine> createMachine(llvm::CodeGenOptLevel level) const;

  /// Sets the attributes that code generation reads.
  void applyTo(llvm::Function &function) const;

  /// Lanes of 32 bits in one register.
  unsigned naturalWidth() const { return vectorBits / 32; }
  bool canMask(unsigned elementBytes) const {
    return hasMaskedAccesses || (hasMaskedLoads && elementBytes >= 4);
  }
  bool isX86() const { return instructions == InstructionSet::X86; }
};

} // namespace trefoil::compiler
