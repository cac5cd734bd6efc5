#include "compiler/workgroup/local_memory.h"

#include "compiler/ir/primitives.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace trefoil::compiler {

FrameLayout placeLocalVariables(Function &kernel) {
  FrameLayout frame;
  const DataLayout &layout = kernel.getDataLayout();
  for (GlobalVariable &variable : kernel.getParent()->globals()) {
    if (variable.getAddressSpace() != kLocal) continue;
    convertUsersOfConstantsToInstructions({&variable});
    uint64_t bytes = layout.getTypeAllocSize(variable.getValueType());
    // Arrays start on a cache line, so that a gang's accesses do not straddle two.
    Align alignment = std::max(layout.getPreferredAlign(&variable), Align(bytes >= 64 ? 64 : 1));
    IRBuilder<> builder(&*kernel.getEntryBlock().begin());
    Value *address = builder.CreatePtrAdd(callPrimitive(builder, Primitive::LocalFrame),
                                          builder.getInt64(frame.reserve(bytes, alignment)));
    variable.replaceUsesWithIf(address, [](Use &use) { return isa<Instruction>(use.getUser()); });
  }
  return frame;
}

void relaxLocalAtomics(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
      if (update->getPointerAddressSpace() == kLocal) lowerAtomicRMWInst(update);
    } else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      if (exchange->getPointerAddressSpace() == kLocal) lowerAtomicCmpXchgInst(exchange);
    }
  }
}

} // namespace trefoil::compiler
