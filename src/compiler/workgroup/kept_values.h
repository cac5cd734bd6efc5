// Carries values across barriers.
#pragma once

#include "compiler/analysis/lane_shapes.h"
#include "compiler/vectorize/private_memory.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>

namespace trefoil::compiler {

class KeptValues {
public:
  /// The values that stand in for the kernel's after one barrier.
  using Restored = llvm::MapVector<llvm::Instruction *, llvm::Value *>;

  KeptValues(const LaneShapes &inGang, const LaneShapes &inGroup, unsigned width,
             FrameLayout &frame, FrameLayout &groupState)
      : inGang(inGang), inGroup(inGroup), width(width), frame(frame), groupState(groupState) {}

  /// Recomputes or reloads `value`, and notes it in `restored` with all that this took.
  llvm::Value *restore(llvm::IRBuilder<> &builder, llvm::Instruction *value, Restored &restored);

  /// Whether `restore` has reloaded `value`, so that it must be saved.
  bool needsSaving(const llvm::Instruction *value) const { return slots.contains(value); }
  void save(llvm::IRBuilder<> &builder, const llvm::Instruction *value, llvm::Value *current);

private:
  enum class Owner : std::uint8_t { Group, Gang, Lane };
  struct Part {
    llvm::Type *type;
    std::uint64_t offset;
  };
  struct Slot {
    Owner owner;
    llvm::SmallVector<Part, 1> parts; ///< The whole value, or its components.
  };

  unsigned recomputeCost(llvm::Value *value);
  const Slot &slotOf(const llvm::Instruction *value);
  llvm::Value *addressOf(llvm::IRBuilder<> &builder, Owner owner, Part part, bool writing) const;

  const LaneShapes &inGang;
  const LaneShapes &inGroup;
  unsigned width;
  FrameLayout &frame;
  FrameLayout &groupState;
  llvm::DenseMap<const llvm::Value *, unsigned> costs;
  llvm::DenseMap<const llvm::Instruction *, Slot> slots;
};

} // namespace trefoil::compiler
