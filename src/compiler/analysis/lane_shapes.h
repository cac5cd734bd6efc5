// Shape analysis: which values and branches differ between work-items that run together.
#pragma once

#include "compiler/analysis/control_tree.h"
#include "compiler/analysis/shape.h"

#include <array>
#include <functional>

namespace trefoil::compiler {

/// Which work-items are compared with each other.
struct Neighbours {
  unsigned width = 1;
  std::array<Shape, 3> localId;
  std::array<Shape, 3> globalId;
  Shape lane;
  Shape gangFrame;
  Shape arguments = Shape::uniform();
  /// Whether they may run a block at different times; if unset, never. Reads of one address there
  /// agree only in memory that cannot change: a kernel may race, and LLVM adds loads of its own.
  std::function<bool(const llvm::BasicBlock *)> runApart;

  /// The lanes of a gang: `width` consecutive work-items of one dimension, starting at a local id
  /// that is a multiple of `width`, and at such a global id if `alignedGlobally`.
  static Neighbours inGang(unsigned dimension, unsigned width, bool alignedGlobally);
  /// The lanes of a gang, in a function that each calls with arguments of its own.
  static Neighbours inCall(unsigned width);
  /// All work-items of a group.
  static Neighbours inGroup();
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
  Shape ofSharedRead(const llvm::Instruction &read) const;

  Neighbours neighbours;
  ControlTree tree;
  llvm::DenseMap<const llvm::Value *, Shape> shapes;
};

} // namespace trefoil::compiler
