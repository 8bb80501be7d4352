#include "activity_log.h"

#include <algorithm>
#include <array>
#include <utility>

namespace spillway::detail {
namespace {

constexpr std::size_t kActivities = static_cast<std::size_t>(Activity::kWait) + 1;
constexpr std::size_t kMaxSpans = 1 << 15;  // Of all threads together, unless there are very many.
constexpr std::size_t kMinTrackSpans = 512;

}  // namespace

std::optional<Activity> Track::SwitchTo(std::optional<Activity> next) {
  const double now = std::chrono::duration<double>(Clock::now() - start_).count();
  if (activity_) Add(*activity_, since_seconds_, now);
  since_seconds_ = now;
  return std::exchange(activity_, next);
}

void Track::Add(Activity activity, double begin_seconds, double end_seconds) {
  spans_.push_back({activity, number_, begin_seconds, end_seconds});
  if (spans_.size() < max_spans_) return;
  for (double window = end_seconds / static_cast<double>(max_spans_);
       spans_.size() > max_spans_ / 2; window *= 2) {
    SumUp(window);
  }
}

// Spans that together fit a window give way to one for each of their activities.
void Track::SumUp(double window_seconds) {
  std::size_t kept = 0;
  for (std::size_t next = 0; next < spans_.size();) {
    double at = spans_[next].begin_seconds;
    std::array<double, kActivities> seconds{};
    do {
      const Profile::Span& span = spans_[next];
      seconds[static_cast<std::size_t>(span.activity)] += span.end_seconds - span.begin_seconds;
    } while (++next < spans_.size() && spans_[next].end_seconds - at <= window_seconds);

    const double end = spans_[next - 1].end_seconds;
    for (std::size_t activity = 0; activity < kActivities; ++activity) {
      if (seconds[activity] == 0) continue;
      const double begin = std::exchange(at, std::min(end, at + seconds[activity]));
      spans_[kept++] = {static_cast<Activity>(activity), number_, begin, at};
    }
  }
  spans_.resize(kept);
}

ActivityLog::ActivityLog(Track::Clock::time_point start, std::size_t threads)
    : start_(start), max_track_spans_(std::max(kMaxSpans / threads, kMinTrackSpans)) {
  TrackOfThisThread();
}

Track& ActivityLog::TrackOfThisThread() {
  const std::scoped_lock lock(mutex_);
  const auto number = std::ranges::find(threads_, std::this_thread::get_id()) - threads_.begin();
  if (std::cmp_equal(number, threads_.size())) {
    threads_.push_back(std::this_thread::get_id());
    tracks_.emplace_back(static_cast<int>(number), start_, max_track_spans_);
  }
  return tracks_[static_cast<std::size_t>(number)];
}

std::vector<Profile::Span> ActivityLog::Spans() const {
  std::vector<Profile::Span> spans;
  for (const Track& track : tracks_) {
    spans.insert(spans.end(), track.spans().begin(), track.spans().end());
  }
  return spans;
}

}  // namespace spillway::detail
