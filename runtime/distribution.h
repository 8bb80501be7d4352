#pragma once

#include <span>

#include <spillway/detail/engine.h>

namespace spillway::detail {

// A job whose output has been opened.
struct StartedJob {
  const JobOps& ops;
  std::span<const MapInput> inputs;
  const OutputOps& output;
  Session& session;
};

// Where a process is one step of a command that runs on several machines (cluster/steps.h), this
// sees every job first. Any thread may call it.
class Distribution {
 public:
  // Null in any other process. Main sets it before it runs the command.
  static inline Distribution* of_process = nullptr;

  // Whether the calling thread has opened the command's output, through whatever sinks wrap it.
  virtual bool HasOpenedOutput() const = 0;
  // Returns false if the job is to run here as usual, and true once it has filled the output.
  virtual bool TakeOver(const StartedJob& job) = 0;

 protected:
  ~Distribution() = default;
};

}  // namespace spillway::detail
