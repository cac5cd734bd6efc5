#include "compiler/frontend/expression_mends.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace trefoil::compiler {
namespace {

/// Clang's code generator crashes on `queue == CLK_NULL_QUEUE`, where it takes the 0 for a pointer.
void mendNullQueue(clang::ImplicitCastExpr &cast) {
  if (cast.getCastKind() == clang::CK_NullToPointer && cast.getType()->isQueueT())
    cast.setCastKind(clang::CK_ZeroToOCLOpaqueType);
}

/// Whether `operand` is a constant of which some component passes `test`.
bool hasComponent(const clang::Expr &operand, const clang::ASTContext &context,
                  bool (llvm::APInt::*test)() const) {
  clang::Expr::EvalResult result;
  if (!operand.EvaluateAsRValue(result, context)) return false;
  const auto passes = [&](const clang::APValue &value) {
    return value.isInt() && (value.getInt().*test)();
  };
  if (!result.Val.isVector()) return passes(result.Val);
  return llvm::any_of(llvm::seq(result.Val.getVectorLength()),
                      [&](unsigned index) { return passes(result.Val.getVectorElt(index)); });
}

/// Clang folds `5 % 0` and `INT_MIN / -1` to poison, and with them every constant expression that
/// they are part of. A compound literal as the divisor leaves them to the later stages.
void mendDivision(clang::BinaryOperator &division, clang::ASTContext &context) {
  clang::Expr *divisor = division.getRHS();
  const clang::QualType type = divisor->getType();
  if (division.isInstantiationDependent() || !type->hasIntegerRepresentation()) return;
  if (!hasComponent(*divisor, context, &llvm::APInt::isZero) &&
      !(type->hasSignedIntegerRepresentation() &&
        hasComponent(*divisor, context, &llvm::APInt::isAllOnes) &&
        hasComponent(*division.getLHS(), context, &llvm::APInt::isMinSignedValue)))
    return;
  auto *literal = new (context)
      clang::CompoundLiteralExpr(divisor->getBeginLoc(), context.getTrivialTypeSourceInfo(type),
                                 type, clang::VK_LValue, divisor, /*fileScope=*/false);
  division.setRHS(clang::ImplicitCastExpr::Create(context, type, clang::CK_LValueToRValue, literal,
                                                  nullptr, clang::VK_PRValue, {}));
}

} // namespace

void mendExpressions(clang::Stmt *root, clang::ASTContext &context) {
  for (llvm::SmallVector<clang::Stmt *> pending{root}; !pending.empty();) {
    clang::Stmt *statement = pending.pop_back_val();
    if (!statement) continue;
    llvm::append_range(pending, statement->children());
    if (auto *cast = llvm::dyn_cast<clang::ImplicitCastExpr>(statement))
      mendNullQueue(*cast);
    else if (auto *block = llvm::dyn_cast<clang::BlockExpr>(statement))
      pending.push_back(block->getBody());
    else if (auto *operation = llvm::dyn_cast<clang::BinaryOperator>(statement);
             operation &&
             llvm::is_contained({clang::BO_Div, clang::BO_Rem}, operation->getOpcode()))
      mendDivision(*operation, context);
  }
}

} // namespace trefoil::compiler
