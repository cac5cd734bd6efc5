#pragma once

#include "core/program/kernel.h"

#include <CL/cl_trefoil_command_buffer.h>

namespace trefoil {

class CommandBuffer;

/// The part of a recorded launch that an update can change.
struct LaunchSetup {
  KernelArguments arguments;
  NdRange range;
};

/// A kernel launch in a command buffer, which owns it. Its handle is a mutable command.
class RecordedLaunch : public ContextObject<cl_mutable_command_khr, ObjectKind::MutableCommand,
                                            CL_INVALID_MUTABLE_COMMAND_KHR> {
public:
  static constexpr std::string_view kName = "mutable command";
  static constexpr cl_mutable_dispatch_fields_khr kAllFields =
      CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR | CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR |
      CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR | CL_MUTABLE_DISPATCH_ARGUMENTS_KHR |
      CL_MUTABLE_DISPATCH_EXEC_INFO_KHR;

  struct Properties {
    cl_mutable_dispatch_fields_khr updatableFields = kAllFields;
    std::vector<cl_command_properties_khr> list;
  };

  /// Captures the kernel's arguments as they are now.
  RecordedLaunch(CommandBuffer &buffer, Kernel &kernel, const NdRange &range, Properties properties)
      : ContextObject(kernel.context()), buffer_(buffer), kernel_(share(kernel)),
        properties_(std::move(properties)), setup_{kernel.arguments(), range} {}

  CommandBuffer &buffer() const { return buffer_; }
  Kernel &kernel() const { return *kernel_; }
  const Properties &properties() const { return properties_; }

private:
  friend class CommandBuffer; // Its lock guards the setup.

  CommandBuffer &buffer_;
  std::shared_ptr<Kernel> kernel_;
  Properties properties_;
  LaunchSetup setup_;
  std::size_t position_ = 0; ///< Among the buffer's commands.
};

} // namespace trefoil
