// JITLink alone does the job: one object, linked at once, needs none of ORC's sessions.
#include "compiler/jit/loaded_object.h"

#include "compiler/jit/diagnostics.h"

#include <llvm/ExecutionEngine/JITLink/ELF.h>
#include <llvm/ExecutionEngine/JITLink/JITLink.h>
#include <llvm/Support/Process.h>

namespace trefoil::compiler {

namespace jitlink = llvm::jitlink;

struct LoadedObject::State {
  class Context;

  jitlink::InProcessMemoryManager memory{llvm::sys::Process::getPageSizeEstimate()};
  jitlink::JITLinkMemoryManager::FinalizedAlloc allocation;
  SymbolTable symbols;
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
    for (const jitlink::Symbol *symbol : graph.defined_symbols())
      if (symbol->hasName() && symbol->getScope() != jitlink::Scope::Local)
        state.symbols[*symbol->getName()] = symbol->getAddress().toPtr<void *>();
    return llvm::Error::success();
  }

  void notifyFinalized(jitlink::JITLinkMemoryManager::FinalizedAlloc allocation) override {
    state.allocation = std::move(allocation);
  }

  void notifyFailed(llvm::Error error) override { state.error = llvm::toString(std::move(error)); }

private:
  State &state;
  const SymbolTable &imports;
};

LoadedObject::LoadedObject(llvm::StringRef objectFile, const SymbolTable &imports)
    : state(std::make_unique<State>()) {
  // The linker frees the graph while it still holds names from the pool, so the pool is kept here.
  const auto names = std::make_shared<llvm::orc::SymbolStringPool>();
  auto graph = orThrow(jitlink::createLinkGraphFromELFObject({objectFile, "kernel"}, names));
  jitlink::link_ELF(std::move(graph), std::make_unique<State::Context>(*state, imports));
  if (!state->allocation) throw CompileError("cannot load the kernel's code: " + state->error);
}

LoadedObject::~LoadedObject() {
  state->memory.deallocate(std::move(state->allocation), llvm::consumeError);
}

void *LoadedObject::find(llvm::StringRef symbol) const { return state->symbols.lookup(symbol); }

const SymbolTable &LoadedObject::exports() const { return state->symbols; }

} // namespace trefoil::compiler
