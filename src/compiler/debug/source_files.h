// gdb lists source from files alone, and most programs come as strings.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace trefoil::compiler {

/// Makes every file in the module's debug information one that exists, by a copy if its text is on
/// no disk. The string that holds `kernel` is named after it, as in `blur.cl`. Gives all the files.
llvm::SmallVector<llvm::DIFile *> writeSourceFiles(llvm::Module &module,
                                                   const llvm::DISubprogram &kernel);

} // namespace trefoil::compiler
