#pragma once

#include "core/chains/passed_work.h"
#include "core/device.h"
#include "core/memory/allocation_users.h"
#include "core/memory/allocations.h"

namespace trefoil {

/// The application's callback for the errors of a context, if it gave one.
struct ErrorListener {
  using Callback = void(CL_CALLBACK *)(const char *, const void *, size_t, void *);
  Callback callback = nullptr;
  void *userData = nullptr;
};

class Context : public ObjectOf<cl_context, ObjectKind::Context, CL_INVALID_CONTEXT> {
public:
  static constexpr std::string_view kName = "context";

  Context(Devices devices, std::vector<cl_context_properties> properties,
          ErrorListener errorListener);
  ~Context() override { destructorCallbacks.run(); }

  Context *owningContext() override { return this; }
  const Devices &devices() const { return devices_; }
  const std::vector<cl_context_properties> &properties() const { return properties_; }
  ErrorListener errorListener() const { return errorListener_; }

  /// Fails with CL_INVALID_DEVICE unless the device, or one that it was split from, is listed.
  void requireDevice(const Device &device) const;

  Allocations allocations;
  AllocationUsers allocationUsers;
  QueueCensus queues;
  DestructorCallbacks destructorCallbacks;

private:
  Devices devices_;
  std::vector<cl_context_properties> properties_;
  ErrorListener errorListener_;
};

/// An object that belongs to a context, and keeps it alive.
template <typename Handle, ObjectKind Kind, cl_int InvalidHandle>
class ContextObject : public ObjectOf<Handle, Kind, InvalidHandle> {
public:
  Context &context() const { return *context_; }
  Context *owningContext() override { return context_.get(); }

protected:
  explicit ContextObject(Context &context) : context_(share(context)) {}

private:
  std::shared_ptr<Context> context_;
};

} // namespace trefoil
