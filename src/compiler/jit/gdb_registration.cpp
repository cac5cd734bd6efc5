// gdb looks for these two names in each library, so ours stand beside those of any other JIT in
// the process. They are exported, to outlast stripping, and protected, so that we use our own.
#include "compiler/jit/gdb_registration.h"

#include "compiler/support/diagnostics.h"

#include <llvm/Object/ELF.h>

namespace trefoil::compiler {

/// The layouts are those of "JIT Compilation Interface" in gdb's manual.
struct GdbCodeEntry {
  GdbCodeEntry *next = nullptr;
  GdbCodeEntry *previous = nullptr;
  const char *objectFile = nullptr;
  std::uint64_t bytes = 0;
};

struct GdbDescriptor {
  enum Action : std::uint8_t { None, Register, Unregister };
  std::uint32_t version = 1;
  std::uint32_t action = None;
  GdbCodeEntry *relevant = nullptr;
  GdbCodeEntry *first = nullptr;
};

[[gnu::visibility("protected")]] constinit GdbDescriptor
    gdbDescriptor asm("__jit_debug_descriptor");

/// gdb has a breakpoint here.
[[gnu::visibility("protected"), gnu::noinline]] void notifyGdb() asm("__jit_debug_register_code");
void notifyGdb() { asm volatile("" ::: "memory"); }

namespace {

void announce(GdbDescriptor::Action action, GdbCodeEntry *entry) {
  gdbDescriptor.action = action;
  gdbDescriptor.relevant = entry;
  notifyGdb();
}

/// gdb applies the relocations itself, once the section headers hold the real addresses.
std::string withAddresses(llvm::StringRef objectFile,
                          const llvm::StringMap<std::uint64_t> &sections) {
  std::string copy = objectFile.str();
  const auto file = orThrow(llvm::object::ELF64LEFile::create(copy));
  for (const auto &header : orThrow(file.sections()))
    const_cast<llvm::object::ELF64LE::Shdr &>(header).sh_addr =
        header.sh_flags & llvm::ELF::SHF_ALLOC
            ? sections.lookup(orThrow(file.getSectionName(header)))
            : 0;
  return copy;
}

} // namespace

struct GdbRegistration::Entry : GdbCodeEntry {
  std::string contents;
};

GdbRegistration::GdbRegistration(llvm::StringRef objectFile,
                                 const llvm::StringMap<std::uint64_t> &sections)
    : entry(std::make_unique<Entry>()) {
  entry->contents = withAddresses(objectFile, sections);
  entry->objectFile = entry->contents.data();
  entry->bytes = entry->contents.size();
  entry->next = std::exchange(gdbDescriptor.first, entry.get());
  if (entry->next) entry->next->previous = entry.get();
  announce(GdbDescriptor::Register, entry.get());
}

GdbRegistration::~GdbRegistration() {
  (entry->previous ? entry->previous->next : gdbDescriptor.first) = entry->next;
  if (entry->next) entry->next->previous = entry->previous;
  announce(GdbDescriptor::Unregister, entry.get());
}

} // namespace trefoil::compiler
