#include "compiler/host/host_enqueue.h"

#include "contract/device_enqueue.h"

namespace trefoil::compiler {
namespace {

/// A plain function that takes the launch's Geometry in place of `this`.
template <auto Method, typename... Parameters> void *plainFunction() {
  return reinterpret_cast<void *>(+[](const Geometry *launch, Parameters... arguments) {
    return (launch->children->*Method)(arguments...);
  });
}

} // namespace

void addEnqueueSymbols(llvm::StringMap<void *> &symbols) {
  using Launcher = ChildLauncher;
  symbols.insert({
      {"trefoil_enqueue_default_queue", plainFunction<&Launcher::defaultQueue>()},
      {"trefoil_enqueue_kernel", plainFunction<&Launcher::enqueueKernel, const ChildOrder &,
                                               const ChildRange &, const BlockCall &>()},
      {"trefoil_enqueue_marker", plainFunction<&Launcher::enqueueMarker, const ChildOrder &>()},
      {"trefoil_enqueue_describe_block",
       plainFunction<&Launcher::describeBlock, std::uint32_t, BlockQuery, const ChildRange *>()},
      {"trefoil_enqueue_create_event", plainFunction<&Launcher::createUserEvent>()},
      {"trefoil_enqueue_is_valid", plainFunction<&Launcher::isValid, ChildEvent>()},
      {"trefoil_enqueue_retain", plainFunction<&Launcher::retain, ChildEvent>()},
      {"trefoil_enqueue_release", plainFunction<&Launcher::release, ChildEvent>()},
      {"trefoil_enqueue_set_status",
       plainFunction<&Launcher::setStatus, ChildEvent, std::int32_t>()},
      {"trefoil_enqueue_capture_times",
       plainFunction<&Launcher::captureTimes, ChildEvent, std::uint64_t *>()},
  });
}

} // namespace trefoil::compiler
