// How the host lets the compiler run several queued commands together. docs/fusion.md explains it.
#pragma once

#include "contract/kernel_abi.h"

#include <string>
#include <string_view>
#include <vector>

namespace trefoil {

class CompiledKernel;

enum class Fusion : std::uint8_t {
  Off,
  WhereFaster,
  Always, ///< Also what is small or slow. Launches wait for the code.
};

/// What a chain may learn of a memory object, and do to it.
class BufferState {
public:
  /// It holds zeros, and has no pages yet.
  virtual bool isBlank() const = 0;
  /// Whether nothing can reach its bytes but that many operands of queued commands.
  virtual bool isHeldOnlyBy(unsigned operands) const = 0;
  /// The same, but if so, no new command can name it either.
  virtual bool giveUp(unsigned operands) = 0;
  /// Comes before its bytes are used. A caller that `overwrites` all of them needs no zeros.
  virtual void providePages(bool overwrites) noexcept = 0;

protected:
  ~BufferState() = default;
};

/// A memory object or an allocation that a command names.
struct Operand {
  std::uint32_t argument = 0; ///< Of a transfer, 0 is the destination and 1 the source.
  std::byte *begin = nullptr;
  std::uint64_t bytes = 0;
  std::uint64_t offset = 0;      ///< Where the command's pointer points.
  BufferState *buffer = nullptr; ///< Null for an allocation.
};

/// A command that could be part of a chain. Its work keeps alive what it points to.
struct ChainCommand {
  enum class Kind : std::uint8_t { Launch, Fill, Copy } kind = Kind::Launch;
  std::vector<Operand> operands;
  std::vector<std::byte> arguments; ///< The argument block, or the pattern of a fill.
  std::shared_ptr<CompiledKernel> kernel;
  Dispatch dispatch;
  std::uint64_t transferBytes = 0;
  std::uint64_t newBytes = 0;            ///< Of the buffers that a launch is the first to name.
  std::uint64_t expectedNanoseconds = 0; ///< Of all threads together.
  /// Why it is kept out of chains, as the end of a sentence about it. Empty if it is not.
  std::string_view refusal;
};

/// Why two neighbours are not in one chain.
struct Obstacle {
  const ChainCommand *before = nullptr, *after = nullptr;
  std::string why;
};

/// Consecutive commands, of which the first is about to run.
class ChainSource {
public:
  /// Null at the end. Nothing but the earlier ones keeps the command from running.
  virtual const ChainCommand *next() = 0;

  unsigned threads = 1;
  bool runsOnce = true; ///< Otherwise the commands will need their buffers again.
  /// Several of the commands given so far make a large buffer, as those of an array expression do.
  bool hasTemporaries = false;
  std::optional<Obstacle> obstacle; ///< If the end has come before a command that is queued.

protected:
  ~ChainSource() = default;
};

/// The way in which the first commands of a source run this time.
class Chain {
public:
  virtual ~Chain() = default;
  /// Called once if they have run together, and otherwise after each of them.
  virtual void noteTime(std::uint64_t nanoseconds) noexcept = 0;

  std::size_t length = 0;
  /// Launches that do the work of all the commands, in turn. Without any, the commands run as
  /// usual: their code is not ready, they are faster that way, or they are timed for comparison.
  std::vector<Dispatch> phases;
  std::span<const std::byte> arguments; ///< For each phase.
  std::string name;                     ///< Only for the report and the timeline.
  bool isPromising = false;             ///< Such commands are worth waiting for.
};

} // namespace trefoil
