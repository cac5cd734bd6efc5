#pragma once

#include "core/memory.h"
#include "core/program.h"
#include "runtime/work.h"

namespace trefoil {

/// An index space. Unused dimensions have size 1 and offset 0.
struct NdRange {
  unsigned dimensions = 1;
  Size3 globalSize{1, 1, 1};
  Size3 globalOffset{0, 0, 0};
  std::optional<Size3> localSize;
};

/// A kernel and its arguments. As the specification allows, setting them is not thread-safe.
class Kernel : public ContextObject<cl_kernel, ObjectKind::Kernel, CL_INVALID_KERNEL> {
public:
  static constexpr std::string_view kName = "kernel";

  /// Whether every executable of the program has the kernel, with the same parameters.
  static bool isDefinedAlike(const Program::KernelSource &source, std::string_view name);

  /// Fails with CL_INVALID_KERNEL_NAME or CL_INVALID_KERNEL_DEFINITION.
  Kernel(const Program::KernelSource &source, std::string_view name);
  Kernel(const Kernel &other);

  Program &program() const { return source_.program(); }
  const KernelSignature &signature() const { return *signature_; }
  /// Fails with CL_INVALID_ARG_INDEX.
  const ArgumentSignature &parameter(cl_uint index) const;
  bool describesArguments() const { return source_.describesArguments(); }
  /// Declared variables and arguments together.
  std::uint64_t localBytes() const;

  /// `value` is what the argument's slot holds: the bytes of a value, or a sampler's bits.
  void setValue(cl_uint index, const void *value);
  /// A buffer, an image or null. The kernel does not keep it alive.
  void setMemory(cl_uint index, Memory *memory);
  void setLocalBytes(cl_uint index, std::uint64_t bytes);

  /// Captures the arguments, and generates code if none fits. Null for an empty range.
  std::unique_ptr<runtime::Work> launch(const Device &device, const NdRange &range) const;

private:
  struct Argument {
    bool isSet = false;
    std::optional<std::weak_ptr<Object>> memory;
    std::uint64_t localBytes = 0;
  };

  const std::shared_ptr<CompiledKernel> &codeFor(const Device &device) const;

  Program::KernelSource source_;
  std::vector<std::shared_ptr<CompiledKernel>> code_; ///< By the device's position in the program.
  const KernelSignature *signature_ = nullptr;
  std::vector<Argument> arguments_;
  std::vector<std::byte> values_; ///< An argument block that lacks its addresses.
};

} // namespace trefoil
