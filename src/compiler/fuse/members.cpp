#include "compiler/fuse/members.h"

#include "contract/compiler.h"

#include <llvm/ADT/STLExtras.h>

using namespace llvm;

namespace trefoil::compiler {

namespace {

/// Whether the member reaches other memory than the operand's through its pointer.
bool strays(const Member &member, const Operand &operand) {
  return any_of(member.footprint->touches, [&](const LaunchTouch &touch) {
    if (touch.argument != operand.argument) return false;
    if (operand.bytes == MemoryExtent::kUnknown) return true;
    // A pointer with a bias, as for an array whose first index is not 0, may lie in another one.
    const Spread all =
        member.footprint->box.foldAll(touch.offset + Spread::exactly(operand.offset));
    if (operand.offset != 0 && member.model)
      return !touch.isBounded || all.low < 0 || all.high >= operand.bytes;
    return !operand.buffer && touch.isBounded && (all.high < 0 || all.low >= operand.bytes);
  });
}

} // namespace

std::string_view Members::add(Member member) {
  constexpr std::string_view kOverlaps =
      "names memory that overlaps another argument in part; pass the same buffer or a separate one";
  for (const Operand &operand : member.command->operands) {
    if (strays(member, operand))
      return "has a pointer that lies in none of the driver's allocations, or not in the one that "
             "it reaches; let the driver allocate that memory";
    if (operand.bytes == MemoryExtent::kUnknown) continue;
    auto next = byAddress.lower_bound(operand.begin);
    if (next == byAddress.end() || next->first != operand.begin) {
      const Array *before = next == byAddress.begin() ? nullptr : &arrays[std::prev(next)->second];
      if ((next != byAddress.end() && next->first < operand.begin + operand.bytes) ||
          (before && before->begin + before->bytes > operand.begin))
        return kOverlaps;
      next = byAddress.emplace_hint(next, operand.begin, arrays.size());
      arrays.push_back({operand.begin, operand.bytes, operand.buffer, runOnce && operand.buffer, 0,
                        list.size()});
    }
    Array &array = arrays[next->second];
    if (array.bytes != operand.bytes) return kOverlaps;
    ++array.operands;
    array.lastUser = list.size();
    member.bindings.resize(std::max<size_t>(member.bindings.size(), operand.argument + 1));
    member.bindings[operand.argument] = {next->second, int64_t(operand.offset)};
  }

  bool changesPin = false;
  for (const Pin &pin : member.model ? ArrayRef(member.model->pins) : ArrayRef<Pin>())
    if (const Binding to = member.bindingOf(pin.argument); to.array != Binding::kNowhere) {
      arrays[to.array].isPinned = true;
      changesPin |= arrays[to.array].isWritten;
    }
  member.forEachTouch([&](const LaunchTouch &touch, uint32_t array, const Spread &) {
    arrays[array].isWritten |= touch.writes;
    changesPin |= touch.writes && arrays[array].isPinned;
  });
  if (changesPin) return "names a buffer that is written, and from which indices are computed";
  list.push_back(std::move(member));
  return {};
}

bool Members::isOverwritten(uint32_t array) const {
  const Member &first = list[arrays[array].firstUser];
  const Footprint &footprint = *first.footprint;
  bool isRead = false, isCovered = false;
  first.forEachTouch([&](const LaunchTouch &touch, uint32_t touched, const Spread &offset) {
    if (touched != array) return;
    isRead |= touch.reads;
    const auto strides = footprint.stridesOf(touch);
    Wide bytes = 0;
    isCovered |= touch.isCertain && strides && offset.low == 0 &&
                 areApart(*strides, footprint.box.extent, touch.bytes, &bytes) &&
                 bytes == arrays[array].bytes;
  });
  return isCovered && !isRead;
}

std::pair<double, double> Members::bytesOf(size_t count) const {
  double distinct = 0, named = 0;
  for (const Array &array : arrays)
    if (array.firstUser < count) distinct += double(array.bytes);
  for (const Member &member : ArrayRef(list).take_front(count))
    for (const auto [index, binding] : enumerate(member.bindings))
      if (binding.array != Binding::kNowhere &&
          !is_contained(ArrayRef(member.bindings).take_front(index), binding))
        named += double(arrays[binding.array].bytes);
  return {distinct, named};
}

bool areApart(const std::array<Wide, 3> &strides, const Size3 &extent, Wide elementBytes,
              Wide *bytes) {
  std::array<unsigned, 3> order{0, 1, 2};
  std::ranges::sort(order, {}, [&](unsigned d) { return strides[d]; });
  Wide span = elementBytes;
  bool isDense = true;
  for (const unsigned d : order) {
    if (extent[d] == 1) continue;
    if (strides[d] < span) return false;
    isDense &= strides[d] == span;
    span += strides[d] * Wide(extent[d] - 1);
  }
  if (bytes && isDense) *bytes = span;
  return true;
}

} // namespace trefoil::compiler
