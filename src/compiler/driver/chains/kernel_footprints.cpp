#include "compiler/driver/chains/kernel_footprints.h"

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// A longer kernel spends its time on arithmetic.
constexpr uint64_t kMostInstructions = 6000;
/// Launches must have run for several times as long as it takes to find their model.
constexpr uint64_t kNanosecondsPerInstruction = 40'000, kFewestNanoseconds = 20'000'000;
constexpr size_t kRememberedPins = 32, kRememberedFootprints = 8;
/// Enough for the shape of a tensor. A larger buffer is data.
constexpr uint64_t kLargestPinnedBytes = 256;

AccessModel modelOf(const CodeFactory &factory, const KernelTraits &traits, ArrayRef<Pin> pins) {
  if (traits.isDebugged) return {.obstacle = "was built for debugging"};
  if (traits.isHuge || traits.size > kMostInstructions) return {.obstacle = "is too long"};
  try {
    return factory.findModel(pins);
  } catch (const CompileError &error) {
    return {.obstacle = std::string("could not be analysed: ") + error.what()};
  }
}

} // namespace

/// One model. The compile queue's mutex guards what does not wait for `isReady`.
struct KernelFootprints::Known {
  struct Launch {
    std::vector<int64_t> arguments; ///< Those that the model reads.
    LaunchRange range;
    std::shared_ptr<const Footprint> footprint;
  };

  bool ready() const { return isReady.load(std::memory_order_acquire); }

  void settle(AccessModel found) {
    model = std::move(found);
    argumentTerms.clear();
    for (const Term &term : model.terms)
      if (term.operation == Term::Argument) argumentTerms.push_back(&term);
    isReady.store(true, std::memory_order_release);
  }

  /// Whether the launches so far have earned the price. Those of a burst are only expected to take
  /// their time, and a compile would delay their first result. So the time must also have passed,
  /// unless one launch is worth it, as one that makes a large temporary is.
  bool earn(uint64_t nanoseconds, uint64_t price) {
    const auto now = std::chrono::steady_clock::now();
    if (expectedNanoseconds == 0) firstExpected = now;
    expectedNanoseconds += nanoseconds;
    return expectedNanoseconds >= price &&
           (nanoseconds >= price || now - firstExpected >= std::chrono::nanoseconds(price));
  }

  std::atomic<bool> isReady = false;
  AccessModel model;
  std::vector<const Term *> argumentTerms;

  uint64_t expectedNanoseconds = 0;
  std::chrono::steady_clock::time_point firstExpected;
  std::shared_ptr<CompileJob> job;
  std::vector<Launch> latest;
};

LaunchRange rangeOf(const LaunchFacts &launch) {
  return {launch.request.dimensions, launch.request.globalSize, launch.request.globalOffset,
          launch.localSize().value_or(Size3{1, 1, 1})};
}

std::vector<Pin> pinsOf(const AccessModel &model, const KernelSignature &signature,
                        std::span<const std::byte> arguments, std::span<const Operand> operands) {
  std::vector<Pin> pins;
  for (const uint32_t index : model.pinnable) {
    const ArgumentSignature &parameter = signature.arguments[index];
    std::span bytes = arguments.subspan(parameter.offset, parameter.size);
    if (parameter.kind != ArgumentKind::Value) {
      const auto operand = std::ranges::find(operands, index, &Operand::argument);
      if (parameter.kind == ArgumentKind::Image || operand == operands.end() ||
          operand->bytes > kLargestPinnedBytes)
        return {};
      bytes = std::span(operand->begin, operand->bytes).subspan(operand->offset);
    }
    pins.push_back(
        {index, std::string(reinterpret_cast<const char *>(bytes.data()), bytes.size())});
  }
  return pins;
}

KernelFootprints &KernelFootprints::of(const ChainCommand &launch) {
  return static_cast<ChainableKernel &>(*launch.kernel).footprints();
}

KernelFootprints::KernelFootprints(const CodeFactory &factory, const VariantTable &table)
    : factory(factory), table(table), general(std::make_shared<Known>()), pinned(kRememberedPins) {}

void KernelFootprints::expect(uint64_t nanoseconds) {
  expect(general, {}, nanoseconds, /*isUrgent=*/false);
}

bool KernelFootprints::expect(const std::shared_ptr<Known> &known, ArrayRef<Pin> pins,
                              uint64_t nanoseconds, bool isUrgent) const {
  if (known->ready()) return true;
  const bool waits = factory.toolchain.settings.fusion == Fusion::Always;
  CompileQueue &queue = CompileQueue::instance();
  CompileQueue::Lock lock = queue.lock();
  const bool isDue = known->earn(nanoseconds, kFewestNanoseconds + kNanosecondsPerInstruction *
                                                                       table.traits()->size);
  // A job that has ended without a model has lacked memory, or was the parent's before a fork.
  if (!known->ready() && (!known->job || known->job->hasEnded()) && (waits || isDue)) {
    known->expectedNanoseconds = 0;
    known->job = table.makeJob([this, pins = pins.vec(), weak = std::weak_ptr(known)] {
      if (const std::shared_ptr<Known> known = weak.lock())
        known->settle(modelOf(factory, *table.traits(), pins));
    });
    queue.submit(known->job, Urgency::Fallback);
  }
  if (known->job && waits)
    queue.finish(lock, std::shared_ptr(known->job));
  else if (known->job && isUrgent)
    queue.submitFirst(known->job);
  return known->job != nullptr;
}

bool KernelFootprints::hasNoObstacle() const {
  return general->ready() && general->model.obstacle.empty();
}

std::optional<KernelFootprints::Found> KernelFootprints::find(const ChainCommand &launch,
                                                              uint64_t nanoseconds, bool isUrgent) {
  std::shared_ptr<Known> known = general;
  expect(known, {}, nanoseconds, isUrgent);
  if (!known->ready()) return std::nullopt;

  // The commands ahead of the chain have ended, so its buffers can be read.
  const std::vector<Pin> pins =
      pinsOf(general->model, factory.signature, launch.arguments, launch.operands);
  if (!pins.empty()) {
    CompileQueue::Lock lock = CompileQueue::instance().lock();
    const auto [entry, isNew, dropped] = pinned.obtain(encodePins(pins));
    lock.unlock();
    // Values that are new may never come again, and others may not come often enough to earn their
    // model. So only a launch that no other has to wait for is held back before that is on order.
    if (!isNew || factory.toolchain.settings.fusion == Fusion::Always) {
      const bool isOnOrder =
          expect(entry, pins, nanoseconds + launch.expectedNanoseconds, isUrgent);
      if (entry->ready())
        known = entry;
      else if (isOnOrder || nanoseconds == 0)
        return std::nullopt;
    }
  }
  return Found{{known, &known->model}, footprintOf(*known, launch)};
}

std::shared_ptr<const Footprint> KernelFootprints::footprintOf(Known &known,
                                                               const ChainCommand &launch) const {
  const LaunchFacts facts(launch.dispatch, launch.arguments, factory.signature, *table.traits());
  Known::Launch own{.range = rangeOf(facts)};
  for (const Term *term : known.argumentTerms)
    own.arguments.push_back(readArgument(*term, launch.arguments));
  CompileQueue::Lock lock = CompileQueue::instance().lock();
  for (const Known::Launch &earlier : known.latest)
    if (earlier.range == own.range && earlier.arguments == own.arguments) return earlier.footprint;
  lock.unlock();
  own.footprint =
      std::make_shared<Footprint>(findFootprint(known.model, own.range, launch.arguments));
  lock.lock();
  if (known.latest.size() == kRememberedFootprints) known.latest.erase(known.latest.begin());
  return known.latest.emplace_back(std::move(own)).footprint;
}

} // namespace trefoil::compiler
