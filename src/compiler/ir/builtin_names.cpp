#include "compiler/ir/builtin_names.h"

#include <llvm/ADT/Twine.h>

namespace trefoil::compiler {

llvm::StringRef sourceName(llvm::StringRef symbol) {
  llvm::StringRef rest = symbol;
  std::size_t length = 0;
  if (!rest.consume_front("_Z") || rest.consumeInteger(10, length)) return symbol;
  return rest.take_front(length);
}

std::string libclcSymbol(llvm::StringRef symbol) {
  const llvm::StringRef name = sourceName(symbol);
  std::string renamed = (kLibclcPrefix + name).str();
  if (name == symbol) return renamed;
  return "_Z" + std::to_string(renamed.size()) + renamed + std::string(name.end(), symbol.end());
}

} // namespace trefoil::compiler
