#include "compiler/lower/cpu_operation_lowering.h"

#include "compiler/ir/cpu_operations.h"
#include "compiler/lower/by_register.h"
#include "compiler/lower/mask_lanes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

struct Avx512Form {
  StringRef name;
  std::optional<unsigned> immediate;
};

Avx512Form avx512FormOf(CpuOperation operation) {
  constexpr unsigned kNanIfNegative = 0b1100, kToNearest = 0b1000, kDownwards = 0b1001;
  constexpr unsigned kLesserMagnitudeWithFirstSign = 0b0010;
  switch (operation) {
  case CpuOperation::EstimateRsqrt: return {"rsqrt14", {}};
  case CpuOperation::Scale: return {"mask.scalef", {}};
  case CpuOperation::Exponent: return {"mask.getexp", {}};
  case CpuOperation::Mantissa: return {"mask.getmant", kNanIfNegative};
  case CpuOperation::BeyondNearest: return {"mask.reduce", kToNearest};
  case CpuOperation::BeyondFloor: return {"mask.reduce", kDownwards};
  case CpuOperation::Limit: return {"mask.range", kLesserMagnitudeWithFirstSign};
  }
  llvm_unreachable("not an operation");
}

/// After its operands, each intrinsic takes the values of masked lanes, a mask, and in some forms
/// a rounding mode.
Value *emitAvx512(IRBuilder<> &builder, CpuOperation operation, ArrayRef<Value *> operands) {
  constexpr unsigned kCurrentRounding = 4;
  auto *type = cast<FixedVectorType>(operands.front()->getType());
  const Avx512Form form = avx512FormOf(operation);
  const std::string name = formatv("llvm.x86.avx512.{0}.{1}.{2}", form.name,
                                   type->getElementType()->isFloatTy() ? "ps" : "pd",
                                   type->getPrimitiveSizeInBits().getFixedValue());
  Function *intrinsic = Intrinsic::getOrInsertDeclaration(builder.GetInsertBlock()->getModule(),
                                                          Intrinsic::lookupIntrinsicID(name));
  SmallVector<Value *, 6> arguments(operands);
  if (form.immediate) arguments.push_back(builder.getInt32(*form.immediate));
  arguments.push_back(PoisonValue::get(type));
  arguments.push_back(Constant::getAllOnesValue(intrinsic->getArg(arguments.size())->getType()));
  if (arguments.size() < intrinsic->arg_size())
    arguments.push_back(builder.getInt32(kCurrentRounding));
  return builder.CreateCall(intrinsic, arguments);
}

/// The one operation that AVX has.
Value *emitAvxEstimate(IRBuilder<> &builder, Value *operand) {
  const bool isWhole = operand->getType()->getPrimitiveSizeInBits() == 256;
  return builder.CreateIntrinsic(
      isWhole ? Intrinsic::x86_avx_rsqrt_ps_256 : Intrinsic::x86_sse_rsqrt_ps, operand);
}

/// Arm's instruction gives 8 bits, and a step of Newton's method doubles them.
Value *emitArmEstimate(IRBuilder<> &builder, Value *operand, const Target &target) {
  const bool isSve = operand->getType()->getPrimitiveSizeInBits() > 128;
  Value *x = isSve ? sveRegisterOf(builder, operand, 0, target) : operand;
  Value *root = builder.CreateIntrinsic(
      x->getType(), isSve ? Intrinsic::aarch64_sve_frsqrte_x : Intrinsic::aarch64_neon_frsqrte, x);
  Value *factor = builder.CreateIntrinsic(
      x->getType(), isSve ? Intrinsic::aarch64_sve_frsqrts_x : Intrinsic::aarch64_neon_frsqrts,
      {builder.CreateFMul(x, root), root});
  // At zero and infinity the estimate is exact, and the factor is NaN.
  root = builder.CreateFMul(root, builder.CreateMinNum(factor, ConstantFP::get(x->getType(), 2)));
  return isSve ? joinSveRegisters(builder, root, lengthOf(operand), target) : root;
}

} // namespace

void lowerCpuOperations(Function &function, const Target &target) {
  for (Instruction &call : make_early_inc_range(instructions(function))) {
    const std::optional<CpuOperation> operation = asCpuOperation(&call);
    if (!operation) continue;
    IRBuilder<> builder(&call);
    const SmallVector<Value *, 2> operands(cast<CallInst>(call).args());
    call.replaceAllUsesWith(applyByRegister(builder, operands, target, [&](ArrayRef<Value *> each) {
      if (!target.isX86()) return emitArmEstimate(builder, each.front(), target);
      return target.hasExponentOperations ? emitAvx512(builder, *operation, each)
                                          : emitAvxEstimate(builder, each.front());
    }));
    call.eraseFromParent();
  }
}

} // namespace trefoil::compiler
