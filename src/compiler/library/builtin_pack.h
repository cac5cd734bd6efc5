// A pack holds a library as many small bitcode modules, the pieces, behind an index of their
// symbols. Opening all of the library would take longer than compiling a kernel does.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace trefoil::compiler {

struct Piece {
  std::string bitcode;
  std::vector<std::string> symbols; ///< What it defines.
};

/// Throws std::runtime_error if a symbol is defined twice.
std::string writePack(llvm::ArrayRef<Piece> pieces);

/// The bitcode of the piece that defines `symbol`. Empty if there is none.
llvm::StringRef findPiece(llvm::StringRef pack, llvm::StringRef symbol);

} // namespace trefoil::compiler
