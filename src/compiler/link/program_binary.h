// The program binary that applications store. docs/binary-format.md describes its bytes.
#pragma once

#include "contract/compiler.h"

namespace trefoil::compiler {

/// A program that depends on no CPU.
struct PortableProgram {
  ProgramKind kind = ProgramKind::Object;
  std::vector<KernelSignature> kernels; ///< Without the layout of their argument blocks.
  std::string bitcode;
  std::uint64_t globalVariableBytes = 0;
};

std::string encodeBinary(PortableProgram program);

/// Throws BuildError with the status InvalidBinary.
PortableProgram decodeBinary(std::string_view binary);

/// Identifies the contents of a valid binary.
std::string_view binaryChecksum(std::string_view binary);

} // namespace trefoil::compiler
