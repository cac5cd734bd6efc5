#pragma once

#include <map>
#include <string>

/// OpenCL C sources by file name. The CMake function `embed_kernels` defines one.
using KernelFiles = std::map<std::string, std::string>;
