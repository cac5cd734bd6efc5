#pragma once

#include <string>

namespace trefoil::generator {

struct Verdict {
  enum Kind : char { Agrees, Differs, Error, Crash, Hang };

  Kind kind = Agrees;
  std::string detail;
};

} // namespace trefoil::generator
