#include "compiler/jit/clean_up.h"

#include "compiler/ir/long_code.h"
#include "compiler/ir/markers.h"
#include "compiler/ir/promotion.h"
#include "compiler/jit/pieces.h"
#include "compiler/lower/back_end_faults.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr StringLiteral kRemoveClutter = "sroa,adce,simplifycfg,early-cse";
/// Up to this weight, it may be only clutter that makes a function long.
constexpr size_t kMaxClutteredWeight = 2 * kLongCode;

void optimize(Function &function, Optimizer &optimizer) {
  optimizer.run(function, "combine,jump-threading,loop-simplify");
  hoistInvariants(function);
  optimizer.run(function, "early-cse,simplifycfg");
}

} // namespace

void cleanUpEntryPoint(Function &entry, Optimizer &optimizer) {
  SmallVector<Function *> cluttered;
  for (Function &function : *entry.getParent())
    if (function.hasFnAttribute(kWidenedMathAttribute)) cluttered.push_back(&function);

  shieldMaskedLoads(entry);
  if (weightOf(entry) > kMaxClutteredWeight) {
    promoteVariables(entry);
    optimizer.run(entry, "dce");
    cluttered.push_back(&entry);
  } else {
    optimizer.run(entry, kRemoveClutter);
  }
  if (weightOf(entry) > kLongCode) cluttered.append(cutIntoPieces(entry));
  if (!is_contained(cluttered, &entry)) optimize(entry, optimizer);
  for (Function *function : cluttered) {
    optimizer.run(*function, kRemoveClutter);
    optimize(*function, optimizer);
  }
}

} // namespace trefoil::compiler
