#include "support/cl_test.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace trefoil::test {
namespace {

using ::testing::ElementsAre;

cl_image_desc plane(size_t width, size_t height) {
  return {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
}

class Images : public ClTest {
protected:
  /// The image is `pixels` itself: this device copies nothing for CL_MEM_USE_HOST_PTR.
  static Memory imageOver(void *pixels, cl_image_format format, const cl_image_desc &shape) {
    return create<Memory>(clCreateImage, context(), CL_MEM_USE_HOST_PTR, &format, &shape, pixels);
  }

  /// The colour that `function` reads from an image of one texel.
  template <typename Colour, typename Channel>
  static std::vector<Colour> colourOf(const std::string &function, cl_image_format format,
                                      std::vector<Channel> texel) {
    auto kernel = build(fmt::format(R"(kernel void f(image2d_t image, global uint4 *out) {{
      *out = as_uint4({}(image, (int2)0));
    }})",
                                    function));
    auto colour = zeros<Colour>(4);
    run(kernel, {.global = 1}, imageOver(texel.data(), format, plane(1, 1)), colour);
    return read(colour);
  }

  /// The four channels that `statement` leaves in an RGBA image of one texel.
  template <typename Channel>
  static std::vector<Channel> texelAfter(const std::string &statement, cl_channel_type type) {
    std::vector<Channel> texel(4);
    run(build("kernel void f(write_only image2d_t image) { int2 at = 0;" + statement + "; }"),
        {.global = 1}, imageOver(texel.data(), {CL_RGBA, type}, plane(1, 1)));
    return texel;
  }

  template <typename Channel>
  static void expectCopiedExactly(cl_kernel kernel, cl_image_format format, size_t channels) {
    std::vector<Channel> in(size_t{1} << 8 * sizeof(Channel)), out(in.size());
    std::iota(in.begin(), in.end(), 0);
    // The smallest signed channel reads as -1, like the next.
    if (std::is_signed_v<Channel>) in[in.size() / 2] = 0;
    const cl_image_desc shape = plane(in.size() / channels / 16, 16);
    run(kernel, {.global = {shape.image_width, 16}}, imageOver(in.data(), format, shape),
        imageOver(out.data(), format, shape));
    EXPECT_EQ(in, out) << fmt::format("order {:#x}, type {:#x}", format.image_channel_order,
                                      format.image_channel_data_type);
  }
};

// One kernel meets so many formats that the later ones run without being specialized for.
TEST_F(Images, NormalizedChannelsSurviveReadingAndWriting) {
  auto kernel = build(R"(kernel void f(image2d_t in, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, at));
  })");
  for (const auto [order, channels] : {std::pair<cl_channel_order, size_t>{CL_R, 1},
                                       {CL_A, 1},
                                       {CL_RG, 2},
                                       {CL_RA, 2},
                                       {CL_RGBA, 4}}) {
    expectCopiedExactly<cl_uchar>(kernel, {order, CL_UNORM_INT8}, channels);
    expectCopiedExactly<cl_ushort>(kernel, {order, CL_UNORM_INT16}, channels);
    expectCopiedExactly<cl_char>(kernel, {order, CL_SNORM_INT8}, channels);
    expectCopiedExactly<cl_short>(kernel, {order, CL_SNORM_INT16}, channels);
  }
  expectCopiedExactly<cl_uchar>(kernel, {CL_BGRA, CL_UNORM_INT8}, 4);
  expectCopiedExactly<cl_uchar>(kernel, {CL_ARGB, CL_UNORM_INT8}, 4);
}

TEST_F(Images, TheEndsOfNormalizedRangesReadExactly) {
  EXPECT_THAT((colourOf<float, cl_uchar>("read_imagef", {CL_RG, CL_UNORM_INT8}, {255, 0})),
              ElementsAre(1, 0, 0, 1));
  EXPECT_THAT((colourOf<float, cl_ushort>("read_imagef", {CL_INTENSITY, CL_UNORM_INT16}, {65535})),
              ElementsAre(1, 1, 1, 1));
  EXPECT_THAT(
      (colourOf<float, cl_char>("read_imagef", {CL_RGBA, CL_SNORM_INT8}, {-128, -127, 0, 127})),
      ElementsAre(-1, -1, 0, 1));
  EXPECT_THAT((colourOf<float, cl_short>("read_imagef", {CL_RG, CL_SNORM_INT16}, {-32767, 32767})),
              ElementsAre(-1, 1, 0, 1));
}

TEST_F(Images, ChannelsReachTheirPlaceInTheColour) {
  EXPECT_THAT((colourOf<int, cl_char>("read_imagei", {CL_BGRA, CL_SIGNED_INT8}, {-1, 2, -3, 4})),
              ElementsAre(-3, 2, -1, 4));
  EXPECT_THAT(
      (colourOf<int, cl_uchar>("read_imageui", {CL_ARGB, CL_UNSIGNED_INT8}, {255, 2, 3, 4})),
      ElementsAre(2, 3, 4, 255));
  EXPECT_THAT((colourOf<int, cl_int>("read_imagei", {CL_A, CL_SIGNED_INT32}, {-70000})),
              ElementsAre(0, 0, 0, -70000));
  EXPECT_THAT((colourOf<int, cl_short>("read_imagei", {CL_RA, CL_SIGNED_INT16}, {5, -6})),
              ElementsAre(5, 0, 0, -6));
  EXPECT_THAT((colourOf<float, cl_half>("read_imagef", {CL_LUMINANCE, CL_HALF_FLOAT}, {0xc100})),
              ElementsAre(-2.5, -2.5, -2.5, 1));
}

TEST_F(Images, WritesSaturate) {
  EXPECT_THAT(texelAfter<cl_uchar>("write_imagef(image, at, (float4)(-1, NAN, 0.5f, INFINITY))",
                                   CL_UNORM_INT8),
              ElementsAre(0, 0, 128, 255));
  EXPECT_THAT(
      texelAfter<cl_short>("write_imagef(image, at, (float4)(-2, NAN, -1, 2))", CL_SNORM_INT16),
      ElementsAre(-32768, 0, -32767, 32767));
  EXPECT_THAT(
      texelAfter<cl_char>("write_imagei(image, at, (int4)(-200, -5, 5, 200))", CL_SIGNED_INT8),
      ElementsAre(-128, -5, 5, 127));
  EXPECT_THAT(texelAfter<cl_ushort>("write_imageui(image, at, (uint4)(0, 7, 65536, -1))",
                                    CL_UNSIGNED_INT16),
              ElementsAre(0, 7, 65535, 65535));
}

TEST_F(Images, WritesOutsideTheImageDoNothing) {
  auto kernel = build(R"(
    #pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
    kernel void f(write_only image3d_t image) {
      int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0) - 1;
      write_imagei(image, at, (int4)(100 * at.z + 10 * at.y + at.x + 111));
    })");
  std::vector<cl_int> memory(32), expected(32);
  const cl_image_desc cube = {
      .image_type = CL_MEM_OBJECT_IMAGE3D, .image_width = 2, .image_height = 2, .image_depth = 2};
  run(kernel, {.global = {4, 4, 4}}, imageOver(&memory[12], {CL_R, CL_SIGNED_INT32}, cube));
  std::ranges::copy(std::array{111, 112, 121, 122, 211, 212, 221, 222}, &expected[12]);
  EXPECT_EQ(memory, expected);
}

TEST_F(Images, QueriesDescribeTheImage) {
  auto kernel = build(R"(kernel void f(image2d_array_t image, global int *out) {
    vstore2(get_image_dim(image), 0, out);
    out[2] = get_image_array_size(image);
    out[3] = get_image_channel_order(image) == CLK_RG;
    out[4] = get_image_channel_data_type(image) == CLK_UNORM_INT8;
  })");
  std::vector<cl_uchar> pixels(120);
  const cl_image_desc layers = {.image_type = CL_MEM_OBJECT_IMAGE2D_ARRAY,
                                .image_width = 3,
                                .image_height = 4,
                                .image_array_size = 5};
  auto out = zeros<cl_int>(5);
  run(kernel, {.global = 1}, imageOver(pixels.data(), {CL_RG, CL_UNORM_INT8}, layers), out);
  EXPECT_THAT(read(out), ElementsAre(3, 4, 5, 1, 1));
}

TEST_F(Images, AWorkItemReadsBackWhatItWrote) {
  auto kernel = build(R"(kernel void f(read_write image2d_t image, int rounds) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    for (int i = 0; i < rounds; ++i) {
      write_imagei(image, at, 2 * read_imagei(image, at) + get_image_height(image));
      atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    }
  })",
                      "-cl-std=CL3.0");
  std::vector<cl_short> pixels(size_t{37} * 3), expected;
  std::iota(pixels.begin(), pixels.end(), 0);
  for (const cl_short pixel : pixels)
    expected.push_back(static_cast<cl_short>(16 * pixel + 15 * 3));
  run(kernel, {.global = {37, 3}}, imageOver(pixels.data(), {CL_R, CL_SIGNED_INT16}, plane(37, 3)),
      4);
  EXPECT_EQ(pixels, expected);
}

TEST_F(Images, AGroupSeesItsWritesAfterABarrier) {
  auto kernel = build(R"(kernel void f(read_write image2d_t image) {
    int x = get_local_id(0);
    write_imagef(image, (int2)(x, 0), x);
    work_group_barrier(CLK_IMAGE_MEM_FENCE);
    write_imagef(image, (int2)(x, 1), read_imagef(image, (int2)(39 - x, 0)));
  })",
                      "-cl-std=CL3.0");
  std::vector<float> pixels(80), expected(80);
  std::iota(expected.begin(), expected.begin() + 40, 0);
  std::iota(expected.rbegin(), expected.rbegin() + 40, 0);
  run(kernel, {.global = 40, .local = 40},
      imageOver(pixels.data(), {CL_R, CL_FLOAT}, plane(40, 2)));
  EXPECT_EQ(pixels, expected);
}

TEST_F(Images, AnImageOnABufferSharesItsMemoryAtAnyPitch) {
  auto kernel = build(R"(kernel void f(global int *words, read_write image2d_t image) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    global int *word = words + 3 * at.y + at.x;
    *word += 10;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    write_imagei(image, at, 2 * read_imagei(image, at));
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    *word += 100;
  })",
                      "-cl-std=CL3.0");
  auto words = buffer<cl_int>({1, 2, 3, 4, 5, 6});
  cl_image_desc shape = plane(2, 2);
  shape.image_row_pitch = 3 * sizeof(cl_int);
  shape.buffer = words;
  const cl_image_format format = {CL_R, CL_SIGNED_INT32};
  run(kernel, {.global = {2, 2}}, words,
      create<Memory>(clCreateImage, context(), 0, &format, &shape, nullptr));
  EXPECT_THAT(read(words), ElementsAre(122, 124, 3, 128, 130, 6));
}

TEST_F(Images, DepthsAreFilteredTowardsABorderOfZero) {
  auto kernel = build(R"(kernel void f(image2d_depth_t in, write_only image2d_array_depth_t out) {
    const sampler_t linear = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP | CLK_NORMALIZED_COORDS_FALSE;
    int x = get_global_id(0);
    write_imagef(out, (int4)(x, 0, 0, 0), read_imagef(in, (int2)(x, 0)));
    write_imagef(out, (int4)(x, 0, 1, 0), read_imagef(in, linear, (float2)(x, 0.5f)));
  })",
                      "-cl-std=CL3.0");
  std::vector<float> in = {0.5, 1};
  std::vector<cl_ushort> out(4);
  const cl_image_desc layers = {.image_type = CL_MEM_OBJECT_IMAGE2D_ARRAY,
                                .image_width = 2,
                                .image_height = 1,
                                .image_array_size = 2};
  run(kernel, {.global = 2}, imageOver(in.data(), {CL_DEPTH, CL_FLOAT}, plane(2, 1)),
      imageOver(out.data(), {CL_DEPTH, CL_UNORM_INT16}, layers));
  EXPECT_THAT(out, ElementsAre(0x8000, 0xffff, 0x4000, 0xbfff));
}

TEST_F(Images, HalfColoursAreReadAndWritten) {
  auto kernel = build(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void f(image2d_t in, write_only image2d_t out) {
      write_imageh(out, (int2)0, -read_imageh(in, (int2)0));
    })");
  std::vector<cl_uchar> in = {0, 85, 51, 255};
  std::vector<cl_half> out(4);
  run(kernel, {.global = 1}, imageOver(in.data(), {CL_RGBA, CL_UNORM_INT8}, plane(1, 1)),
      imageOver(out.data(), {CL_RGBA, CL_HALF_FLOAT}, plane(1, 1)));
  EXPECT_THAT(out, ElementsAre(0x8000, 0xb555, 0xb266, 0xbc00));
}

class SrgbImages : public Images {
protected:
  static double toLinear(double encoded) {
    return encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
  }

  /// Copies a row of texels, with the position of each read moved by `shift`.
  static void copyRow(size_t width, const Memory &in, const Memory &out, float shift = 0) {
    run(build(R"(kernel void f(image2d_t in, write_only image2d_t out, float shift) {
      const sampler_t linear = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE;
      int x = get_global_id(0);
      write_imagef(out, (int2)(x, 0), read_imagef(in, linear, (float2)(x + shift, 0) + 0.5f));
    })"),
        {.global = width}, in, out, shift);
  }
};

TEST_F(SrgbImages, ColoursBecomeLinearAndAlphaStaysAsItIs) {
  std::vector<cl_uchar> codes(1024);
  for (size_t i = 0; i < codes.size(); ++i)
    codes[i] = i / 4;
  std::vector<float> colours(codes.size());
  copyRow(256, imageOver(codes.data(), {CL_sRGBA, CL_UNORM_INT8}, plane(256, 1)),
          imageOver(colours.data(), {CL_RGBA, CL_FLOAT}, plane(256, 1)));
  for (size_t i = 0; i < codes.size(); ++i) {
    const double expected = i % 4 == 3 ? codes[i] / 255.0 : toLinear(codes[i] / 255.0);
    ASSERT_NEAR(colours[i], expected, codes[i] == 255 ? 0 : 5e-6 * expected) << i;
  }
}

TEST_F(SrgbImages, WritesRoundToTheNearestCodeAndSaturate) {
  std::vector<float> colours = {-1, NAN, INFINITY, 0.5};
  std::vector<cl_uchar> expected = {0, 0, 255, 128};
  for (int code = 0; code < 256; ++code) {
    for (const double offset : {-0.48, 0.0, 0.48})
      colours.push_back(static_cast<float>(toLinear((code + offset) / 255)));
    colours.push_back(static_cast<float>(code) / 255);
    expected.insert(expected.end(), 4, code);
  }
  std::vector<cl_uchar> codes(expected.size());
  run(build(R"(kernel void f(global float4 *colours, write_only image2d_t out) {
    write_imagef(out, (int2)(get_global_id(0), 0), colours[get_global_id(0)]);
  })"),
      {.global = 257}, buffer(colours),
      imageOver(codes.data(), {CL_sRGBA, CL_UNORM_INT8}, plane(257, 1)));
  EXPECT_EQ(codes, expected);
}

TEST_F(SrgbImages, FilteringMixesLinearColours) {
  std::vector<cl_uchar> in = {255, 0, 255, 255, 0, 0, 255, 255}, out(4);
  copyRow(1, imageOver(in.data(), {CL_sBGRA, CL_UNORM_INT8}, plane(2, 1)),
          imageOver(out.data(), {CL_RGBA, CL_UNORM_INT8}, plane(1, 1)), 0.75);
  EXPECT_THAT(out, ElementsAre(255, 0, 64, 255));
}

} // namespace
} // namespace trefoil::test
