#pragma once

#include <chrono>
#include <string>

#include <spillway/options.h>

#include "status_line.h"

namespace spillway::detail {

// Like "0:06 left".
std::string DescribeTimeLeft(double seconds);

// Like "map  1.5 GiB of 6.0 GiB (25%)  750.0 MiB/s  0:06 left". `seconds` is the phase's age.
std::string DescribeProgress(const Progress& progress, double seconds);

class PhaseClock {
 public:
  // Show it every report of a job.
  double SecondsInPhase(const Progress& progress);

 private:
  std::chrono::steady_clock::time_point phase_start_ = std::chrono::steady_clock::now();
};

// One line on standard error, which appears once a job outlasts a second and is erased at the end.
// Use from one thread at a time.
class ProgressDisplay {
 public:
  // If results go to the same terminal, the line gives way when they may begin.
  explicit ProgressDisplay(bool shares_terminal) : shares_terminal_(shares_terminal) {}

  void Show(const Progress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  bool shares_terminal_;
  StatusLine line_;
  Clock::time_point start_ = Clock::now();
  PhaseClock clock_;
};

}  // namespace spillway::detail
