#include "check_test.h"

#include <fstream>

namespace trefoil::test {
namespace {

using Reports = CheckTest;

TEST_F(Reports, NameTheFaultTheLineTheWorkItemAndTheMemory) {
  auto kernel = build("kernel void fill(int value, global int *grid) {\r\n"
                      "\tgrid[get_global_id(1) * 4 + get_global_id(0)] = value;\r\n"
                      "}");
  EXPECT_EQ(reportsOf(kernel, {{4, 4}, {2, 2}, {0, 1}}, 1, ints(19)),
            "trefoil: out-of-bounds write in kernel 'fill'\n"
            "  <source>:2: grid[get_global_id(1) * 4 + get_global_id(0)] = value;\n"
            "  write by work-item (3, 4), local id (1, 1) in group (1, 1)\n"
            "  4 bytes at offset 76 of global argument 1 'grid', which has 76 bytes\n");
}

TEST_F(Reports, AreFoldedAcrossThreadsLaunchesAndBuilds) {
  constexpr auto kSource = "kernel void often(global int *a) { a[get_global_id(0)] = 1; }";
  auto kernel = build(kSource);
  EXPECT_THAT(reportsOf(kernel, {100'001}, ints(1)), isOneReport("occurred 100000 times"));
  EXPECT_EQ(reportsOf(kernel, {64}, ints(2)), "");
  EXPECT_EQ(reportsOf(build(kSource), {64}, ints(2)), "");
}

TEST_F(Reports, NeedNoLineTables) {
  std::ifstream file(TREFOIL_OLD_BINARY, std::ios::binary);
  const std::vector<unsigned char> binary(std::istreambuf_iterator<char>(file), {});
  const unsigned char *bytes = binary.data();
  const size_t size = binary.size();
  cl_device_id target = device();
  auto program = create<Program>(clCreateProgramWithBinary, context(), 1, &target, &size,
                                 const_cast<const unsigned char **>(&bytes), nullptr);
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  auto kernel = kernelNamed(program, "reverse_roots");
  EXPECT_EQ(reportsOf(kernel, {4, 4}, zeros<float>(4), cl_int2{}), "");
  EXPECT_THAT(reportsOf(kernel, {4, 4}, zeros<float>(3), cl_int2{}),
              AllOf(HasSubstr("has no source lines"),
                    HasSubstr("offset 12 of global argument 0 'values'")));
}

TEST_F(Reports, LeaveOutWhatTheLibraryDoesByItself) {
  auto kernel = build(R"(kernel void library(global double *x, read_only image2d_t image) {
    int i = get_global_id(0), exponent;
    x[i] = sin(1e100 * i) + lgamma(i + 1.0) + frexp(x[i], &exponent) + exponent;
    x[i] += read_imagef(image, CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR, (float2)(i - 2, 0)).x;
  })");
  const cl_image_format format{CL_R, CL_FLOAT};
  const cl_image_desc shape{
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 2};
  auto image = create<Memory>(clCreateImage, context(), CL_MEM_READ_ONLY, &format, &shape, nullptr);
  EXPECT_EQ(reportsOf(kernel, {8}, zeros<double>(8), image), "");
}

} // namespace
} // namespace trefoil::test
