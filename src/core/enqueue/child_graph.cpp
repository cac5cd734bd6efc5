#include "core/enqueue/child_graph.h"

#include <algorithm>
#include <utility>

namespace trefoil {
namespace {

/// Enough to keep all threads busy. Of more, the newest run first: a tree of launches is then
/// walked depth first, and does not fill its queue.
constexpr std::size_t kMaxCommandsOfStage = 1024;

} // namespace

void ChildGraph::start(std::shared_ptr<Runner> launch) {
  launch->node = &launch_;
  launch_.runner_ = std::move(launch);
  running_.push_back(&launch_);
}

EnqueueStatus ChildGraph::add(Node &caller, const ChildOrder &order, DeviceQueue::Room room,
                              std::shared_ptr<Runner> runner) {
  const std::span waitList(order.waitList, order.waitCount);
  if ((order.waitList == nullptr) != (order.waitCount == 0) ||
      !std::ranges::all_of(waitList, [&](ChildEvent event) { return isValid(event); }))
    return EnqueueStatus::InvalidWaitList;
  if (order.event && heldEvents_ >= kMaxEvents) return EnqueueStatus::EventAllocationFailure;

  Node &node = create();
  if (runner) runner->node = &node;
  node.runner_ = std::move(runner);
  node.room_ = std::move(room);
  node.parent_ = caller.isWatched() ? &caller : caller.parent_;
  ++node.parent_->unfinished_;
  for (ChildEvent event : waitList) {
    Node &awaited = *find(event);
    node.hasFailed_ |= awaited.hasFailed_;
    if (awaited.unfinished_ == 0) continue;
    awaited.successors_.push_back(&node);
    ++node.unmet_;
  }
  if (node.unmet_ == 0) ready_.push_back(&node);
  if (order.event) {
    node.references_ = 1;
    ++heldEvents_;
    *order.event = node.handle_;
  }
  return EnqueueStatus::Success;
}

std::vector<std::shared_ptr<ChildGraph::Runner>> ChildGraph::nextStage() {
  for (Node *node : running_) {
    node->startTime_ = node->runner_->startTime;
    node->endTime_ = node->runner_->endTime;
    finish(*node);
  }
  running_.clear();

  std::vector<std::shared_ptr<Runner>> stage;
  while (!ready_.empty() && stage.size() < kMaxCommandsOfStage) {
    Node &node = *ready_.back();
    ready_.pop_back();
    node.room_.reset();
    if (node.runner_ && !node.hasFailed_) {
      node.runner_->isTimed = node.isWatched();
      stage.push_back(node.runner_);
      running_.push_back(&node);
    } else {
      finish(node);
    }
  }
  std::ranges::reverse(stage);
  std::ranges::reverse(running_);
  return stage;
}

ChildEvent ChildGraph::createUserEvent() {
  if (heldEvents_ >= kMaxEvents) return ChildEvent::Null;
  Node &event = create();
  event.references_ = 1;
  ++heldEvents_;
  return event.handle_;
}

void ChildGraph::retain(ChildEvent event) {
  if (Node *node = find(event); node && node->references_++ == 0) ++heldEvents_;
}

void ChildGraph::release(ChildEvent event) {
  Node *node = find(event);
  if (!node || node->references_ == 0) return;
  if (--node->references_ > 0) return;
  --heldEvents_;
  if (node->unfinished_ == 0 || (node->isUserEvent() && node->successors_.empty()))
    nodes_.erase(event);
}

void ChildGraph::setStatus(ChildEvent event, cl_int status) {
  Node *node = find(event);
  if (!node || !node->isUserEvent() || node->unfinished_ == 0 || status > CL_COMPLETE) return;
  node->hasFailed_ = status < 0;
  finish(*node);
}

void ChildGraph::captureTimes(ChildEvent event, std::uint64_t *nanoseconds) {
  Node *node = find(event);
  if (!node) return;
  node->times_ = nanoseconds;
  if (node->unfinished_ == 0) writeTimes(*node);
}

ChildGraph::Node &ChildGraph::create() {
  const ChildEvent handle{++handles_};
  Node &node = nodes_[handle];
  node.handle_ = handle;
  return node;
}

/// A user event that has been released can still be set, as long as a command waits for it.
ChildGraph::Node *ChildGraph::find(ChildEvent event) {
  const auto found = nodes_.find(event);
  if (found == nodes_.end()) return nullptr;
  Node &node = found->second;
  return node.references_ > 0 || node.isUserEvent() ? &node : nullptr;
}

/// The node's own part is done. It completes if its children have, and so may its ancestors.
void ChildGraph::finish(Node &node) {
  node.runner_.reset();
  for (Node *next = &node; next && --next->unfinished_ == 0;) {
    Node &completed = *std::exchange(next, next->parent_);
    if (next) next->hasFailed_ |= completed.hasFailed_;
    complete(completed);
  }
}

void ChildGraph::complete(Node &node) {
  for (Node *successor : std::exchange(node.successors_, {})) {
    successor->hasFailed_ |= node.hasFailed_;
    if (--successor->unmet_ == 0) ready_.push_back(successor);
  }
  if (node.startTime_) node.completionTime_ = Device::time();
  writeTimes(node);
  if (node.references_ == 0) nodes_.erase(ChildEvent(node.handle_));
}

void ChildGraph::writeTimes(const Node &node) {
  if (!node.times_) return;
  node.times_[0] = node.endTime_ - node.startTime_;
  node.times_[1] = node.completionTime_ - node.startTime_;
}

} // namespace trefoil
