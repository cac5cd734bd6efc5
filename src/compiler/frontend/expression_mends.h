// Expressions for which Clang would generate wrong code.
#pragma once

namespace clang {
class ASTContext;
class Stmt;
} // namespace clang

namespace trefoil::compiler {

/// Rewrites those below `root`, which may be null. Must run before the code generator sees them.
void mendExpressions(clang::Stmt *root, clang::ASTContext &context);

} // namespace trefoil::compiler
