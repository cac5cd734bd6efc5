// How a value differs between the lanes that compute it together.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Instruction.h>

#include <cstdint>

namespace trefoil::compiler {

struct Shape {
  /// From most to least knowledge. The first three are facts; the others only guide choices.
  enum Kind : std::uint8_t {
    Unreached, ///< The analysis has not come to the value yet.
    Uniform,   ///< All active lanes hold the same value.
    Strided,   ///< Active lanes hold base + lane * stride, in their low `exactBits` bits.
    Likely,    ///< In most gangs it has the stride: a clamped or wrapped index.
    Computed,  ///< Made from ids and uniform values, so it may turn out to be contiguous.
    Varying,   ///< Depends on data.
  };

  Kind kind = Unreached;
  std::int64_t stride = 0;
  /// Less than the type's width once a value that may have wrapped has been extended.
  std::uint8_t exactBits = 0;
  /// The base of a Strided value is a multiple of 2 to this power.
  std::uint8_t alignment = 0;

  static Shape uniform() { return {Uniform, 0, 64}; }
  static Shape strided(std::int64_t stride, unsigned exactBits = 64, unsigned alignment = 0) {
    return {Strided, stride, std::uint8_t(exactBits), std::uint8_t(alignment)};
  }
  static Shape likely(std::int64_t stride) { return {Likely, stride}; }
  static Shape computed() { return {Computed}; }
  static Shape varying() { return {Varying}; }

  bool isUniform() const { return kind == Uniform; }
  /// Whether it takes vector registers. Exact strides mostly end as scalar addresses.
  bool needsVectors() const { return kind > Strided; }
  bool hasStride() const { return kind == Uniform || kind == Strided || kind == Likely; }
  bool operator==(const Shape &) const = default;
};

/// The shape of a value that is `a` in some gangs and `b` in others.
Shape either(Shape a, Shape b);

/// The shape of a value that is `a` in some lanes of a gang and `b` in the others.
Shape blend(Shape a, Shape b);

/// The shape of an instruction that has no side effects and reads no memory, in `width` lanes.
Shape deriveShape(const llvm::Instruction &instruction, unsigned width,
                  llvm::function_ref<Shape(const llvm::Value *)> shapeOf);

} // namespace trefoil::compiler
