#include "compiler/debug/source_files.h"

#include "compiler/debug/source_copies.h"
#include "compiler/ir/source_lines.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

namespace fs = sys::fs;
namespace path = sys::path;

/// A `#line` directive may name any number, and the lines before it are written as empty ones.
constexpr unsigned kMaxLines = 1 << 22;

/// Operands of a DIFile and of a DICompileUnit, which have no setters.
enum : std::uint8_t { kFileName = 0, kFileDirectory = 1, kUnitFile = 0 };

SmallVector<DIFile *> findFiles(const Module &module) {
  SetVector<MDNode *> nodes;
  nodes.insert_range(module.debug_compile_units());
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function))
      if (DILocation *location = instruction.getDebugLoc()) nodes.insert(location);
  SmallVector<DIFile *> files;
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (auto *file = dyn_cast<DIFile>(nodes[i])) files.push_back(file);
    for (const MDOperand &operand : nodes[i]->operands())
      if (auto *node = dyn_cast_if_present<MDNode>(operand)) nodes.insert(node);
  }
  return files;
}

std::string textOf(const DIFile &file) {
  std::string text;
  unsigned next = 1;
  for (auto [number, line] : numberedLinesOf(file)) {
    if (number < next || number > kMaxLines) continue;
    text.append(number - next, '\n').append(line).push_back('\n');
    next = number + 1;
  }
  return text;
}

void moveTo(DIFile &file, StringRef directory, StringRef name) {
  file.replaceOperandWith(kFileName, MDString::get(file.getContext(), name));
  file.replaceOperandWith(kFileDirectory, MDString::get(file.getContext(), directory));
}

} // namespace

SmallVector<DIFile *> writeSourceFiles(Module &module, const DISubprogram &kernel) {
  const std::string kernelText = textOf(*kernel.getFile());
  std::map<std::string, std::string> copies;
  SmallVector<std::pair<DIFile *, std::string>> copied;
  SmallVector<DIFile *> files = findFiles(module);
  for (DIFile *file : files) {
    SmallString<128> location(path::is_absolute(file->getFilename()) ? "" : file->getDirectory());
    path::append(location, file->getFilename());
    if (SmallString<128> real; fs::is_regular_file(location) && !fs::real_path(location, real)) {
      moveTo(*file, path::parent_path(real), path::filename(real));
      continue;
    }
    const std::string text = textOf(*file);
    std::string name = path::filename(file->getFilename()).str();
    if (name.starts_with('<'))
      name = (text == kernelText ? kernel.getName().str() : "source") + ".cl";
    while (copies.try_emplace(name, text).first->second != text)
      name.insert(0, "_");
    copied.emplace_back(file, name);
  }

  const std::string folder = writeSourceCopies(copies);
  for (const auto &[file, name] : copied)
    moveTo(*file, folder, name);
  // gdb shows the files of the unit's directory under their short names.
  kernel.getUnit()->replaceOperandWith(kUnitFile, kernel.getFile());
  return files;
}

} // namespace trefoil::compiler
