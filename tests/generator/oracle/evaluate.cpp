#include "evaluate.h"

#include "arithmetic.h"
#include "images.h"

#include <algorithm>

namespace trefoil::generator {
namespace {

Value asValue(const Address &a) {
  return {Lane(a.variable), Lane(a.offset), Lane(a.begin), Lane(a.end)};
}

} // namespace

std::size_t subGroupSize(const Program &program, const Launch &launch) {
  require(!launch.driverPicksLocal, "depends on the driver's groups");
  if (program.subGroupSize) return program.subGroupSize;
  return launch.local[0] == 4 || launch.local[0] == 8 ? launch.local[0] : 16;
}

Address Evaluator::pointer(const Expr &expr) {
  Value v = evaluate(expr);
  return std::bit_cast<Address>(std::array{v[0], v[1], v[2], v[3]});
}

Address Evaluator::advance(const Expr &base, const Expr &index) {
  Lane elements = evaluate(index)[0];
  require(index.type.isSigned() || std::int64_t(elements) >= 0, "out of bounds");
  return memory_.advance(pointer(base), std::int64_t(elements), base.type.pointee());
}

Address Evaluator::vectorLane(const Expr &offset, const Expr &base, Type type, int lane) {
  auto index = std::int64_t(evaluate(offset)[0]);
  require(index >= 0 && index < 1 << 20, "out of bounds");
  return memory_.advance(pointer(base), index * type.lanes + lane, base.type.pointee());
}

void Evaluator::storeVector(const Expr &value, const Expr &offset, const Expr &base) {
  Type type = value.type, stored = base.type.pointee();
  Value lanes = evaluate(value);
  std::array<Address, 16> places; // All found first: the offset may read what is stored.
  for (int lane = 0; lane < type.lanes; ++lane)
    places[lane] = vectorLane(offset, base, type, lane);
  for (int lane = 0; lane < type.lanes; ++lane)
    memory_.store(places[lane], stored,
                  {computeLane(Op::Convert, stored, type, lanes[lane], 0, 0)});
}

Address Evaluator::locate(const Expr &place) {
  if (place.op == Op::Variable) return memory_.addressOf(int(place.detail));
  if (place.op == Op::Index) return advance(place.operands[0], place.operands[1]);
  require(place.op == Op::Field, "not a place");
  const Expr &record = place.operands[0];
  const Field &field = program_.records[record.type.record].fields[place.detail];
  Address whole = locate(record);
  require(whole.offset < whole.end, "out of bounds");
  std::int64_t begin = whole.offset + field.offset;
  return {whole.variable, begin, begin, begin + field.type.bytes() * std::max(field.count, 1)};
}

void Evaluator::store(const Expr &place, const Value &value) {
  if (place.op != Op::Swizzle) return memory_.store(locate(place), place.type, value);
  Value whole = evaluate(place.operands[0]); // A compiler may well rewrite the other lanes.
  for (int lane = 0; lane < place.type.lanes; ++lane)
    whole[place.component(lane)] = value[lane];
  store(place.operands[0], whole);
}

Lane Evaluator::workItemQuery(Op query, Lane d) const {
  require(query < Op::LocalId || !launch_.driverPicksLocal, "depends on the driver's groups");
  if (query >= Op::SubGroupId) return subGroupQuery(query);
  if (d >= 3) return query == Op::GlobalSize || query == Op::LocalSize || query == Op::GroupCount;
  switch (query) {
  case Op::GlobalId: return launch_.offset[d] + group_[d] * launch_.local[d] + local_[d];
  case Op::GlobalSize: return launch_.global[d];
  case Op::GlobalOffset: return launch_.offset[d];
  case Op::LocalId: return local_[d];
  case Op::LocalSize: return launch_.local[d];
  case Op::GroupId: return group_[d];
  default: return launch_.global[d] / launch_.local[d];
  }
}

Lane Evaluator::subGroupQuery(Op query) const {
  const Extent &extent = launch_.local;
  Lane size = subGroupSize(program_, launch_), items = extent[0] * extent[1] * extent[2];
  Lane index = (local_[2] * extent[1] + local_[1]) * extent[0] + local_[0];
  switch (query) {
  case Op::SubGroupId: return index / size;
  case Op::SubGroupLocalId: return index % size;
  case Op::SubGroupSize: return std::min(size, items - index / size * size);
  default: return (items + size - 1) / size;
  }
}

Value Evaluator::rearrange(const Expr &expr) {
  Value result{};
  if (expr.op == Op::Swizzle) {
    Value whole = evaluate(expr.operands[0]);
    for (int lane = 0; lane < expr.type.lanes; ++lane)
      result[lane] = whole[expr.component(lane)];
  } else if (expr.op == Op::VectorLoad) {
    for (int lane = 0; lane < expr.type.lanes; ++lane)
      result[lane] = memory_.load(vectorLane(expr.operands[0], expr.operands[1], expr.type, lane),
                                  expr.operands[1].type.pointee())[0];
  } else {
    auto *next = result.begin();
    for (const Expr &part : expr.operands)
      next = std::copy_n(evaluate(part).begin(), part.type.lanes, next);
    std::fill(next, result.end(), result[0]); // A single scalar fills the vector.
  }
  return result;
}

Value Evaluator::computeLanes(const Expr &expr) {
  const std::vector<Expr> &x = expr.operands;
  static constexpr Value kAbsent{};
  Value a = evaluate(x[0]);
  const Value &b = x.size() > 1 ? evaluate(x[1]) : kAbsent;
  const Value &c = x.size() > 2 ? evaluate(x[2]) : kAbsent;
  for (int i = 0; i < expr.type.lanes; ++i)
    a[i] = computeLane(expr.op, expr.type, x[0].type, a[i], b[i], c[i]);
  return a;
}

Value Evaluator::evaluate(const Expr &expr) {
  const std::vector<Expr> &x = expr.operands;
  switch (expr.op) {
  case Op::Constant: {
    Value value{};
    std::fill_n(value.begin(), expr.type.lanes, expr.detail);
    return value;
  }
  case Op::Variable:
  case Op::Index:
  case Op::Field: {
    bool isArray = expr.op == Op::Variable ? program_.variables[expr.detail].count != 0
                                           : expr.type.isPointer();
    return isArray ? asValue(locate(expr)) : memory_.load(locate(expr), expr.type);
  }
  case Op::AddressOf: return asValue(locate(x[0]));
  case Op::Offset: return asValue(advance(x[0], x[1]));
  case Op::CastPointer: return evaluate(x[0]);
  case Op::ReadImage:
    return readImage(program_, memory_, int(x[0].detail), Addressing(expr.detail), x[1].type,
                     evaluate(x[1]));
  case Op::Swizzle:
  case Op::VectorLoad:
  case Op::Vector: return rearrange(expr);
  case Op::Reinterpret: {
    std::array<std::uint8_t, sizeof(Value)> bytes{};
    encode(x[0].type, evaluate(x[0]), bytes.data());
    return decode(expr.type, bytes.data());
  }
  case Op::Any:
  case Op::All: {
    Value mask = evaluate(x[0]);
    auto set = std::count_if(mask.begin(), mask.begin() + x[0].type.lanes,
                             [](Lane lane) { return std::int64_t(lane) < 0; });
    return {expr.op == Op::Any ? set > 0 : set == x[0].type.lanes};
  }
  case Op::Choose: return evaluate(x[isTrue(x[0]) ? 1 : 2]);
  case Op::AndAlso: return {isTrue(x[0]) && isTrue(x[1])};
  case Op::OrElse: return {isTrue(x[0]) || isTrue(x[1])};
  default:
    if (expr.op >= Op::Convert) return computeLanes(expr);
    return {workItemQuery(expr.op, evaluate(x[0])[0])};
  }
}

} // namespace trefoil::generator
