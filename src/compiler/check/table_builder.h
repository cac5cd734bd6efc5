// Collects a kernel's sites and objects while it is instrumented.
#pragma once

#include "compiler/host/check/check_table.h"
#include "compiler/ir/source_lines.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/GlobalVariable.h>

namespace trefoil::compiler::check {

class TableBuilder {
public:
  /// Fills in the source line of `instruction`, and gives the site's number.
  std::uint32_t addSite(Site site, const llvm::Instruction &instruction);
  std::uint32_t addObject(ObjectKind kind, std::uint64_t bytes, llvm::StringRef description);
  Object &object(std::uint32_t number) { return objects[number]; }

  /// `file:line`, or nothing if the program has no line tables.
  std::string placeOf(const llvm::Instruction &instruction);

  llvm::GlobalVariable *emit(llvm::Module &module) const;

private:
  Text addText(llvm::StringRef text);

  SourceLines lines;
  std::vector<Object> objects;
  std::vector<Site> sites;
  std::string strings;
  llvm::StringMap<Text> texts;
};

} // namespace trefoil::compiler::check
