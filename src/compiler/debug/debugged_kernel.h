// Describes a kernel that was built with -g to gdb.
//
// The kernel takes the usual stages without their optimisations, so all of it ends up inside the
// entry point. gdb sees its functions as inlined there, and its variables in the gang's frame.
#pragma once

#include "compiler/workgroup/private_memory.h"
#include "contract/compiler.h"

#include <llvm/IR/DIBuilder.h>

namespace trefoil::compiler {

/// Leaves in the module as much debug information as the settings and -g call for, and tells
/// whether the kernel is to be debugged. Needs a kernel that has not been flattened.
bool prepareDebugInfo(llvm::Function &kernel, const CompilerSettings &settings);

/// Call the methods in the order of their declaration.
class DebuggedKernel {
public:
  /// Needs a flattened kernel for which prepareDebugInfo has said yes.
  explicit DebuggedKernel(llvm::Function &kernel);

  /// Moves all private memory into the gang's frame, where it outlasts barriers. In a gang of
  /// several lanes, gdb shows each variable as an array with an element for each.
  void placeVariables(unsigned width, FrameLayout &frame);
  /// `gang` is a widened region.
  void describeGang(llvm::Function &gang);
  void describeEntryPoint(llvm::Function &entry);

private:
  struct Variable {
    llvm::DILocalVariable *description;
    llvm::SmallVector<std::uint64_t, 4> path; ///< DWARF operations, from the start of the frame.
  };
  /// A variable outside private memory. Its address is kept in the frame.
  struct SharedVariable {
    llvm::DIGlobalVariable *description;
    std::uint64_t offset;
  };

  void noteVariable(llvm::DbgVariableRecord &record, std::uint64_t offset, std::uint64_t stride,
                    unsigned width);
  void keepSharedAddresses(FrameLayout &frame);
  llvm::DILocation *newEntryLocation();

  llvm::Function &kernel;
  llvm::DISubprogram *const wrapper; ///< What Clang puts around the kernel's body.
  llvm::DIBuilder describer;
  llvm::DISubprogram *entryPoint;
  llvm::DIType *workItemType;
  bool inLanes = false;
  /// By the call that was inlined.
  llvm::DenseMap<const llvm::DILocation *, llvm::SmallVector<Variable, 0>> variables;
  llvm::SmallVector<SharedVariable> sharedVariables;
  llvm::SmallPtrSet<const llvm::DILocalVariable *, 16> madeArrays;
};

} // namespace trefoil::compiler
