// A kernel that generates its code when it is launched.
#pragma once

#include "compiler/host/host_symbols.h"
#include "compiler/support/disk_cache.h"
#include "compiler/target/target.h"
#include "contract/compiler.h"

namespace trefoil::compiler {

/// What all kernels of the process share.
struct Toolchain {
  CompilerSettings settings;
  Target target;
  DiskCache cache;
};

/// An executable program, as its kernels need it.
struct ProgramCode {
  std::string bitcode;
  std::string digest;    ///< Identifies `bitcode` in cache keys.
  SymbolTable variables; ///< The addresses of its program-scope variables.
};

/// `toolchain` must outlive the kernel.
std::shared_ptr<CompiledKernel> makeJitKernel(KernelSignature signature,
                                              std::shared_ptr<const ProgramCode> program,
                                              const Toolchain &toolchain);

} // namespace trefoil::compiler
