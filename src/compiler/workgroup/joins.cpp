#include "compiler/workgroup/joins.h"

#include "compiler/analysis/control_tree.h"
#include "compiler/analysis/waiting_loops.h"
#include "compiler/ir/kernel_aliasing.h"
#include "compiler/ir/lane_operations.h"
#include "compiler/ir/primitives.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// How many regions may each hold a copy of one block before a cut ends them.
constexpr unsigned kMaxStarts = 2;

using Loops = SmallPtrSet<const Loop *, 8>;

void addWithParents(Loops &loops, const Loop *loop) {
  while (loop && loops.insert(loop).second)
    loop = loop->getParentLoop();
}

/// The instructions after which a work-item may still write what is `watched`, before its next
/// barrier. Later rounds of the loops `aroundWaits` do not count: they answer their own waits.
SmallPtrSet<Instruction *, 32> findAllBeforeWrites(Function &kernel,
                                                   ArrayRef<const Value *> watched,
                                                   const LoopInfo &loops,
                                                   const Loops &aroundWaits) {
  const auto mayEndWait = [&](const Instruction &instruction) {
    WrittenMemory written;
    written.add(instruction);
    return any_of(watched, [&](const Value *pointer) { return written.mayHold(pointer); });
  };
  SmallVector<Instruction *> work;
  for (Instruction &instruction : instructions(kernel))
    if (instruction.mayWriteToMemory() && mayEndWait(instruction)) work.push_back(&instruction);
  SmallPtrSet<Instruction *, 32> reached(work.begin(), work.end());
  while (!work.empty()) {
    Instruction *later = work.pop_back_val();
    if (isPrimitive(later, Primitive::Barrier)) continue;
    const auto reach = [&](Instruction *earlier) {
      if (reached.insert(earlier).second) work.push_back(earlier);
    };
    if (later->getPrevNode()) {
      reach(later->getPrevNode());
      continue;
    }
    BasicBlock *block = later->getParent();
    const Loop *own = loops.getLoopFor(block);
    for (BasicBlock *from : predecessors(block)) {
      if (!aroundWaits.contains(own) || own->getHeader() != block || !own->contains(from))
        reach(from->getTerminator());
      for (const Loop *left = loops.getLoopFor(from); left && !left->contains(block);
           left = left->getParentLoop())
        reach(left->getLoopLatch()->getTerminator());
    }
  }
  return reached;
}

/// Walks the kernel in the order in which lanes would run it together.
class JoinFinder {
public:
  JoinFinder(Function &kernel, const MeetingPoints &meetings)
      : control(kernel), meetings(meetings) {
    for (const Instruction *meeting : meetings)
      addWithParents(withMeetings, control.loops().getLoopFor(meeting->getParent()));
    for (BasicBlock *block : control.blocksByLoop())
      visit(*block);
  }

  SmallVector<std::pair<Instruction *, Stop>> found;

private:
  struct Arrival {
    SmallPtrSet<const Value *, 4> starts; ///< The last stops. Null stands for any barrier.
    bool hasLostStep = false;             ///< The gang's sub-groups may come one by one.
    bool isApart = false;                 ///< Lanes that belong together may come one by one.
  };

  Arrival arrivalAt(const BasicBlock &block) {
    if (block.isEntryBlock()) return {{nullptr}};
    Arrival arrival;
    for (const BasicBlock *predecessor : predecessors(&block)) {
      const Arrival &before = atEnd[predecessor];
      arrival.starts.insert_range(before.starts);
      arrival.isApart |= before.isApart;
      arrival.hasLostStep |= before.hasLostStep;
      for (const Loop *left = control.loops().getLoopFor(predecessor);
           left && !left->contains(&block); left = left->getParentLoop())
        arrival.isApart |= withStops.contains(left);
    }
    arrival.isApart |= arrival.starts.size() > 1;
    return arrival;
  }

  void visit(BasicBlock &block) {
    Arrival arrival = arrivalAt(block);
    const auto passStop = [&](Instruction &place, Stop stop) {
      arrival = {{&place}, stop != Stop::Meeting, stop != Stop::Join && stop != Stop::Meeting};
      addWithParents(withStops, control.loops().getLoopFor(&block));
    };
    const auto addStop = [&](Instruction &place, Stop stop) {
      found.emplace_back(&place, stop);
      passStop(place, stop);
    };

    if (arrival.starts.size() > kMaxStarts) addStop(*block.getFirstInsertionPt(), Stop::Cut);
    for (Instruction &instruction : block) {
      if (isPrimitive(&instruction, Primitive::Barrier)) arrival = {{nullptr}};
      if (isPrimitive(&instruction, Primitive::Stop)) passStop(instruction, Stop::Yield);
      if (!meetings.contains(&instruction)) continue;
      const bool isOfWarp = asLaneOperation(&instruction) == LaneOperation::Meet;
      if (arrival.isApart || (isOfWarp && arrival.hasLostStep))
        addStop(instruction, isOfWarp ? Stop::Meeting : Stop::Join);
    }
    // Lanes begin each round of a loop together if they meet in it.
    const auto needsJoin = [&](const BasicBlock *next) {
      const Loop *loop = control.loops().getLoopFor(next);
      return withMeetings.contains(loop) && loop->getHeader() == next &&
             (loop->contains(&block) ? withStops.contains(loop) : arrival.isApart);
    };
    if (any_of(successors(&block), needsJoin)) addStop(*block.getTerminator(), Stop::Join);
    atEnd[&block] = std::move(arrival);
  }

  ControlTree control;
  const MeetingPoints &meetings;
  Loops withMeetings, withStops;
  DenseMap<const BasicBlock *, Arrival> atEnd;
};

} // namespace

MeetingPoints findMeetingPoints(Function &kernel) {
  MeetingPoints meetings;
  for (const Instruction &instruction : instructions(kernel))
    if (asLaneOperation(&instruction)) meetings.insert(&instruction);
  if (meetings.empty()) return meetings;

  const LoopInfo loops{DominatorTree(kernel)};
  SmallVector<const Value *> watched;
  Loops aroundWaits;
  for (const Instruction &mark : instructions(kernel)) {
    if (asWaitMark(mark).value_or(Wait::AtBarrier) == Wait::AtBarrier ||
        !loops.getLoopFor(mark.getParent()))
      continue;
    const Loop &loop = *loops.getLoopFor(mark.getParent());
    addWithParents(aroundWaits, loop.getParentLoop());
    // Not only what ends the loop: it may pass a flag on through memory.
    for (const BasicBlock *block : loop.blocks())
      for (const Instruction &read : *block)
        if (const Value *pointer = readPointerOf(read)) watched.push_back(pointer);
  }
  for (const Instruction *early : findAllBeforeWrites(kernel, watched, loops, aroundWaits))
    if (asLaneOperation(early) == LaneOperation::Meet) meetings.erase(early);
  return meetings;
}

SmallVector<std::pair<Instruction *, Stop>> findJoins(Function &kernel,
                                                      const MeetingPoints &meetings) {
  return JoinFinder(kernel, meetings).found;
}

} // namespace trefoil::compiler
