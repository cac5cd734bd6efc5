// Addressing and filtering, against the formulas of the specification.
#include "support/cl_test.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace trefoil::test {
namespace {

using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::Each;
using ::testing::FloatNear;
using ::testing::Ge;
using ::testing::IsNan;
using ::testing::Le;
using ::testing::Pointwise;

using Coordinates = std::array<float, 4>;

struct ImageType {
  const char *name;
  cl_mem_object_type type;
  const char *swizzle; ///< The coordinates that it takes.
  int dimensions;
  std::array<int, 3> extent; ///< Layers follow the last dimension.
};

constexpr ImageType kImageTypes[] = {
    {"image1d_t", CL_MEM_OBJECT_IMAGE1D, "x", 1, {5, 1, 1}},
    {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY, "xy", 1, {5, 3, 1}},
    {"image2d_t", CL_MEM_OBJECT_IMAGE2D, "xy", 2, {5, 3, 1}},
    {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, "xyzw", 2, {5, 3, 4}},
    {"image3d_t", CL_MEM_OBJECT_IMAGE3D, "xyzw", 3, {5, 3, 4}},
};

struct Sampling {
  bool isNormalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
};

/// Every combination that is defined outside the image: more than a kernel is specialized for.
std::vector<Sampling> everySampling() {
  std::vector<Sampling> samplings;
  for (const cl_addressing_mode addressing :
       {CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT, CL_ADDRESS_CLAMP, CL_ADDRESS_CLAMP_TO_EDGE})
    for (const cl_filter_mode filter : {CL_FILTER_NEAREST, CL_FILTER_LINEAR}) {
      samplings.push_back({true, addressing, filter});
      if (addressing == CL_ADDRESS_CLAMP || addressing == CL_ADDRESS_CLAMP_TO_EDGE)
        samplings.push_back({false, addressing, filter});
    }
  return samplings;
}

/// The share of each texel along one axis. What is missing from 1 is the border's.
std::vector<float> sharesAlong(int size, float coordinate, const Sampling &sampling) {
  if (sampling.addressing == CL_ADDRESS_MIRRORED_REPEAT)
    coordinate = std::abs(std::remainder(coordinate, 2.0F));
  if (sampling.isNormalized) coordinate *= static_cast<float>(size);

  std::vector<float> shares(size);
  const auto add = [&](float whole, float share) {
    int i = static_cast<int>(whole);
    if (sampling.addressing == CL_ADDRESS_REPEAT) i = (i % size + size) % size;
    if (sampling.addressing != CL_ADDRESS_CLAMP) i = std::clamp(i, 0, size - 1);
    if (i >= 0 && i < size) shares[i] += share;
  };
  if (sampling.filter == CL_FILTER_NEAREST) {
    add(std::floor(coordinate), 1);
  } else {
    const float first = std::floor(coordinate - 0.5F);
    add(first, first + 1.5F - coordinate);
    add(first + 1, coordinate - 0.5F - first);
  }
  return shares;
}

class Samplers : public ClTest, public ::testing::WithParamInterface<ImageType> {
protected:
  Samplers() {
    const auto [width, height, depth] = GetParam().extent;
    std::mt19937 random(width);
    for (int i = 0; i < width * height * depth; ++i)
      texels_.push_back(static_cast<float>(random() % 100));
  }

  float expectedAt(const Coordinates &at, const Sampling &sampling) const {
    const ImageType &type = GetParam();
    std::array<std::vector<float>, 3> shares;
    for (int axis = 0; axis < 3; ++axis)
      shares[axis] = axis < type.dimensions
                         ? sharesAlong(type.extent[axis], at[axis], sampling)
                         : sharesAlong(type.extent[axis], std::rint(at[axis]),
                                       {false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST});
    float sum = 0;
    auto texel = texels_.begin();
    for (const float z : shares[2])
      for (const float y : shares[1])
        for (const float x : shares[0])
          sum += x * y * z * *texel++;
    return sum;
  }

  /// `conversion` is applied to the coordinates.
  static Kernel buildReader(const char *conversion = "") {
    return build(fmt::format(
        R"(kernel void f({} image, sampler_t sampler, global float4 *at, global float *out) {{
          out[get_global_id(0)] = read_imagef(image, sampler, {}(at[get_global_id(0)]).{}).x;
        }})",
        GetParam().name, conversion, GetParam().swizzle));
  }

  /// Samples the image, which lies between values that no texel has.
  std::vector<float> sample(cl_kernel kernel, const std::vector<Coordinates> &at,
                            const Sampling &sampling) const {
    const ImageType &type = GetParam();
    constexpr size_t kMargin = 256;
    std::vector<float> memory(texels_.size() + 2 * kMargin, -1e9);
    std::ranges::copy(texels_, &memory[kMargin]);

    const cl_image_format format = {CL_R, CL_FLOAT};
    const cl_image_desc shape = {.image_type = type.type,
                                 .image_width = static_cast<size_t>(type.extent[0]),
                                 .image_height = static_cast<size_t>(type.extent[1]),
                                 .image_depth = static_cast<size_t>(type.extent[2]),
                                 .image_array_size =
                                     static_cast<size_t>(type.extent[type.dimensions % 3])};
    const std::array<cl_sampler_properties, 7> properties = {CL_SAMPLER_NORMALIZED_COORDS,
                                                             sampling.isNormalized,
                                                             CL_SAMPLER_ADDRESSING_MODE,
                                                             sampling.addressing,
                                                             CL_SAMPLER_FILTER_MODE,
                                                             sampling.filter,
                                                             0};

    auto out = zeros<float>(at.size());
    run(kernel, {.global = at.size()},
        create<Memory>(clCreateImage, context(), CL_MEM_USE_HOST_PTR, &format, &shape,
                       &memory[kMargin]),
        create<Sampler>(clCreateSamplerWithProperties, context(), properties.data()), buffer(at),
        out);
    return read(out);
  }

  void expectAsSpecified(cl_kernel kernel, const std::vector<Coordinates> &at,
                         const Sampling &sampling) const {
    std::vector<float> expected(at.size());
    std::ranges::transform(at, expected.begin(),
                           [&](const Coordinates &c) { return expectedAt(c, sampling); });
    EXPECT_THAT(sample(kernel, at, sampling), Pointwise(FloatNear(1e-4), expected))
        << fmt::format("addressing {:#x}, filter {:#x}", sampling.addressing, sampling.filter);
  }

  static std::vector<Coordinates> drawnFrom(const std::vector<float> &values) {
    std::mt19937 random(values.size());
    std::vector<Coordinates> at(1000);
    for (Coordinates &coordinates : at)
      std::ranges::generate(coordinates, [&] { return values[random() % values.size()]; });
    return at;
  }

private:
  std::vector<float> texels_;
};

TEST_P(Samplers, FloatCoordinatesAreAddressedAndFiltered) {
  auto kernel = buildReader();
  const auto at = drawnFrom({-2.25, -1, -0.0625, 0, 0.0625, 0.25, 0.5, 0.9375, 1, 1.5, 2.5, 5.25});
  for (const Sampling &sampling : everySampling())
    expectAsSpecified(kernel, at, sampling);
}

TEST_P(Samplers, IntegerCoordinatesMeetTheBorderOrTheEdge) {
  auto kernel = buildReader("convert_int4");
  const auto at = drawnFrom({-1e9, -1, 0, 1, 2, 3, 4, 5, 1e9});
  for (const cl_addressing_mode addressing : {CL_ADDRESS_CLAMP, CL_ADDRESS_CLAMP_TO_EDGE})
    expectAsSpecified(kernel, at, {false, addressing, CL_FILTER_NEAREST});
}

TEST_P(Samplers, WildCoordinatesReadNothingOutsideTheImage) {
  auto kernel = buildReader();
  const auto at = drawnFrom({NAN, INFINITY, -INFINITY, 3e9, -3e9, 1e30, -1e-30, -3, 7, 0.5});
  for (const cl_addressing_mode addressing : {CL_ADDRESS_NONE, CL_ADDRESS_REPEAT})
    EXPECT_THAT(sample(kernel, at, {true, addressing, CL_FILTER_LINEAR}),
                Each(AnyOf(IsNan(), AllOf(Ge(0), Le(100)))));
}

INSTANTIATE_TEST_SUITE_P(Types, Samplers, ::testing::ValuesIn(kImageTypes),
                         [](const auto &info) { return info.param.name; });

} // namespace
} // namespace trefoil::test
