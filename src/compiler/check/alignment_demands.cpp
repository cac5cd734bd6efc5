#include "compiler/check/alignment_demands.h"

#include "compiler/check/accesses.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace trefoil::compiler::check {
namespace {

/// Whether the pointer leads into a variable without passing a struct, which might be packed.
bool leadsIntoPlainArray(const Value *pointer) {
  auto isPlain = [](const Type *type) {
    while (type->isArrayTy())
      type = type->getArrayElementType();
    return !type->isStructTy();
  };
  while (isa<GEPOperator, AddrSpaceCastOperator>(pointer)) {
    const auto *step = dyn_cast<GEPOperator>(pointer);
    if (step && !isPlain(step->getSourceElementType())) return false;
    pointer = cast<User>(pointer)->getOperand(0);
  }
  if (const auto *variable = dyn_cast<AllocaInst>(pointer))
    return isPlain(variable->getAllocatedType());
  const auto *variable = dyn_cast<GlobalVariable>(pointer);
  return variable && isPlain(variable->getValueType());
}

} // namespace

void markCastsOfArrays(Function &function) {
  const DISubprogram *source = function.getSubprogram();
  if (!source || !source->getFile() || !source->getFile()->getSource()) return;
  for (Instruction &access : instructions(function))
    if (isa<LoadInst, StoreInst>(access) && !getLoadStoreType(&access)->isAggregateType() &&
        leadsIntoPlainArray(getLoadStorePointerOperand(&access))) {
      const uint64_t bytes = function.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
      if (bytes > getLoadStoreAlignment(&access).value() && bytes <= kStrictestAlignment)
        demandAlignment(access, {uint8_t(bit_ceil(bytes))});
    }
}

void markAlignedHalves(Function &function, StringRef suffix) {
  unsigned count = 0;
  if (suffix.consumeInteger(10, count)) return;
  for (Instruction &access : instructions(function))
    if (const Value *pointer = getLoadStorePointerOperand(&access)) {
      APInt inset(64, 0);
      pointer->stripAndAccumulateConstantOffsets(function.getDataLayout(), inset, true);
      demandAlignment(access, {uint8_t(2 * bit_ceil(count)), uint8_t(inset.getZExtValue())});
    }
}

} // namespace trefoil::compiler::check
