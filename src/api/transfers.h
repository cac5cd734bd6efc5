// The copies and fills that can be enqueued or recorded, with all their checks.
#pragma once

#include "api/submission.h"

namespace trefoil {

// enqueue_buffer.cpp

/// One end of a rectangular copy, as the application gave it.
struct BufferRectangle {
  cl_mem buffer;
  const size_t *origin;
  size_t rowPitch, slicePitch;
};

Command copyBuffer(const Operands &operands, cl_mem source, cl_mem destination, size_t sourceOffset,
                   size_t destinationOffset, size_t bytes);
Command copyBufferRect(const Operands &operands, const BufferRectangle &source,
                       const BufferRectangle &destination, const size_t *region);
Command fillBuffer(const Operands &operands, cl_mem buffer, const void *pattern,
                   size_t patternBytes, size_t offset, size_t bytes);

// enqueue_image.cpp

Command copyImage(const Operands &operands, cl_mem sourceHandle, cl_mem destinationHandle,
                  const size_t *sourceOrigin, const size_t *destinationOrigin,
                  const size_t *region);
Command copyImageToBuffer(const Operands &operands, cl_mem imageHandle, cl_mem buffer,
                          const size_t *origin, const size_t *region, size_t offset);
Command copyBufferToImage(const Operands &operands, cl_mem buffer, cl_mem imageHandle,
                          size_t offset, const size_t *origin, const size_t *region);
Command fillImage(const Operands &operands, cl_mem handle, const void *colour, const size_t *origin,
                  const size_t *region);

} // namespace trefoil
