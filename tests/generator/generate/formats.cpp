// Numbers that change their format on the way to and from memory: `half`s and texels.
#include "writer.h"

namespace trefoil::generator {
namespace {

Type colourOf(Type texel) {
  return (texel.isFloat() ? kFloat : texel.isSigned() ? kInt : kUInt).withLanes(4);
}

Expr pair(const Expr &x, const Expr &y) { return {Op::Vector, x.type.withLanes(2), {x, y}}; }

} // namespace

void Writer::halfStorage(const Scope &scope, Block &out) {
  if (!scope.isKernel) return assignment(scope, out);
  missingKinds_.erase(Kind::Half);
  Type type = kFloat.withLanes(random_.pick({1, 1, 2, 3, 4, 8}));
  auto halves = [&](bool isConst) { return newBuffer(kHalf, isConst) + random_.below(3); };
  Expr loaded{Op::VectorLoad, type, {convert(kULong, inputIndex(scope, false)), halves(true)}};
  if (random_.percent(40)) return accumulate(scope, out, loaded);
  out.push_back(
      {Stmt::VectorStore,
       {mix(loaded, leaf(scope, type, false)), convert(kULong, scope[Id]), halves(false)}});
}

Expr Writer::newImage(bool isRead) {
  missingKinds_.erase(Kind::Images);
  Type texel =
      random_.pick({kChar, kUChar, kUChar, kShort, kUShort, kInt, kUInt, kHalf, kFloat, kFloat});
  return declare({.name = "image",
                  .type = texel.withLanes(random_.pick({1, 2, 4, 4})),
                  .space = Space::Global,
                  .count = 1,
                  .contents = Contents::Random,
                  .isConst = isRead,
                  .imageSize = {random_.pick({1, 5, 16, 19, 32, 70}), random_.pick({1, 3, 8, 13})}},
                 true);
}

void Writer::imageRead(const Scope &scope, Block &out) {
  if (!scope.isKernel) return assignment(scope, out);
  Expr image = newImage(true);
  std::array size = program_.variables[image.detail].imageSize;
  auto addressing = Addressing(random_.below(int(Addressing::MirroredRepeat) + 1));
  bool staysInside = addressing <= Addressing::None;
  bool isNormalized = addressing >= Addressing::Repeat ||
                      (addressing != Addressing::NoSampler && random_.percent(25));
  auto coordinate = [&](int d) {
    Expr index =
        convert(kInt, random_.percent(65) ? scope[d == 0 ? X : Y] : inputIndex(scope, false) % 200);
    index = staysInside ? index % size[d] : index - random_.pick({0, 1, 2, 7, 40});
    if (!isNormalized) return index;
    return convert(kFloat, index * 2 + 1) *
           Expr{Op::Constant, kFloat, {}, fromReal(kFloat, 0.5 / size[d])};
  };
  for (int left = random_.between(1, 2); left > 0; --left) {
    Expr x = coordinate(0), y = coordinate(1), colour = temporary("colour", colourOf(image.type));
    out.push_back(
        assign(colour, {Op::ReadImage, colour.type, {image, pair(x, y)}, Lane(addressing)}));
    accumulate(scope, out, colour);
    accumulate(scope, out, colour);
  }
}

void Writer::imageWrite(const Scope &scope, Block &out) {
  if (!scope.isKernel) return assignment(scope, out);
  Expr image = newImage(false);
  auto [width, height] = program_.variables[image.detail].imageSize;
  Type type = colourOf(image.type);
  Expr colour = image.type.scalar == Scalar::Half
                    ? convert(type, value(scope, kChar.withLanes(4), false, 1))
                    : value(scope, type, false, 1);
  Expr id = convert(kInt, scope[Id]), x = convert(kInt, scope[X]), y = convert(kInt, scope[Y]);
  bool followsIds = random_.percent(50);
  Expr isInside = followsIds ? both(both(less(x, width), less(y, height)), equal(scope[Z], 0))
                             : less(id, width * height);
  out.push_back(
      when(isInside, {{Stmt::WriteImage,
                       {image, followsIds ? pair(x, y) : pair(id % width, id / width), colour}}}));
}

} // namespace trefoil::generator
