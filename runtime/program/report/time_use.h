// How a job's threads spent their time, from its profile.
#pragma once

#include <array>
#include <cstddef>

#include <spillway/stats.h>

namespace spillway::detail {

inline constexpr auto kAllActivities = std::to_array(
    {Activity::kRead, Activity::kMap, Activity::kSort, Activity::kSpill, Activity::kMerge,
     Activity::kReduce, Activity::kWrite, Activity::kCommit, Activity::kWait});

template <class Value>
class ByActivity {
 public:
  Value& operator[](Activity activity) { return values_[static_cast<std::size_t>(activity)]; }
  const Value& operator[](Activity activity) const {
    return values_[static_cast<std::size_t>(activity)];
  }

 private:
  std::array<Value, kAllActivities.size()> values_{};
};

// A thread is busy during any span but a wait.
struct TimeUse {
  int threads = 1;
  double elapsed_seconds = 0;

  // These are summed over the threads, and idle time is whatever the spans leave.
  ByActivity<double> seconds;
  double busy_seconds = 0;
  double idle_seconds = 0;

  // Elapsed time in which at most one thread was busy. It is made up of the time in which none
  // was, and the time in which one was, by what that did.
  double serial_seconds = 0;
  double stalled_seconds = 0;
  ByActivity<double> alone_seconds;

  // Elapsed time in which exactly one thread had an activity, whatever the others did, and the
  // time for which those were not busy meanwhile, summed over them.
  struct Solo {
    double seconds = 0;
    double unused_seconds = 0;
  };
  ByActivity<Solo> solo;

  int most_busy_threads = 0;  // At any one time.
  Profile::Span longest_busy_span;

  double ShareOfElapsed(double part_seconds) const {
    return elapsed_seconds > 0 ? part_seconds / elapsed_seconds : 0;
  }
  double ShareOfThreadTime(double part_seconds) const {
    return ShareOfElapsed(part_seconds) / threads;
  }
};

inline double SecondsOf(const Profile::Span& span) { return span.end_seconds - span.begin_seconds; }

TimeUse MeasureTimeUse(const Stats& stats);

}  // namespace spillway::detail
