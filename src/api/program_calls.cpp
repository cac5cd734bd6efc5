#include "core/program/program.h"
#include "core/program/spirv_programs.h"

#include "api/entry.h"
#include "core/callbacks.h"

using namespace trefoil;

namespace {

using BuildCallback = void(CL_CALLBACK *)(cl_program, void *);

Devices devicesOr(const Devices &all, cl_uint count, const cl_device_id *handles) {
  const auto listed = optionalList(handles, count, "device_list");
  return listed.empty() ? all : unwrapDevices(listed);
}

void requireDevices(const Context &context, const Devices &devices) {
  for (const auto &device : devices)
    context.requireDevice(*device);
}

/// Builds run on the calling thread, so the callback comes before the call returns.
void concludeBuild(const std::optional<Error> &failure, Program &program, BuildCallback callback,
                   void *userData) {
  if (callback)
    CallbackScope::runOrPostpone([built = share(program), callback, userData] {
      const CallbackScope scope;
      callback(built->handle(), userData);
    });
  if (failure) throw Error(*failure);
}

Program &unwrapInput(const Context &context, cl_program handle) {
  auto &input = unwrap<Program>(handle);
  require(&input.context() == &context, CL_INVALID_CONTEXT,
          "the input program {} belongs to another context", static_cast<const void *>(handle));
  return input;
}

std::vector<EmbeddedHeader> readHeaders(const Program &program, cl_uint count,
                                        const cl_program *programs, const char **names) {
  if (!program.il().empty()) return {}; // The specification says to ignore them.
  optionalList(programs, count, "input_headers");
  optionalList(names, count, "header_include_names");
  std::vector<EmbeddedHeader> headers;
  for (cl_uint index = 0; index < count; ++index) {
    const auto &source = unwrapInput(program.context(), programs[index]).source();
    require(source.has_value(), CL_INVALID_OPERATION, "input header {} has no source", index);
    requirePointer(names[index], "an include name");
    headers.push_back({names[index], *source});
  }
  return headers;
}

/// Loads every binary, so that each has its status, and then fails for the last bad one.
std::vector<Program::Code> loadBinaries(std::size_t count, const size_t *lengths,
                                        const unsigned char **binaries, cl_int *statuses) {
  std::vector<Program::Code> codes;
  std::optional<Error> failure;
  for (std::size_t index = 0; index < count; ++index) {
    cl_int status = CL_SUCCESS;
    try {
      require(binaries[index] && lengths[index] > 0, CL_INVALID_VALUE, "binary {} is null or empty",
              index);
      const auto binary = std::as_bytes(std::span(binaries[index], lengths[index]));
      const auto same = std::ranges::find_if(
          codes, [&](const auto &code) { return std::ranges::equal(code->binary(), binary); });
      codes.push_back(same == codes.end() ? Program::load(binary) : *same);
    } catch (const Error &error) {
      status = error.code();
      failure = error;
    }
    if (statuses) statuses[index] = status;
  }
  if (failure) throw Error(*failure);
  return codes;
}

} // namespace

cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *status) {
  return apiCall(__func__, handle, status, [&] {
    auto &context = unwrap<Context>(handle);
    requiredList(strings, count, "strings");
    std::string source;
    for (cl_uint index = 0; index < count; ++index) {
      require(strings[index] != nullptr, CL_INVALID_VALUE, "strings[{}] is null", index);
      // Many programs count a string's terminator in its length.
      const size_t limit = lengths && lengths[index] > 0 ? lengths[index] : PTRDIFF_MAX;
      source.append(strings[index], strnlen(strings[index], limit));
    }
    return create<Program>(context, std::move(source));
  });
}

cl_program clCreateProgramWithIL(cl_context handle, const void *il, size_t bytes, cl_int *status) {
  return apiCall(__func__, handle, status, [&] {
    auto &context = unwrap<Context>(handle);
    require(offersSpirv(), CL_INVALID_OPERATION, "the device does not read SPIR-V: {}",
            spirvPrograms().problem);
    require(il && bytes > 0, CL_INVALID_VALUE, "il is null or empty");
    return create<Program>(context, std::span(static_cast<const std::byte *>(il), bytes));
  });
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint count, const cl_device_id *listed,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *status) {
  return apiCall(__func__, handle, status, [&] {
    auto &context = unwrap<Context>(handle);
    Devices devices = unwrapDevices(requiredList(listed, count, "device_list"));
    requireDevices(context, devices);
    requirePointer(lengths, "lengths");
    requirePointer(static_cast<const void *>(binaries), "binaries");
    return create<Program>(context, std::move(devices),
                           loadBinaries(count, lengths, binaries, statuses));
  });
}

cl_program clCreateProgramWithBuiltInKernels(cl_context handle, cl_uint count,
                                             const cl_device_id *listed, const char * /*names*/,
                                             cl_int *status) {
  return apiCall(__func__, handle, status, [&]() -> cl_program {
    const auto &context = unwrap<Context>(handle);
    requireDevices(context, unwrapDevices(requiredList(listed, count, "device_list")));
    fail(CL_INVALID_VALUE, "the device has no built-in kernels");
  });
}

cl_int clRetainProgram(cl_program program) { return retainHandle<Program>(__func__, program); }
cl_int clReleaseProgram(cl_program program) { return releaseHandle<Program>(__func__, program); }

cl_int clSetProgramReleaseCallback(cl_program program, BuildCallback /*callback*/,
                                   void * /*userData*/) {
  return apiCall(__func__, program, [&] {
    unwrap<Program>(program);
    fail(CL_INVALID_OPERATION, "the device runs no destructors of program-scope variables");
  });
}

cl_int clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t bytes,
                                          const void *value) {
  return apiCall(__func__, handle, [&] {
    auto &program = unwrap<Program>(handle);
    require(!program.il().empty(), CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
    requirePointer(value, "spec_value");
    program.specialize(id, {static_cast<const std::byte *>(value), bytes});
  });
}

cl_int clBuildProgram(cl_program handle, cl_uint count, const cl_device_id *listed,
                      const char *options, BuildCallback callback, void *userData) {
  return apiCall(__func__, handle, [&] {
    auto &program = unwrap<Program>(handle);
    const Devices devices = devicesOr(program.devices(), count, listed);
    requireCallbackForUserData(callback, userData);
    concludeBuild(program.build(devices, options), program, callback, userData);
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint count, const cl_device_id *listed,
                        const char *options, cl_uint headerCount, const cl_program *headerPrograms,
                        const char **headerNames, BuildCallback callback, void *userData) {
  return apiCall(__func__, handle, [&] {
    auto &program = unwrap<Program>(handle);
    const Devices devices = devicesOr(program.devices(), count, listed);
    const auto headers = readHeaders(program, headerCount, headerPrograms, headerNames);
    requireCallbackForUserData(callback, userData);
    concludeBuild(program.compile(devices, options ? options : "", headers), program, callback,
                  userData);
  });
}

cl_program clLinkProgram(cl_context handle, cl_uint count, const cl_device_id *listed,
                         const char *options, cl_uint inputCount, const cl_program *inputHandles,
                         BuildCallback callback, void *userData, cl_int *status) {
  cl_program linked = nullptr; // A link that fails still gives a program, which holds the log.
  const cl_int code = apiCall(__func__, handle, [&] {
    auto &context = unwrap<Context>(handle);
    const Devices devices = devicesOr(context.devices(), count, listed);
    requireDevices(context, devices);
    requireCallbackForUserData(callback, userData);
    std::vector<Program *> inputs;
    for (cl_program input : requiredList(inputHandles, inputCount, "input_programs"))
      inputs.push_back(&unwrapInput(context, input));

    const auto program = std::make_shared<Program>(context, devices, std::vector<Program::Code>());
    const std::optional<Error> failure = program->link(inputs, options ? options : "");
    if (failure && failure->code() == CL_INVALID_LINKER_OPTIONS) throw Error(*failure);
    linked = program->publish();
    concludeBuild(failure, *program, callback, userData);
  });
  if (status) *status = code;
  return linked;
}
