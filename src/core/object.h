// What all OpenCL objects share: a checked handle, and the application's references.
#pragma once

#include "core/error.h"

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace trefoil {

class Context;

enum class ObjectKind : std::uint8_t {
  Platform,
  Device,
  Context,
  Queue,
  Memory,
  Sampler,
  Program,
  Kernel,
  Event,
  CommandBuffer,
  MutableCommand,
};

/// Objects own each other through shared_ptr. All of the application's references count as one
/// such owner, so releasing too often cannot destroy an object that a command still uses.
class Object : public std::enable_shared_from_this<Object> {
public:
  Object(const Object &) = delete;
  virtual ~Object();

  /// The living object of a handle, or null. Any value is safe to pass.
  static Object *find(const void *handle) noexcept;
  /// Sets what the loader finds behind each handle. Comes before the first object.
  static void setDispatchTable(const void *table);

  ObjectKind kind() const { return kind_; }
  /// Where errors about this object are reported.
  virtual Context *owningContext() { return nullptr; }

  void retain();
  /// Returns false if the application has no reference left to give up.
  bool release();
  cl_uint referenceCount() const { return references_; }

protected:
  explicit Object(ObjectKind kind);
  void *rawHandle() const { return handle_; }

private:
  ObjectKind kind_;
  void *handle_;
  std::atomic<cl_uint> references_ = 0;
  std::shared_ptr<Object> ownedByApplication_;
};

/// Ties a class to its handle type, and to the error for a handle that is not one of its own.
template <typename HandleType, ObjectKind Kind, cl_int InvalidHandle>
class ObjectOf : public Object {
public:
  using Handle = HandleType;
  static constexpr ObjectKind kKind = Kind;
  static constexpr cl_int kInvalidHandle = InvalidHandle;

  Handle handle() const { return static_cast<Handle>(rawHandle()); }
  /// Gives the application a reference.
  Handle publish() {
    retain();
    return handle();
  }

protected:
  ObjectOf() : Object(Kind) {}
};

template <typename T> std::shared_ptr<T> share(T &object) {
  return std::static_pointer_cast<T>(object.shared_from_this());
}

/// The application's callbacks for the end of an object. The last one added runs first.
class DestructorCallbacks {
public:
  void add(std::function<void()> callback);
  void run() noexcept;

private:
  std::mutex mutex_;
  std::vector<std::function<void()>> callbacks_;
};

} // namespace trefoil
