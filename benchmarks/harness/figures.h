#pragma once

#include <map>
#include <string>

/// What one child process measured, by name. Times are in seconds and memory is in bytes.
using Figures = std::map<std::string, double>;

/// Stands for the time of something that a driver does not offer.
inline constexpr double kAbsent = 0;
