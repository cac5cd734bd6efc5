#include "check_test.h"

namespace trefoil::test {
namespace {

class Images : public CheckTest {
public:
  static Memory image(cl_channel_type type, cl_mem_flags flags = CL_MEM_READ_WRITE,
                      const cl_image_desc &shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                                    .image_width = 4,
                                                    .image_height = 3}) {
    const cl_image_format format{CL_R, type};
    return create<Memory>(clCreateImage, context(), flags, &format, &shape, nullptr);
  }
  static Sampler sampler(cl_bool isNormalized, cl_addressing_mode addressing,
                         cl_filter_mode filter = CL_FILTER_NEAREST) {
    return create<Sampler>(clCreateSampler, context(), isNormalized, addressing, filter);
  }
};

TEST_F(Images, AWriteMustStayInside) {
  auto kernel = build(R"(kernel void paint(write_only image2d_t canvas) {
    write_imagef(canvas, (int2)(get_global_id(0), get_global_id(1)), 1);
  })");
  EXPECT_EQ(reportsOf(kernel, {{4, 3}}, image(CL_UNORM_INT8)), "");
  EXPECT_THAT(
      reportsOf(kernel, {{1, 4}}, image(CL_UNORM_INT8)),
      isOneReport("out-of-bounds write", "<source>:2:",
                  "coordinate (0, 3) of image argument 0 'canvas', which has 4 x 3 pixels"));
}

TEST_F(Images, AReadClampsItsLayerButAWriteDoesNot) {
  auto kernel = build3(R"(kernel void layers(read_write image1d_array_t rows, int x, int layer) {
    write_imagei(rows, (int2)(0, layer), read_imagei(rows, (int2)(x, 9)));
  })");
  auto rows =
      image(CL_SIGNED_INT16, CL_MEM_READ_WRITE,
            {.image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY, .image_width = 4, .image_array_size = 2});
  EXPECT_EQ(reportsOf(kernel, {1}, rows, 3, 1), "");
  EXPECT_THAT(reportsOf(kernel, {1}, rows, -1, 1), isOneReport("out-of-bounds read", "(-1, 9)"));
  EXPECT_THAT(reportsOf(kernel, {1}, rows, 3, 2),
              isOneReport("out-of-bounds write", "(0, 2)", "4 pixels in 2 layers"));
}

TEST_F(Images, OnlyASamplerWithoutAddressingMindsTheEdge) {
  auto kernel = build(R"(kernel void look(read_only image2d_t in, sampler_t sampler, float x,
                                          global float *out) {
    *out = read_imagef(in, sampler, (float2)(x, 0.5f)).x;
  })");
  auto in = image(CL_FLOAT);
  auto reports = [&](const Sampler &how, float x) {
    return reportsOf(kernel, {1}, in, how, x, ints(1));
  };
  for (cl_addressing_mode mode :
       {CL_ADDRESS_CLAMP, CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT})
    EXPECT_EQ(reports(sampler(CL_TRUE, mode, CL_FILTER_LINEAR), -7.5F), "");
  EXPECT_EQ(reports(sampler(CL_FALSE, CL_ADDRESS_NONE), 3.9F), "");
  EXPECT_EQ(reports(sampler(CL_TRUE, CL_ADDRESS_NONE, CL_FILTER_LINEAR), 1), "");
  EXPECT_THAT(reports(sampler(CL_TRUE, CL_ADDRESS_NONE), 1.25F),
              isOneReport("out-of-bounds read", "(1.25, 0.5), normalized, of image argument 0"));
}

TEST_F(Images, AFunctionMustSuitTheChannelType) {
  auto kernel = build(R"(kernel void kinds(read_only image2d_t a, read_only image2d_t b,
                                           write_only image2d_t c) {
    write_imagei(c, 0, convert_int4(read_imagef(a, 0)) + as_int4(read_imageui(b, 0)));
  })");
  auto floats = image(CL_HALF_FLOAT), whole = image(CL_SIGNED_INT8);
  auto natural = image(CL_UNSIGNED_INT32);
  EXPECT_EQ(reportsOf(kernel, {1}, floats, natural, whole), "");
  EXPECT_THAT(reportsOf(kernel, {1}, natural, natural, whole),
              isOneReport("image read of the wrong type", "'a'",
                          "its channels are CL_UNSIGNED_INT32, which need read_imageui"));
  EXPECT_THAT(reportsOf(kernel, {1}, floats, whole, whole), isOneReport("'b'", "read_imagei\n"));
  EXPECT_THAT(reportsOf(kernel, {1}, floats, natural, floats), isOneReport("need write_imagef"));
}

TEST_F(Images, ASamplerMustSuitTheFunctionAndItsCoordinates) {
  auto kernel = build(R"(kernel void sample(read_only image2d_t f, read_only image2d_t u,
                                            sampler_t s, int how, global float *out) {
    if (how == 0) *out = read_imagef(f, s, (int2)0).x;
    if (how == 1) *out = read_imagef(f, s, (int2)1).x;
    if (how == 2) *out = read_imageui(u, s, (float2)0).x;
    if (how == 3) *out = read_imagef(f, s, (float2)0).x;
  })");
  auto reports = [&](const Sampler &with, int how) {
    return reportsOf(kernel, {1}, image(CL_FLOAT), image(CL_UNSIGNED_INT8), with, how, ints(1));
  };
  const Sampler plain = sampler(CL_FALSE, CL_ADDRESS_CLAMP);
  const Sampler linear = sampler(CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR);
  const Sampler normalized = sampler(CL_TRUE, CL_ADDRESS_REPEAT);
  EXPECT_EQ(reports(plain, 0) + reports(normalized, 2) + reports(linear, 3), "");
  EXPECT_THAT(reports(linear, 0), isOneReport("unsuitable sampler", "CLK_FILTER_NEAREST"));
  EXPECT_THAT(reports(normalized, 1), isOneReport("CLK_NORMALIZED_COORDS_FALSE"));
  EXPECT_THAT(reports(linear, 2), isOneReport("read_imageui allow only"));
  EXPECT_THAT(reports(sampler(CL_FALSE, CL_ADDRESS_REPEAT), 3), isOneReport("need normalized"));
}

TEST_F(Images, AReadOnlyImageNeverReachesAKernelThatMayWrite) {
  auto kernel = build3("kernel void change(read_write image2d_t picture) {}");
  const Memory picture = image(CL_FLOAT, CL_MEM_READ_ONLY);
  const std::array handle{picture.get()};
  testing::internal::CaptureStderr();
  EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof handle, handle.data()), CL_INVALID_ARG_VALUE);
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              AllOf(HasSubstr("picture"), HasSubstr("the image is CL_MEM_READ_ONLY")));
}

TEST_F(Images, WritesToOnePixelRaceUnlessTheColourIsTheSame) {
  auto kernel = build(R"(kernel void dot_at(write_only image2d_t canvas, int k) {
    int i = get_global_id(0);
    write_imageui(canvas, (int2)(3, 2), (uint4)(1 + k * i, i, i, i));
  })");
  EXPECT_EQ(reportsOf(kernel, {4096}, image(CL_UNSIGNED_INT8), 0), "");
  EXPECT_THAT(reportsOf(kernel, {2}, image(CL_UNSIGNED_INT8), 1),
              isOneReport("data race on an image", "coordinate (3, 2) of image argument 0"));
}

TEST_F(Images, FilteringInPlaceRaces) {
  auto kernel =
      build(R"(kernel void blur(read_only image2d_t in, write_only image2d_t out, float by) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR,
                                      convert_float2(at) + 0.5f + by));
  })");
  auto a = image(CL_FLOAT), b = image(CL_FLOAT);
  EXPECT_EQ(reportsOf(kernel, {{4, 3}}, a, b, 0.25F) + reportsOf(kernel, {{4, 3}}, a, a, 0.0F), "");
  EXPECT_THAT(reportsOf(kernel, {{4, 3}}, a, a, 0.25F), HasSubstr("data race on an image"));
}

TEST_F(Images, ABarrierNeedsTheFlagForImages) {
  auto kernel = build3(R"(kernel void pass(read_write image2d_t m, global int *out, uint flags) {
    int i = get_global_id(0);
    write_imagei(m, (int2)(i, 1), i);
    work_group_barrier(flags);
    out[i] = read_imagei(m, (int2)(i ^ 1, 1)).x;
  })");
  constexpr cl_uint kLocalAndGlobal = 3, kImage = 4;
  auto out = ints(4);
  EXPECT_EQ(reportsOf(kernel, {4, 4}, image(CL_SIGNED_INT32), out, kImage), "");
  EXPECT_THAT(read(out), ElementsAre(1, 0, 3, 2));
  EXPECT_THAT(reportsOf(kernel, {4, 4}, image(CL_SIGNED_INT32), out, kLocalAndGlobal),
              isOneReport("data race on an image", "lack CLK_IMAGE_MEM_FENCE"));
}

} // namespace
} // namespace trefoil::test
