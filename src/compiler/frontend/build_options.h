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
};

struct LinkOptions {
  bool createLibrary = false;
};

/// Both throw BuildError with the status InvalidOptions.
CompileOptions parseCompileOptions(std::string_view text);
LinkOptions parseLinkOptions(std::string_view text);

} // namespace trefoil::compiler
