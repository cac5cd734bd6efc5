#pragma once

#include <string>

namespace trefoil::generator {

struct Verdict {
  enum Kind : char { Agrees, Differs, Error, Crash, Hang };

  Kind kind = Agrees;
  std::string detail;
  std::string repeatable; ///< Digests of the results that were the device's choice.
  std::string log;        ///< What an isolated check wrote on stderr.
};

} // namespace trefoil::generator
