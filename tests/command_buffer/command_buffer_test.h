#pragma once

#include "support/host_test.h"

#include <CL/cl_trefoil_command_buffer.h>

/// An extension function, with the parameters of its current revision.
#define KHR(name) (trefoil::test::findFunction<cl##name##KHR_t>("cl" #name "KHR"))

namespace trefoil::test {

template <typename Function> Function *findFunction(const char *name) {
  return reinterpret_cast<Function *>(
      clGetExtensionFunctionAddressForPlatform(ClTest::platform(), name));
}

inline cl_int releaseCommandBuffer(cl_command_buffer_khr buffer) {
  return KHR(ReleaseCommandBuffer)(buffer);
}

class CommandBufferTest : public HostTest {
public:
  using Commands = Handle<cl_command_buffer_khr, releaseCommandBuffer>;
  using SyncPoints = std::vector<cl_sync_point_khr>;

  static Commands newCommands(cl_command_queue queue = HostTest::queue(),
                              cl_command_buffer_flags_khr flags = 0) {
    const cl_command_buffer_properties_khr properties[] = {CL_COMMAND_BUFFER_FLAGS_KHR, flags, 0};
    return create<Commands>(KHR(CreateCommandBuffer), 1, &queue, properties);
  }

  /// Calls a clCommand function with the parameters that are its own.
  static cl_sync_point_khr record(auto function, cl_command_buffer_khr commands,
                                  const SyncPoints &after, const auto &...arguments) {
    cl_sync_point_khr point = 0;
    check(function(commands, nullptr, nullptr, arguments..., after.size(),
                   after.empty() ? nullptr : after.data(), &point, nullptr));
    return point;
  }

  static cl_sync_point_khr recordLaunch(cl_command_buffer_khr commands, cl_kernel kernel,
                                        const Range &range, const SyncPoints &after = {}) {
    return record(KHR(CommandNDRangeKernel), commands, after, kernel, range.global.dimensions,
                  range.offset.data(), range.global.data(), range.local.data());
  }

  static void finalize(cl_command_buffer_khr commands) {
    check(KHR(FinalizeCommandBuffer)(commands));
  }

  static Event replay(cl_command_buffer_khr commands, const Events &after = {}) {
    cl_event event = nullptr;
    check(KHR(EnqueueCommandBuffer)(0, nullptr, commands, after.size(),
                                    after.empty() ? nullptr : after.data(), &event));
    return Event(event);
  }

  /// `(global uint *v, uint digit)`: each element shows which launches ran, and in what order.
  static Kernel appendDigit() {
    static const Program program = buildProgram(R"(kernel void append(global uint *v, uint digit) {
      v[get_global_id(0)] = 10 * v[get_global_id(0)] + digit;
    })");
    return kernelNamed(program, "append");
  }
};

} // namespace trefoil::test
