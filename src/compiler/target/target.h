// The one description of the CPU that code is generated for.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

namespace trefoil::compiler {

struct Target {
  std::string triple;
  std::string cpu;
  std::string features;

  unsigned vectorBits = 128;
  unsigned vectorRegisters = 16;
  /// The first-level cache holds only this many lines that are a multiple of `cacheWayBytes` apart.
  unsigned cacheWays = 8;
  unsigned cacheWayBytes = 4096;
  bool hasFma = false;
  bool hasMaskRegisters = false; ///< Masked loads and stores of every type cost no extra.
  bool hasMaskedLoads = false;   ///< At least for elements of 32 and 64 bits.
  bool hasGathers = false;       ///< They are no slower than one load for each lane.
  bool hasLdexp = false;

  /// The CPU with this LLVM name, or this machine's if the name is empty. Either way it has no
  /// feature that this machine lacks. Throws CompileError.
  static Target describe(const std::string &cpuName);
  /// Any CPU whose back end is registered with LLVM. Throws CompileError.
  static Target describe(const std::string &triple, const std::string &cpu,
                         const std::string &features);

  /// A TargetMachine serves one thread at a time.
  std::unique_ptr<llvm::TargetMachine> createMachine(llvm::CodeGenOptLevel level) const;

  /// Sets the attributes that code generation reads.
  void applyTo(llvm::Function &function) const;

  /// Lanes of 32 bits in one register.
  unsigned naturalWidth() const { return vectorBits / 32; }
};

} // namespace trefoil::compiler
