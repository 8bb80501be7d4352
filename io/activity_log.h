// What each thread is doing, for a job's profile.
#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include <spillway/profile.h>

namespace spillway::detail {

// One thread's spans. Past `max_spans` it sums up neighbours by activity, so that totals stay
// exact and memory stays bounded.
class Track {
 public:
  using Clock = std::chrono::steady_clock;

  Track(int number, Clock::time_point start, std::size_t max_spans)
      : number_(number), start_(start), max_spans_(max_spans) {}

  // Ends the current span, and returns what it was.
  std::optional<Activity> SwitchTo(std::optional<Activity> next);
  void Add(const Profile::Span& span);
  const std::vector<Profile::Span>& spans() const { return spans_; }

  // That of the calling thread, if it works for a job with a profile.
  static inline thread_local Track* current = nullptr;

 private:
  void SumUp(double window_seconds);

  int number_;
  Clock::time_point start_;
  std::size_t max_spans_;
  std::optional<Activity> activity_;
  double since_seconds_ = 0;
  double since_cpu_seconds_ = 0;
  std::vector<Profile::Span> spans_;
};

// Marks what the calling thread does until the end of the scope. An inner one interrupts an outer.
class Doing {
 public:
  explicit Doing(Activity activity) : track_(Track::current) {
    if (track_ != nullptr) outer_ = track_->SwitchTo(activity);
  }
  Doing(const Doing&) = delete;
  Doing& operator=(const Doing&) = delete;
  ~Doing() {
    if (track_ != nullptr) track_->SwitchTo(outer_);
  }

 private:
  Track* track_;
  std::optional<Activity> outer_;
};

// The tracks of a job. A thread borrows one for each task, so there are no more of them than
// threads that work at once.
class ActivityLog {
 public:
  // Makes one of the log's tracks the calling thread's current one. The log may be null.
  class Loan {
   public:
    explicit Loan(ActivityLog* log);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

   private:
    ActivityLog* log_ = nullptr;  // Null if nothing was borrowed.
    std::set<int>::node_type borrowed_;
    Track* outer_track_ = Track::current;
    const ActivityLog* outer_log_ = lender_;
  };

  ActivityLog(Track::Clock::time_point start, std::size_t threads);

  // Call once no thread works for the job.
  std::vector<Profile::Span> Spans() const;

 private:
  static inline thread_local const ActivityLog* lender_ = nullptr;

  Track::Clock::time_point start_;
  std::size_t max_track_spans_;
  std::mutex mutex_;
  std::deque<Track> tracks_;
  std::set<int> free_tracks_;
};

}  // namespace spillway::detail
