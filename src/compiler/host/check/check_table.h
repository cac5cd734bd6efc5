// What a checked kernel tells the run-time support about itself. The table is constant data in the
// kernel's code, so it passes through the kernel cache with it.
#pragma once

#include <cstdint>
#include <span>

namespace trefoil::compiler::check {

/// The offset of a zero-terminated string in the table.
using Text = std::uint32_t;

enum class Action : std::uint8_t {
  Read,
  Write,
  AtomicRead, ///< Or a volatile read, which stands for one in OpenCL C 1.x.
  AtomicWrite,
  AtomicUpdate,
  CompareExchange,
  Barrier,
  Division
};

inline bool changesMemory(Action action) {
  return action != Action::Read && action != Action::AtomicRead;
}

/// What a barrier orders, as the flags of OpenCL C say it.
using Fences = std::uint32_t;
inline constexpr Fences kAllFences = 7;

/// What an image function makes of a pixel's channels.
enum class Texel : std::uint8_t { Float, Signed, Unsigned };

/// What the name and the parameters of an image function say.
struct ImageUse {
  std::uint8_t dimensions = 0; ///< Not counting layers. 0 where a site is no image function.
  bool isArray = false;
  Texel texel = Texel::Float;
  bool hasSampler = false;
  bool hasFloatCoordinates = false;
};

/// A place in the kernel where something is checked.
struct Site {
  Text place = 0;          ///< `file:line`, or empty for a program without line tables.
  Text source = 0;         ///< The text of that line.
  std::uint32_t bytes = 0; ///< Of an access; 0 if that is not a constant.
  Action action = Action::Read;
  bool isByGroup = false;   ///< Part of an asynchronous copy.
  bool mayHaveGaps = false; ///< It copies a type with padding, which need not have been written.
  bool mayRelease = false;  ///< An atomic write can follow it, or it is one.
  bool mayAcquire = false;  ///< An atomic operation whose result is used.
  /// What the type of an access demands of its address. The access to one component of a vector
  /// lies `inset` bytes behind the address that must be aligned.
  std::uint8_t alignment = 1, inset = 0;
  /// The size of the components of a loaded or stored value, or 0 if it has one trace in all.
  std::uint8_t componentBytes = 0;
  ImageUse image;
  bool unused[3] = {}; ///< Spelled out, so that equal tables are equal bytes.
};

enum class ObjectKind : std::uint8_t {
  Unknown,   ///< A pointer that was loaded or made from an integer: only its address tells its
             ///< object.
  Unchecked, ///< The built-in library's own memory.
  Argument,
  Image,
  Private,
  Local,
  Global,
  Constant
};

/// A buffer or variable that pointers are derived from.
struct Object {
  std::uint64_t bytes = 0; ///< An argument's size comes with the launch.
  Text description = 0;
  ObjectKind kind = ObjectKind::Unknown;
  bool isWritten = false;
  bool unused[2] = {};
};

/// The numbers of objects. Arguments follow in order, then variables.
enum : std::uint32_t { kUnknownObject, kUnknownPrivateObject, kUncheckedObject, kFirstArgument };

/// Followed in memory by its objects, sites and strings.
struct Table {
  std::uint32_t objectCount = 0;
  std::uint32_t siteCount = 0;

  std::span<const Object> objects() const {
    return {reinterpret_cast<const Object *>(this + 1), objectCount};
  }
  std::span<const Site> sites() const {
    return {reinterpret_cast<const Site *>(objects().data() + objectCount), siteCount};
  }
  const char *operator[](Text text) const {
    return reinterpret_cast<const char *>(sites().data() + siteCount) + text;
  }
};

/// What the check of an access answers.
enum Verdict : std::uint64_t {
  kAllowed,
  kRefused,
  kDone,   ///< The host has made the write.
  kSpoiled ///< An allowed read finds bytes that are unwritten local memory, or stem from it.
};

/// Names a read that found local memory unwritten, and stays with the value. 0 is none.
using Trace = std::uint64_t;

/// How the kernel and the host tell each other which parts of a loaded or stored value are spoiled.
struct SpoiledValue {
  static constexpr unsigned kMaxComponents = 16;

  Trace traces[kMaxComponents];
  std::uint8_t bits[kMaxComponents * sizeof(std::uint64_t)]; ///< Laid out like the value.
};

// The functions that checked kernels call. observe_checks.cpp has their parameters.
inline constexpr const char *kEnterSymbol = "trefoil.check.enter";
inline constexpr const char *kDeclareSymbol = "trefoil.check.declare";
inline constexpr const char *kReadSymbol = "trefoil.check.read";
inline constexpr const char *kWriteSymbol = "trefoil.check.write";
inline constexpr const char *kMisalignedSymbol = "trefoil.check.misaligned";
inline constexpr const char *kImageSymbol = "trefoil.check.image";
inline constexpr const char *kLoadSpoiledSymbol = "trefoil.check.load_spoiled";
inline constexpr const char *kStoreSpoiledSymbol = "trefoil.check.store_spoiled";
inline constexpr const char *kCopySpoiledSymbol = "trefoil.check.copy_spoiled";
inline constexpr const char *kUseUnwrittenSymbol = "trefoil.check.use_unwritten";
inline constexpr const char *kDivideByZeroSymbol = "trefoil.check.divide_by_zero";
inline constexpr const char *kArriveSymbol = "trefoil.check.arrive";
inline constexpr const char *kResumeSymbol = "trefoil.check.resume";
inline constexpr const char *kSubGroupBarrierSymbol = "trefoil.check.sub_group_barrier";

} // namespace trefoil::compiler::check
