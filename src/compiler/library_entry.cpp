// Where libtrefoil-compiler.so meets the process that loads it.
#include "compiler/driver/program_builder.h"

extern "C" [[gnu::visibility("default")]] trefoil::Compiler *
trefoilCreateCompiler(const trefoil::CompilerSettings *settings) {
  return trefoil::compiler::makeProgramBuilder(*settings).release();
}

// The linker sends this library's registrations of static destructors here, so none ever runs.
// One thread may thus call exit() while another is still inside LLVM.
extern "C" int keepUntilProcessEnds(void (*)(void *), void *, void *) asm("__wrap___cxa_atexit");
int keepUntilProcessEnds(void (*)(void *), void *, void *) { return 0; }
