// Turns LLVM's ways of reporting errors into CompileError.
#pragma once

#include "contract/compiler.h"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/Error.h>

namespace trefoil::compiler {

inline void orThrow(llvm::Error error) {
  if (error) throw CompileError(llvm::toString(std::move(error)));
}

template <typename T> T orThrow(llvm::Expected<T> value) {
  orThrow(value.takeError());
  return std::move(*value);
}

/// Collects a context's errors while it lives. Left alone, LLVM would print them and exit.
class ErrorCollector {
public:
  explicit ErrorCollector(llvm::LLVMContext &context);
  ErrorCollector(const ErrorCollector &) = delete;
  ~ErrorCollector();

  void throwIfAny() const;

private:
  llvm::LLVMContext &context;
  std::unique_ptr<llvm::DiagnosticHandler> previous;
  std::string messages;
};

} // namespace trefoil::compiler
