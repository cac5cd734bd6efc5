// Carries values across barriers and stops.
#pragma once

#include "compiler/analysis/packed_values.h"
#include "compiler/workgroup/private_memory.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>

namespace trefoil::compiler {

/// Who shares one copy of something.
enum class Owner : std::uint8_t { Group, Gang, Lane };

/// Some bytes of the group's state.
struct StatePart {
  std::uint64_t offset;
  std::uint64_t bytes;
};

/// What the work-items of a gang or a group agree on when they come to a barrier or a stop.
class Agreement {
public:
  Agreement(const LaneShapes &shapes, llvm::ArrayRef<const llvm::BasicBlock *> boundaries);

  /// `afterStop` says that they may be in different rounds of any loop.
  Shape shapeOf(const llvm::Value *value, bool afterStop = false) const;

private:
  const LaneShapes &shapes;
  /// The outermost loops in which some may pass more barriers than others, and so get a round
  /// ahead.
  llvm::SmallPtrSet<const llvm::Loop *, 4> unevenLoops;
};

class KeptValues {
public:
  /// The values that stand in for the kernel's after one barrier.
  using Restored = llvm::MapVector<llvm::Instruction *, llvm::Value *>;

  /// With `hasStops`, lanes save a value at different times, so each needs its own copy.
  KeptValues(const Agreement &inGang, const Agreement &inGroup, unsigned width, bool hasStops,
             PackedValues packed, FrameLayout &frame, FrameLayout &groupState)
      : inGang(inGang), inGroup(inGroup), width(width), hasStops(hasStops),
        packed(std::move(packed)), frame(frame), groupState(groupState) {}

  /// Lets the successive values of a variable share a slot, so that it is updated in place. Takes
  /// the live values of each boundary.
  void shareSlots(llvm::ArrayRef<llvm::ArrayRef<llvm::Instruction *>> liveValues);

  /// Recomputes or reloads `value`, and notes it in `restored` with all that this took.
  /// `afterStop` says that the lanes may be in different rounds of their loops.
  llvm::Value *restore(llvm::IRBuilder<> &builder, llvm::Instruction *value, bool afterStop,
                       Restored &restored);

  /// What must have been saved for `restore` to give all of `values`.
  llvm::SmallVector<llvm::Instruction *> sourcesOf(llvm::ArrayRef<llvm::Instruction *> values);
  void save(llvm::IRBuilder<> &builder, const llvm::Instruction *value, llvm::Value *current);
  /// Removes the saving of values that the region has only restored from the same slot.
  static bool dropIdleSaves(llvm::Function &region);
  /// Where `save` puts the value, if the group shares it.
  std::optional<StatePart> groupPartOf(const llvm::Instruction *value) const;

private:
  struct Part {
    llvm::Type *type;
    std::uint64_t offset;
  };
  struct Slot {
    Owner owner;
    llvm::SmallVector<Part, 1> parts; ///< The whole value, or its components.
  };

  unsigned recomputeCost(llvm::Value *value);
  Owner ownerOf(const llvm::Value *value) const;
  const Slot &slotOf(const llvm::Instruction *value);
  llvm::Value *addressOf(llvm::IRBuilder<> &builder, Owner owner, Part part, bool writing) const;

  const Agreement &inGang;
  const Agreement &inGroup;
  unsigned width;
  bool hasStops;
  PackedValues packed;
  FrameLayout &frame;
  FrameLayout &groupState;
  llvm::DenseMap<const llvm::Value *, unsigned> costs;
  llvm::DenseMap<const llvm::Instruction *, Slot> slots;
  /// The value whose slot another uses.
  llvm::DenseMap<const llvm::Instruction *, const llvm::Instruction *> hosts;
};

} // namespace trefoil::compiler
