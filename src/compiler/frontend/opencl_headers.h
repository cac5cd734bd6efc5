// OpenCL C's own headers: Clang's, and what they lack.
#pragma once

namespace llvm::vfs {
class InMemoryFileSystem;
}

namespace trefoil::compiler {

inline constexpr const char *kBaseOpenClHeader = "/<opencl>/opencl-c-base.h";
inline constexpr const char *kFullOpenClHeader = "/<opencl>/opencl-c.h";
inline constexpr const char *kIntelSubGroupHeader = "/<opencl>/intel-sub-groups.h";
inline constexpr const char *kUniformArithmeticHeader = "/<opencl>/uniform-arithmetic.h";
inline constexpr const char *kCorrectionsHeader = "/<opencl>/corrections.h"; ///< Follows either.

void addOpenClHeaders(llvm::vfs::InMemoryFileSystem &files, bool withIntelSubGroups);

} // namespace trefoil::compiler
