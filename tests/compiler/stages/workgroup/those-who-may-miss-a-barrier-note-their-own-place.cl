// DEFINE: %{split} = --plan width=8 --local 64 --step split-regions
// RUN: trefoil-stage %s --cpu x86-64-v3 %{split} --kernel by_argument | FileCheck %s -DWHO=group
// RUN: trefoil-stage %s --cpu x86-64-v3 %{split} --kernel by_memory | FileCheck %s -DWHO=gang
// RUN: trefoil-stage %s --cpu x86-64-v3 %{split} --kernel by_id | FileCheck %s -DWHO=lane

// CHECK: with a place for each [[WHO]]

kernel void by_argument(int flag) {
  if (flag) barrier(CLK_LOCAL_MEM_FENCE);
}

// Gangs take turns, so each may read another value.
kernel void by_memory(global int *flag) {
  if (*flag) barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void by_id(void) {
  if (get_global_id(0) == 0) barrier(CLK_LOCAL_MEM_FENCE);
}
