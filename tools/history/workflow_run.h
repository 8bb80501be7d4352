#pragma once

#include <memory>
#include <optional>

#include "file.h"
#include "service.h"
#include "step_sharing_service.h"

namespace spillway::history {

// This process as the engine of one workflow, whether a user or the server started it. Under the
// server, steps go to the workflow's queue, and the engine itself holds no share of the machine.
// Only one may exist at a time.
class WorkflowRun {
 public:
  // Nothing is recorded yet. `share` counts only without a server.
  explicit WorkflowRun(Share share);
  WorkflowRun(const WorkflowRun&) = delete;
  WorkflowRun& operator=(const WorkflowRun&) = delete;
  ~WorkflowRun();

  Service& service() { return *service_; }

  // Whether the server started this process. If so, id() is known from the start, the entry's
  // settings override all others, and nodes that are on record have been run before.
  bool is_assigned() const { return is_assigned_; }
  Id id() const { return id_; }

  // Puts the workflow on record as running: as a new entry, or as a further attempt of one that has
  // ended, which throws Error if it has not. From then on, SIGINT, SIGTERM and SIGHUP ask for a
  // stop. End with Service::Conclude.
  void Begin(const Outline& outline, Id resumed = 0);

  // Look at least every 100 ms. It is also true after `spillway kill`.
  bool IsAskedToStop();
  // The signal that asked, to die by once all is on record, or 0.
  static int stop_signal();

 private:
  void PutOnRecord(Store& store, const Outline& outline, Id resumed);

  Home home_ = Home::FromEnvironment();
  std::unique_ptr<Service> service_;
  bool is_assigned_ = false;
  Id id_ = 0;
  std::optional<JobFolder> folder_;
  detail::File control_;
};

}  // namespace spillway::history
