/* What the compiler knows about a kernel, for programs that make up a launch. Look the function up
 * with clGetExtensionFunctionAddressForPlatform. */
#ifndef CL_TREFOIL_KERNEL_H
#define CL_TREFOIL_KERNEL_H

#include <CL/cl.h>

/* NOLINTBEGIN: this is C, with names in the style of the specification. */

/* Gives 1, 2 or 3: the kernel asks for no id of a later dimension. */
typedef cl_int CL_API_CALL clGetKernelIdDimensionsTREFOIL_t(cl_kernel kernel, cl_device_id device,
                                                            cl_uint *dimensions);

/* NOLINTEND */
#endif
