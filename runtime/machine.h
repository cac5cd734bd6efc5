// What the operating system lets this process use.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace trefoil::runtime {

struct CgroupLimits {
  std::optional<unsigned> cpus; ///< The quota, rounded up.
  std::optional<std::uint64_t> memoryBytes;
};

/// The tightest limits of this process's control groups (version 1 or 2) and their ancestors.
/// `root` is put before every path that is read.
CgroupLimits readCgroupLimits(const std::string &root = "");

/// The CPUs of the affinity mask, or fewer under a quota.
unsigned usableCpus();
/// Physical memory, or less under a limit.
std::uint64_t usableMemoryBytes();
/// The position in the affinity mask of the CPU that runs the caller.
unsigned currentCpuRank();
/// How much of the calling thread's stack is free. 0 on a stack of unknown size, such as a fiber's.
std::size_t freeStackBytes();

struct Processor {
  std::string name = "CPU";
  unsigned megahertz = 0;
  unsigned vectorBytes = 16;
  std::uint64_t cacheBytes = 256 << 10; ///< Of the last level.
};

const Processor &processor();

inline constexpr std::size_t kCacheLineBytes = 64;

/// The clock of profiling and of the device and host timers.
std::uint64_t nowNanoseconds();

} // namespace trefoil::runtime
