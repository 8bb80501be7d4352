#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include <spillway/main.h>

#include "cluster/steps.h"
#include "command_line.h"
#include "distribution.h"

namespace spillway::detail {

// Main's side of one step of a command that runs on several machines.
//
// SPILLWAY_STEP_1 names the step, and variables that begin with SPILLWAY_STEP_ hold the rest of a
// StepRequest. A launcher looks for the first name in a program's file before it starts it, and
// the number changes with the protocol.
class ClusterStep final : public Distribution {
 public:
  // Null unless a launcher started this process. Programs that this one starts do not hear of it.
  static std::unique_ptr<ClusterStep> FromEnvironment();
  explicit ClusterStep(StepRequest request);
  ClusterStep(const ClusterStep&) = delete;
  ClusterStep& operator=(const ClusterStep&) = delete;
  ~ClusterStep();

  // Refuses flags that make no sense here, and replaces the outputs, which then refer to this.
  void Prepare(Invocation& invocation);
  // Runs the command. Any step but the last ends by throwing, even if it is done.
  Stats Run(const Command& command, const std::function<Stats(const Command&)>& run);

  bool is_last() const { return request_.kind == StepKind::kFinish; }
  bool is_done() const { return is_done_; }

  bool HasOpenedOutput() const override { return opener_ == std::this_thread::get_id(); }
  bool TakeOver(const StartedJob& job) override;

 private:
  class WatchedSink;
  class UnusedSink;

  SinkPtr Unused(const SinkPtr& real, const std::string& path, bool is_main);
  Command WithoutEffects(const Command& command);
  void RefuseIfReadsInput(const StartedJob& job) const;
  void Perform(const StartedJob& job);
  void PerformTask(const StartedJob& job);
  void Repeat(const TaskRemarks& remarks) const;

  StepRequest request_;
  const Command* command_ = nullptr;
  std::atomic<std::thread::id> opener_;
  std::atomic<bool> has_begun_ = false;
  std::atomic<bool> is_done_ = false;
  std::mutex mutex_;
  TaskRemarks remarks_;  // Since the job began. The last step makes the earlier ones itself.
};

}  // namespace spillway::detail
