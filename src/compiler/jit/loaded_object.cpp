// JITLink alone does the job: one object, linked at once, needs none of ORC's sessions.
#include "compiler/jit/loaded_object.h"

#include "compiler/jit/gdb_registration.h"
#include "compiler/jit/object_memory.h"
#include "compiler/jit/perf_map.h"
#include "compiler/support/diagnostics.h"
#include "compiler/support/fork_gate.h"

#include <llvm/ExecutionEngine/JITLink/ELF.h>
#include <llvm/ExecutionEngine/JITLink/JITLink.h>

namespace trefoil::compiler {

namespace jitlink = llvm::jitlink;

struct LoadedObject::State {
  class Context;
  struct Function {
    std::string localName; ///< Empty for an external function.
    std::uint64_t address, bytes;
  };

  ObjectMemory memory;
  SymbolTable symbols;
  llvm::StringMap<std::uint64_t> sections;
  std::vector<Function> functions;
  std::optional<GdbRegistration> gdb;
  bool isLinked = false;
  std::string error;
};

/// Answers each of the linker's requests at once, so that linking is synchronous.
class LoadedObject::State::Context : public jitlink::JITLinkContext {
public:
  Context(State &state, const SymbolTable &imports)
      : JITLinkContext(nullptr), state(state), imports(imports) {}

  jitlink::JITLinkMemoryManager &getMemoryManager() override { return state.memory; }

  void lookup(const LookupMap &wanted,
              std::unique_ptr<jitlink::JITLinkAsyncLookupContinuation> next) override {
    jitlink::AsyncLookupResult found;
    for (const auto &[name, flags] : wanted) {
      void *address = imports.lookup(*name);
      if (!address) address = findHostSymbol(*name);
      if (!address) return next->run(llvm::createStringError("undefined function " + *name));
      found[name] = {llvm::orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
    }
    next->run(std::move(found));
  }

  llvm::Error notifyResolved(jitlink::LinkGraph &graph) override {
    for (const jitlink::Symbol *symbol : graph.defined_symbols()) {
      if (!symbol->hasName()) continue;
      const llvm::StringRef name = *symbol->getName();
      const bool isLocal = symbol->getScope() == jitlink::Scope::Local;
      if (!isLocal) state.symbols[name] = symbol->getAddress().toPtr<void *>();
      if (symbol->isCallable())
        state.functions.push_back(
            {isLocal ? name.str() : "", symbol->getAddress().getValue(), symbol->getSize()});
    }
    for (const jitlink::Section &section : graph.sections())
      state.sections[section.getName()] = jitlink::SectionRange(section).getStart().getValue();
    return llvm::Error::success();
  }

  void notifyFinalized(jitlink::JITLinkMemoryManager::FinalizedAlloc allocation) override {
    allocation.release(); // ObjectMemory owns the pages.
    state.isLinked = true;
  }

  void notifyFailed(llvm::Error error) override { state.error = llvm::toString(std::move(error)); }

private:
  State &state;
  const SymbolTable &imports;
};

LoadedObject::LoadedObject(llvm::StringRef objectFile, const SymbolTable &imports) {
  const std::scoped_lock lock(loadedCodeMutex());
  auto loaded = std::make_unique<State>(); // If loading fails, this goes before the lock does.
  // The linker frees the graph while it still holds names from the pool, so the pool is kept here.
  const auto names = std::make_shared<llvm::orc::SymbolStringPool>();
  auto graph = orThrow(jitlink::createLinkGraphFromELFObject({objectFile, "kernel"}, names));
  jitlink::link_ELF(std::move(graph), std::make_unique<State::Context>(*loaded, imports));
  if (loaded->memory.ranOut()) throw std::bad_alloc();
  if (!loaded->isLinked) throw CompileError("cannot load the kernel's code: " + loaded->error);
  if (loaded->sections.contains(".debug_info")) loaded->gdb.emplace(objectFile, loaded->sections);
  state = std::move(loaded);
}

LoadedObject::~LoadedObject() {
  const std::scoped_lock lock(loadedCodeMutex());
  state.reset();
}

void LoadedObject::announceToPerf(llvm::StringRef name) {
  state->memory.keepForever();
  for (const auto &[localName, address, bytes] : state->functions)
    addToPerfMap(address, bytes, localName.empty() ? name.str() : name.str() + ":" + localName);
}

void *LoadedObject::find(llvm::StringRef symbol) const { return state->symbols.lookup(symbol); }

const SymbolTable &LoadedObject::exports() const { return state->symbols; }

} // namespace trefoil::compiler
