#include "images.h"

#include "arithmetic.h"

#include <algorithm>
#include <cmath>

namespace trefoil::generator {
namespace {

using Texel = std::array<std::int64_t, 2>;

std::int64_t texelUnder(double normalized, int size) {
  double position = normalized * size, fraction = position - std::floor(position);
  require(std::abs(position) < 1e4 && fraction > 0.1 && fraction < 0.9, "rounding picks the texel");
  return std::int64_t(std::floor(position));
}

std::int64_t applyAddressing(Addressing addressing, std::int64_t index, std::int64_t size) {
  std::int64_t inPeriod = (index % (2 * size) + 2 * size) % (2 * size);
  switch (addressing) {
  case Addressing::ClampToEdge: return std::clamp<std::int64_t>(index, 0, size - 1);
  case Addressing::Repeat: return inPeriod % size;
  case Addressing::MirroredRepeat: return std::min(inPeriod, 2 * size - 1 - inPeriod);
  default: return index;
  }
}

bool holds(const Variable &image, Texel at) {
  return at[0] >= 0 && at[0] < image.imageSize[0] && at[1] >= 0 && at[1] < image.imageSize[1];
}

Address addressOf(const Program &program, Memory &memory, int image, Texel at) {
  const Variable &v = program.variables[image];
  require(holds(v, at), "out of bounds");
  return memory.advance(memory.addressOf(image), at[1] * v.imageSize[0] + at[0], v.type);
}

} // namespace

Value readImage(const Program &program, Memory &memory, int image, Addressing addressing,
                Type coordinateType, const Value &coordinates) {
  const Variable &v = program.variables[image];
  Texel at{};
  for (int d = 0; d < 2; ++d) {
    auto index = coordinateType.isFloat() ? texelUnder(toReal(coordinates[d]), v.imageSize[d])
                                          : std::int64_t(coordinates[d]);
    at[d] = applyAddressing(addressing, index, v.imageSize[d]);
  }
  bool isBorder = addressing == Addressing::Clamp && !holds(v, at);
  Value colour = isBorder ? Value{} : memory.load(addressOf(program, memory, image, at), v.type);
  if (v.type.lanes < 4) colour[3] = constant(v.type, 1).detail;
  return colour;
}

void writeImage(const Program &program, Memory &memory, int image, const Value &coordinates,
                Type colourType, const Value &colour) {
  Type type = program.variables[image].type;
  Value texel{};
  for (int i = 0; i < type.lanes; ++i) {
    texel[i] = computeLane(Op::ConvertSaturated, type, colourType, colour[i], 0, 0);
    require(!type.isFloat() || texel[i] == colour[i], "the device chooses how a texel is rounded");
  }
  Texel at{std::int64_t(coordinates[0]), std::int64_t(coordinates[1])};
  memory.store(addressOf(program, memory, image, at), type, texel);
}

} // namespace trefoil::generator
