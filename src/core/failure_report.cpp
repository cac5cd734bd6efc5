#include "core/failure_report.h"

#include "core/settings.h"

#include <array>
#include <cstdio>

namespace trefoil {
namespace {

cl_int report(const char *function, ErrorListener listener, cl_int code, const char *cause) {
  // On the stack, as memory may be what has run out. A build log is cut short.
  std::array<char, 2048> message{};
  std::snprintf(message.data(), message.size(), "%s: %s: %s", function, errorName(code), cause);
  if (settings().log) std::fprintf(stderr, "Trefoil: %s\n", message.data());
  if (listener.callback) listener.callback(message.data(), nullptr, 0, listener.userData);
  return code;
}

} // namespace

cl_int reportFailure(const char *function, ErrorListener listener) noexcept {
  try {
    throw;
  } catch (const Error &error) {
    return report(function, listener, error.code(), error.what());
  } catch (const std::bad_alloc &) {
    return report(function, listener, CL_OUT_OF_HOST_MEMORY, "the process is out of memory");
  } catch (const std::length_error &) {
    return report(function, listener, CL_OUT_OF_HOST_MEMORY, "a size exceeds the address space");
  } catch (const std::exception &error) {
    return report(function, listener, CL_OUT_OF_RESOURCES, error.what());
  } catch (...) {
    return report(function, listener, CL_OUT_OF_RESOURCES, "a callback threw an exception");
  }
}

} // namespace trefoil
