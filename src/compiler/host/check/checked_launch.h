// What the checks know about a launch. It does not change while the launch runs.
#pragma once

#include "compiler/host/check/check_table.h"
#include "contract/compiler.h"

namespace trefoil::compiler::check {

/// An object of the table, with what the launch adds.
struct Bounds {
  std::uint64_t bytes = MemoryExtent::kUnknown;
  std::uint64_t start = 0;    ///< Where in it the argument points.
  std::uintptr_t pointer = 0; ///< The argument itself, if it points to memory of known size.
  bool isReadOnly = false;
  bool isWatched = false; ///< Its accesses are recorded, since some may conflict.

  bool holds(std::uint64_t offset, std::uint64_t count) const {
    return (count <= bytes && start + offset <= bytes - count) || bytes == MemoryExtent::kUnknown ||
           count == 0;
  }
};

/// An argument's memory. Arguments that are neither pointers nor images have none.
struct PointerArgument {
  MemoryExtent extent;
  std::uintptr_t address = 0;
  ImageDescriptor image{};
};

std::vector<PointerArgument> findPointerArguments(const LaunchRequest &request,
                                                  const KernelSignature &signature);

struct Launch {
  Launch(const Table &table, const KernelSignature &signature, const Geometry &geometry,
         std::span<const PointerArgument> arguments);

  /// A group's ids, and its size, which is smaller at the end of a non-uniform range.
  std::pair<Size3, Size3> groupAt(std::uint64_t linearId) const;

  /// The argument that an access belongs to, if its pointer was loaded or made from an integer:
  /// one that holds the access, or else one that holds `base`. Gives kUnknownObject for none.
  std::uint32_t argumentAt(std::uintptr_t base, std::uintptr_t address, std::uint64_t bytes) const;

  const ImageDescriptor &imageOf(std::uint32_t object) const {
    return arguments[object - kFirstArgument].image;
  }

  const Table &table;
  const KernelSignature &signature;
  const Geometry geometry;
  const std::span<const PointerArgument> arguments;
  std::vector<Bounds> objects;
  bool usesAtomics;
  bool writesImages;
};

inline std::uint64_t volumeOf(const Size3 &size) { return size[0] * size[1] * size[2]; }

/// The ids that a linear id stands for.
Size3 unflatten(std::uint64_t linearId, const Size3 &size);

} // namespace trefoil::compiler::check
