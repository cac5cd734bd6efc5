#pragma once

#include "tree/cooperation.h"

namespace trefoil::generator {

/// A work-item that takes part in a sub-group or work-group function.
struct Member {
  Lane position = 0; ///< In its sub-group or group.
  Lane value = 0, chosen = 0;
};

/// The function's result for each member. They come in rising order, and their values have `type`.
std::vector<Lane> computeCollective(const Collective &function, Type type,
                                    const std::vector<Member> &members);

} // namespace trefoil::generator
