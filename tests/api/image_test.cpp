#include "support/host_test.h"

#include <cmath>
#include <numeric>

namespace trefoil::test {
namespace {

using testing::ElementsAre;

struct Images : HostTest {
  using Triple = std::array<size_t, 3>;
  static constexpr cl_image_format kBytes{CL_R, CL_UNSIGNED_INT8};
  static constexpr Triple kZero{};

  static Memory newImage(const cl_image_format &format, const cl_image_desc &shape,
                         cl_mem_flags flags = 0, void *pointer = nullptr) {
    return create<Memory>(clCreateImage, context(), flags, &format, &shape, pointer);
  }

  template <typename T = cl_uchar> static std::vector<T> pixels(cl_mem image, Triple region) {
    const auto pixelBytes = info<size_t>(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
    std::vector<T> values(region[0] * region[1] * region[2] * pixelBytes / sizeof(T));
    check(tryEnqueue(clEnqueueReadImage, image, CL_TRUE, kZero.data(), region.data(), 0, 0,
                     values.data()));
    return values;
  }

  template <typename Channel, typename Component>
  static std::vector<Channel> filled(cl_image_format format, std::array<Component, 4> colour) {
    const Memory image = newImage(format, {CL_MEM_OBJECT_IMAGE1D, 1});
    check(
        tryEnqueue(clEnqueueFillImage, image, colour.data(), kZero.data(), Triple{1, 1, 1}.data()));
    return pixels<Channel>(image, {1, 1, 1});
  }

  Images() { std::iota(ramp.begin(), ramp.end(), 0); }
  std::array<cl_uchar, 64> ramp{};
};

TEST_F(Images, TheHostsPitchesAreFollowedWhetherItsMemoryIsCopiedOrUsed) {
  for (const cl_mem_flags flags : {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR}) {
    const Memory volume =
        newImage(kBytes, {CL_MEM_OBJECT_IMAGE3D, 2, 2, 2, 0, 3, 9}, flags, ramp.data());
    EXPECT_THAT(pixels(volume, {2, 2, 2}), ElementsAre(0, 1, 3, 4, 9, 10, 12, 13));
    const Memory lines =
        newImage(kBytes, {CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 0, 3, 4, 8}, flags, ramp.data());
    EXPECT_THAT(pixels(lines, {2, 3, 1}), ElementsAre(0, 1, 8, 9, 16, 17));
  }
}

TEST_F(Images, TheLayersOfA1dArrayAreCopiedToTheRowsOfA2dImage) {
  const Memory lines = newImage(kBytes, {CL_MEM_OBJECT_IMAGE1D_ARRAY, 3, 0, 0, 3, 4, 8},
                                CL_MEM_USE_HOST_PTR, ramp.data());
  const Memory plane = newImage(kBytes, {CL_MEM_OBJECT_IMAGE2D, 2, 2});
  check(tryEnqueue(clEnqueueCopyImage, lines, plane, Triple{1, 1}.data(), kZero.data(),
                   Triple{2, 2, 1}.data()));
  EXPECT_THAT(pixels(plane, {2, 2, 1}), ElementsAre(9, 10, 17, 18));
}

TEST_F(Images, PixelsArePackedTightlyInBuffers) {
  const Memory layers = newImage(kBytes, {CL_MEM_OBJECT_IMAGE2D_ARRAY, 4, 2, 0, 2},
                                 CL_MEM_COPY_HOST_PTR, ramp.data());
  const auto packed = zeros<cl_uchar>(5);
  const Triple region{2, 1, 2};
  check(tryEnqueue(clEnqueueCopyImageToBuffer, layers, packed, Triple{1, 1}.data(), region.data(),
                   1));
  EXPECT_THAT(read(packed), ElementsAre(0, 5, 6, 13, 14));
  check(tryEnqueue(clEnqueueCopyBufferToImage, packed, layers, 0, kZero.data(), region.data()));
  EXPECT_THAT(pixels(layers, region), ElementsAre(0, 5, 6, 13));
  EXPECT_EQ(tryEnqueue(clEnqueueCopyBufferToImage, packed, layers, 2, kZero.data(), region.data()),
            CL_INVALID_VALUE);
}

TEST_F(Images, AnImageBufferSharesTheBytesOfItsBuffer) {
  const auto bytes = zeros<cl_uchar>(4);
  cl_image_desc shape{CL_MEM_OBJECT_IMAGE1D_BUFFER, 4};
  shape.buffer = bytes;
  check(tryEnqueue(clEnqueueWriteImage, newImage(kBytes, shape), CL_TRUE, Triple{1}.data(),
                   Triple{2, 1, 1}.data(), 0, 0, &ramp[8]));
  EXPECT_THAT(read(bytes), ElementsAre(0, 8, 9, 0));
}

TEST_F(Images, A2dImageSharesThePaddedRowsOfItsBuffer) {
  const auto bytes = buffer<cl_uchar>({1, 2, 3, 4, 5, 6});
  cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 0, 3};
  shape.buffer = bytes;
  const Kernel kernel = build(R"(kernel void f(read_write image2d_t image) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(image, at, 10 * read_imageui(image, at));
  })",
                              "-cl-std=CL2.0");
  run(kernel, {.global = {2, 2}}, newImage(kBytes, shape));
  EXPECT_THAT(read(bytes), ElementsAre(10, 20, 3, 40, 50, 6));
  shape.image_row_pitch = 4;
  EXPECT_EQ(refusal(clCreateImage, context(), 0, &kBytes, &shape, nullptr),
            CL_INVALID_IMAGE_DESCRIPTOR);
}

TEST_F(Images, AnSrgbViewEncodesColoursIntoThePixelsOfItsImage) {
  cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 1, 1};
  const Memory linear = newImage({CL_BGRA, CL_UNORM_INT8}, shape);
  shape.mem_object = linear;
  const std::array colour{0.5F, 0.002F, 7.0F, 0.5F};
  check(tryEnqueue(clEnqueueFillImage, newImage({CL_sBGRA, CL_UNORM_INT8}, shape), colour.data(),
                   kZero.data(), Triple{1, 1, 1}.data()));
  EXPECT_THAT(pixels(linear, {1, 1, 1}), ElementsAre(255, 7, 188, 128));
  const cl_image_format reordered{CL_sRGBA, CL_UNORM_INT8};
  EXPECT_EQ(refusal(clCreateImage, context(), 0, &reordered, &shape, nullptr),
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
}

TEST_F(Images, ADepthImageIs2dAndAloneFitsADepthParameter) {
  const cl_image_format format{CL_DEPTH, CL_UNORM_INT16};
  const cl_image_desc plane{CL_MEM_OBJECT_IMAGE2D, 1, 1}, line{CL_MEM_OBJECT_IMAGE1D, 1};
  const Memory image = newImage(format, plane);
  const float depth = 0.25F;
  check(tryEnqueue(clEnqueueFillImage, image, &depth, kZero.data(), Triple{1, 1, 1}.data()));
  EXPECT_THAT(pixels<cl_ushort>(image, {1, 1, 1}), ElementsAre(16384));
  EXPECT_EQ(refusal(clCreateImage, context(), 0, &format, &line, nullptr),
            CL_IMAGE_FORMAT_NOT_SUPPORTED);

  const Kernel kernel = build("kernel void f(read_only image2d_depth_t image) {}");
  const auto trySet = [&](cl_mem given) {
    return clSetKernelArg(kernel, 0, sizeof(cl_mem), std::array{given}.data());
  };
  EXPECT_EQ(trySet(image), CL_SUCCESS);
  EXPECT_EQ(trySet(newImage(kBytes, plane)), CL_INVALID_MEM_OBJECT);
}

TEST_F(Images, AMapPointsAtItsOriginAndGivesThePitches) {
  const Memory volume =
      newImage(kBytes, {CL_MEM_OBJECT_IMAGE3D, 2, 2, 2, 0, 3, 9}, CL_MEM_USE_HOST_PTR, ramp.data());
  const Triple ones{1, 1, 1};
  size_t row = 0, slice = 0;
  EXPECT_EQ(clEnqueueMapImage(queue(), volume, CL_TRUE, CL_MAP_READ, ones.data(), ones.data(), &row,
                              &slice, 0, nullptr, nullptr, nullptr),
            &ramp[13]);
  EXPECT_THAT((std::array{row, slice}), ElementsAre(3, 9));
}

TEST_F(Images, AFillRoundsSaturatesAndOrdersItsChannels) {
  EXPECT_THAT((filled<cl_uchar, float>({CL_BGRA, CL_UNORM_INT8}, {0.5F, 2, NAN, -1})),
              ElementsAre(0, 255, 128, 0));
  EXPECT_THAT((filled<cl_short, float>({CL_RG, CL_SNORM_INT16}, {-3, 0.25F})),
              ElementsAre(-32767, 8192));
  EXPECT_THAT((filled<cl_char, int>({CL_ARGB, CL_SIGNED_INT8}, {-200, 200, -5, 9})),
              ElementsAre(9, -128, 127, -5));
  EXPECT_THAT((filled<cl_ushort, unsigned>({CL_A, CL_UNSIGNED_INT16}, {1, 2, 3, ~0U})),
              ElementsAre(65535));
  EXPECT_THAT((filled<cl_half, float>({CL_LUMINANCE, CL_HALF_FLOAT}, {-1.5F})),
              ElementsAre(0xBE00));
}

TEST_F(Images, AKernelSeesThePixelsAndTheSamplerThatTheHostGave) {
  const Kernel kernel = build(R"(kernel void f(read_only image2d_t from, sampler_t sampler,
                                               write_only image1d_t to) {
    int x = get_global_id(0);
    write_imageui(to, x, read_imageui(from, sampler, (int2)(x - 1, 1)));
  })");
  const Memory from = newImage(kBytes, {CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 0, 5},
                               CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, ramp.data());
  const Memory to = newImage(kBytes, {CL_MEM_OBJECT_IMAGE1D, 4});
  const auto sampler = [](cl_addressing_mode mode) {
    return create<Sampler>(clCreateSampler, context(), CL_FALSE, mode, CL_FILTER_NEAREST);
  };
  run(kernel, {.global = 4}, from, sampler(CL_ADDRESS_CLAMP), to);
  EXPECT_THAT(pixels(to, {4, 1, 1}), ElementsAre(0, 5, 6, 0));
  run(kernel, {.global = 4}, from, sampler(CL_ADDRESS_CLAMP_TO_EDGE), to);
  EXPECT_THAT(pixels(to, {4, 1, 1}), ElementsAre(5, 5, 6, 6));
  EXPECT_EQ(clSetKernelArg(kernel, 2, sizeof(cl_mem), std::array{from.get()}.data()),
            CL_INVALID_ARG_VALUE);
}

TEST_F(Images, BadFormatsShapesAndRegionsAreRefused) {
  const auto attempt = [](cl_image_format format, cl_image_desc shape) {
    return refusal(clCreateImage, context(), 0, &format, &shape, nullptr);
  };
  const cl_image_desc plane{CL_MEM_OBJECT_IMAGE2D, 4, 4};
  EXPECT_EQ(attempt({CL_BGRA, CL_FLOAT}, plane), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(attempt({CL_RGB, CL_UNORM_SHORT_565}, plane), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(attempt(kBytes, {CL_MEM_OBJECT_IMAGE2D, 4, 1 << 20}), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(attempt(kBytes, {CL_MEM_OBJECT_IMAGE2D, 4, 0}), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(attempt(kBytes, {CL_MEM_OBJECT_BUFFER, 4, 4}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(tryEnqueue(clEnqueueReadImage, newImage(kBytes, plane), CL_TRUE, Triple{1}.data(),
                       Triple{4, 1, 1}.data(), 0, 0, ramp.data()),
            CL_INVALID_VALUE);
}

TEST_F(Images, OnlyAnImageBufferCannotBeCopiedToItsOwnBuffer) {
  const auto bytes = buffer<cl_uchar>({1, 2, 3, 4, 0, 0, 0, 0});
  const auto copyToSecondHalf = [&](cl_image_desc shape) {
    shape.buffer = bytes;
    return tryEnqueue(clEnqueueCopyImageToBuffer, newImage(kBytes, shape), bytes, Triple{}.data(),
                      Triple{4, 1, 1}.data(), 4);
  };
  EXPECT_EQ(copyToSecondHalf({CL_MEM_OBJECT_IMAGE1D_BUFFER, 4}), CL_INVALID_MEM_OBJECT);
  check(copyToSecondHalf({CL_MEM_OBJECT_IMAGE2D, 4, 1}));
  EXPECT_THAT(read(bytes), ElementsAre(1, 2, 3, 4, 1, 2, 3, 4));
}

TEST_F(Images, AnImageOfABufferStartsAtAWholePixel) {
  const cl_image_format format{CL_R, CL_FLOAT};
  alignas(4) std::array<char, 32> host{};
  const Memory shifted = newBuffer(16, CL_MEM_USE_HOST_PTR, &host[1]);
  cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 2, 2};
  shape.buffer = shifted;
  EXPECT_EQ(refusal(clCreateImage, context(), 0, &format, &shape, nullptr),
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
}

} // namespace
} // namespace trefoil::test
