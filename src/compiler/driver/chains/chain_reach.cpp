#include "compiler/driver/chains/chain_reach.h"

#include "compiler/driver/chains/kernel_footprints.h"
#include "compiler/explain/chain_report.h"
#include "compiler/fuse/merged_run.h"

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// It bounds the time to plan a chain, and for how long a chain keeps released buffers.
constexpr size_t kMostCommands = 256;
/// What a sweep has yet to do behind the first must stay in the cache.
constexpr Wide kLongestLagBytes = 1 << 20;
/// Seams run on fewer threads, so they may be at most this part of a thread's share.
constexpr uint64_t kSeamDivisor = 4;

} // namespace

ChainReach::ChainReach(ChainSource &source, bool explains) : members(source.runsOnce) {
  MergedRun merged(members, 0);
  size_t count = 0, inSkew = 0, inMerged = 0;
  for (const ChainCommand *last = nullptr; count < kMostCommands; ++count) {
    const ChainCommand *command = source.next();
    if (!command) {
      if (explains) obstacle = source.obstacle;
      return;
    }
    const std::string fault = add(*command, source.hasTemporaries);
    if (lacksModel) return;
    if (!fault.empty()) {
      const ChainCommand *other = explains && !last ? source.next() : nullptr;
      if (explains && (last || other))
        obstacle = {last ? last : command, last ? command : other,
                    nameOfCommand(*command) + " " + fault};
      return;
    }
    const Member &member = members.list.back();
    inSkew += inSkew == count && fitsSlabs(member, source.threads);
    inMerged += inMerged == count && merged.extend();
    inBands += inBands == count && bands.add(member, members.arrays);
    inSlabs = std::max(inSkew, inMerged);
    if (longest() == count) {
      if (explains && last) obstacle = {last, command, whyLastMemberIsApart()};
      return;
    }
    last = command;
  }
}

std::string ChainReach::whyLastMemberIsApart() const {
  const Member &member = members.list.back();
  const auto *binding =
      find_if(member.bindings, [&](Binding to) { return to.array == skew.decisiveArray; });
  const bool isNamed = member.model && binding != member.bindings.end();
  return explainDistantAccesses(
      isNamed
          ? member.command->kernel->signature().arguments[binding - member.bindings.begin()].name
          : "");
}

std::string ChainReach::add(const ChainCommand &command, bool isUrgent) {
  Member member{&command};
  if (command.kernel) {
    if (command.dispatch.startsInOrder) return "has a loop that may wait for another work-item";
    const auto found = KernelFootprints::of(command).find(command, nanoseconds, isUrgent);
    lacksModel = !found;
    if (!found) return "";
    if (!found->footprint->obstacle.empty()) return std::string(found->footprint->obstacle);
    member.model = found->model;
    member.footprint = found->footprint;
  } else {
    member.footprint = std::make_shared<Footprint>(
        transferFootprint(command.transferBytes, command.kind == ChainCommand::Kind::Copy));
  }
  if (const std::string_view fault = members.add(std::move(member)); !fault.empty())
    return std::string(fault);
  nanoseconds += command.expectedNanoseconds;
  const size_t index = members.list.size() - 1;
  if (!members.list[index].isOneRound() ||
      MergedRun::longestFrom(members, index, index + 1).size() == 1)
    return "";
  return "has a grid-stride loop whose rounds may depend on each other";
}

bool ChainReach::fitsSlabs(const Member &member, unsigned threads) {
  const Sweep sweep = sweepOf(member, /*byGroups=*/!member.isOneRound());
  const std::optional<Shift> shift = skew.add(sweep, 1);
  return shift && (shift->lag + shift->lead) * kSeamDivisor * threads <= sweep.cells &&
         all_of(sweep.reaches,
                [&](const Reach &reach) { return reach.stride * shift->lag <= kLongestLagBytes; });
}

} // namespace trefoil::compiler
