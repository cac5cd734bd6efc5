#include "runtime/task_graph.h"

#include <algorithm>

namespace trefoil::runtime {

void TaskGraph::reserve(Task &task, Dependencies dependencies) {
  task.dependencies_.resize(dependencies.size());
}

void TaskGraph::add(const std::shared_ptr<Task> &added, Dependencies dependencies) noexcept {
  Task &task = *added;
  task.self_ = added;
  task.priorFailures_ = failures_;
  for (std::size_t index = 0; index < dependencies.size(); ++index) {
    Task &dependency = *dependencies[index];
    if (dependency.isFinished())
      task.failure_ = std::max(task.failure_, dependency.failure_);
    else
      link(dependency, task, task.dependencies_[index]);
  }

  // Following the stream takes no edges: it is met when the task becomes the stream's oldest.
  Stream &stream = *task.stream;
  if (task.followsStream && stream.unfinished_.front())
    ++task.unmet_;
  else if (stream.barrier_)
    link(*stream.barrier_, task, task.barrierDependency_);
  if (task.blocksStream) stream.barrier_ = &task;
  task.position_ = stream.submitted_++;
  stream.unfinished_.pushBack(task);

  if (task.unmet_ == 0) ready.pushBack(task);
}

void TaskGraph::remove(Task &task) noexcept {
  if (Stream *stream = task.stream.get()) {
    const bool wasOldest = stream->unfinished_.front() == &task;
    Task *next = stream->unfinished_.after(task);
    stream->unfinished_.remove(task);
    if (stream->barrier_ == &task) stream->barrier_ = nullptr;
    if (next)
      next->failureAhead_ = std::max({next->failureAhead_, task.failureAhead_, task.failure_});
    if (wasOldest && next && next->followsStream) {
      inheritThroughOrder(*next, next->failureAhead_);
      meetDependency(*next);
    }
  }
  while (Task::Edge *edge = task.successors_.front()) {
    task.successors_.remove(*edge);
    Task &successor = *edge->successor;
    if (edge == &successor.barrierDependency_)
      inheritThroughOrder(successor, task.failure_);
    else
      successor.failure_ = std::max(successor.failure_, task.failure_);
    meetDependency(successor);
  }
}

bool TaskGraph::leadsTo(const Task &task, const Task &awaited) {
  return &task == &awaited || (awaited.followsStream && task.stream == awaited.stream &&
                               task.position_ < awaited.position_);
}

bool TaskGraph::holdsUp(const Task &task, const Task &awaited) {
  for (Task::Edge *edge = task.successors_.front(); edge; edge = task.successors_.after(*edge))
    if (leadsTo(*edge->successor, awaited)) return true;
  return leadsTo(task, awaited);
}

void TaskGraph::link(Task &predecessor, Task &successor, Task::Edge &edge) {
  edge.successor = &successor;
  predecessor.successors_.pushBack(edge);
  ++successor.unmet_;
}

void TaskGraph::inheritThroughOrder(Task &task, std::uint64_t failure) {
  if (failure > task.priorFailures_) task.failure_ = std::max(task.failure_, failure);
}

void TaskGraph::meetDependency(Task &task) {
  if (--task.unmet_ == 0) ready.pushBack(task);
}

} // namespace trefoil::runtime
