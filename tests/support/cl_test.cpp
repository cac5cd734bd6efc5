#include "support/cl_test.h"

#include <fmt/format.h>

#include <stdexcept>

namespace trefoil::test {

void check(cl_int status, std::source_location where) {
  if (status != CL_SUCCESS)
    throw std::runtime_error(
        fmt::format("{}:{}: OpenCL error {}", where.file_name(), where.line(), status));
}

cl_platform_id ClTest::platform() {
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  return platform;
}

cl_device_id ClTest::device() {
  cl_device_id device = nullptr;
  check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
  return device;
}

cl_context ClTest::context() {
  static const auto context =
      create<Context>(clCreateContext, nullptr, 1, std::array{device()}.data(), nullptr, nullptr);
  return context;
}

cl_command_queue ClTest::queue() {
  static const auto queue =
      create<Queue>(clCreateCommandQueueWithProperties, context(), device(), nullptr);
  return queue;
}

Program ClTest::createProgram(std::string_view source) {
  const std::string terminated(source);
  const char *text = terminated.c_str();
  const size_t length = terminated.size();
  return create<Program>(clCreateProgramWithSource, context(), 1, &text, &length);
}

Program ClTest::buildProgram(std::string_view source, const std::string &options) {
  Program program = createProgram(source);
  if (cl_int status = clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr))
    throw std::runtime_error(fmt::format("clBuildProgram gave {}:\n{}", status, buildLog(program)));
  return program;
}

Kernel ClTest::build(std::string_view source, const std::string &options) {
  cl_kernel kernel = nullptr;
  check(clCreateKernelsInProgram(buildProgram(source, options), 1, &kernel, nullptr));
  return Kernel(kernel);
}

Kernel ClTest::kernelNamed(cl_program program, const std::string &name) {
  return create<Kernel>(clCreateKernel, program, name.c_str());
}

std::string ClTest::buildLog(cl_program program) {
  return infoText(clGetProgramBuildInfo, program, device(), CL_PROGRAM_BUILD_LOG);
}

std::string ClTest::buildFailure(std::string_view source, const std::string &options) {
  Program program = createProgram(source);
  cl_int status = clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr);
  if (status != CL_BUILD_PROGRAM_FAILURE)
    throw std::runtime_error(fmt::format("the build should have failed, but gave {}", status));
  return buildLog(program);
}

Memory ClTest::copyToDevice(const void *data, size_t bytes) {
  return create<Memory>(clCreateBuffer, context(), CL_MEM_COPY_HOST_PTR, bytes,
                        const_cast<void *>(data));
}

void ClTest::launchAndWait(cl_kernel kernel, const Range &range) {
  cl_event launch = nullptr;
  check(clEnqueueNDRangeKernel(queue(), kernel, range.global.dimensions, range.offset.data(),
                               range.global.data(), range.local.data(), 0, nullptr, &launch));
  const Event owner(launch);
  check(clWaitForEvents(1, &launch));
}

} // namespace trefoil::test
