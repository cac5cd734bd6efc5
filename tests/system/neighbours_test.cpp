// The driver shares its process with another OpenCL driver, or with another copy of LLVM.
#include "guest/guest_test.h"

#include <dlfcn.h>
#include <llvm-c/Core.h>
#include <llvm-c/Support.h>

namespace trefoil::test {
namespace {

using testing::ElementsAre;

struct Neighbours : Guest {
  /// A device with a buffer of four integers, all of one value.
  struct Tenant {
    Tenant(std::string_view platformName, cl_int value) {
      std::array<cl_platform_id, 2> platforms{};
      check(clGetPlatformIDs(platforms.size(), platforms.data(), nullptr));
      for (cl_platform_id platform : platforms)
        if (platform && infoText(clGetPlatformInfo, platform, CL_PLATFORM_NAME) == platformName)
          check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
      context = create<Context>(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
      queue = create<Queue>(clCreateCommandQueue, context, device, 0);
      buffer = create<Memory>(clCreateBuffer, context, 0, 4 * sizeof value, nullptr);
      filled = enqueue(clEnqueueFillBuffer, queue, {}, buffer, &value, sizeof value, 0,
                       4 * sizeof value);
    }

    std::array<cl_int, 4> contents() const {
      std::array<cl_int, 4> values{};
      enqueue(clEnqueueReadBuffer, queue, {}, buffer, CL_TRUE, 0, sizeof values, values.data());
      return values;
    }

    cl_device_id device = nullptr;
    Context context;
    Queue queue;
    Memory buffer;
    Event filled;
  };
};

// PoCL brings an older LLVM and Clang into the process.
TEST_F(Neighbours, KernelsRunBesidePoclAndItsObjectsAreRefused) {
  if (!std::filesystem::exists(TWO_VENDORS "/pocl.icd")) GTEST_SKIP() << "libpocl is missing";
  inNewProcess([] {
    setenv("OCL_ICD_VENDORS", TWO_VENDORS, 1);
    setenv("POCL_CACHE_DIR", TWO_VENDORS "/../pocl-cache", 1);
    const Tenant pocl("Portable Computing Language", 5), own("Trefoil", 7);
    const char *source = "kernel void f(global int *v) { v[2] *= 6; }";
    const auto program =
        create<Program>(clCreateProgramWithSource, own.context, 1, &source, nullptr);
    EXPECT_EQ(clBuildProgram(program, 1, &pocl.device, "", nullptr, nullptr), CL_INVALID_DEVICE);
    check(clBuildProgram(program, 1, &own.device, "", nullptr, nullptr));
    const Kernel kernel = kernelNamed(program, "f");

    EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof(cl_mem), std::array{pocl.buffer.get()}.data()),
              CL_INVALID_MEM_OBJECT);
    setArguments(kernel, own.buffer);
    EXPECT_EQ(clEnqueueTask(own.queue, kernel, 1, std::array{pocl.filled.get()}.data(), nullptr),
              CL_INVALID_EVENT_WAIT_LIST);
    enqueue(clEnqueueTask, own.queue, {own.filled}, kernel);
    EXPECT_THAT(own.contents(), ElementsAre(7, 7, 42, 7));
    EXPECT_THAT(pocl.contents(), ElementsAre(5, 5, 5, 5));
  });
}

#define FROM(library, function) reinterpret_cast<decltype(&(function))>(dlsym(library, #function))

// The same version is the hardest case, since every symbol has the same name.
TEST_F(Neighbours, TheOptionsAndShutdownOfTheApplicationsLlvmDoNotReachTheDriver) {
  for (const bool driverFirst : {false, true})
    inNewProcess([=] {
      EXPECT_TRUE(!driverFirst || kernelWorks());
      void *llvm = dlopen(SHARED_LLVM, RTLD_NOW | RTLD_GLOBAL);
      ASSERT_NE(llvm, nullptr) << dlerror();
      // A compiler that saw these would write on stderr.
      const std::array options{"application", "-print-after-all", "-debug-pass=Structure"};
      FROM(llvm, LLVMParseCommandLineOptions)(options.size(), options.data(), "");
      EXPECT_TRUE(kernelWorks());
      FROM(llvm, LLVMShutdown)();
      EXPECT_TRUE(kernelWorks());

      void *compiler = dlopen("libtrefoil-compiler.so", RTLD_LAZY | RTLD_NOLOAD);
      ASSERT_NE(compiler, nullptr);
      EXPECT_EQ(FROM(compiler, LLVMContextCreate), nullptr);
    });
}

} // namespace
} // namespace trefoil::test
