#include "activity_log.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <utility>

namespace spillway::detail {
namespace {

constexpr std::size_t kActivities = static_cast<std::size_t>(Activity::kWait) + 1;
constexpr std::size_t kMaxSpans = 1 << 15;  // Of all threads together, unless there are very many.
constexpr std::size_t kMinTrackSpans = 512;

double ThreadCpuSeconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

std::optional<Activity> Track::SwitchTo(std::optional<Activity> next) {
  const double now = std::chrono::duration<double>(Clock::now() - start_).count();
  const double cpu_now = ThreadCpuSeconds();
  if (activity_) Add({*activity_, number_, since_seconds_, now, cpu_now - since_cpu_seconds_});
  since_seconds_ = now;
  since_cpu_seconds_ = cpu_now;
  return std::exchange(activity_, next);
}

void Track::Add(const Profile::Span& span) {
  spans_.push_back(span);
  if (spans_.size() < max_spans_) return;
  for (double window = span.end_seconds / static_cast<double>(max_spans_);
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
    std::array<double, kActivities> cpu_seconds{};
    do {
      const Profile::Span& span = spans_[next];
      seconds[static_cast<std::size_t>(span.activity)] += span.end_seconds - span.begin_seconds;
      cpu_seconds[static_cast<std::size_t>(span.activity)] += span.cpu_seconds;
    } while (++next < spans_.size() && spans_[next].end_seconds - at <= window_seconds);

    const double end = spans_[next - 1].end_seconds;
    for (std::size_t activity = 0; activity < kActivities; ++activity) {
      if (seconds[activity] == 0) continue;
      const double begin = std::exchange(at, std::min(end, at + seconds[activity]));
      spans_[kept++] = {static_cast<Activity>(activity), number_, begin, at, cpu_seconds[activity]};
    }
  }
  spans_.resize(kept);
}

ActivityLog::ActivityLog(Track::Clock::time_point start, std::size_t threads)
    : start_(start), max_track_spans_(std::max(kMaxSpans / threads, kMinTrackSpans)) {}

ActivityLog::Loan::Loan(ActivityLog* log) {
  if (log == nullptr || log == lender_) return;
  const std::scoped_lock lock(log->mutex_);
  if (log->free_tracks_.empty()) {
    const auto number = static_cast<int>(log->tracks_.size());
    log->tracks_.emplace_back(number, log->start_, log->max_track_spans_);
    log->free_tracks_.insert(number);
  }
  borrowed_ = log->free_tracks_.extract(log->free_tracks_.begin());
  Track::current = &log->tracks_[static_cast<std::size_t>(borrowed_.value())];
  lender_ = log_ = log;
}

ActivityLog::Loan::~Loan() {
  if (log_ == nullptr) return;
  Track::current = outer_track_;
  lender_ = outer_log_;
  const std::scoped_lock lock(log_->mutex_);
  log_->free_tracks_.insert(std::move(borrowed_));
}

std::vector<Profile::Span> ActivityLog::Spans() const {
  std::vector<Profile::Span> spans;
  for (const Track& track : tracks_) {
    spans.insert(spans.end(), track.spans().begin(), track.spans().end());
  }
  return spans;
}

}  // namespace spillway::detail
