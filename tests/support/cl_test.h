// A GoogleTest fixture that reaches the driver through the public API and the real loader.
//
//   using Vectorizer = trefoil::test::ClTest;
//   TEST_F(Vectorizer, NegativeValuesAreClamped) {
//     auto kernel = build("kernel void f(global int *v, int low) { ... }");
//     auto values = buffer<cl_int>({5, -1, 7, -3});
//     run(kernel, {.global = 4, .local = 2}, values, cl_int{0});
//     EXPECT_THAT(read(values), ElementsAre(5, 0, 7, 0));
//   }
//
// A helper that meets an OpenCL error throws, which fails the test with the cause.
#pragma once

#include <CL/cl.h>
#include <gmock/gmock.h>

#include <array>
#include <memory>
#include <source_location>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace trefoil::test {

/// Throws unless `status` is CL_SUCCESS.
void check(cl_int status, std::source_location where = std::source_location::current());

/// Shares one reference to an OpenCL object, and converts to the raw handle.
template <typename Raw, cl_int (*Release)(Raw)> class Handle {
public:
  Handle() = default;
  explicit Handle(Raw raw) {
    if (raw) object_.reset(raw, Release);
  }
  Raw get() const { return object_.get(); }
  operator Raw() const { return get(); }

private:
  std::shared_ptr<std::remove_pointer_t<Raw>> object_;
};

using Context = Handle<cl_context, clReleaseContext>;
using Queue = Handle<cl_command_queue, clReleaseCommandQueue>;
using Memory = Handle<cl_mem, clReleaseMemObject>;
using Sampler = Handle<cl_sampler, clReleaseSampler>;
using Program = Handle<cl_program, clReleaseProgram>;
using Kernel = Handle<cl_kernel, clReleaseKernel>;
using Event = Handle<cl_event, clReleaseEvent>;

/// Calls a function whose last parameter receives the error code, and owns the result:
/// `create<Sampler>(clCreateSampler, context(), CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST)`.
template <typename Owner> Owner create(auto function, const auto &...arguments) {
  cl_int status = CL_SUCCESS;
  Owner owner(function(arguments..., &status));
  check(status);
  return owner;
}

/// Reads a value of fixed size: `info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_VENDOR_ID)`.
template <typename T> T info(auto function, const auto &...arguments) {
  std::array<T, 1> value{};
  check(function(arguments..., sizeof value, value.data(), nullptr));
  return value[0];
}

/// Reads a string in the same way.
std::string infoText(auto function, const auto &...arguments) {
  size_t size = 0;
  check(function(arguments..., 0, nullptr, &size));
  std::string text(size, '\0');
  check(function(arguments..., size, text.data(), nullptr));
  text.pop_back();
  return text;
}

template <typename T> struct Buffer : Memory {
  size_t count = 0;
};

/// An argument for a `local` pointer.
struct Local {
  size_t bytes = 0;
};

/// `8`, `{8, 4}` or `{8, 4, 2}`. Left out, it is passed to OpenCL as null.
struct Extent {
  Extent() = default;
  Extent(size_t x) : sizes{x, 1, 1}, dimensions(1) {}
  Extent(size_t x, size_t y) : sizes{x, y, 1}, dimensions(2) {}
  Extent(size_t x, size_t y, size_t z) : sizes{x, y, z}, dimensions(3) {}
  const size_t *data() const { return dimensions ? sizes.data() : nullptr; }

  std::array<size_t, 3> sizes{};
  cl_uint dimensions = 0;
};

struct Range {
  Extent global, local, offset;
};

class ClTest : public ::testing::Test {
public:
  /// One device, context and in-order queue serve the whole process.
  static cl_platform_id platform();
  static cl_device_id device();
  static cl_context context();
  static cl_command_queue queue();

  /// A program that has not been built yet.
  static Program createProgram(std::string_view source);
  static Program buildProgram(std::string_view source, const std::string &options = "");
  /// Builds a source that holds exactly one kernel.
  static Kernel build(std::string_view source, const std::string &options = "");
  static Kernel kernelNamed(cl_program program, const std::string &name);
  static std::string buildLog(cl_program program);
  /// The log of a build that must end in CL_BUILD_PROGRAM_FAILURE.
  static std::string buildFailure(std::string_view source, const std::string &options = "");

  template <typename T> static Buffer<T> buffer(const std::vector<T> &values) {
    return {copyToDevice(values.data(), values.size() * sizeof(T)), values.size()};
  }
  template <typename T> static Buffer<T> zeros(size_t count) {
    return buffer(std::vector<T>(count));
  }
  template <typename T> static std::vector<T> read(const Buffer<T> &buffer) {
    std::vector<T> values(buffer.count);
    check(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, values.size() * sizeof(T), values.data(),
                              0, nullptr, nullptr));
    return values;
  }

  /// An argument is a Buffer, Memory, Sampler, Local, or a value of the parameter's exact size.
  template <typename T> static void setArgument(cl_kernel kernel, cl_uint index, const T &value) {
    if constexpr (std::is_same_v<T, Local>)
      check(clSetKernelArg(kernel, index, value.bytes, nullptr));
    else if constexpr (requires { value.get(); })
      setArgument(kernel, index, std::array{value.get()});
    else
      check(clSetKernelArg(kernel, index, sizeof(T), &value));
  }
  static void setArguments([[maybe_unused]] cl_kernel kernel, const auto &...arguments) {
    [[maybe_unused]] cl_uint index = 0;
    (setArgument(kernel, index++, arguments), ...);
  }

  /// Sets the arguments given, launches the kernel and waits until it has succeeded.
  static void run(cl_kernel kernel, const Range &range, const auto &...arguments) {
    setArguments(kernel, arguments...);
    launchAndWait(kernel, range);
  }

private:
  static Memory copyToDevice(const void *data, size_t bytes);
  static void launchAndWait(cl_kernel kernel, const Range &range);
};

} // namespace trefoil::test
