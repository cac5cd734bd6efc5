// The types of generated kernels, and values of them.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace trefoil::generator {

/// Each signed integer is followed by its unsigned twin.
enum class Scalar { Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double };
enum class Space { None, Private, Local, Global, Constant };

struct Type {
  Scalar scalar = Scalar::Int;
  int lanes = 1;
  int record = -1;              ///< If set, the type is this struct or union of the program.
  Space pointsTo = Space::None; ///< If set, the type is a pointer to what the rest describes.
  bool isConst = false;         ///< Of the pointee.
  bool isVolatile = false;      ///< Likewise.

  bool operator==(const Type &) const = default;

  bool isPointer() const { return pointsTo != Space::None; }
  bool isRecord() const { return record >= 0 && !isPointer(); }
  bool isNumber() const { return record < 0 && !isPointer(); }
  bool isFloat() const { return scalar >= Scalar::Half; }
  bool isSigned() const { return !isFloat() && int(scalar) % 2 == 0; }
  int scalarBytes() const {
    return isFloat() ? 2 << (int(scalar) - int(Scalar::Half)) : 1 << int(scalar) / 2;
  }
  int scalarBits() const { return 8 * scalarBytes(); }
  /// C computes with it as with an `int`.
  bool isPromoted() const { return isNumber() && lanes == 1 && scalar < Scalar::Int; }
  /// The size of a number, in which three lanes take the room of four.
  int bytes() const { return scalarBytes() * (lanes == 3 ? 4 : lanes); }

  Type withLanes(int count) const { return {scalar, count}; }
  Type asSigned() const { return {Scalar(2 * std::countr_zero(unsigned(scalarBytes()))), lanes}; }
  Type asUnsigned() const { return {Scalar(int(asSigned().scalar) + 1), lanes}; }
  Type pointee() const { return {scalar, lanes, record}; }
  Type pointer(Space space, bool toConst) const { return {scalar, lanes, record, space, toConst}; }
};

inline constexpr Type kChar{Scalar::Char}, kUChar{Scalar::UChar}, kShort{Scalar::Short},
    kUShort{Scalar::UShort}, kInt{Scalar::Int}, kUInt{Scalar::UInt}, kLong{Scalar::Long},
    kULong{Scalar::ULong}, kHalf{Scalar::Half}, kFloat{Scalar::Float}, kDouble{Scalar::Double};

/// One component: an integer extended to 64 bits as its type demands, or the bits of a double.
using Lane = std::uint64_t;
using Value = std::array<Lane, 16>;

inline double toReal(Lane lane) { return std::bit_cast<double>(lane); }

inline Lane fromReal(Type type, double real) {
  if (type.scalar == Scalar::Half) return std::bit_cast<Lane>(double(_Float16(real)));
  return std::bit_cast<Lane>(type.scalar == Scalar::Float ? double(float(real)) : real);
}

/// Keeps the bits that the integer `type` has room for.
inline Lane wrap(Type type, Lane lane) {
  int spare = 64 - type.scalarBits();
  return type.isSigned() ? Lane(std::int64_t(lane << spare) >> spare) : lane << spare >> spare;
}

} // namespace trefoil::generator
