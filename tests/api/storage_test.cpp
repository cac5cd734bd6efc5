// What new memory holds, and what lies around it.
#include "support/host_test.h"

#include <cstring>
#include <numeric>

namespace trefoil::test {
namespace {

struct NewStorage : HostTest, testing::WithParamInterface<size_t> {
  /// So that the next object of the size may get its memory.
  void releaseDirtyMemory(size_t dirtyBytes) const {
    auto *memory = static_cast<char *>(clSVMAlloc(context(), 0, bytes, 0));
    std::memset(memory + bytes - dirtyBytes, 0xFF, dirtyBytes);
    clSVMFree(context(), memory);
  }

  size_t zerosIn(const Memory &memory) const {
    return std::ranges::count(read(Buffer<cl_uchar>{memory, bytes}), 0);
  }

  const size_t bytes = GetParam();
  const cl_uchar one = 1;
};

INSTANTIATE_TEST_SUITE_P(Sizes, NewStorage,
                         testing::Values(256, 3968, 4096, 200 << 10, 1 << 20, 12 << 20));

TEST_P(NewStorage, BuffersAndAllocationsReadAsZeros) {
  for (const size_t dirtyBytes : {size_t{256}, bytes}) {
    releaseDirtyMemory(dirtyBytes);
    EXPECT_EQ(zerosIn(newBuffer(bytes)), bytes);
    releaseDirtyMemory(dirtyBytes);
    auto *shared = static_cast<char *>(clSVMAlloc(context(), 0, bytes, 0));
    EXPECT_EQ(std::count(shared, shared + bytes, 0), bytes);
    clSVMFree(context(), shared);
  }
}

TEST_P(NewStorage, AnImageReadsAsZeros) {
  const size_t width = std::gcd(bytes, 4096);
  const std::array<size_t, 3> origin{}, region{width, bytes / width, 1};
  const cl_image_format format{CL_R, CL_UNSIGNED_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, region[0], region[1]};
  std::vector<char> pixels(bytes, 1);
  releaseDirtyMemory(bytes);
  check(tryEnqueue(clEnqueueReadImage,
                   create<Memory>(clCreateImage, context(), 0, &format, &shape, nullptr), CL_TRUE,
                   origin.data(), region.data(), 0, 0, pixels.data()));
  EXPECT_EQ(std::ranges::count(pixels, 0), bytes);
}

TEST_P(NewStorage, WhatTheFirstCommandLeavesOutReadsAsZeros) {
  releaseDirtyMemory(bytes);
  const Memory memory = newBuffer(bytes);
  check(tryEnqueue(clEnqueueFillBuffer, memory, &one, 1, 0, bytes / 2));
  EXPECT_EQ(zerosIn(memory), bytes / 2);
}

TEST_P(NewStorage, ABufferReadsAsZerosWhileItsFirstFillIsHeldUp) {
  for (const bool waitsItself : {true, false}) {
    const Queue other = newQueue();
    const Event gate = userEvent();
    if (!waitsItself) enqueue(clEnqueueMarkerWithWaitList, other, {gate});
    releaseDirtyMemory(bytes);
    const Memory memory = newBuffer(bytes);
    enqueue(clEnqueueFillBuffer, other, waitsItself ? Events{gate} : Events{}, memory, &one, 1, 0,
            bytes);
    EXPECT_EQ(zerosIn(memory), bytes);
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    check(clFinish(other));
    EXPECT_EQ(zerosIn(memory), 0);
  }
}

TEST_P(NewStorage, APageOnEitherSideCanBeRead) {
  static const Kernel kernel = build(R"(kernel void f(volatile global char *v, ulong bytes) {
    *v = 1 + 0 * (v[-4096] + v[-1] + v[bytes] + v[bytes + 4095]);
  })");
  std::vector<Buffer<cl_uchar>> buffers; // Kept, so that each lies somewhere else.
  for (int number = 0; number < 40; ++number) {
    buffers.push_back({newBuffer(bytes), 1});
    run(kernel, {.global = 1}, buffers.back(), cl_ulong{bytes});
    ASSERT_EQ(read(buffers.back())[0], 1);
  }
}

} // namespace
} // namespace trefoil::test
