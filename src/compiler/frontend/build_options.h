// The option strings of clBuildProgram, clCompileProgram and clLinkProgram.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace trefoil::compiler {

struct CompileOptions {
  std::string language = "CL1.2";
  std::vector<std::string> macros; ///< `-DNAME=VALUE` and `-UNAME`, in order.
  std::vector<std::string> includeDirectories;
  std::vector<std::string> warnings; ///< `-w`, `-Werror` and other `-W` options, in order.
  bool singlePrecisionConstants = false;
  bool noSignedZeros = false;
  bool unsafeMath = false;
  bool fastRelaxedMath = false;
  bool uniformGroups = false;
  bool debug = false;

  bool isCxx() const { return language.starts_with("CLC++"); }
  /// OpenCL C 1.x has neither non-uniform groups nor the generic address space.
  bool isVersion1() const { return language.starts_with("CL1."); }
};

struct LinkOptions {
  bool createLibrary = false;
};

/// Both throw BuildError with the status InvalidOptions.
CompileOptions parseCompileOptions(std::string_view text);
LinkOptions parseLinkOptions(std::string_view text);

} // namespace trefoil::compiler
