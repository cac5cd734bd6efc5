// The memory of a pipe, which the host prepares and kernels use. builtins/pipe.cl mirrors it.
#pragma once

#include "contract/kernel_abi.h"

namespace trefoil {

/// Followed by one 64-bit note for each packet, all zero at first, and then by the packets.
struct PipeHeader {
  /// The counts of packets that the writers, or the readers, have ever taken and finished with.
  struct alignas(kMemoryAlignment) End {
    std::uint64_t reserved = 0;
    std::uint64_t committed = 0;
  };

  std::uint64_t packetsOffset = 0; ///< From the start of the header.
  std::uint32_t packetBytes = 0;
  std::uint32_t capacity = 0;
  End writers, readers;
};

} // namespace trefoil
