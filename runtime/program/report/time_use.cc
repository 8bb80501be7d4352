#include "time_use.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace spillway::detail {
namespace {

// The start or the end of a busy span.
struct Edge {
  double seconds;
  Activity activity;
  int change;  // In the number of threads that have the activity.
};

// Goes through the job from edge to edge, as nothing changes between two.
void MeasureOverlap(std::vector<Edge> edges, TimeUse& use) {
  std::ranges::stable_sort(edges, {}, &Edge::seconds);
  ByActivity<int> threads_at;
  int busy_threads = 0;
  double now = 0;
  for (const Edge& edge : edges) {
    const double seconds = edge.seconds - now;
    if (seconds > 0) use.most_busy_threads = std::max(use.most_busy_threads, busy_threads);
    if (busy_threads <= 1) use.serial_seconds += seconds;
    if (busy_threads == 0) use.stalled_seconds += seconds;
    for (const Activity activity : kAllActivities) {
      if (threads_at[activity] != 1) continue;
      if (busy_threads == 1) use.alone_seconds[activity] += seconds;
      use.solo[activity].seconds += seconds;
      use.solo[activity].unused_seconds += seconds * std::max(use.threads - busy_threads, 0);
    }
    now = edge.seconds;
    threads_at[edge.activity] += edge.change;
    busy_threads += edge.change;
  }
  use.serial_seconds += use.elapsed_seconds - now;
  use.stalled_seconds += use.elapsed_seconds - now;
}

}  // namespace

TimeUse MeasureTimeUse(const Stats& stats) {
  TimeUse use;
  use.threads = std::max(stats.settings.threads, 1);
  use.elapsed_seconds = stats.total_seconds;
  std::vector<Edge> edges;
  for (const Profile::Span& span : stats.profile.spans) {
    use.elapsed_seconds = std::max(use.elapsed_seconds, span.end_seconds);
    use.seconds[span.activity] += SecondsOf(span);
    if (span.activity == Activity::kWait) continue;
    use.busy_seconds += SecondsOf(span);
    if (SecondsOf(span) > SecondsOf(use.longest_busy_span)) use.longest_busy_span = span;
    edges.push_back({span.begin_seconds, span.activity, +1});
    edges.push_back({span.end_seconds, span.activity, -1});
  }
  use.idle_seconds = std::max(
      use.threads * use.elapsed_seconds - use.busy_seconds - use.seconds[Activity::kWait], 0.0);
  MeasureOverlap(std::move(edges), use);
  return use;
}

}  // namespace spillway::detail
