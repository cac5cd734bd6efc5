#include "api/entry.h"
#include "api/reply.h"
#include "core/program/program.h"

using namespace trefoil;

namespace {

std::vector<size_t> binarySizes(const Program &program) {
  std::vector<size_t> sizes;
  for (const auto &device : program.devices()) {
    const Program::Code code = program.buildFor(*device).code;
    sizes.push_back(code ? code->binary().size() : 0);
  }
  return sizes;
}

/// Unlike any other query, this one gets an array of the places to write to.
void replyWithBinaries(const Program &program, Reply reply) {
  if (!reply.announce(program.devices().size() * sizeof(std::byte *))) return;
  auto *const *destination = static_cast<std::byte **>(reply.destination);
  for (const auto &device : program.devices()) {
    const Program::Code code = program.buildFor(*device).code;
    if (code && *destination) std::ranges::copy(code->binary(), *destination);
    ++destination;
  }
}

std::string kernelNames(const Program::KernelSource &source) {
  std::string names;
  for (const std::string_view name : source.kernelNames())
    names.append(names.empty() ? "" : ";").append(name);
  return names;
}

void describe(Program &program, cl_program_info param, Reply reply) {
  using KernelSource = Program::KernelSource;
  switch (param) {
  case CL_PROGRAM_REFERENCE_COUNT: return reply.with<cl_uint>(program.referenceCount());
  case CL_PROGRAM_CONTEXT: return reply.with<cl_context>(program.context().handle());
  case CL_PROGRAM_NUM_DEVICES: return reply.with<cl_uint>(program.devices().size());
  case CL_PROGRAM_DEVICES: return reply.withList<cl_device_id>(handlesOf(program.devices()));
  case CL_PROGRAM_SOURCE: return reply.withText(program.source().value_or(""));
  case CL_PROGRAM_IL: return reply.withList<std::byte>(program.il());
  case CL_PROGRAM_BINARY_SIZES: return reply.withList<size_t>(binarySizes(program));
  case CL_PROGRAM_BINARIES: return replyWithBinaries(program, reply);
  case CL_PROGRAM_NUM_KERNELS:
    return reply.with<size_t>(KernelSource(program).kernelNames().size());
  case CL_PROGRAM_KERNEL_NAMES: return reply.withText(kernelNames(KernelSource(program)));
  case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
  case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
    program.requireExecutable();
    return reply.with<cl_bool>(CL_FALSE);
  default: failUnknownQuery(param);
  }
}

cl_program_binary_type binaryType(const Program::Code &code) {
  if (!code) return CL_PROGRAM_BINARY_TYPE_NONE;
  if (code->kind() == ProgramKind::Object) return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  return code->kind() == ProgramKind::Library ? CL_PROGRAM_BINARY_TYPE_LIBRARY
                                              : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

void describe(const Program::Build &build, cl_program_build_info param, Reply reply) {
  switch (param) {
  case CL_PROGRAM_BUILD_STATUS: return reply.with<cl_build_status>(build.status);
  case CL_PROGRAM_BUILD_OPTIONS: return reply.withText(build.options);
  case CL_PROGRAM_BUILD_LOG: return reply.withText(build.log);
  case CL_PROGRAM_BINARY_TYPE: return reply.with<cl_program_binary_type>(binaryType(build.code));
  case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
    return reply.with<size_t>(build.isExecutable() ? build.code->globalVariableBytes() : 0);
  default: failUnknownQuery(param);
  }
}

} // namespace

cl_int clGetProgramInfo(cl_program program, cl_program_info param, size_t capacity, void *value,
                        size_t *size) {
  return apiCall(__func__, program,
                 [&] { describe(unwrap<Program>(program), param, {capacity, value, size}); });
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info param,
                             size_t capacity, void *value, size_t *size) {
  return apiCall(__func__, program, [&] {
    describe(unwrap<Program>(program).buildFor(unwrap<Device>(device)), param,
             {capacity, value, size});
  });
}
