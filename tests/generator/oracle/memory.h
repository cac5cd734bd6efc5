// The oracle's memory, which notices accesses out of bounds, reads of unset bytes, and races.
#pragma once

#include "oracle.h"

namespace trefoil::generator {

struct Address {
  std::int64_t variable = 0, offset = 0;
  std::int64_t begin = 0, end = 0; ///< The bytes of the variable that it may reach.
};

class Memory {
public:
  Memory(const Program &program, const Launch &launch);

  void beginGroup();
  /// The group has passed a barrier.
  void beginPhase() { ++phase_; }
  /// Accesses are now made by this work-item of the group.
  void switchTo(std::size_t localIndex) { item_ = std::int32_t(localIndex); }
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

  Expectation takeBuffers();

private:
  /// Who last touched a byte in some way, and when.
  struct Touch {
    std::int32_t item = 0, phase = 0;
  };
  struct History {
    Touch write, read, atomic;
    Op atomicKind = Op::Exchange;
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
    std::uint8_t *isDefined() const { return &storage.image.isDefined[start]; }
  };

  void grow(int variable, std::size_t bytes);
  void fill(int variable, const Bytes &bytes);
  Bytes locate(const Address &address, std::size_t size);
  bool races(const Touch &touch) const;
  void note(Touch &touch) const;
  void noteRead(const Bytes &bytes) const;
  void noteWrite(const Bytes &bytes) const;

  const Program &program_;
  const Launch &launch_;
  std::vector<Storage> shared_, private_;
  std::vector<std::size_t> privateOffsets_;
  std::int32_t item_ = 0, phase_ = 0, firstPhaseOfGroup_ = 0;
};

} // namespace trefoil::generator
