#include "compiler/analysis/kernel_aliasing.h"

#include "compiler/analysis/primitives.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr StringLiteral kDisjointBuffers = "trefoil-disjoint-buffers";

unsigned spaceOf(const Value *pointer) { return pointer->getType()->getPointerAddressSpace(); }

bool isSeparateObject(const Value *object) {
  // Only the kernel is external. A helper may well get one pointer twice.
  if (const auto *argument = dyn_cast<Argument>(object))
    return argument->getParent()->hasExternalLinkage() &&
           (spaceOf(argument) == kLocal || argument->getParent()->hasFnAttribute(kDisjointBuffers));
  return isa<GlobalVariable>(object);
}

} // namespace

AnalysisKey KernelAliasing::Key;

bool KernelAliasing::areApart(const Value *a, const Value *b) {
  if (spaceOf(a) != spaceOf(b) && spaceOf(a) != kGeneric && spaceOf(b) != kGeneric) return true;
  const Value *first = getUnderlyingObjectAggressive(a), *second = getUnderlyingObjectAggressive(b);
  return first != second && isSeparateObject(first) && isSeparateObject(second);
}

AliasResult KernelAliasing::Result::alias(const MemoryLocation &a, const MemoryLocation &b,
                                          AAQueryInfo &, const Instruction *) {
  return areApart(a.Ptr, b.Ptr) ? AliasResult::NoAlias : AliasResult::MayAlias;
}

ModRefInfo KernelAliasing::Result::getModRefInfoMask(const MemoryLocation &location, AAQueryInfo &,
                                                     bool) {
  return spaceOf(location.Ptr) == kConstant ? ModRefInfo::NoModRef : ModRefInfo::ModRef;
}

void KernelAliasing::assumeDisjointBuffers(Function &kernel) { kernel.addFnAttr(kDisjointBuffers); }

} // namespace trefoil::compiler
