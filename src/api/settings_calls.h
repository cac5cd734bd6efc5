#pragma once

#include <CL/cl_trefoil_settings.h>

namespace trefoil {

clGetSettingsTREFOIL_t clGetSettingsTREFOIL;

} // namespace trefoil
