#pragma once

#include "core/error.h"

#include <cstring>
#include <span>
#include <type_traits>

namespace trefoil {

/// The last three parameters of every query.
struct Reply {
  std::size_t capacity;
  void *destination;
  std::size_t *sizeDestination;

  template <typename T> void with(const std::type_identity_t<T> &value) const {
    withList<T>({&value, 1});
  }

  template <typename T> void withList(std::span<const T> values) const {
    if (announce(values.size_bytes()) && !values.empty())
      std::memcpy(destination, static_cast<const void *>(values.data()), values.size_bytes());
  }

  void withText(std::string_view text) const {
    if (!announce(text.size() + 1)) return;
    auto *characters = static_cast<char *>(destination);
    characters[text.copy(characters, text.size())] = '\0';
  }

  /// Reports the size of the answer. Returns whether the caller wants the answer itself.
  bool announce(std::size_t bytes) const {
    require(!destination || capacity >= bytes, CL_INVALID_VALUE,
            "param_value_size is {}, but the answer takes {} bytes", capacity, bytes);
    if (sizeDestination) *sizeDestination = bytes;
    return destination != nullptr;
  }
};

[[noreturn]] inline void failUnknownQuery(cl_uint param) {
  fail(CL_INVALID_VALUE, "param_name {:#x} is not a query of this function", param);
}

} // namespace trefoil
