#include "arithmetic.h"

#include "oracle.h"

#include <algorithm>
#include <cmath>

namespace trefoil::generator {
namespace {

/// Holds every value of every integer type.
using Wide = __int128;

Wide widen(Type type, Lane lane) { return type.isSigned() ? Wide(std::int64_t(lane)) : Wide(lane); }
Wide highest(Type type) { return (Wide(1) << (type.scalarBits() - type.isSigned())) - 1; }
Wide lowest(Type type) { return type.isSigned() ? -highest(type) - 1 : 0; }
Lane saturate(Type type, Wide value) { return std::clamp(value, lowest(type), highest(type)); }

template <typename Real> Lane portable(Real value) {
  require(!std::isnan(value), "a NaN, whose bits are unspecified");
  require(std::fpclassify(value) != FP_SUBNORMAL, "a subnormal, which may be flushed");
  return std::bit_cast<Lane>(double(value));
}

Lane convertLane(Type to, Type from, Lane lane, bool saturates) {
  if (to.isFloat()) {
    auto round = [&](auto exact) {
      if (to.scalar == Scalar::Half) return fromReal(to, double(exact));
      return to.scalar == Scalar::Float ? portable(float(exact)) : portable(double(exact));
    };
    if (from.isFloat()) return round(toReal(lane));
    return from.isSigned() ? round(std::int64_t(lane)) : round(lane);
  }
  if (!from.isFloat()) return saturates ? saturate(to, widen(from, lane)) : wrap(to, lane);
  Wide whole = Wide(std::clamp(toReal(lane), -0x1p70, 0x1p70));
  require(saturates || (whole >= lowest(to) && whole <= highest(to)), "conversion out of range");
  return saturate(to, whole);
}

template <typename Number> bool holds(Op op, Number a, Number b) {
  if (op == Op::Less) return a < b;
  if (op == Op::LessEqual) return a <= b;
  return (a == b) == (op == Op::Equal);
}

template <typename Real> Real computeReal(Op op, Real a, Real b, Real c) {
  require(sizeof(Real) == 8 || (op != Op::Divide && op != Op::Sqrt), "not exactly rounded");
  switch (op) {
  case Op::Add: return a + b;
  case Op::Subtract: return a - b;
  case Op::Multiply: return a * b;
  case Op::Divide: return a / b;
  case Op::Negate: return -a;
  case Op::Fma: return std::fma(a, b, c);
  case Op::Fabs: return std::fabs(a);
  case Op::Floor: return std::floor(a);
  case Op::Sqrt: return std::sqrt(a);
  default: throw std::logic_error("not an operation on reals");
  }
}

Lane computeInteger(Op op, Type type, Lane a, Lane b) {
  Wide x = widen(type, a), y = widen(type, b);
  int bits = type.scalarBits(), shift = int(b % bits);
  auto pattern = [&] { return wrap(type.asUnsigned(), a); };
  auto product = [&] { return static_cast<unsigned __int128>(x) * y; };
  switch (op) {
  case Op::Add: return wrap(type, a + b);
  case Op::Subtract: return wrap(type, a - b);
  case Op::Multiply: return wrap(type, a * b);
  case Op::Negate: return wrap(type, -a);
  case Op::Divide:
  case Op::Remainder:
    require(y != 0 && (x != lowest(type) || y != -1), "undefined division");
    return Lane(op == Op::Divide ? x / y : x % y);
  case Op::And: return a & b;
  case Op::Or: return a | b;
  case Op::Xor: return a ^ b;
  case Op::ShiftLeft: return wrap(type, a << shift);
  case Op::ShiftRight: return Lane(x >> shift);
  case Op::Complement: return wrap(type, ~a);
  case Op::Min: return x < y ? a : b;
  case Op::Max: return x < y ? b : a;
  case Op::Rotate: return wrap(type, pattern() << shift | pattern() >> (bits - shift) % bits);
  case Op::MultiplyHigh: return wrap(type, Lane(product() >> bits));
  case Op::AddSaturated: return saturate(type, x + y);
  case Op::Popcount: return std::popcount(pattern());
  case Op::LeadingZeros: return std::countl_zero(pattern()) - (64 - bits);
  default: throw std::logic_error("not an operation on integers");
  }
}

} // namespace

Lane computeLane(Op op, Type result, Type operand, Lane a, Lane b, Lane c) {
  if (op == Op::Convert || op == Op::ConvertSaturated)
    return convertLane(result, operand, a, op == Op::ConvertSaturated);
  if (op == Op::Abs) return wrap(result, std::int64_t(a) < 0 ? -a : a);
  if (op == Op::Select) return std::int64_t(c) < 0 ? b : a; // Only vectors have this.
  if (op >= Op::Less && op <= Op::NotEqual) {
    bool isTrue = operand.isFloat() ? holds(op, toReal(a), toReal(b))
                                    : holds(op, widen(operand, a), widen(operand, b));
    return result.lanes == 1 ? Lane(isTrue) : -Lane(isTrue);
  }
  if (result.scalar == Scalar::Half) { // A double has so many more digits that it rounds only once.
    require(op != Op::Divide && op != Op::Sqrt, "not exactly rounded");
    return fromReal(result, toReal(portable(computeReal(op, toReal(a), toReal(b), toReal(c)))));
  }
  if (result.scalar == Scalar::Float)
    return portable(computeReal<float>(op, toReal(a), toReal(b), toReal(c)));
  if (result.scalar == Scalar::Double)
    return portable(computeReal(op, toReal(a), toReal(b), toReal(c)));
  return computeInteger(op, result, a, b);
}

static_assert(std::endian::native == std::endian::little);

void encode(Type type, const Value &value, std::uint8_t *bytes) {
  for (int i = 0, size = type.scalarBytes(); i < type.lanes; ++i) {
    Lane bits = value[i];
    if (type.scalar == Scalar::Float) bits = std::bit_cast<std::uint32_t>(float(toReal(bits)));
    if (type.scalar == Scalar::Half) bits = std::bit_cast<std::uint16_t>(_Float16(toReal(bits)));
    for (int byte = 0; byte < size; ++byte)
      *bytes++ = std::uint8_t(bits >> 8 * byte);
  }
}

Value decode(Type type, const std::uint8_t *bytes) {
  Value value{};
  for (int i = 0, size = type.scalarBytes(); i < type.lanes; ++i) {
    Lane bits = 0;
    for (int byte = 0; byte < size; ++byte)
      bits |= Lane(*bytes++) << 8 * byte;
    if (type.scalar == Scalar::Half)
      value[i] = portable(double(std::bit_cast<_Float16>(std::uint16_t(bits))));
    else if (type.scalar == Scalar::Float)
      value[i] = portable(std::bit_cast<float>(std::uint32_t(bits)));
    else
      value[i] = type.isFloat() ? portable(toReal(bits)) : wrap(type, bits);
  }
  return value;
}

} // namespace trefoil::generator
