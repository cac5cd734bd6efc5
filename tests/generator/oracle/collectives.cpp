#include "collectives.h"

#include "arithmetic.h"
#include "oracle.h"

#include <algorithm>

namespace trefoil::generator {

std::vector<Lane> computeCollective(const Collective &function, Type type,
                                    const std::vector<Member> &members) {
  std::vector<Lane> scan;
  std::size_t trues = 0, likeFirst = 0;
  Lane ballot = 0;
  for (const Member &member : members) {
    scan.push_back(scan.empty()
                       ? member.value
                       : computeLane(function.op, type, type, scan.back(), member.value, 0));
    trues += member.value != 0;
    likeFirst += member.value == members[0].value;
    if (function.result == Collective::Ballot && member.value) ballot |= Lane(1) << member.position;
  }
  auto resultOf = [&](std::size_t i) -> Lane {
    switch (function.result) {
    case Collective::Total: return scan.back();
    case Collective::InclusiveScan: return scan[i];
    case Collective::ExclusiveScan: return i ? scan[i - 1] : 0; // Only sums have one.
    case Collective::First: return members[0].value;
    case Collective::Elect: return i == 0;
    case Collective::Ballot: return ballot;
    case Collective::Any: return trues > 0;
    case Collective::All: return trues == members.size();
    case Collective::Same: return likeFirst == members.size();
    case Collective::Chosen: break;
    }
    require(members[i].chosen < members.size(), "out of bounds");
    return members[members[i].chosen].value;
  };
  std::vector<Lane> results(members.size());
  for (std::size_t i = 0; i < results.size(); ++i)
    results[i] = resultOf(i);
  return results;
}

} // namespace trefoil::generator
