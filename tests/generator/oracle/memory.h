// The oracle's memory, which notices accesses out of bounds, reads of unset bytes, and races.
#pragma once

#include "oracle.h"
#include "tree/random.h"

namespace trefoil::generator {

struct Address {
  std::int64_t variable = 0, offset = 0;
  std::int64_t begin = 0, end = 0; ///< The bytes of the variable that it may reach.

  bool operator==(const Address &) const = default;
};

/// What reads of racy variables give.
enum class Luck { AlwaysZero, AlwaysOne, Changing };

class Memory {
public:
  Memory(const Program &program, const Launch &launch, Luck luck);

  void beginGroup();
  /// The group has passed a barrier.
  void beginPhase() { ++phase_; }
  /// Accesses are now made by this work-item of the group.
  void switchTo(std::size_t localIndex) { item_ = actor_ = std::int32_t(localIndex); }
  /// Until the next switch, races are judged as if this work-item made the accesses.
  void actAs(std::size_t localIndex) { actor_ = std::int32_t(localIndex); }
  /// Starts the lifetime of a function's variables.
  void enter(const Function &function);

  Address addressOf(int variable) const;
  /// Moves an address, which may end up just past its object.
  Address advance(Address address, std::int64_t elements, Type element);
  Value load(const Address &address, Type type);
  void store(const Address &address, Type type, const Value &value);
  void copyRecord(const Address &to, const Address &from, Type type);
  /// Returns the old value. Contended atomics must commute and must not use it.
  Lane atomic(const Address &address, Type type, Op op, Lane operand, bool usesResult);
  void storeShared(const Address &address, Type type, const Value &value);
  void storeRepeatable(const Address &address, Type type);

  void lock(const Address &address, bool drawsTicket);
  void unlock() { heldLock_ = 0; }
  bool holdsLock() const { return heldLock_ != 0; }
  /// Applies an operator to a number in memory, which only a lock keeps from being a race.
  void update(const Address &address, Type type, Op op, Lane operand);

  /// Sets a flag that was zero.
  void publish(const Address &flag, Lane value);
  /// Reads a flag. If it is set, what its publisher did before no longer races with this work-item.
  Lane poll(const Address &flag);

  Expectation takeBuffers();

private:
  /// Who last touched a byte in some way, and when.
  struct Touch {
    std::int32_t item = 0, phase = 0;
    std::int32_t epoch = 0; ///< How many flags had been published.
  };
  /// Accesses of one family may race with each other, as their order does not matter. A family is
  /// an operator with the lock that was held, or one of these.
  enum Family : std::int32_t { kNoFamily = -1, kFlags = -2, kSameValue = -3 };
  struct History {
    Touch write, read, atomic;
    Family family = kNoFamily; ///< Of the atomic accesses.
  };
  /// A global, local or constant variable, or all private variables of one work-item.
  struct Storage {
    BufferImage image;
    std::vector<History> history; ///< Of each granule; empty if no race is possible.
    int granule = 1;
  };
  struct Bytes {
    Storage &storage;
    std::size_t start, size;
    std::uint8_t *data() const { return &storage.image.after[start]; }
    BufferImage::Certainty *certainty() const { return &storage.image.certainty[start]; }
  };

  void grow(int variable, std::size_t bytes);
  void fill(int variable, const Bytes &bytes);
  Bytes locate(const Address &address, std::size_t size);
  Bytes locateKnown(const Address &address, std::size_t size);
  bool races(const Touch &touch) const;
  void note(Touch &touch) const;
  void noteRead(const Bytes &bytes) const;
  void noteWrite(const Bytes &bytes) const;
  void noteAtomic(const Bytes &bytes, Family family) const;

  const Program &program_;
  const Launch &launch_;
  std::vector<Storage> shared_, private_;
  std::vector<std::size_t> privateOffsets_;
  std::int32_t item_ = 0, actor_ = 0, phase_ = 0, firstPhaseOfGroup_ = 0, epoch_ = 0;
  std::int32_t heldLock_ = 0;
  std::map<std::int32_t, Touch> publications_; ///< By flag.
  std::vector<std::vector<Touch>> awaited_;    ///< By work-item.
  Luck luck_;
  Random dice_{0};
};

} // namespace trefoil::generator
