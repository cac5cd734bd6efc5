#include "compiler/frontend/opencl_headers.h"

#include "compiler/support/embed.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/VirtualFileSystem.h>

using namespace llvm;

namespace trefoil::compiler {

TREFOIL_EMBED(baseHeaderText, TREFOIL_CLANG_HEADERS "/opencl-c-base.h")
TREFOIL_EMBED(fullHeaderText, TREFOIL_CLANG_HEADERS "/opencl-c.h")

namespace {

/// Clang cannot declare Intel's sub-group functions on demand, so their part of its full header is
/// cut out. It names images by a macro that OpenCL C 1.x lacks, and declares the `_ui` block
/// writes for read-only images by mistake.
std::string intelSubGroupHeader() {
  const StringRef all = fullHeaderText();
  const StringRef part = all.slice(all.find("#if defined(cl_intel_subgroups)"),
                                   all.find("#ifdef cl_intel_device_side_avc_motion_estimation"));
  return R"(
#pragma push_macro("__opencl_c_images")
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define __opencl_c_images 1
#define __ovld __attribute__((overloadable))
#define __conv __attribute__((convergent))
)" + part.str() +
         R"(
void __ovld __conv intel_sub_group_block_write_ui(write_only image2d_t, int2, uint);
void __ovld __conv intel_sub_group_block_write_ui2(write_only image2d_t, int2, uint2);
void __ovld __conv intel_sub_group_block_write_ui4(write_only image2d_t, int2, uint4);
void __ovld __conv intel_sub_group_block_write_ui8(write_only image2d_t, int2, uint8);
#undef __ovld
#undef __conv
#pragma OPENCL EXTENSION all : disable
#pragma pop_macro("__opencl_c_images")
)";
}

/// Clang does not know the functions of cl_khr_work_group_uniform_arithmetic.
constexpr StringLiteral kUniformArithmetic = R"(
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define __ONE(T, name) T __attribute__((overloadable, convergent)) name(T);
#define __FORMS(T, op) __ONE(T, work_group_reduce##op) \
  __ONE(T, work_group_scan_inclusive##op) __ONE(T, work_group_scan_exclusive##op)
#define __INTEGERS(op) __FORMS(int, op) __FORMS(uint, op) __FORMS(long, op) __FORMS(ulong, op)
__INTEGERS(_and) __INTEGERS(_or) __INTEGERS(_xor) __INTEGERS(_mul)
__FORMS(half, _mul) __FORMS(float, _mul) __FORMS(double, _mul)
__FORMS(int, _logical_and) __FORMS(int, _logical_or) __FORMS(int, _logical_xor)
#undef __ONE
#undef __FORMS
#undef __INTEGERS
#pragma OPENCL EXTENSION all : disable
)";

/// Clang generates invalid code for its own definition, which starts from an integer.
constexpr StringLiteral kCorrections = R"(
#ifdef CLK_NULL_EVENT
#undef CLK_NULL_EVENT
#define CLK_NULL_EVENT (__builtin_astype((void *)__SIZE_MAX__, clk_event_t))
#endif
)";

} // namespace

void addOpenClHeaders(vfs::InMemoryFileSystem &files, bool withIntelSubGroups) {
  const auto add = [&](const Twine &path, StringRef text) {
    files.addFileNoOwn(path, 0, {text, "header"});
  };
  add(kBaseOpenClHeader, baseHeaderText());
  add(kFullOpenClHeader, fullHeaderText());
  if (withIntelSubGroups)
    files.addFile(kIntelSubGroupHeader, 0, MemoryBuffer::getMemBufferCopy(intelSubGroupHeader()));
  add(kUniformArithmeticHeader, kUniformArithmetic);
  add(kCorrectionsHeader, kCorrections);
}

} // namespace trefoil::compiler
