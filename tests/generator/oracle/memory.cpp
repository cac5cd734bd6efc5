#include "memory.h"

#include "arithmetic.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace trefoil::generator {
namespace {

constexpr std::int64_t kMaxBufferBytes = 1 << 20;
constexpr std::size_t kMaxLocalBytes = 128 << 10;
constexpr std::int32_t kSeveralItems = -1;

std::size_t usedBytes(Type type) {
  return type.isPointer() ? sizeof(Address) : type.lanes * type.scalarBytes();
}

template <typename Bytes> auto historyOf(const Bytes &bytes) {
  std::span all(bytes.storage.history);
  int granule = bytes.storage.granule;
  return all.empty() ? all : all.subspan(bytes.start / granule, bytes.size / granule);
}

} // namespace

Memory::Memory(const Program &program, const Launch &launch)
    : program_(program), launch_(launch), shared_(program.variables.size()),
      privateOffsets_(program.variables.size()) {
  std::size_t privateBytes = 0, localBytes = 0;
  for (const Function &function : program.functions)
    for (const auto *list : {&function.parameters, &function.locals})
      for (int id : *list) {
        Space space = program.variables[id].space;
        std::size_t bytes = addressOf(id).end;
        if (space == Space::Private)
          privateOffsets_[id] = std::exchange(privateBytes, privateBytes + bytes);
        else
          grow(launch.bufferOf(id), space == Space::Global ? 1 : bytes);
        if (space == Space::Local) localBytes += bytes;
      }
  require(localBytes <= kMaxLocalBytes, "too much local memory");
  std::vector<std::uint8_t> blank(privateBytes);
  private_.resize(launch.local[0] * launch.local[1] * launch.local[2], {{{}, blank, blank}});
}

void Memory::beginGroup() {
  firstPhaseOfGroup_ = ++phase_;
  for (std::size_t id = 0; id < shared_.size(); ++id) {
    if (program_.variables[id].space != Space::Local) continue;
    std::ranges::fill(shared_[id].image.isDefined, 0);
    std::ranges::fill(shared_[id].history, History{});
  }
}

void Memory::enter(const Function &function) {
  for (int id : function.locals) {
    if (program_.variables[id].space != Space::Private) continue;
    Address address = addressOf(id);
    fill(id, locate(address, address.end));
  }
}

void Memory::grow(int variable, std::size_t bytes) {
  const Variable &v = program_.variables[variable];
  Storage &storage = shared_[variable];
  BufferImage &image = storage.image;
  std::size_t oldSize = image.after.size();
  if (bytes <= oldSize) return;
  std::size_t element = program_.sizeOf(v.type), size = (bytes + element - 1) / element * element;
  image.after.resize(size);
  image.isDefined.resize(size);
  fill(variable, {storage, oldSize, size - oldSize});
  image.before.insert(image.before.end(), image.after.begin() + oldSize, image.after.end());
  storage.granule = v.type.isRecord() ? 1 : v.type.scalarBytes();
  if (!v.isConst) storage.history.resize(size / storage.granule);
}

void Memory::fill(int variable, const Bytes &bytes) {
  const Variable &v = program_.variables[variable];
  std::fill_n(bytes.isDefined(), bytes.size, v.contents != Contents::Undefined);
  if (v.contents == Contents::Undefined) return;
  std::size_t first = v.space == Space::Private ? 0 : bytes.start;
  for (std::size_t at = 0; at < bytes.size; at += program_.sizeOf(v.type))
    program_.forEachNumber(v.type, [&](Type type, int offset) {
      Value value{};
      for (int i = 0; i < type.lanes; ++i)
        value[i] =
            program_.initialLane(variable, type, first + at + offset + i * type.scalarBytes());
      encode(type, value, bytes.data() + at + offset);
    });
}

Address Memory::addressOf(int variable) const {
  const Variable &v = program_.variables[variable];
  if (v.space == Space::Global) return {launch_.bufferOf(variable), 0, 0, kMaxBufferBytes};
  return {variable, 0, 0, program_.sizeOf(v.type) * std::max(v.count, 1)};
}

Address Memory::advance(Address address, std::int64_t elements, Type element) {
  require(elements >= -kMaxBufferBytes && elements <= kMaxBufferBytes, "out of bounds");
  address.offset += elements * program_.sizeOf(element);
  locate(address, 0);
  return address;
}

Memory::Bytes Memory::locate(const Address &address, std::size_t size) {
  require(address.offset >= address.begin && address.offset + std::int64_t(size) <= address.end,
          "out of bounds");
  if (program_.variables[address.variable].space == Space::Private)
    return {private_[item_], privateOffsets_[address.variable] + address.offset, size};
  grow(int(address.variable), address.offset + size);
  return {shared_[address.variable], std::size_t(address.offset), size};
}

/// Only a barrier orders work-items, and nothing orders groups.
bool Memory::races(const Touch &touch) const {
  if (touch.phase == 0) return false;
  return touch.phase < firstPhaseOfGroup_ || (touch.phase == phase_ && touch.item != item_);
}

/// Keeps the touch that will race with the most later accesses.
void Memory::note(Touch &touch) const {
  if (!races(touch))
    touch = {item_, phase_};
  else
    touch.item = kSeveralItems;
}

void Memory::noteRead(const Bytes &bytes) const {
  for (History &history : historyOf(bytes)) {
    require(!races(history.write) && !races(history.atomic), "race");
    note(history.read);
  }
}

void Memory::noteWrite(const Bytes &bytes) const {
  for (History &history : historyOf(bytes)) {
    require(!races(history.write) && !races(history.read) && !races(history.atomic), "race");
    history = {.write = {item_, phase_}};
  }
}

Value Memory::load(const Address &address, Type type) {
  Bytes bytes = locate(address, usedBytes(type));
  require(!std::memchr(bytes.isDefined(), 0, bytes.size), "read of unset memory");
  noteRead(bytes);
  if (!type.isPointer()) return decode(type, bytes.data());
  Value pointer{};
  std::memcpy(pointer.data(), bytes.data(), bytes.size);
  return pointer;
}

void Memory::store(const Address &address, Type type, const Value &value) {
  Bytes bytes = locate(address, program_.sizeOf(type));
  noteWrite(bytes);
  if (type.isPointer())
    std::memcpy(bytes.data(), value.data(), bytes.size);
  else
    encode(type, value, bytes.data());
  std::fill_n(bytes.isDefined(), bytes.size, 0);
  std::fill_n(bytes.isDefined(), usedBytes(type), 1);
}

void Memory::copyRecord(const Address &to, const Address &from, Type type) {
  auto shifted = [](Address address, int bytes) {
    address.offset += bytes;
    return address;
  };
  std::vector<Value> values;
  program_.forEachNumber(type,
                         [&](Type t, int at) { values.push_back(load(shifted(from, at), t)); });
  Bytes whole = locate(to, program_.sizeOf(type));
  std::fill_n(whole.isDefined(), whole.size, 0);
  auto next = values.begin();
  program_.forEachNumber(type, [&](Type t, int at) { store(shifted(to, at), t, *next++); });
}

Lane Memory::atomic(const Address &address, Type type, Op op, Lane operand, bool usesResult) {
  Bytes bytes = locate(address, type.bytes());
  require(!std::memchr(bytes.isDefined(), 0, bytes.size), "read of unset memory");
  bool counts = op == Op::Increment || op == Op::Ticket;
  // Atomics of one kind commute. Exchange stands for the kind that commutes with nothing.
  Op kind = usesResult ? Op::Exchange : op == Op::Subtract || op == Op::Increment ? Op::Add : op;
  for (History &history : historyOf(bytes)) {
    history.atomicKind = !history.atomic.phase || history.atomicKind == kind ? kind : Op::Exchange;
    require(!races(history.write) && !races(history.read), "race");
    require(!races(history.atomic) || history.atomicKind != Op::Exchange, "race");
    note(history.atomic);
  }
  Lane old = decode(type, bytes.data())[0], updated = operand;
  if (counts)
    updated = old + 1;
  else if (op == Op::Add || op == Op::Subtract)
    updated = op == Op::Add ? old + operand : old - operand;
  else if (op != Op::Exchange)
    updated = computeLane(op, type, type, old, operand, 0);
  encode(type, {updated}, bytes.data());
  return old;
}

Expectation Memory::takeBuffers() {
  Expectation buffers;
  for (int id = 0; Storage &storage : shared_) {
    if (program_.variables[id].space == Space::Global && !storage.image.after.empty())
      buffers[id] = std::move(storage.image);
    ++id;
  }
  return buffers;
}

} // namespace trefoil::generator
