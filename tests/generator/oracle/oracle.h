// Interprets a generated program, one group after another. It shares no code with the driver.
//
// It also refuses any program whose result the driver leaves open: races that matter, deadlocks,
// barriers that part of a group misses, reads of unset memory, and so on. The generator and the
// shrinker rely on that, rather than on being right by construction.
#pragma once

#include "tree/program.h"

#include <stdexcept>

namespace trefoil::generator {

struct InvalidProgram : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool condition, const char *fault) {
  if (!condition) throw InvalidProgram(fault);
}

/// A buffer before and after a launch. It ends where the launch's last access ends.
struct BufferImage {
  enum Certainty : std::uint8_t {
    Unknown, ///< Such as padding that the launch may have changed.
    Known,
    Repeatable, ///< The device's choice, which must be the same in every variant of the kernel.
  };

  std::vector<std::uint8_t> before, after;
  std::vector<Certainty> certainty; ///< Of each byte in `after`.

  bool operator==(const BufferImage &) const = default;
};

/// By the number of the parameter that owns the buffer.
using Expectation = std::map<int, BufferImage>;

/// One expectation for each launch. Throws InvalidProgram.
std::vector<Expectation> interpret(const Program &program);

} // namespace trefoil::generator
