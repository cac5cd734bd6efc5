// OpenCL C to an unoptimised spir64 module, by Clang, in memory.
#pragma once

#include "compiler/frontend/include_files.h"
#include "compiler/frontend/source_build.h"

#include <llvm/IR/Module.h>

namespace trefoil::compiler {

struct CompiledSource {
  std::unique_ptr<llvm::Module> module;
  std::string log;
  DiskObservations observations;
  bool usesClock = false; ///< Through __DATE__, __TIME__ or __TIMESTAMP__.
};

/// Must run on the compiler thread. Throws BuildError.
CompiledSource compileSource(const SourceBuild &build, llvm::LLVMContext &context);

} // namespace trefoil::compiler
