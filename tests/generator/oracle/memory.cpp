#include "memory.h"

#include "arithmetic.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

namespace trefoil::generator {
namespace {

constexpr std::int64_t kMaxBufferBytes = 1 << 20;
constexpr std::size_t kMaxLocalBytes = 128 << 10;
constexpr std::int32_t kSeveralItems = -1;

std::size_t usedBytes(Type type) {
  return type.isPointer() ? sizeof(Address) : type.lanes * type.scalarBytes();
}

/// Tells locks and flags apart. It is never zero, and leaves room for 8 more bits.
std::int32_t numberOf(const Address &word) {
  require(word.variable < 1 << 9 && word.offset < 1 << 15, "too many locks or flags");
  return std::int32_t(word.variable << 13 | word.offset / 4) + 1;
}

/// Operators that commute with each other have the same.
std::int32_t familyOf(Op op) {
  return std::int32_t(op == Op::Subtract || op == Op::Increment ? Op::Add : op);
}

template <typename Bytes> auto historyOf(const Bytes &bytes) {
  std::span all(bytes.storage.history);
  int granule = bytes.storage.granule;
  return all.empty() ? all : all.subspan(bytes.start / granule, bytes.size / granule);
}

} // namespace

Memory::Memory(const Program &program, const Launch &launch, Luck luck)
    : program_(program), launch_(launch), shared_(program.variables.size()),
      privateOffsets_(program.variables.size()), luck_(luck) {
  std::size_t privateBytes = 0, localBytes = 0;
  for (const Function &function : program.functions)
    for (const auto *list : {&function.parameters, &function.locals})
      for (int id : *list) {
        Space space = program.variables[id].space;
        std::size_t bytes = addressOf(id).end;
        if (space == Space::Private)
          privateOffsets_[id] = std::exchange(privateBytes, privateBytes + bytes);
        else
          grow(launch.bufferOf(id), bytes == kMaxBufferBytes ? 1 : bytes);
        if (space == Space::Local) localBytes += bytes;
      }
  require(localBytes <= kMaxLocalBytes, "too much local memory");
  Storage blank;
  blank.image.after.resize(privateBytes);
  blank.image.certainty.resize(privateBytes);
  private_.resize(launch.local[0] * launch.local[1] * launch.local[2], blank);
}

void Memory::beginGroup() {
  firstPhaseOfGroup_ = ++phase_;
  awaited_.assign(private_.size(), {});
  for (std::size_t id = 0; id < shared_.size(); ++id) {
    if (program_.variables[id].space != Space::Local) continue;
    std::ranges::fill(shared_[id].image.certainty, BufferImage::Unknown);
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
  image.certainty.resize(size);
  fill(variable, {storage, oldSize, size - oldSize});
  image.before.insert(image.before.end(), image.after.begin() + oldSize, image.after.end());
  storage.granule = v.type.isRecord() ? 1 : v.type.scalarBytes();
  if (!v.isConst && !v.isRacy) storage.history.resize(size / storage.granule);
}

void Memory::fill(int variable, const Bytes &bytes) {
  const Variable &v = program_.variables[variable];
  std::fill_n(bytes.certainty(), bytes.size,
              v.contents == Contents::Undefined ? BufferImage::Unknown : BufferImage::Known);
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
  if (v.isImage()) return {variable, 0, 0, v.type.bytes() * v.imageSize[0] * v.imageSize[1]};
  if (v.space == Space::Global && v.contents != Contents::Undefined)
    return {launch_.bufferOf(variable), 0, 0, kMaxBufferBytes};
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

Memory::Bytes Memory::locateKnown(const Address &address, std::size_t size) {
  Bytes bytes = locate(address, size);
  require(std::all_of(bytes.certainty(), bytes.certainty() + size,
                      [](auto certainty) { return certainty == BufferImage::Known; }),
          "read of unset memory");
  return bytes;
}

/// A barrier orders the work-items of a group, and a flag orders its publisher and who awaits it.
bool Memory::races(const Touch &touch) const {
  if (touch.phase == 0) return false;
  if (touch.phase >= firstPhaseOfGroup_ && (touch.phase != phase_ || touch.item == actor_))
    return false;
  return std::ranges::none_of(awaited_[actor_], [&](const Touch &publication) {
    return publication.item == touch.item && publication.phase == touch.phase &&
           publication.epoch >= touch.epoch;
  });
}

/// Keeps the touch that will race with the most later accesses.
void Memory::note(Touch &touch) const {
  if (!races(touch))
    touch = {actor_, phase_, epoch_};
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
    history = {.write = {actor_, phase_, epoch_}};
  }
}

void Memory::noteAtomic(const Bytes &bytes, Family family) const {
  for (History &history : historyOf(bytes)) {
    history.family = !history.atomic.phase || history.family == family ? family : kNoFamily;
    require(!races(history.write) && !races(history.read), "race");
    require(!races(history.atomic) || history.family != kNoFamily, "race");
    note(history.atomic);
  }
}

Value Memory::load(const Address &address, Type type) {
  Bytes bytes = locateKnown(address, usedBytes(type));
  if (program_.variables[address.variable].isRacy)
    return {luck_ == Luck::Changing ? Lane(dice_.pick({0, 0, 0, 1, 2, 3}))
                                    : luck_ == Luck::AlwaysOne};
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
  std::fill_n(bytes.certainty(), bytes.size, BufferImage::Unknown);
  std::fill_n(bytes.certainty(), usedBytes(type), BufferImage::Known);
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
  std::fill_n(whole.certainty(), whole.size, BufferImage::Unknown);
  auto next = values.begin();
  program_.forEachNumber(type, [&](Type t, int at) { store(shifted(to, at), t, *next++); });
}

Lane Memory::atomic(const Address &address, Type type, Op op, Lane operand, bool usesResult) {
  Bytes bytes = locateKnown(address, type.bytes());
  require(!usesResult || !program_.variables[address.variable].isRacy, "race");
  noteAtomic(bytes, usesResult || op == Op::Exchange ? kNoFamily : Family(familyOf(op)));
  Lane old = decode(type, bytes.data())[0], updated = operand;
  if (op == Op::Increment || op == Op::Ticket)
    updated = old + 1;
  else if (op != Op::Exchange)
    updated = computeLane(op, type, type, old, operand, 0);
  encode(type, {updated}, bytes.data());
  return old;
}

void Memory::storeShared(const Address &address, Type type, const Value &value) {
  Bytes bytes = locateKnown(address, usedBytes(type));
  std::vector<std::uint8_t> old(bytes.data(), bytes.data() + bytes.size);
  encode(type, value, bytes.data());
  bool isFirst = historyOf(bytes).front().atomic.phase == 0;
  require(isFirst || std::equal(old.begin(), old.end(), bytes.data()), "race");
  noteAtomic(bytes, kSameValue);
  Bytes padded = locate(address, type.bytes());
  std::fill(padded.certainty() + bytes.size, padded.certainty() + padded.size,
            BufferImage::Unknown);
}

void Memory::storeRepeatable(const Address &address, Type type) {
  store(address, type, {});
  Bytes bytes = locate(address, usedBytes(type));
  std::fill_n(bytes.certainty(), bytes.size, BufferImage::Repeatable);
}

void Memory::lock(const Address &address, bool drawsTicket) {
  require(!holdsLock(), "a lock within a lock");
  Lane drawn = atomic(address, kInt, Op::Add, drawsTicket, false);
  Lane served = atomic(advance(address, 1, kInt), kInt, Op::Add, drawsTicket, false);
  require(drawn == served && (drawsTicket || drawn == 0), "deadlock");
  heldLock_ = numberOf(address);
}

void Memory::update(const Address &address, Type type, Op op, Lane operand) {
  Bytes bytes = locateKnown(address, type.bytes());
  if (holdsLock())
    noteAtomic(bytes, Family(heldLock_ << 8 | familyOf(op)));
  else
    noteWrite(bytes);
  Lane old = decode(type, bytes.data())[0];
  encode(type, {computeLane(op, type, type, old, operand, 0)}, bytes.data());
}

void Memory::publish(const Address &flag, Lane value) {
  Bytes bytes = locateKnown(flag, kInt.bytes());
  require(value != 0 && decode(kInt, bytes.data())[0] == 0, "a flag must be set once");
  noteAtomic(bytes, kFlags);
  encode(kInt, {value}, bytes.data());
  publications_[numberOf(flag)] = {actor_, phase_, epoch_++};
}

Lane Memory::poll(const Address &flag) {
  Bytes bytes = locateKnown(flag, kInt.bytes());
  noteAtomic(bytes, kFlags);
  Lane value = decode(kInt, bytes.data())[0];
  if (value != 0) awaited_[actor_].push_back(publications_[numberOf(flag)]);
  return value;
}

Expectation Memory::takeBuffers() {
  Expectation buffers;
  for (int parameter : program_.kernel().parameters) {
    int id = launch_.bufferOf(parameter);
    if (program_.variables[id].space != Space::Global || buffers.contains(id)) continue;
    BufferImage &image = buffers[id] = std::move(shared_[id].image);
    if (program_.variables[id].isRacy) std::ranges::fill(image.certainty, BufferImage::Unknown);
  }
  return buffers;
}

} // namespace trefoil::generator
