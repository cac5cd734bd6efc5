// RUN: not %opencl_clang -cl-ext=+cl_intel_subgroups,+cl_intel_subgroups_short \
// RUN:   -include opencl-c.h %s 2>&1 | FileCheck %s

// CHECK: no matching function for call to 'intel_sub_group_block_write_ui'
void clear(write_only image2d_t image) { intel_sub_group_block_write_ui(image, (int2)0, 0U); }
