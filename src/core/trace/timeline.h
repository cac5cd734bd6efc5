// What TREFOIL_TRACE shows: commands by queue, work by thread, and the compiler's time.
// docs/timeline.md describes the result.
#pragma once

#include "runtime/task_graph.h"

#include <CL/cl.h>

#include <string_view>

namespace trefoil {

bool hasTimeline();

/// Where the commands of one queue appear.
class QueueTrack;
/// Null unless there is a timeline.
std::shared_ptr<QueueTrack> makeQueueTrack();

/// Wraps the observer and the work of a task that is about to be submitted, so that they report.
void traceCommand(const std::shared_ptr<QueueTrack> &track, cl_command_type type,
                  std::string_view kernelName, runtime::Task &task,
                  runtime::TaskGraph::Dependencies waitList);
/// The same for one run of a command that has no task of its own.
std::unique_ptr<runtime::Work> traceWork(std::shared_ptr<runtime::Work> work, cl_command_type type,
                                         std::string_view kernelName);

/// Gives the task of a new user event an observer, which is to be told when its status is set.
void traceUserEvent(runtime::Task &task);

/// Times the compiler from its construction on. It does nothing unless there is a timeline.
class CompilerTimer {
public:
  CompilerTimer();
  /// `activity` is "build", "compile" or "link".
  void endBuild(std::string_view activity) const;
  void endCodeGeneration(std::string_view kernelName) const;

private:
  std::uint64_t start_;
};

} // namespace trefoil
