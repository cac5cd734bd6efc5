// Types, buffers and variables, and the stores that make all of them count at the end.
#include "writer.h"

#include <algorithm>
#include <set>

namespace trefoil::generator {

/// A few types for each program, so that values meet without a conversion at every step.
void Writer::chooseTypes() {
  palette_ = {random_.pick({kInt, kUInt, kFloat})};
  bool hasVectors = random_.percent(40);
  for (int left = random_.between(1, 3); left > 0; --left) {
    Type type{random_.percent(20) ? Scalar::Float : Scalar(random_.below(11))};
    if (type.scalar == Scalar::Half) type.scalar = Scalar::Double;
    if (has(Kind::Half) && (left == 1 || random_.percent(50))) type.scalar = Scalar::Half;
    if (hasVectors && random_.percent(60))
      type.lanes = random_.pick({2, 2, 2, 2, 3, 3, 4, 4, 4, 4, 4, 8, 16});
    palette_.push_back(type);
  }
  if (!random_.percent(30)) return;
  Record record;
  int alignment = 1;
  auto roundUp = [](int bytes, int unit) { return (bytes + unit - 1) / unit * unit; };
  for (int left = random_.between(2, 4); left > 0; --left) {
    Type type = randomType();
    int count = type.bytes() <= 8 && random_.percent(25) ? random_.between(2, 4) : 0;
    record.fields.push_back({type, count, roundUp(record.bytes, type.bytes())});
    record.bytes = record.fields.back().offset + type.bytes() * std::max(count, 1);
    alignment = std::max(alignment, type.bytes());
  }
  record.bytes = roundUp(record.bytes, alignment);
  program_.records.push_back(record);
}

Type Writer::randomType() { return random_.pick(palette_); }

Type Writer::elementType() {
  bool hasStruct = !program_.records.empty() && !program_.records[0].isUnion;
  return hasStruct && random_.percent(60) ? Type{.record = 0} : randomType();
}

Expr Writer::declare(Variable variable, bool isParameter) {
  int id = int(program_.variables.size());
  variable.name += std::to_string(id);
  program_.variables.push_back(std::move(variable));
  (isParameter ? function_.parameters : function_.locals).push_back(id);
  return program_.reference(id);
}

Expr Writer::temporary(const std::string &prefix, Type type, bool isParameter) {
  return declare({prefix, type}, isParameter);
}

Expr Writer::newBuffer(Type type, bool isConst, Contents contents) {
  return declare({isConst ? "in" : "out", type, Space::Global, 1, contents, isConst,
                  /*isRestrict=*/random_.percent(20)},
                 true);
}

Expr Writer::newTile(Type type) {
  return declare({"tile", type, Space::Local, largestGroup_}, random_.percent(35));
}

Array Writer::newOutput(Type type) {
  auto rule = Array::Rule(
      random_.between(Array::Contiguous, seesGroups_ ? Array::OnePerGroup : Array::OneItem));
  if (random_.percent(35)) rule = Array::Contiguous;
  return {newBuffer(type, false), rule, random_.pick({1, 1, 2, 3, 4}), random_.pick({0, 1, 3, 6})};
}

/// A second parameter, which some launches give the same buffer.
Expr Writer::newTwin(const Expr &buffer) {
  Expr twin = newBuffer(buffer.type.pointee(), false);
  for (Lane id : {buffer.detail, twin.detail})
    program_.variables[id].isRestrict = false;
  for (Launch &launch : program_.launches)
    if (random_.percent(60)) launch.aliases[int(twin.detail)] = int(buffer.detail);
  return twin;
}

void Writer::declareBuffers(Scope &scope) {
  for (int left = random_.between(1, 2); left > 0; --left)
    scope.arrays.push_back({newBuffer(elementType(), true), Array::Input});
  Array output = newOutput(elementType());
  scope.arrays.push_back(output);
  if (random_.percent(30)) {
    Array twin = output;
    twin.base = newTwin(output.base);
    scope.arrays.insert(scope.arrays.end(), {twin, twin, output});
  }
  if (random_.percent(15)) {
    int count = random_.between(2, 9);
    Expr table =
        declare({"table", randomType().withLanes(1), Space::Constant, count, Contents::Random});
    scope.arrays.push_back({table, Array::Bounded, count});
  }
  allEqual_ = newBuffer(kInt, true, Contents::AllEqual);
  Type type = randomType().withLanes(1);
  scope.variables.push_back(
      {scalarArgument("a", type, [&](const Launch &) { return random_.number(type); }), true});
}

void Writer::declareVariables(Scope &scope, Block &out, int count) {
  for (int i = 0; i < count; ++i) {
    bool uniform = i > 0 && random_.percent(25);
    Expr variable = temporary(uniform ? "u" : "v", randomType());
    out.push_back(assign(variable, value(scope, variable.type, uniform || random_.percent(20), 1)));
    scope.variables.push_back({variable, uniform});
  }
}

void Writer::declarePrivateArray(Scope &scope, Block &out) {
  auto fill = [&](const Expr &base, int count) {
    Expr i = temporary("i", kInt);
    Scope inner = scope;
    inner.counters.push_back({i, true});
    Type type = base.type.pointee();
    Expr filler = mix(value(inner, type, false, 0), adapt(i, type));
    out.push_back(assign(i, constant(kInt, 0)));
    out.push_back(countedLoop(i, count, {assign(element(base, i), filler)}));
  };

  if (random_.percent(25)) { // A union, for accesses of several sizes to the same bytes.
    Record record{.isUnion = true, .bytes = random_.pick({16, 32})};
    for (Type type :
         {kUInt, random_.pick({kUChar, kShort}), random_.pick({kULong, kInt.withLanes(4)})})
      record.fields.push_back({type, record.bytes / type.bytes()});
    program_.records.push_back(record);
    Expr whole = temporary("bytes", {.record = int(program_.records.size()) - 1});
    fill(program_.field(whole, 0, Space::Private, false), record.fields[0].count);
    for (int i = 0; i < 3; ++i)
      scope.arrays.push_back({program_.field(whole, i, Space::Private, false), Array::Bounded,
                              record.fields[i].count});
    return;
  }

  Type type = elementType();
  int count = type.isRecord() ? random_.between(1, 2) : random_.pick({2, 3, 4, 4, 5, 8, 8, 17, 40});
  for (int left = random_.pick({1, 1, 2}); left > 0; --left) {
    bool hasList = !type.isRecord() && type.lanes == 1 && random_.percent(40);
    Expr base = declare(
        {"array", type, Space::Private, count, hasList ? Contents::Random : Contents::Undefined});
    if (type.isRecord()) {
      Expr source = newBuffer(type, true);
      for (int i = 0; i < count; ++i)
        out.push_back(
            assign(element(base, constant(kInt, i)), element(source, inputIndex(scope, false))));
    } else if (!hasList) {
      fill(base, count);
    }
    scope.arrays.insert(scope.arrays.end(), 2, {base, Array::Bounded, count});
    if (!type.isRecord() && !type.isFloat() && type.lanes != 3 && random_.percent(25))
      scope.arrays.push_back({castPointer(kUChar, base), Array::Bounded, count * type.bytes()});
  }
}

/// A value that depends on every variable.
Expr Writer::digest(const Scope &scope, Type type) {
  Expr sum = literal(type);
  for (const Operand &variable : scope.variables)
    sum = wrapping(Op::Add, sum, adapt(variable.expr, type));
  return sum;
}

void Writer::storeResults(const Scope &scope, Block &out) {
  std::set<Lane> done;
  for (const Array &array : scope.arrays) {
    if (array.base.type.pointsTo != Space::Private || array.rule == Array::AnyByte ||
        !done.insert(array.base.detail).second)
      continue;
    if (array.base.type.record >= 0 || random_.percent(30)) {
      accumulate(scope, out, numberIn(scope, array, false).place);
      continue;
    }
    Expr i = temporary("i", kInt);
    Block turn;
    accumulate(scope, turn, element(array.base, i));
    out.insert(out.end(), {assign(i, constant(kInt, 0)), countedLoop(i, array.count, turn)});
  }
  for (const Operand &variable : scope.variables) {
    Array result = newOutput(variable.expr.type);
    if (result.rule >= Array::OneItem) result.rule = Array::Contiguous;
    if (isPlain_) result.rule = random_.pick({Array::Contiguous, Array::Transposed, result.rule});
    Access slot = access(scope, result, false);
    emit(out, slot, assign(slot.place, variable.expr));
  }
}

} // namespace trefoil::generator
