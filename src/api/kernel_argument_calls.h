// The checks of what the application gives a kernel. `arguments` are the kernel's own or a copy.
#pragma once

#include "core/program/kernel.h"

namespace trefoil {

/// As clSetKernelArg.
void setArgument(const Kernel &kernel, KernelArguments &arguments, cl_uint index, size_t bytes,
                 const void *value);
/// As clSetKernelArgSVMPointer.
void setPointerArgument(const Kernel &kernel, KernelArguments &arguments, cl_uint index,
                        const void *pointer);
/// As clSetKernelExecInfo, which has nothing to record: a kernel can reach all of the process.
void checkExecInfo(const Kernel &kernel, cl_kernel_exec_info name, size_t bytes, const void *value);

} // namespace trefoil
