// An instruction that has bypassed the translator, and the tools to put LLVM's in its place.
#pragma once

#include "compiler/ir/address_spaces.h"

#include <llvm/IR/IRBuilder.h>
#include <spirv/unified1/spirv.hpp>

namespace trefoil::compiler::spirv {

/// Builds in front of a stand-in's call. The validator does not check every instruction's types, so
/// the accessors do: they throw CompileError if an operand is absent or of another kind.
class Bypassed : public llvm::IRBuilder<> {
public:
  Bypassed(llvm::CallInst &call, spv::Op opcode)
      : IRBuilder(&call), opcode(opcode), resultType(call.getType()), call(call) {}

  unsigned operandCount() const { return call.arg_size(); }
  llvm::Value *operand(unsigned index) const;
  std::uint64_t constant(unsigned index) const;
  /// These two convert what they give.
  llvm::Value *integer(unsigned index, unsigned bits = 32);
  llvm::Value *pointer(unsigned index, AddressSpace space = kGeneric);
  /// `type` is Clang's name for it without "spirv.".
  llvm::Value *handle(unsigned index, llvm::StringRef type) const;
  /// What the instruction's significant pointer points to.
  llvm::Type *pointee() const;
  std::uint64_t bytesOf(llvm::Type *type) const;

  llvm::Module &module() const { return *call.getModule(); }
  llvm::AllocaInst *variable(llvm::Type *type);
  llvm::CallInst *callBuiltin(const llvm::Twine &symbol, llvm::Type *result,
                              llvm::ArrayRef<llvm::Value *> arguments = {});
  /// Makes an integer, or a vector of them, as wide as the result.
  llvm::Value *asResult(llvm::Value *integers);
  /// What an expansion gives for an instruction that has no result.
  llvm::Value *done() { return getTrue(); }
  void require(bool condition) const;
  /// What an expansion gives for a valid instruction that the device cannot carry out. Only the
  /// kernels that reach it fail.
  llvm::Value *lack(const llvm::Twine &thing);

  const spv::Op opcode;
  llvm::Type *const resultType;

private:
  llvm::CallInst &call;
};

/// The symbol of an overloaded function, given the mangled form of its parameters.
std::string mangled(const llvm::Twine &name, const llvm::Twine &parameters);
/// The mangled form of a number or vector. An integer counts as unsigned.
std::string mangled(const llvm::Type *type);

/// Each gives the instruction's result, or null if the opcode is not one of its own.
llvm::Value *expandArithmetic(Bypassed &instruction);
llvm::Value *expandData(Bypassed &instruction);
llvm::Value *expandGroup(Bypassed &instruction);
llvm::Value *expandImage(Bypassed &instruction);
llvm::Value *expandWorkItem(Bypassed &instruction);
llvm::Value *expandPipe(Bypassed &instruction);
llvm::Value *expandEnqueue(Bypassed &instruction);

/// The opcode that a value's stand-in has, if it is the call of one.
std::optional<spv::Op> bypassedOpcode(const llvm::Value &value);

/// Needs:      Restored handle types.
/// Guarantees: No stand-in is left. Throws CompileError.
void expandBypassed(llvm::Module &module);

} // namespace trefoil::compiler::spirv
