#include "compiler/host/check/checked_launch.h"

#include <algorithm>
#include <cstring>

namespace trefoil::compiler::check {
namespace {

bool mayOverlap(const MemoryExtent &a, const MemoryExtent &b) {
  if (a.bytes == MemoryExtent::kUnknown || b.bytes == MemoryExtent::kUnknown) return true;
  return a.begin && b.begin && a.begin < b.begin + b.bytes && b.begin < a.begin + a.bytes;
}

/// Memory that the kernel only reads can have no race, and needs no shadow.
bool mayBeWritten(const MemoryExtent &extent, const Table &table,
                  std::span<const PointerArgument> arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i)
    if (table.objects()[kFirstArgument + i].isWritten && mayOverlap(extent, arguments[i].extent))
      return true;
  return table.objects()[kUnknownObject].isWritten;
}

Bounds boundsOf(const Object &object) {
  switch (object.kind) {
  case ObjectKind::Unknown: return {.isWatched = true};
  case ObjectKind::Private: return {.bytes = object.bytes};
  case ObjectKind::Constant: return {.bytes = object.bytes, .isReadOnly = true};
  case ObjectKind::Local:
  case ObjectKind::Global: return {.bytes = object.bytes, .isWatched = true};
  default: return {};
  }
}

} // namespace

std::vector<PointerArgument> findPointerArguments(const LaunchRequest &request,
                                                  const KernelSignature &signature) {
  std::vector<PointerArgument> arguments(signature.arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const ArgumentSignature &slot = signature.arguments[i];
    if (slot.kind == ArgumentKind::LocalPointer || slot.kind == ArgumentKind::Image)
      arguments[i].extent = request.extents[i];
    if (slot.kind == ArgumentKind::Image)
      std::memcpy(&arguments[i].image, &request.arguments[slot.offset], sizeof(ImageDescriptor));
    if (slot.kind != ArgumentKind::GlobalPointer && slot.kind != ArgumentKind::ConstantPointer)
      continue;
    arguments[i].extent = request.extents[i];
    std::memcpy(&arguments[i].address, &request.arguments[slot.offset], sizeof(std::uintptr_t));
  }
  return arguments;
}

Launch::Launch(const Table &table, const KernelSignature &signature, const Geometry &geometry,
               std::span<const PointerArgument> arguments)
    : table(table), signature(signature), geometry(geometry), arguments(arguments),
      usesAtomics(std::ranges::any_of(table.sites(), &Site::mayRelease)),
      writesImages(std::ranges::any_of(table.sites(), [](const Site &site) {
        return site.image.dimensions != 0 && site.action == Action::Write;
      })) {
  for (const Object &object : table.objects())
    objects.push_back(boundsOf(object));
  objects[kUnknownPrivateObject].isWatched = false;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto &[extent, address, image] = arguments[i];
    const ArgumentKind kind = signature.arguments[i].kind;
    if (kind == ArgumentKind::Image)
      objects[kFirstArgument + i].isWatched = mayBeWritten(extent, table, arguments);
    if (table.objects()[kFirstArgument + i].kind != ObjectKind::Argument) continue;
    objects[kFirstArgument + i] = {
        .bytes = extent.bytes,
        .start = extent.begin ? address - reinterpret_cast<std::uintptr_t>(extent.begin) : 0,
        .pointer = extent.begin && extent.bytes != MemoryExtent::kUnknown ? address : 0,
        .isReadOnly = extent.isReadOnly || kind == ArgumentKind::ConstantPointer,
        .isWatched = kind == ArgumentKind::LocalPointer || mayBeWritten(extent, table, arguments)};
  }
}

std::pair<Size3, Size3> Launch::groupAt(std::uint64_t linearId) const {
  Size3 id = unflatten(linearId, geometry.groupCount), size = geometry.localSize;
  for (unsigned d = 0; d < 3; ++d)
    size[d] = std::min(size[d], geometry.globalSize[d] - id[d] * size[d]);
  return {id, size};
}

std::uint32_t Launch::argumentAt(std::uintptr_t base, std::uintptr_t address,
                                 std::uint64_t bytes) const {
  std::uint32_t readOnly = kUnknownObject, overrun = kUnknownObject;
  for (std::uint32_t i = kFirstArgument; i < kFirstArgument + signature.arguments.size(); ++i) {
    const Bounds &bounds = objects[i];
    if (!bounds.pointer) continue;
    if (bounds.holds(address - bounds.pointer, bytes)) {
      if (!bounds.isReadOnly) return i;
      readOnly = i;
    } else if (bounds.holds(base - bounds.pointer, 1)) {
      overrun = i;
    }
  }
  return readOnly != kUnknownObject ? readOnly : overrun;
}

Size3 unflatten(std::uint64_t linearId, const Size3 &size) {
  std::uint64_t row = linearId / size[0];
  return {linearId % size[0], row % size[1], row / size[1]};
}

} // namespace trefoil::compiler::check
