#include "compiler/check/table_builder.h"

#include "compiler/ir/address_spaces.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace trefoil::compiler::check {
namespace {

template <typename T> StringRef bytesOf(ArrayRef<T> values) {
  static_assert(std::has_unique_object_representations_v<T>);
  return {reinterpret_cast<const char *>(values.data()), values.size() * sizeof(T)};
}

} // namespace

Text TableBuilder::addText(StringRef text) {
  auto [entry, isNew] = texts.try_emplace(text, strings.size());
  if (isNew) strings.append(text).push_back('\0');
  return entry->second;
}

std::string TableBuilder::placeOf(const Instruction &instruction) {
  SourceLine at = lines.of(instruction);
  return at.line ? formatv("{0}:{1}", at.file, at.line).str() : "";
}

uint32_t TableBuilder::addSite(Site site, const Instruction &instruction) {
  site.place = addText(placeOf(instruction));
  site.source = addText(lines.of(instruction).text);
  sites.push_back(site);
  return sites.size() - 1;
}

uint32_t TableBuilder::addObject(ObjectKind kind, uint64_t bytes, StringRef description) {
  objects.push_back({.bytes = bytes, .description = addText(description), .kind = kind});
  return objects.size() - 1;
}

GlobalVariable *TableBuilder::emit(Module &module) const {
  Table header{uint32_t(objects.size()), uint32_t(sites.size())};
  std::string bytes =
      (bytesOf<Table>(header) + bytesOf<Object>(objects) + bytesOf<Site>(sites) + strings).str();
  Constant *data = ConstantDataArray::getString(module.getContext(), bytes, false);
  auto *table = new GlobalVariable(module, data->getType(), true, GlobalValue::PrivateLinkage, data,
                                   "check.table", nullptr, GlobalValue::NotThreadLocal, kConstant);
  table->setAlignment(Align::Of<Object>());
  return table;
}

} // namespace trefoil::compiler::check
