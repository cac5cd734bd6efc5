// Just enough of OpenCL for the examples: shared handles, typed buffers, errors as exceptions.
#pragma once

#include <CL/cl.h>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace ocl {

/// Throws std::runtime_error unless `status` is CL_SUCCESS.
void check(cl_int status, std::string_view call);

template <class Handle> using Shared = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// A buffer or an image.
struct Memory {
  Shared<cl_mem> handle;
};

template <class T> struct Buffer : Memory {
  size_t size = 0;
};

/// The names of all devices of all platforms.
std::vector<std::string> deviceNames();

/// A device with a context and an in-order queue. Copies share them.
class Device {
public:
  /// The first device of the first platform whose name contains `platformName`, in any case.
  explicit Device(const std::string &platformName = "");

  std::string description() const;

  template <class T> Buffer<T> allocate(size_t size) const {
    return {createBuffer(size * sizeof(T), nullptr), size};
  }
  template <class T> Buffer<T> upload(const std::vector<T> &values) const {
    return {createBuffer(values.size() * sizeof(T), values.data()), values.size()};
  }
  template <class T> std::vector<T> download(const Buffer<T> &buffer) const {
    std::vector<T> values(buffer.size);
    read(buffer, values.data(), values.size() * sizeof(T));
    return values;
  }
  template <class T> void clear(const Buffer<T> &buffer) const {
    fill(buffer, 0, buffer.size * sizeof(T));
  }

  Memory uploadImage(cl_image_format format, size_t width, size_t height, const void *pixels) const;
  void read(const Memory &buffer, void *to, size_t bytes) const;
  void fill(const Memory &buffer, cl_uchar byte, size_t bytes) const;
  void finish() const;

  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  Shared<cl_context> context;
  Shared<cl_command_queue> queue;

private:
  Memory createBuffer(size_t bytes, const void *contents) const;
};

/// A kernel argument that asks for local memory.
struct LocalBytes {
  size_t bytes;
};

/// A global or local size. An empty local size leaves the choice to the driver.
using Range = std::initializer_list<long>;

class Program {
public:
  /// Builds `source`. A failure's message holds the build log.
  Program(const Device &device, const std::string &source, const std::string &options = "");

  /// Sets the arguments of the kernel `name` and enqueues it.
  void launch(const std::string &name, Range global, Range local, const auto &...arguments) const {
    enqueue(name, global, local, {describe(arguments)...});
  }

  cl_kernel kernel(const std::string &name) const;

  Device device;

private:
  struct Argument {
    size_t size;
    const void *value = nullptr;
    cl_mem memory = nullptr;
  };

  template <class T> static Argument describe(const T &value) {
    if constexpr (std::is_base_of_v<Memory, T>)
      return {.size = sizeof(cl_mem), .memory = value.handle.get()};
    else if constexpr (std::is_same_v<T, LocalBytes>)
      return {.size = value.bytes};
    else
      return {.size = sizeof(T), .value = &value};
  }

  void enqueue(const std::string &name, Range global, Range local,
               std::initializer_list<Argument> arguments) const;

  Shared<cl_program> program;
  mutable std::map<std::string, Shared<cl_kernel>> kernels;
};

} // namespace ocl
