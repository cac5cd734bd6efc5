#pragma once

#include <CL/cl_icd.h>

namespace trefoil {

/// Fills the slots of optional features and extensions that the device lacks. Each answers as
/// appendix H of the OpenCL 3.0 specification says, and never reads its other parameters.
void refuseUnsupportedFeatures(cl_icd_dispatch &table);

} // namespace trefoil
