#include "support/host_test.h"

#include <numeric>
#include <random>
#include <set>

namespace trefoil::test {
namespace {

using testing::ElementsAre;

struct Buffers : HostTest {
  using Triple = std::array<size_t, 3>;

  static Memory subBuffer(cl_mem parent, size_t origin, size_t bytes, cl_mem_flags flags = 0) {
    const cl_buffer_region region{origin, bytes};
    return create<Memory>(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }

  static void *map(cl_mem memory, size_t offset, size_t bytes) {
    cl_int status = CL_SUCCESS;
    void *address = clEnqueueMapBuffer(queue(), memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, offset,
                                       bytes, 0, nullptr, nullptr, &status);
    check(status);
    return address;
  }

  static std::vector<cl_uchar> randomBytes(size_t count) {
    std::vector<cl_uchar> bytes(count);
    std::ranges::generate(bytes, std::minstd_rand(count));
    return bytes;
  }
};

TEST_F(Buffers, ASmallOneHoldsNoLeftoversOfTheHeap) {
  for (int round = 0; round < 20; ++round) {
    const Buffer<cl_int> fresh{
        create<Memory>(clCreateBuffer, context(), CL_MEM_READ_WRITE, 4000, nullptr), 1000};
    EXPECT_THAT(read(fresh), testing::Each(0));
    const std::vector<cl_int> ones(fresh.count, -1);
    check(clEnqueueWriteBuffer(queue(), fresh, CL_TRUE, 0, 4000, ones.data(), 0, nullptr, nullptr));
  }
}

TEST_F(Buffers, CopiedHostDataIsCapturedAtCreation) {
  for (const size_t bytes : {3, 5'000'001}) {
    const auto original = randomBytes(bytes);
    auto values = original;
    const auto copy = buffer(values);
    std::ranges::fill(values, 0);
    EXPECT_TRUE(read(copy) == original);
  }
}

TEST_F(Buffers, AHostPointerIsUsedInPlaceWhateverItsAlignment) {
  std::array<cl_uchar, 5> host{};
  const Memory memory = newBuffer(3, CL_MEM_USE_HOST_PTR, &host[1]);
  check(tryEnqueue(clEnqueueFillBuffer, memory, "\7", 1, 0, 3));
  EXPECT_EQ(map(memory, 1, 2), &host[2]);
  EXPECT_THAT(host, ElementsAre(0, 7, 7, 7, 0));
}

TEST_F(Buffers, LargeOnesAreAlignedButStartAtDifferentOffsetsInAPage) {
  for (const size_t bytes : {64 << 10, 4 << 20}) {
    std::vector<Memory> buffers;
    std::set<std::uintptr_t> offsets;
    for (int count = 0; count < 8; ++count) {
      buffers.push_back(newBuffer(bytes));
      const auto address = reinterpret_cast<std::uintptr_t>(map(buffers.back(), 0, bytes));
      EXPECT_EQ(address % 128, 0);
      offsets.insert(address % 4096);
    }
    EXPECT_EQ(offsets.size(), 8);
  }
}

TEST_F(Buffers, FillsOfEveryPatternSizeWriteExactlyTheirRange) {
  for (size_t size = 1; size <= 128; size *= 2) {
    const auto pattern = randomBytes(size);
    const size_t count = 300'001 / size;
    std::vector<cl_uchar> expected((count + 2) * size);
    const auto memory = buffer(expected);
    check(tryEnqueue(clEnqueueFillBuffer, memory, pattern.data(), size, size, count * size));
    for (size_t index = 1; index <= count; ++index)
      std::ranges::copy(pattern, &expected[index * size]);
    EXPECT_TRUE(read(memory) == expected) << size;
  }
}

TEST_F(Buffers, ARectangularCopyAcrossManyUnitsMovesEachRow) {
  const Triple from{3, 2, 1}, to{7, 1, 2}, region{333, 201, 9};
  const size_t fromRow = 340, fromSlice = 340 * 204, toRow = 350, toSlice = 350 * 203;
  const auto values = randomBytes(fromSlice * 10);
  std::vector<cl_uchar> expected(toSlice * 11);
  const auto target = buffer(expected);
  check(tryEnqueue(clEnqueueCopyBufferRect, buffer(values), target, from.data(), to.data(),
                   region.data(), fromRow, fromSlice, toRow, toSlice));
  for (size_t z = 0; z < region[2]; ++z)
    for (size_t y = 0; y < region[1]; ++y)
      std::copy_n(&values[from[0] + (from[1] + y) * fromRow + (from[2] + z) * fromSlice], region[0],
                  &expected[to[0] + (to[1] + y) * toRow + (to[2] + z) * toSlice]);
  EXPECT_TRUE(read(target) == expected);
}

TEST_F(Buffers, RectangularReadsAndWritesUseTheHostsPitches) {
  const auto memory = zeros<cl_uchar>(6);
  const Triple zero{}, second{1, 0, 0}, region{2, 2, 1};
  std::array<cl_uchar, 8> host{1, 2, 3, 4, 5, 6, 7, 8};
  check(tryEnqueue(clEnqueueWriteBufferRect, memory, CL_TRUE, second.data(), zero.data(),
                   region.data(), 3, 0, 4, 0, host.data()));
  EXPECT_THAT(read(memory), ElementsAre(0, 1, 2, 0, 5, 6));
  check(tryEnqueue(clEnqueueReadBufferRect, memory, CL_TRUE, zero.data(), second.data(),
                   region.data(), 3, 0, 4, 0, host.data()));
  EXPECT_THAT(host, ElementsAre(1, 0, 1, 4, 5, 0, 5, 8));
}

TEST_F(Buffers, OnlyCopiesThatShareAByteOverlap) {
  const Memory memory = newBuffer(1024);
  const auto copyColumns = [&](size_t to) {
    return tryEnqueue(clEnqueueCopyBufferRect, memory, memory, Triple{}.data(), Triple{to}.data(),
                      Triple{4, 8, 1}.data(), 8, 0, 8, 0);
  };
  EXPECT_EQ(copyColumns(4), CL_SUCCESS);
  EXPECT_EQ(copyColumns(3), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copyColumns(5), CL_MEM_COPY_OVERLAP);
  const Memory low = subBuffer(memory, 0, 256), high = subBuffer(memory, 128, 256);
  EXPECT_EQ(tryEnqueue(clEnqueueCopyBuffer, low, high, 0, 0, 128), CL_SUCCESS);
  EXPECT_EQ(tryEnqueue(clEnqueueCopyBuffer, low, high, 1, 0, 128), CL_MEM_COPY_OVERLAP);
}

TEST_F(Buffers, RangesThatWrapAroundAreRefused) {
  const Memory memory = newBuffer(256);
  std::array<char, 256> host{};
  EXPECT_EQ(tryEnqueue(clEnqueueReadBuffer, memory, CL_TRUE, SIZE_MAX, 2, host.data()),
            CL_INVALID_VALUE);
  EXPECT_EQ(tryEnqueue(clEnqueueReadBufferRect, memory, CL_TRUE, Triple{0, 1ULL << 60}.data(),
                       Triple{}.data(), Triple{16, 1, 1}.data(), 16, 0, 0, 0, host.data()),
            CL_INVALID_VALUE);
  const cl_buffer_region region{128, SIZE_MAX - 100};
  EXPECT_EQ(refusal(clCreateSubBuffer, memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &region),
            CL_INVALID_VALUE);
}

TEST_F(Buffers, ASubBufferSharesItsParentsBytesAndInheritsItsRestrictions) {
  const Memory parent = newBuffer(256, CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY);
  const Memory part = subBuffer(parent, 128, 4);
  check(tryEnqueue(clEnqueueFillBuffer, part, "abcd", 4, 0, 4));
  std::string text(2, ' ');
  check(tryEnqueue(clEnqueueReadBuffer, parent, CL_TRUE, 129, 2, text.data()));
  EXPECT_EQ(text, "bc");
  EXPECT_EQ(tryEnqueue(clEnqueueWriteBuffer, part, CL_TRUE, 0, 1, "x"), CL_INVALID_OPERATION);

  const cl_buffer_region aligned{0, 4}, misaligned{4, 4};
  EXPECT_EQ(
      refusal(clCreateSubBuffer, parent, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &aligned),
      CL_INVALID_VALUE);
  EXPECT_EQ(refusal(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &misaligned),
            CL_MISALIGNED_SUB_BUFFER_OFFSET);
}

TEST_F(Buffers, ContradictoryFlagsAreRefused) {
  char byte = 0;
  const auto attempt = [](cl_mem_flags flags, void *pointer) {
    return refusal(clCreateBuffer, context(), flags, 1, pointer);
  };
  EXPECT_EQ(attempt(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(attempt(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, &byte), CL_INVALID_VALUE);
  EXPECT_EQ(attempt(CL_MEM_USE_HOST_PTR, nullptr), CL_INVALID_HOST_PTR);
  EXPECT_EQ(attempt(0, &byte), CL_INVALID_HOST_PTR);
}

TEST_F(Buffers, TheFlagForQueriesOfImageFormatsIsAccepted) {
  const cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_KERNEL_READ_AND_WRITE;
  const auto made = create<Memory>(clCreateBuffer, context(), flags, 4, nullptr);
  EXPECT_EQ(info<cl_mem_flags>(clGetMemObjectInfo, made, CL_MEM_FLAGS), flags);
}

TEST_F(Buffers, EachMappingIsUnmappedOnce) {
  const Memory memory = newBuffer(16);
  void *address = map(memory, 4, 4);
  EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, memory, CL_MEM_MAP_COUNT), 1);
  EXPECT_EQ(tryEnqueue(clEnqueueUnmapMemObject, memory, address), CL_SUCCESS);
  EXPECT_EQ(tryEnqueue(clEnqueueUnmapMemObject, memory, address), CL_INVALID_VALUE);
}

TEST_F(Buffers, AReleasedOneLivesExactlyAsLongAsItsCommands) {
  bool destroyed = false;
  const Event gate = userEvent();
  Memory memory = newBuffer(4);
  check(clSetMemObjectDestructorCallback(
      memory, [](cl_mem, void *flag) { *static_cast<bool *>(flag) = true; }, &destroyed));
  const Event fill = enqueue(clEnqueueFillBuffer, queue(), {gate}, memory, "x", 1, 0, 4);
  memory = {};
  EXPECT_FALSE(destroyed);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(waitFor(fill));
  EXPECT_TRUE(destroyed);
}

TEST_F(Buffers, ANativeKernelGetsTheirAddresses) {
  const auto values = buffer<cl_int>({1, 2});
  struct Arguments {
    cl_int factor;
    void *values;
  } arguments{10, values.get()};
  const auto scale = +[](void *copy) {
    const auto &[factor, address] = *static_cast<Arguments *>(copy);
    static_cast<cl_int *>(address)[1] *= factor;
  };
  const void *location = static_cast<const void *>(&arguments.values);
  check(tryEnqueue(clEnqueueNativeKernel, scale, &arguments, sizeof arguments, 1,
                   std::array{values.get()}.data(), &location));
  arguments = {};
  EXPECT_THAT(read(values), ElementsAre(1, 20));
}

TEST_F(Buffers, APipeCannotBeUnmapped) {
  cl_int anything = 0;
  EXPECT_EQ(tryEnqueue(clEnqueueUnmapMemObject,
                       create<Memory>(clCreatePipe, context(), 0, 4, 4, nullptr), &anything),
            CL_INVALID_MEM_OBJECT);
}

TEST_F(Buffers, ACopyWithinABufferKeepsBothPitches) {
  const Memory memory = newBuffer(256);
  const std::array<size_t, 3> from{}, to{128}, region{4, 2, 2};
  const auto copy = [&](size_t rowPitch, size_t slicePitch) {
    return tryEnqueue(clEnqueueCopyBufferRect, memory, memory, from.data(), to.data(),
                      region.data(), 4, 16, rowPitch, slicePitch);
  };
  EXPECT_EQ(copy(4, 16), CL_SUCCESS);
  EXPECT_EQ(copy(8, 16), CL_INVALID_VALUE);
  EXPECT_EQ(copy(4, 32), CL_INVALID_VALUE);
}

} // namespace
} // namespace trefoil::test
