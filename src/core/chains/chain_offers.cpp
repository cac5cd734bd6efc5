#include "core/chains/chain_offers.h"

#include "core/settings.h"
#include "runtime/storage.h"

namespace trefoil {
namespace {

constexpr std::uint64_t kFewestBytes = 512 << 10;
static_assert(kFewestBytes <= runtime::Storage::kSmallestMapped,
              "a command whose buffers may lack pages must be offered, which provides them");
/// Looking for a chain takes a few microseconds.
constexpr std::uint64_t kShortestNanoseconds = 30'000;
/// Memory gives a thread some bytes in each nanosecond, so slower work hardly waits for it.
constexpr std::uint64_t kMostNanosecondsPerByte = 2;
constexpr std::uint64_t kClearedBytesPerNanosecond = 8;

std::string_view whyNotOffered(const ChainCommand &command) {
  // Such work is more than its groups.
  if (command.kernel && command.dispatch.mayTrap)
    return "may trap or fail an assertion; build it without those";
  if (command.kernel && command.kernel->signature().enqueuesKernels) return "enqueues kernels";
  std::uint64_t bytes = 0;
  for (const Operand &operand : command.operands)
    if (operand.bytes != MemoryExtent::kUnknown) bytes += operand.bytes;
  if (fusionSetting() == Fusion::Always) return {};
  if (command.expectedNanoseconds < kShortestNanoseconds) return "is too brief to gain";
  if (command.expectedNanoseconds / kMostNanosecondsPerByte > bytes)
    return "spends its time on arithmetic, and would gain little";
  return {};
}

} // namespace

Fusion fusionSetting() {
  // The checks, the debugger and the profile all speak of the application's own kernels.
  static const Fusion fusion = [] {
    const CompilerSettings &all = settings().compiler;
    return all.check || all.debug || !all.profileDirectory.empty() ? Fusion::Off : all.fusion;
  }();
  return fusion;
}

bool isLargeEnoughForChains(std::uint64_t bytes) {
  const Fusion fusion = fusionSetting();
  return fusion == Fusion::Always || (fusion != Fusion::Off && bytes >= kFewestBytes);
}

bool makesTemporary(const ChainCommand &command) {
  return command.newBytes >= runtime::Storage::kSmallestMapped || fusionSetting() == Fusion::Always;
}

void offerForChains(runtime::Work &work, ChainCommand command) {
  command.expectedNanoseconds =
      work.expectedNanoseconds() + command.newBytes / kClearedBytesPerNanosecond;
  command.refusal = whyNotOffered(command);
  const bool gains = command.refusal.empty();
  if (!gains) withdrawOffer(command);
  if (gains || settings().compiler.explain)
    work.chainCommand = std::make_shared<const ChainCommand>(std::move(command));
}

bool isOffered(const runtime::Work &work) {
  return work.chainCommand && work.chainCommand->refusal.empty();
}

void withdrawOffer(const ChainCommand &command) noexcept {
  for (const Operand &operand : command.operands)
    if (operand.buffer) operand.buffer->providePages(/*overwrites=*/false);
}

void provideOperands(const ChainCommand &command) noexcept {
  for (const Operand &operand : command.operands)
    if (operand.buffer)
      operand.buffer->providePages(/*overwrites=*/operand.argument == 0 &&
                                   command.transferBytes == operand.bytes);
}

} // namespace trefoil
