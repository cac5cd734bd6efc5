#pragma once

#include <CL/cl_trefoil_kernel.h>

namespace trefoil {

clGetKernelIdDimensionsTREFOIL_t clGetKernelIdDimensionsTREFOIL;

} // namespace trefoil
