// The commands and events that one launch and its descendants make, and which of them may run.
#pragma once

#include "contract/device_enqueue.h"
#include "core/enqueue/device_queue.h"

#include <unordered_map>

namespace trefoil {

/// Not thread-safe. No function of it recurses, however deeply kernels enqueue each other.
class ChildGraph {
public:
  /// How many events the kernels of one launch may hold at once.
  static constexpr cl_uint kMaxEvents = 1 << 20;

  class Node;

  /// What runs for a command. It may enqueue more, in the name of `node`.
  class Runner : public runtime::Work {
  public:
    Node *node = nullptr;
    bool isTimed = false; ///< Then running sets the two times.
    std::atomic<std::uint64_t> startTime = 0, endTime = 0;
  };

  /// A kernel, a marker or a user event.
  class Node {
    friend class ChildGraph;

    /// If not, it need not wait for its children, so an endless chain of them takes no memory.
    bool isWatched() const { return !parent_ || references_ > 0 || !successors_.empty() || times_; }
    bool isUserEvent() const { return !parent_; }

    ChildEvent handle_ = ChildEvent::Null;
    std::shared_ptr<Runner> runner_;
    DeviceQueue::Room room_;
    Node *parent_ = nullptr; ///< Of a command: the nearest ancestor that was watched.
    std::vector<Node *> successors_;
    std::size_t unmet_ = 0;
    std::size_t unfinished_ = 1; ///< Itself and its children.
    std::size_t references_ = 0;
    bool hasFailed_ = false;
    std::uint64_t startTime_ = 0, endTime_ = 0, completionTime_ = 0;
    std::uint64_t *times_ = nullptr;
  };

  /// The launch itself is the first stage.
  void start(std::shared_ptr<Runner> launch);
  /// Adds a command for the runner of `caller`. A marker has no runner.
  EnqueueStatus add(Node &caller, const ChildOrder &order, DeviceQueue::Room room,
                    std::shared_ptr<Runner> runner);
  /// Ends the stage that has run, and gives the next, which is empty if nothing more can run.
  std::vector<std::shared_ptr<Runner>> nextStage();

  bool isComplete() const { return launch_.unfinished_ == 0; }
  /// Whether a command did not run because an event in its wait list had failed.
  bool hasFailed() const { return launch_.hasFailed_; }

  ChildEvent createUserEvent();
  bool isValid(ChildEvent event) { return find(event); }
  void retain(ChildEvent event);
  void release(ChildEvent event);
  void setStatus(ChildEvent event, cl_int status);
  void captureTimes(ChildEvent event, std::uint64_t *nanoseconds);

private:
  Node &create();
  Node *find(ChildEvent event);
  void finish(Node &node);
  void complete(Node &node);
  static void writeTimes(const Node &node);

  Node launch_;
  std::unordered_map<ChildEvent, Node> nodes_;
  std::vector<Node *> ready_, running_;
  std::uint64_t handles_ = 0;
  std::size_t heldEvents_ = 0;
};

} // namespace trefoil
