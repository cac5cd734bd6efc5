// How the runtime calls compiled kernels, and the memory layouts that both sides read.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

namespace trefoil {

using Size3 = std::array<std::uint64_t, 3>;

/// Alignment of argument blocks, of scratch memory and of each local-memory argument.
inline constexpr std::size_t kMemoryAlignment = 128;

class ChildLauncher;
class LaunchObserver;

/// The first trap that a launch's work-items reach.
struct Trap {
  std::atomic<bool> hasHappened = false; ///< Generated code reads this first byte.
  Size3 globalId{};
  std::uint64_t line = 0; ///< 0 if it is not known.
};

/// The index space of a launch. Unused dimensions have size 1 and offset 0.
struct Geometry {
  Size3 globalSize{1, 1, 1};
  Size3 globalOffset{0, 0, 0};
  Size3 localSize{1, 1, 1}; ///< The last group of a dimension may be smaller.
  Size3 groupCount{1, 1, 1};
  std::uint64_t dimensions = 1;
  std::uint64_t localArgumentBytes = 0; ///< Scratch memory taken by `local` pointer arguments.
  std::uint64_t scratchBytes = 0;       ///< All that one thread needs.
  ChildLauncher *children = nullptr;    ///< Set by the host for kernels that enqueue kernels.
  LaunchObserver *observer = nullptr;   ///< The one that the Dispatch owns.
  Trap *trap = nullptr;                 ///< Set by the host for kernels that may trap.
  /// 1 lets the stores that are planned so bypass the caches. A chain's tiles must stay in them.
  std::uint64_t bypassesCache = 0;
};

/// Runs the groups [firstGroup, endGroup), numbered with dimension 0 varying fastest.
/// `scratch` is the calling thread's own, and need not be initialised or kept between calls.
using KernelEntry = void (*)(const std::byte *arguments, const Geometry *geometry,
                             std::byte *scratch, std::uint64_t firstGroup, std::uint64_t endGroup);

/// State that the compiler keeps for one launch. A recorded launch may run many times.
class LaunchObserver {
public:
  virtual ~LaunchObserver() = default;
  virtual void beforeFirstGroup() noexcept = 0;
  virtual void afterLastGroup() noexcept = 0;
};

/// Measures the runs of one piece of code.
class Profiler {
public:
  /// Calls the code's KernelEntry.
  virtual void run(const std::byte *arguments, const Geometry *geometry, std::byte *scratch,
                   std::uint64_t firstGroup, std::uint64_t endGroup) noexcept = 0;

protected:
  ~Profiler() = default;
};

struct Dispatch;

struct RunTime {
  std::uint64_t nanoseconds = 0;     ///< From the first group to the last.
  std::uint64_t busyNanoseconds = 0; ///< Of all threads in its groups, if that was asked for.
};

/// The compiler's hold on the launches of a kernel after they have been prepared. Its methods never
/// wait.
class Tuner {
public:
  /// Changes whenever a prepared launch might now be given other code.
  std::atomic<std::uint32_t> epoch = 0;

  /// The same launch with the code that suits it now, less what the host has set in its geometry.
  virtual Dispatch chooseAgain(const Dispatch &launch, std::span<const std::byte> arguments) = 0;
  /// Called by the thread that ends a run of a timed launch.
  virtual void noteTime(const Dispatch &launch, std::span<const std::byte> arguments,
                        RunTime time) noexcept = 0;

protected:
  ~Tuner() = default;
};

/// What a Tuner must remember of a launch, besides its geometry and arguments.
struct Tuning {
  Tuner *tuner = nullptr;
  void *code = nullptr;    ///< The tuner's own record of `entry`.
  std::uint32_t epoch = 0; ///< The tuner's, when it chose.
  /// How many launches the time of this one stands for, or 0 if it is not timed.
  std::uint32_t timedFor = 0;
  /// How busy time is measured. A thread's own clock stops while others have its CPU, but is slower
  /// to read.
  enum class BusyClock : std::uint8_t { None, Wall, Thread } busyClock = BusyClock::None;
  std::optional<Size3> askedLocalSize;
  unsigned computeUnits = 1;
  bool smallBuffers = false, disjointBuffers = false, exceedsCache = false, isRecorded = false;
};

/// Everything the runtime needs to run one launch, apart from its argument block.
struct Dispatch {
  KernelEntry entry = nullptr;
  Profiler *profiler = nullptr; ///< If set, `entry` is run through it.
  Geometry geometry;
  /// Estimated time of one group, so that tiny launches stay on one thread. Loops with unknown
  /// trip counts make it a lower bound.
  std::uint64_t groupNanoseconds = 0;
  std::shared_ptr<LaunchObserver> observer; ///< Null unless kernels are checked.
  bool mayTrap = false;
  bool isNewCode = false; ///< `entry` was generated or loaded while this launch waited.
  /// Groups may wait for groups with lower numbers, so they must start in rising order.
  bool startsInOrder = false;
  Tuning tuning;
};

/// An image argument, as it stands in the argument block. builtins/image/ mirrors this layout.
struct ImageDescriptor {
  std::byte *pixels;
  std::uint64_t rowPitch;   ///< Bytes between rows.
  std::uint64_t slicePitch; ///< Bytes between the slices of a 3-D image or an array's layers.
  std::uint32_t width;
  std::uint32_t height;       ///< 1 if the image has no such dimension.
  std::uint32_t depth;        ///< 1 if the image has no such dimension.
  std::uint32_t layers;       ///< 1 if the image is not an array.
  std::uint32_t channelOrder; ///< A cl_channel_order.
  std::uint32_t channelType;  ///< A cl_channel_type.
};

/// A sampler argument is a 32-bit combination of these, as OpenCL C's CLK_ constants define them.
enum SamplerBits : std::uint32_t {
  kSamplerNormalizedCoordinates = 0x1,
  kSamplerAddressNone = 0x0,
  kSamplerAddressClampToEdge = 0x2,
  kSamplerAddressClamp = 0x4,
  kSamplerAddressRepeat = 0x6,
  kSamplerAddressMirroredRepeat = 0x8,
  kSamplerFilterNearest = 0x10,
  kSamplerFilterLinear = 0x20,
};

} // namespace trefoil
