#pragma once

#include <string_view>

namespace trefoil {

/// A function that applications find by its name, and not through the loader's table.
struct ExtensionFunction {
  std::string_view name;
  void *address;
};

#define TREFOIL_FUNCTION(name)                                                                     \
  ExtensionFunction { #name, reinterpret_cast<void *>(&(name)) }

} // namespace trefoil
