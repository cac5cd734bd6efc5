#pragma once

#include <CL/cl_icd.h>

namespace trefoil {

/// The table through which the loader calls the driver. No slot is null.
const cl_icd_dispatch &dispatchTable();

} // namespace trefoil
