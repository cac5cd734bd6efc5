#include "compiler/analysis/kernel_aliasing.h"

#include "compiler/analysis/primitives.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr StringLiteral kDisjointBuffers = "trefoil-disjoint-buffers";

unsigned spaceOf(const Value *pointer) { return pointer->getType()->getPointerAddressSpace(); }

bool isSeparateObject(const Value *object) {
  if (const auto *argument = dyn_cast<Argument>(object))
    return spaceOf(argument) == kLocal || argument->getParent()->hasFnAttribute(kDisjointBuffers);
  return isa<GlobalVariable>(object);
}

} // namespace

AnalysisKey KernelAliasing::Key;

AliasResult KernelAliasing::Result::alias(const MemoryLocation &a, const MemoryLocation &b,
                                          AAQueryInfo &, const Instruction *) {
  if (spaceOf(a.Ptr) != spaceOf(b.Ptr) && spaceOf(a.Ptr) != kGeneric && spaceOf(b.Ptr) != kGeneric)
    return AliasResult::NoAlias;
  const Value *first = getUnderlyingObjectAggressive(a.Ptr);
  const Value *second = getUnderlyingObjectAggressive(b.Ptr);
  if (first != second && isSeparateObject(first) && isSeparateObject(second))
    return AliasResult::NoAlias;
  return AliasResult::MayAlias;
}

ModRefInfo KernelAliasing::Result::getModRefInfoMask(const MemoryLocation &location, AAQueryInfo &,
                                                     bool) {
  return spaceOf(location.Ptr) == kConstant ? ModRefInfo::NoModRef : ModRefInfo::ModRef;
}

void KernelAliasing::assumeDisjointBuffers(Function &kernel) { kernel.addFnAttr(kDisjointBuffers); }

} // namespace trefoil::compiler
