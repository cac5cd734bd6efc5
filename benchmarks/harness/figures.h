#pragma once

#include <map>
#include <string>

/// What one child process measured, by name. Times are in seconds and memory is in bytes.
using Figures = std::map<std::string, double>;
