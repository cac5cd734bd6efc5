#pragma once

#include <string>

namespace CLI {
class App;
}

namespace trefoil::tool {

/// The manual page, in roff, made of the same texts as --help.
std::string manualPage(const CLI::App &app);

} // namespace trefoil::tool
