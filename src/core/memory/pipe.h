#pragma once

#include "core/memory/memory.h"

namespace trefoil {

/// The host only prepares a pipe's memory. builtins/pipe.cl does all the rest.
class Pipe : public Memory {
public:
  static constexpr cl_uint kMaxPacketBytes = 64 << 10;

  /// Fails with CL_MEM_OBJECT_ALLOCATION_FAILURE.
  Pipe(Context &context, cl_mem_flags flags, cl_uint packetBytes, cl_uint capacity);

  cl_uint packetBytes() const { return packetBytes_; }
  cl_uint capacity() const { return capacity_; }

private:
  cl_uint packetBytes_, capacity_;
};

} // namespace trefoil
