#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "history/job_folder.h"
#include "history/store.h"
#include "overview.h"
#include "scheduling/cpu_table.h"
#include "scheduling/scheduler.h"
#include "settings.h"
#include "streaming/descriptor.h"

namespace spillway::server {

// Carries out the scheduler's verdicts. All that it knows is also on disk, where a new one finds
// the jobs of one that was killed. Any threads may use it.
class Dispatcher {
 public:
  // An empty `cgroup` means affinity. These two throw Error if a job's queue would be gone.
  Dispatcher(const history::Home& home, ServerSettings settings, std::filesystem::path cgroup);
  void Replace(ServerSettings settings);

  std::shared_ptr<const ServerSettings> settings() const;
  bool uses_cgroup() const { return !cgroup_.empty(); }

  // Waits a moment for jobs to end, and deals out what they leave. Call it again and again.
  void Watch();

  // Has `record` put the entry on disk, unless its token is there already, and schedules it. Throws
  // Error if the queue does not take it.
  history::Id Accept(const history::Submission& submission,
                     const std::function<history::Id(history::Store&)>& record);
  // Call after changing an entry on disk.
  void Notice(history::Id id);
  void SetDraining(const std::string& queue, bool is_draining);

  std::string WhyWaiting(history::Id id) const;
  std::vector<QueueView> Queues() const;
  // Since this server started.
  std::map<history::State, std::int64_t> EndedCounts() const;

 private:
  struct Job {
    history::Entry entry;
    Claim claim = {};
    Verdict verdict = {};
    // These are set while it has a supervisor.
    int attempt = 0;
    std::optional<detail::File> link = {};
    history::Grant grant = {};

    bool is_workflow() const { return entry.kind == history::Kind::kWorkflow; }
  };

  void CheckRoom(const history::Entry& entry) const;
  void Refresh(history::Id id);
  void UpdateClaim(Job& job) const;
  bool Link(Job& job, int attempt);
  void Reschedule();
  bool CarryOut();
  bool Start(Job& job, const history::Grant& grant);
  bool IsDraining(std::size_t queue) const;

  mutable std::mutex mutex_;
  history::Store store_;
  std::shared_ptr<const ServerSettings> settings_;
  const std::filesystem::path cgroup_;
  CpuTable cpus_;
  const jobs::streaming::Descriptor endings_;
  std::map<history::Id, Job> jobs_;
  std::set<std::string> draining_;
  std::map<history::State, std::int64_t> ended_counts_;
};

}  // namespace spillway::server
