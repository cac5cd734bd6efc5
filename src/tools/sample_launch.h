// The driver generates a kernel's code for a launch. Recording one has it do so, and runs nothing.
#pragma once

#include "tools/driver.h"
#include "tools/subcommands.h"

#include <set>

namespace trefoil::tool {

/// A launch with stand-ins for what the user has not given. Its objects end with the process.
class SampleLaunch {
public:
  /// The program was built with -cl-kernel-arg-info.
  SampleLaunch(const Driver &driver, cl_kernel kernel, const LaunchOptions &options);

  /// Such as "global size 1024x1024, local size 16x16".
  std::string describe() const;
  /// Those of `LaunchOptions::arguments` that the kernel has.
  const std::set<std::string> &givenArguments() const { return givenArguments_; }
  /// Returns the driver's error code.
  cl_int record() const;

private:
  std::size_t idDimensions() const;
  void chooseRange();
  void setArgument(cl_uint index);
  void setValue(cl_uint index);
  cl_mem newImage(std::string_view type) const;
  cl_command_queue newQueue(cl_command_queue_properties properties) const;

  const Driver &driver_;
  cl_kernel kernel_;
  cl_context context_;
  LaunchOptions options_;
  std::set<std::string> givenArguments_;
};

} // namespace trefoil::tool
