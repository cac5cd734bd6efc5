#include "runtime/machine.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <vector>

namespace trefoil::runtime {
namespace {

template <typename T> void tighten(std::optional<T> &limit, std::uint64_t value) {
  if (!limit || value < *limit) limit = static_cast<T>(value);
}

// "No limit" is a missing file, "max" or -1. Each of them reads as a number that is not positive.
void readCpuQuota(const std::string &folder, CgroupLimits &limits) {
  std::int64_t quota = 0, period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0) tighten(limits.cpus, (quota + period - 1) / period);
}

void readMemoryLimit(const std::string &folder, CgroupLimits &limits) {
  std::int64_t bytes = 0;
  if (!(std::ifstream(folder + "/memory.max") >> bytes))
    std::ifstream(folder + "/memory.limit_in_bytes") >> bytes;
  if (bytes > 0) tighten(limits.memoryBytes, bytes);
}

const CgroupLimits &cgroupLimits() {
  static const CgroupLimits limits = readCgroupLimits();
  return limits;
}

struct Affinity {
  Affinity() {
    constexpr unsigned kMostCpus = 8192;
    std::vector<cpu_set_t> mask(kMostCpus / CPU_SETSIZE);
    const std::size_t bytes = mask.size() * sizeof(cpu_set_t);
    // The process's mask, not the caller's: OpenMP and MPI pin single threads.
    sched_getaffinity(getpid(), bytes, mask.data());
    const unsigned allowed = CPU_COUNT_S(bytes, mask.data());
    for (unsigned cpu = 0; count < allowed; ++cpu) {
      ranks.push_back(count);
      if (CPU_ISSET_S(cpu, bytes, mask.data())) ++count;
    }
  }
  std::vector<unsigned> ranks; ///< By CPU number.
  unsigned count = 0;
};

const Affinity &affinity() {
  static const Affinity &affinity = *new Affinity;
  return affinity;
}

Processor readProcessor() {
  Processor found;
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    const std::string value = line.substr(colon + 2);
    if (line.starts_with("model name")) found.name = value;
    if (line.starts_with("cpu MHz")) found.megahertz = std::strtoul(value.c_str(), nullptr, 10);
    if (line.starts_with("flags")) {
      if (value.find(" avx2") != std::string::npos) found.vectorBytes = 32;
      if (value.find(" avx512f") != std::string::npos) found.vectorBytes = 64;
    }
  }
  const std::string caches = "/sys/devices/system/cpu/cpu0/cache/index";
  std::uint64_t kibibytes = 0;
  for (int level = 0; std::ifstream(caches + std::to_string(level) + "/size") >> kibibytes; ++level)
    found.cacheBytes = std::max(found.cacheBytes, kibibytes << 10);
  return found;
}

struct Stack {
  Stack() {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
    pthread_attr_getstack(&attributes, &lowest, &bytes);
    pthread_attr_destroy(&attributes);
  }
  void *lowest = nullptr;
  std::size_t bytes = 0;
};

} // namespace

CgroupLimits readCgroupLimits(const std::string &root) {
  CgroupLimits limits;
  std::ifstream membership(root + "/proc/self/cgroup");
  // A line is "ID:CONTROLLERS:PATH". Version 2 names no controllers.
  for (std::string id, controllers, path; std::getline(membership, id, ':') &&
                                          std::getline(membership, controllers, ':') &&
                                          std::getline(membership, path);) {
    const bool cpu = controllers.empty() || controllers == "cpu" || controllers.starts_with("cpu,");
    const bool memory = controllers.empty() || controllers == "memory";
    std::string folder = root + "/sys/fs/cgroup/";
    folder += controllers;
    const std::size_t mountLength = folder.size();
    if (path != "/") folder += path;
    for (; folder.size() >= mountLength; folder.erase(folder.rfind('/'))) {
      if (cpu) readCpuQuota(folder, limits);
      if (memory) readMemoryLimit(folder, limits);
    }
  }
  return limits;
}

unsigned usableCpus() {
  return std::max(1U, std::min(affinity().count, cgroupLimits().cpus.value_or(-1)));
}

std::uint64_t usableMemoryBytes() {
  static const auto bytes = std::min<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                                                    cgroupLimits().memoryBytes.value_or(-1));
  return bytes;
}

unsigned currentCpuRank() {
  const std::vector<unsigned> &ranks = affinity().ranks;
  const unsigned cpu = sched_getcpu();
  return cpu < ranks.size() ? ranks[cpu] : 0;
}

std::size_t freeStackBytes() {
  thread_local const Stack stack;
  const std::size_t below = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
                            reinterpret_cast<std::uintptr_t>(stack.lowest);
  return below < stack.bytes ? below : 0;
}

const Processor &processor() {
  static const Processor &processor = *new Processor(readProcessor());
  return processor;
}

std::uint64_t nowNanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000ULL + time.tv_nsec;
}

} // namespace trefoil::runtime
