// Prometheus's text format. A queue's name holds nothing that would need escaping.
#include <fmt/core.h>

#include "routes.h"

namespace spillway::server {

Reply Metrics(const Overview& overview,
              const std::map<history::State, std::int64_t>& ended_counts) {
  std::string text;
  const auto begin = [&](std::string_view name, std::string_view type, std::string_view help) {
    text += fmt::format("# HELP spillway_{0} {1}\n# TYPE spillway_{0} {2}\n", name, help, type);
  };
  const auto gauge = [&](std::string_view name, auto QueueView::* field, std::string_view help) {
    begin(name, "gauge", help);
    for (const QueueView& queue : overview.queues) {
      text += fmt::format("spillway_{}{{queue=\"{}\"}} {}\n", name, queue.name, +(queue.*field));
    }
  };
  gauge("queue_cores", &QueueView::cores, "Cores that its jobs have now.");
  gauge("queue_share_cores", &QueueView::guaranteed_cores, "Its cores when every queue is busy.");
  gauge("queue_max_cores", &QueueView::max_cores, "The most cores that it may have.");
  gauge("queue_memory_bytes", &QueueView::memory_bytes, "The budgets of its running jobs.");
  gauge("queue_max_memory_bytes", &QueueView::max_memory_bytes,
        "The most memory that it may have.");
  gauge("queue_running_jobs", &QueueView::running, "Jobs and steps that run.");
  gauge("queue_waiting_jobs", &QueueView::waiting, "Jobs and steps that wait to run.");
  gauge("queue_workflows", &QueueView::workflows, "Workflows that have not ended.");
  gauge("queue_draining", &QueueView::is_draining, "1 if it takes no new jobs.");

  using history::State;
  begin("ended_total", "counter",
        "Jobs, steps and workflows that have ended since the server started.");
  for (const State state : {State::kSucceeded, State::kFailed, State::kKilled}) {
    text += fmt::format("spillway_ended_total{{state=\"{}\"}} {}\n", detail::NameOf(state),
                        ended_counts.contains(state) ? ended_counts.at(state) : 0);
  }
  return {text, "text/plain; version=0.0.4; charset=utf-8"};
}

}  // namespace spillway::server
