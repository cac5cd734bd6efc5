// Shape analysis: which values and branches differ between work-items that run together.
#pragma once

#include "compiler/analysis/control_tree.h"
#include "compiler/analysis/shape.h"

#include <array>

namespace trefoil::compiler {

/// Which work-items are compared with each other.
struct Neighbours {
  unsigned width = 1;
  std::array<Shape, 3> localId;
  std::array<Shape, 3> globalId;
  Shape lane;
  Shape gangFrame;
  /// Which loads from one address give them all one value. Lanes load at one instant. Gangs take
  /// turns, so they agree only on memory that nothing changes between two barriers.
  enum Agreement : std::uint8_t { AllLoads, PlainLoads, NoLoads } agreeOn = AllLoads;

  /// The lanes of a gang: `width` consecutive work-items of one dimension, starting at a local id
  /// that is a multiple of `width`, and at such a global id if `alignedGlobally`.
  static Neighbours inGang(unsigned dimension, unsigned width, bool alignedGlobally);
  /// All work-items of a group that runs `kernel`.
  static Neighbours inGroup(llvm::Function &kernel);
};

/// Needs: The form that ControlTree needs. Until private arrays have been placed in the gang's
///        frame, their addresses count as uniform and only their contents vary.
class LaneShapes {
public:
  LaneShapes(llvm::Function &function, const Neighbours &neighbours);

  Shape of(const llvm::Value *value) const;
  bool isUniform(const llvm::Value *value) const { return of(value).isUniform(); }
  const ControlTree &control() const { return tree; }

  /// Tells later analyses that `load` gives back a value which had `shape` when it was stored.
  static void remember(llvm::LoadInst &load, Shape shape);

private:
  Shape derive(const llvm::Instruction &instruction) const;
  Shape derivePhi(const llvm::PHINode &phi) const;
  Shape deriveLoad(const llvm::LoadInst &load) const;

  Neighbours neighbours;
  ControlTree tree;
  llvm::DenseMap<const llvm::Value *, Shape> shapes;
};

} // namespace trefoil::compiler
