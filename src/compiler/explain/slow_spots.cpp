#include "compiler/explain/slow_spots.h"

#include "compiler/ir/markers.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// A guess, for a kernel that the vectorizer never saw.
bool wouldRunLaneByLane(const Instruction &instruction, const LaneShapes &shapes) {
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return !shapes.isUniform(update->getPointerOperand());
  return isa<AtomicCmpXchgInst>(instruction) ||
         (asLaneCall(instruction) && !shapes.isUniform(&instruction));
}

} // namespace

void SlowSpots::addRejectedLanes(Function &kernel, const Specialization &facts, const Plan &plan,
                                 const Target &target) {
  if (plan.width > 1 || plan.reason != Plan::Cheapest) return;
  unsigned dimension = 0;
  while (dimension < 2 && facts.extent(dimension) == 1)
    ++dimension;
  const Neighbours lanes = Neighbours::inGang(dimension, target.naturalWidth(), facts.zeroOffset);
  const LaneShapes shapes(kernel, lanes);
  SmallPtrSet<const Instruction *, 8> laneByLane;
  for (const Instruction &instruction : instructions(kernel))
    if (wouldRunLaneByLane(instruction, shapes)) laneByLane.insert(&instruction);
  add(kernel, lanes, facts.smallBuffers, laneByLane);
  heading = formatv("  Lanes along dimension {0} would have met:\n", dimension);
}

void SlowSpots::add(Function &function, const Neighbours &lanes, bool smallBuffers,
                    const SmallPtrSetImpl<const Instruction *> &laneByLane) {
  const LaneShapes shapes(function, lanes);
  SlowCauses causes(shapes, signature, smallBuffers);
  for (const Instruction &instruction : instructions(function)) {
    std::optional<SlowSpot> spot;
    if (isa<LoadInst, StoreInst>(instruction)) spot = causes.ofAccess(instruction);
    if (!spot && laneByLane.contains(&instruction)) spot = causes.ofLaneByLane(instruction);
    if (spot) add(sourceLines.of(instruction), *spot);
  }

  for (const Loop *loop : shapes.control().loops().getLoopsInPreorder()) {
    if (!shapes.control().nodeOf(loop).diverges) continue;
    // Clang notes where a loop starts on its back edge, which not all passes keep.
    SourceLine place;
    if (loop->getLoopID()) place = sourceLines.of(loop->getStartLoc().get());
    if (!place.line) place = sourceLines.of(*loop->getLoopLatch()->getTerminator());
    if (!place.line) place = sourceLines.of(*loop->getHeader()->getTerminator());
    add(place, causes.ofLoop(*loop, /*isInBuiltin=*/!place.builtin.empty()));
  }
}

void SlowSpots::add(const SourceLine &place, SlowSpot spot) {
  if (!place.builtin.empty()) spot.what += " in " + place.builtin;
  Line &line = lines[{place.file, place.line}];
  line.text = place.text;
  line.spots.insert(std::move(spot));
}

std::string SlowSpots::describe() const {
  std::string text = lines.empty() ? "" : heading;
  raw_string_ostream out(text);
  for (const auto &[place, line] : lines) {
    if (const auto &[file, number] = place; number)
      out << "  " << file << ":" << number << ": " << line.text << "\n";
    else
      out << "  at an unknown line:\n";
    for (auto spot = line.spots.begin(); spot != line.spots.end(); ++spot) {
      out << "    " << spot->what << ": " << spot->cause << "\n";
      auto next = std::next(spot);
      if (!spot->advice.empty() && (next == line.spots.end() || next->advice != spot->advice))
        out << "      to avoid it: " << spot->advice << "\n";
    }
  }
  return text;
}

} // namespace trefoil::compiler
