// Runs while the driver is built, and turns bitcode files into a pack.
//
//   trefoil_pack_builtins own|libclc OUTPUT INPUT...
#include "compiler/ir/builtin_names.h"
#include "compiler/library/builtin_pack.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include <map>
#include <stdexcept>

namespace trefoil::compiler {
namespace {

using namespace llvm;

void replaceAll(std::string &text, StringRef from, StringRef to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

/// NVPTX numbers the constant address space 4, and SPIR 2. The number is part of types and of
/// mangled names, and only as text can both be changed in one step.
std::unique_ptr<Module> renumberConstantSpace(const Module &module, SMDiagnostic &error) {
  std::string text;
  raw_string_ostream(text) << module;
  replaceAll(text, "addrspace(4)", "addrspace(2)");
  replaceAll(text, "U3AS4", "U3AS2");
  return parseAssemblyString(text, error, module.getContext());
}

/// Leaves out what depends on how a GPU runs work-items, and moves the rest to names of its own.
void adoptLibclc(Module &module) {
  for (Function &function : module) {
    const StringRef name = sourceName(function.getName());
    if (name.starts_with("get_") || name.starts_with("async_") || name == "wait_group_events")
      function.deleteBody();
    function.removeFnAttr(Attribute::NoInline);
  }
  for (GlobalObject &object : module.global_objects())
    if (!object.isDeclaration()) object.setName(libclcSymbol(object.getName()));
}

/// Removes the options of the compiler that made the code, and its promises about types in memory
/// and about undefined values, which inactive lanes and real kernels do not keep.
void removeAssumptions(Function &function) {
  for (Attribute attribute : function.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute()) function.removeFnAttr(attribute.getKindAsString());
  function.removeRetAttr(Attribute::NoUndef);
  for (Argument &argument : function.args())
    argument.removeAttr(Attribute::NoUndef);
  for (Instruction &instruction : instructions(function)) {
    for (unsigned kind : {LLVMContext::MD_tbaa, LLVMContext::MD_tbaa_struct,
                          LLVMContext::MD_noundef, LLVMContext::MD_fpmath})
      instruction.setMetadata(kind, nullptr);
    if (auto *call = dyn_cast<CallInst>(&instruction)) {
      call->removeRetAttr(Attribute::NoUndef);
      for (unsigned index = 0; index < call->arg_size(); ++index)
        call->removeParamAttr(index, Attribute::NoUndef);
    }
  }
}

/// Moves definitions into a module of their own, and declares there whatever else they use.
class PieceBuilder final : ValueMaterializer {
public:
  explicit PieceBuilder(LLVMContext &context) : module("", context) {}

  Piece build(ArrayRef<GlobalObject *> definitions) {
    Piece piece;
    for (GlobalObject *definition : definitions) {
      piece.symbols.push_back(definition->getName().str());
      moveDefinition(*definition);
    }
    SmallVector<char, 0> bitcode;
    BitcodeWriter writer(bitcode);
    writer.writeModule(module);
    writer.writeStrtab();
    piece.bitcode.assign(bitcode.begin(), bitcode.end());
    return piece;
  }

private:
  void moveDefinition(GlobalObject &definition) {
    Constant *copy = mapper.mapConstant(definition);
    if (auto *variable = dyn_cast<GlobalVariable>(&definition))
      return cast<GlobalVariable>(copy)->setInitializer(
          mapper.mapConstant(*variable->getInitializer()));
    auto &from = cast<Function>(definition);
    auto &to = *cast<Function>(copy);
    to.stealArgumentListFrom(from);
    to.splice(to.end(), &from);
    mapper.remapFunction(to);
  }

  Value *materialize(Value *value) override {
    if (auto *function = dyn_cast<Function>(value)) {
      auto *copy = Function::Create(function->getFunctionType(), GlobalValue::ExternalLinkage,
                                    function->getName(), module);
      copy->copyAttributesFrom(function);
      return copy;
    }
    auto *variable = dyn_cast<GlobalVariable>(value);
    if (!variable) return nullptr;
    auto *copy =
        new GlobalVariable(module, variable->getValueType(), variable->isConstant(),
                           GlobalValue::ExternalLinkage, nullptr, variable->getName(), nullptr,
                           GlobalValue::NotThreadLocal, variable->getAddressSpace());
    copy->copyAttributesFrom(variable);
    return copy;
  }

  Module module;
  ValueToValueMapTy copies;
  ValueMapper mapper{copies, RF_IgnoreMissingLocals, nullptr, this};
};

/// Makes one piece of all overloads of a name. `scope` keeps the files' static symbols apart.
void split(Module &module, const std::string &scope, std::vector<Piece> &pieces) {
  for (Function &function : module)
    if (!function.isIntrinsic()) removeAssumptions(function);
  std::map<std::string, std::vector<GlobalObject *>> overloads;
  for (GlobalObject &object : module.global_objects()) {
    if (object.isDeclaration()) continue;
    if (!object.hasExternalLinkage()) object.setName(object.getName() + "." + scope);
    object.setLinkage(GlobalValue::ExternalLinkage);
    overloads[sourceName(object.getName()).str()].push_back(&object);
  }
  for (const auto &[name, definitions] : overloads)
    pieces.push_back(PieceBuilder(module.getContext()).build(definitions));
}

void pack(bool isLibclc, StringRef output, ArrayRef<char *> inputs) {
  std::vector<Piece> pieces;
  for (const auto &[index, input] : enumerate(inputs)) {
    LLVMContext context;
    SMDiagnostic error;
    std::unique_ptr<Module> module = parseIRFile(input, error, context);
    if (module && isLibclc) module = renumberConstantSpace(*module, error);
    if (!module) throw std::runtime_error(input + (": " + error.getMessage().str()));
    if (isLibclc) adoptLibclc(*module);
    split(*module, "library" + std::to_string(index), pieces);
  }
  const std::string bytes = writePack(pieces);
  if (Error error = writeToOutput(output, [&](raw_ostream &file) {
        file << bytes;
        return Error::success();
      }))
    throw std::runtime_error(toString(std::move(error)));
}

} // namespace
} // namespace trefoil::compiler

int main(int count, char **arguments) try {
  if (count < 3) throw std::runtime_error("usage: own|libclc OUTPUT INPUT...");
  trefoil::compiler::pack(llvm::StringRef(arguments[1]) == "libclc", arguments[2],
                          {arguments + 3, arguments + count});
  return 0;
} catch (const std::exception &error) {
  llvm::errs() << "trefoil_pack_builtins: " << error.what() << '\n';
  return 1;
}
