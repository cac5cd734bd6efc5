#include "compiler/support/diagnostics.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>

namespace trefoil::compiler {
namespace {

struct CollectingHandler : llvm::DiagnosticHandler {
  explicit CollectingHandler(std::string &messages) : stream(messages) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo &diagnostic) override {
    if (diagnostic.getSeverity() == llvm::DS_Error) {
      llvm::DiagnosticPrinterRawOStream printer(stream);
      if (stream.tell()) stream << '\n';
      diagnostic.print(printer);
    }
    return true;
  }

  llvm::raw_string_ostream stream;
};

} // namespace

ErrorCollector::ErrorCollector(llvm::LLVMContext &context)
    : context(context), previous(context.getDiagnosticHandler()) {
  context.setDiagnosticHandler(std::make_unique<CollectingHandler>(messages));
}

ErrorCollector::~ErrorCollector() { context.setDiagnosticHandler(std::move(previous)); }

void ErrorCollector::throwIfAny() const {
  if (!messages.empty()) throw CompileError(messages);
}

} // namespace trefoil::compiler
