#include "core/kernel.h"

#include "api/memory.h"
#include "api/reply.h"
#include "contract/capabilities.h"
#include "core/sampler.h"

using namespace trefoil;

namespace {

struct ImageType {
  cl_mem_object_type type;
  std::string_view name;
};

constexpr ImageType kImageTypes[] = {{CL_MEM_OBJECT_IMAGE1D, "image1d_t"},
                                     {CL_MEM_OBJECT_IMAGE1D_BUFFER, "image1d_buffer_t"},
                                     {CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t"},
                                     {CL_MEM_OBJECT_IMAGE2D, "image2d_t"},
                                     {CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t"},
                                     {CL_MEM_OBJECT_IMAGE3D, "image3d_t"}};

/// One call of clSetKernelArg.
class ArgumentSetter {
public:
  ArgumentSetter(Kernel &kernel, cl_uint index, size_t bytes, const void *value)
      : kernel_(kernel), parameter_(kernel.parameter(index)), index_(index), bytes_(bytes),
        value_(value) {}

  void set() const {
    switch (parameter_.kind) {
    case ArgumentKind::Value: return setValue();
    case ArgumentKind::GlobalPointer:
    case ArgumentKind::ConstantPointer: return setBuffer();
    case ArgumentKind::LocalPointer: return setLocal();
    case ArgumentKind::Image: return setImage();
    case ArgumentKind::Sampler: return setSampler();
    case ArgumentKind::Pipe:
    case ArgumentKind::DeviceQueue: return;
    }
  }

private:
  void expect(bool condition, cl_int code, std::string_view demand) const {
    require(condition, code, "argument {} of kernel {} ({} {}) {}", index_,
            kernel_.signature().name, parameter_.typeName, parameter_.name, demand);
  }

  void expectSize(size_t expected) const {
    if (bytes_ != expected)
      expect(false, CL_INVALID_ARG_SIZE,
             fmt::format("takes {} bytes, but arg_size is {}", expected, bytes_));
  }

  void expectSameContext(const Context &context) const {
    expect(&context == &kernel_.context(), CL_INVALID_CONTEXT,
           "is given an object of another context");
  }

  /// A parameter whose type is a typedef takes any image.
  void expectImageType(cl_mem_object_type type) const {
    const auto *declared = std::ranges::find(kImageTypes, parameter_.typeName, &ImageType::name);
    if (declared != std::end(kImageTypes) && declared->type != type)
      expect(false, CL_INVALID_MEM_OBJECT,
             fmt::format("is given an {}",
                         std::ranges::find(kImageTypes, type, &ImageType::type)->name));
  }

  template <typename Handle> Handle readHandle() const {
    Handle handle = nullptr;
    expectSize(sizeof(Handle));
    if (value_) std::memcpy(static_cast<void *>(&handle), value_, sizeof(Handle));
    return handle;
  }

  void setValue() const {
    expect(value_ != nullptr, CL_INVALID_ARG_VALUE, "needs a value, but arg_value is null");
    expectSize(parameter_.size);
    kernel_.setValue(index_, value_);
  }

  void setBuffer() const {
    auto *const handle = readHandle<cl_mem>();
    Memory *buffer = tryUnwrap<Memory>(handle);
    expect(!handle || (buffer && buffer->isBuffer()), CL_INVALID_MEM_OBJECT,
           "needs null or a buffer");
    if (buffer) expectSameContext(buffer->context());
    kernel_.setMemory(index_, buffer);
  }

  void setLocal() const {
    expect(value_ == nullptr, CL_INVALID_ARG_VALUE, "is local, so arg_value must be null");
    expect(bytes_ > 0, CL_INVALID_ARG_SIZE, "is local, so arg_size must not be 0");
    kernel_.setLocalBytes(index_, bytes_);
  }

  void setImage() const {
    Memory *image = tryUnwrap<Memory>(readHandle<cl_mem>());
    expect(image && !image->isBuffer(), CL_INVALID_MEM_OBJECT, "needs an image");
    expectSameContext(image->context());
    if (parameter_.access != AccessQualifier::WriteOnly)
      expect(!(image->flags() & CL_MEM_WRITE_ONLY), CL_INVALID_ARG_VALUE,
             "is read, but the image is CL_MEM_WRITE_ONLY");
    if (parameter_.access != AccessQualifier::ReadOnly)
      expect(!(image->flags() & CL_MEM_READ_ONLY), CL_INVALID_ARG_VALUE,
             "is written, but the image is CL_MEM_READ_ONLY");
    expectImageType(image->description().type);
    kernel_.setMemory(index_, image);
  }

  void setSampler() const {
    const Sampler *sampler = tryUnwrap<Sampler>(readHandle<cl_sampler>());
    expect(sampler != nullptr, CL_INVALID_SAMPLER, "needs a sampler");
    expectSameContext(sampler->context());
    const std::uint32_t bits = sampler->bits();
    kernel_.setValue(index_, &bits);
  }

  Kernel &kernel_;
  const ArgumentSignature &parameter_;
  cl_uint index_;
  size_t bytes_;
  const void *value_;
};

void describe(const Kernel &kernel, cl_kernel_info param, Reply reply) {
  switch (param) {
  case CL_KERNEL_FUNCTION_NAME: return reply.withText(kernel.signature().name);
  case CL_KERNEL_NUM_ARGS: return reply.with<cl_uint>(kernel.signature().arguments.size());
  case CL_KERNEL_REFERENCE_COUNT: return reply.with<cl_uint>(kernel.referenceCount());
  case CL_KERNEL_CONTEXT: return reply.with<cl_context>(kernel.context().handle());
  case CL_KERNEL_PROGRAM: return reply.with<cl_program>(kernel.program().handle());
  case CL_KERNEL_ATTRIBUTES:
    return reply.withText(kernel.program().source() ? kernel.signature().attributes : "");
  default: failUnknownQuery(param);
  }
}

void describeGroups(const Kernel &kernel, cl_kernel_work_group_info param, Reply reply) {
  const std::optional<Size3> &required = kernel.signature().requiredLocalSize;
  switch (param) {
  case CL_KERNEL_WORK_GROUP_SIZE:
    return reply.with<size_t>(required ? std::min(volume(*required), kMaxWorkGroupSize)
                                       : kMaxWorkGroupSize);
  case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
    return reply.with<std::array<size_t, 3>>(required.value_or(Size3{}));
  case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    return reply.with<size_t>(Device::preferredGroupMultiple());
  case CL_KERNEL_LOCAL_MEM_SIZE: return reply.with<cl_ulong>(kernel.localBytes());
  case CL_KERNEL_PRIVATE_MEM_SIZE: return reply.with<cl_ulong>(kernel.signature().privateBytes);
  case CL_KERNEL_GLOBAL_WORK_SIZE:
    fail(CL_INVALID_VALUE, "only built-in kernels and custom devices have a global work size");
  default: failUnknownQuery(param);
  }
}

cl_kernel_arg_address_qualifier addressQualifier(ArgumentKind kind) {
  switch (kind) {
  case ArgumentKind::GlobalPointer:
  case ArgumentKind::Image: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
  case ArgumentKind::ConstantPointer: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
  case ArgumentKind::LocalPointer: return CL_KERNEL_ARG_ADDRESS_LOCAL;
  default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_access_qualifier accessQualifier(AccessQualifier access) {
  switch (access) {
  case AccessQualifier::ReadOnly: return CL_KERNEL_ARG_ACCESS_READ_ONLY;
  case AccessQualifier::WriteOnly: return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
  case AccessQualifier::ReadWrite: return CL_KERNEL_ARG_ACCESS_READ_WRITE;
  default: return CL_KERNEL_ARG_ACCESS_NONE;
  }
}

void describe(const ArgumentSignature &argument, cl_kernel_arg_info param, Reply reply) {
  switch (param) {
  case CL_KERNEL_ARG_NAME: return reply.withText(argument.name);
  case CL_KERNEL_ARG_TYPE_NAME: return reply.withText(argument.typeName);
  case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
    return reply.with<cl_kernel_arg_address_qualifier>(addressQualifier(argument.kind));
  case CL_KERNEL_ARG_ACCESS_QUALIFIER:
    return reply.with<cl_kernel_arg_access_qualifier>(accessQualifier(argument.access));
  case CL_KERNEL_ARG_TYPE_QUALIFIER:
    return reply.with<cl_kernel_arg_type_qualifier>(
        (argument.isConst ? CL_KERNEL_ARG_TYPE_CONST : 0) |
        (argument.isRestrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
        (argument.isVolatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0));
  default: failUnknownQuery(param);
  }
}

} // namespace

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status) {
  return apiCall(__func__, program, status, [&] {
    const Program::KernelSource source(unwrap<Program>(program));
    requirePointer(name, "kernel_name");
    return create<Kernel>(source, name);
  });
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel *handles,
                                cl_uint *count) {
  return apiCall(__func__, program, [&] {
    const Program::KernelSource source(unwrap<Program>(program));
    std::vector<std::shared_ptr<Kernel>> kernels;
    for (const auto &code : source.anyExecutable().kernels())
      if (Kernel::isDefinedAlike(source, code->signature().name))
        kernels.push_back(std::make_shared<Kernel>(source, code->signature().name));
    require(!handles || capacity >= kernels.size(), CL_INVALID_VALUE,
            "num_kernels is {}, but the program has {} kernels", capacity, kernels.size());
    if (handles) std::ranges::transform(kernels, handles, &Kernel::publish);
    if (count) *count = kernels.size();
  });
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int *status) {
  return apiCall(__func__, kernel, status, [&] { return create<Kernel>(unwrap<Kernel>(kernel)); });
}

cl_int clRetainKernel(cl_kernel kernel) { return retainHandle<Kernel>(__func__, kernel); }
cl_int clReleaseKernel(cl_kernel kernel) { return releaseHandle<Kernel>(__func__, kernel); }

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void *value) {
  return apiCall(__func__, kernel,
                 [&] { ArgumentSetter(unwrap<Kernel>(kernel), index, bytes, value).set(); });
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info param, size_t capacity, void *value,
                       size_t *size) {
  return apiCall(__func__, kernel,
                 [&] { describe(unwrap<Kernel>(kernel), param, {capacity, value, size}); });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device,
                                cl_kernel_work_group_info param, size_t capacity, void *value,
                                size_t *size) {
  return apiCall(__func__, handle, [&] {
    const auto &kernel = unwrap<Kernel>(handle);
    const Devices &devices = kernel.program().devices();
    require(device ? findDevice(devices, unwrap<Device>(device)).has_value() : devices.size() == 1,
            CL_INVALID_DEVICE, "device must name one of the kernel's {} devices", devices.size());
    describeGroups(kernel, param, {capacity, value, size});
  });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info param,
                          size_t capacity, void *value, size_t *size) {
  return apiCall(__func__, handle, [&] {
    const auto &kernel = unwrap<Kernel>(handle);
    const ArgumentSignature &parameter = kernel.parameter(index);
    require(kernel.describesArguments(), CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            "the program was built without -cl-kernel-arg-info");
    describe(parameter, param, {capacity, value, size});
  });
}
