#include "core/program/trap_watch.h"

#include "core/failure_report.h"
#include "core/queue/event.h"
#include "core/settings.h"

#include <cstdio>

namespace trefoil {
namespace {

class WatchedWork final : public runtime::Work {
public:
  WatchedWork(Context &context, std::string_view name, Dispatch dispatch,
              runtime::ArgumentBlock arguments)
      : context_(share(context)), name_(name) {
    dispatch.geometry.trap = &trap_;
    kernel_ = runtime::makeKernelWork(dispatch, std::move(arguments), scheduler().seats());
    describeUnitsAs(*kernel_);
    isRepeatable = false;
  }

  void run(std::uint64_t first, std::uint64_t end, unsigned seat) noexcept override {
    kernel_->run(first, end, seat);
  }

  bool nextStage() noexcept override {
    try {
      requireNoTrap(trap_, name_);
    } catch (...) {
      status = reportFailure("clEnqueueNDRangeKernel", context_->errorListener());
    }
    return false;
  }

private:
  std::shared_ptr<Context> context_;
  std::string name_;
  Trap trap_;
  std::unique_ptr<Work> kernel_;
};

} // namespace

void requireNoTrap(const Trap &trap, std::string_view kernel) {
  if (!trap.hasHappened) return;
  const auto [x, y, z] = trap.globalId;
  const std::string message =
      fmt::format("work-item ({}, {}, {}) of kernel {} reached a trap{}", x, y, z, kernel,
                  trap.line ? fmt::format(" in line {}", trap.line) : "");
  if (!settings().log) std::fprintf(stderr, "Trefoil: %s\n", message.c_str());
  fail(CL_OUT_OF_RESOURCES, "{}", message);
}

std::unique_ptr<runtime::Work> makeWatchedWork(Context &context, std::string_view kernel,
                                               const Dispatch &dispatch,
                                               runtime::ArgumentBlock arguments) {
  return std::make_unique<WatchedWork>(context, kernel, dispatch, std::move(arguments));
}

} // namespace trefoil
