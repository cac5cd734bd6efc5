// Words faults for the user, and folds their repeats.
#pragma once

#include "compiler/host/check/access_order.h"
#include "compiler/host/check/checked_launch.h"
#include "compiler/host/check/image_access.h"

#include <mutex>

namespace trefoil::compiler::check {

enum class FaultKind : std::uint8_t {
  OutOfBounds,
  NullPointer,
  InvalidPointer,
  Misaligned,
  ReadOnly,
  LocalRace,
  GlobalRace,
  ImageRace,
  WrongChannelType,
  InvalidSampler,
  Unwritten,
  MissedBarrier,
  DivisionByZero
};

/// The Actor::item of an asynchronous copy.
inline constexpr std::uint32_t kWholeGroup = UINT32_MAX;

struct Fault {
  FaultKind kind;
  std::uint32_t site;
  Actor actor;
  std::uint32_t object = kUnknownObject;
  std::uint64_t offset = 0; ///< In the object, or else in the group's local memory.
  std::uintptr_t address = 0;
  bool isLocal = false;
  std::uint64_t count = 0; ///< Of bytes, or of the work-items that reach a barrier.
  /// The earlier access of a race, or a work-item that misses a barrier and where it waits.
  Actor other;
  std::uint32_t otherSite = kNoSite;
  std::uint32_t barrierSite = kNoSite; ///< One within a race, whose flags do not order it.
  ImageRequest image;
};

/// Faults are alike if they have the same kind, kernel, source lines and object. The process
/// prints only the first of those. Thread-safe.
class Reports {
public:
  Reports(const Launch &launch, const std::string &logFile) : launch(launch), logFile(logFile) {}

  /// Prints at once, since a faulty kernel may never end.
  void report(const Fault &fault);
  /// Adds to the number of times that a reported fault has occurred.
  void count(const Fault &fault, std::uint64_t times);
  /// Prints those numbers, for the faults that this launch was the first to have.
  void summarize();
  /// For what is no fault of the kernel.
  void note(std::string_view text) const;

private:
  struct Repeats {
    std::string what;
    std::uint64_t times = 0;
  };

  const Launch &launch;
  const std::string &logFile;
  std::mutex mutex;
  std::map<std::string, Repeats> firstSeenHere;
};

} // namespace trefoil::compiler::check
