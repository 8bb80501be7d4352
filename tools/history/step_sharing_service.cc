#include "step_sharing_service.h"

#include <algorithm>
#include <vector>

#include <spillway/options.h>

#include "machine.h"
#include "supervisor.h"

namespace spillway::history {

StepSharingService::StepSharingService(Home home, Share share)
    : LocalService(std::move(home)),
      share_{share.cores != 0 ? share.cores : detail::UsableCores(),
             share.memory_bytes != 0 ? share.memory_bytes : DefaultMemoryBytes()} {}

Id StepSharingService::StartStep(Id workflow, const Node& node, const Submission& submission) {
  // First, or an earlier attempt would be taken for this one.
  steps_.remove_if([&](const Step& step) { return IsOver(step); });
  const Entry entry = store().Get(LocalService::StartStep(workflow, node, submission));
  std::uint64_t bytes = entry.memory_bytes != 0 ? entry.memory_bytes : MemoryAskedBy(entry.command);
  if (bytes == 0)
    bytes = share_.memory_bytes / static_cast<std::uint64_t>(std::max(submission.width, 1));
  steps_.push_back({entry,
                    {{.memory_bytes = std::max(bytes, kMinMemoryBytes),
                      .most_cores = entry.cores != 0 ? entry.cores : share_.cores}}});
  WhileWaiting();
  return entry.id;
}

bool StepSharingService::IsOver(const Step& step) {
  const Id id = step.entry.id;
  const int attempt = step.entry.attempts + 1;
  if (HasEnded(store().Get(id).state)) return true;
  if (!step.is_launched || JobFolder(store().home(), id, attempt).Connect()) return false;
  SettleAttempt(store(), id, attempt);
  return true;
}

void StepSharingService::WhileWaiting() {
  steps_.remove_if([&](const Step& step) { return IsOver(step); });
  // Steps start in order, so those that run come first. One runs however much it asks for.
  std::vector<Step*> running;
  std::uint64_t bytes = 0;
  for (Step& step : steps_) {
    bytes += step.grant.allowance.memory_bytes;
    if (!running.empty() && !step.is_launched && bytes > share_.memory_bytes) break;
    running.push_back(&step);
  }

  std::ranges::stable_sort(running, {},
                           [](const Step* step) { return step->grant.allowance.most_cores; });
  int cores_left = share_.cores;
  auto steps_left = static_cast<int>(running.size());
  for (Step* const step : running) {
    detail::Allowance& allowance = step->grant.allowance;
    const int cores = std::clamp(cores_left / steps_left--, 1, allowance.most_cores);
    cores_left -= cores;
    const bool has_changed = std::exchange(allowance.cores, cores) != cores;
    if (!std::exchange(step->is_launched, true)) {
      StartAttempt(store(), step->entry, {step->grant});
    } else if (has_changed) {
      JobFolder(store().home(), step->entry.id, step->entry.attempts + 1).Replace(step->grant);
    }
  }
}

}  // namespace spillway::history
