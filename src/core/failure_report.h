#pragma once

#include "core/context.h"

namespace trefoil {

/// Turns the current exception into an error code, and gives its message to the listener, and to
/// stderr if the user has asked for that.
cl_int reportFailure(const char *function, ErrorListener listener) noexcept;

} // namespace trefoil
