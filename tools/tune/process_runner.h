#pragma once

#include <chrono>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "arguments.h"
#include "job_program.h"
#include "program/status_line.h"
#include "runner.h"

namespace spillway::tune {

// Runs each trial as a fresh process, and shows the progress if standard error is a terminal.
class ProcessRunner final : public Runner {
 public:
  // `arguments` must outlive it.
  ProcessRunner(JobProgram program, const Arguments& arguments, std::stop_token stop);

  Outcome Run(const Order& order) override;
  double ElapsedSeconds() const override;

  // The inputs that --cold-cache could not evict.
  const std::set<std::string>& still_cached() const { return still_cached_; }

 private:
  detail::TrialRequest RequestFor(const Order& order) const;
  void Show(const Order& order);

  JobProgram program_;
  const Arguments& arguments_;
  std::stop_token stop_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool is_first_run_ = true;
  std::vector<std::string> inputs_to_evict_;
  std::set<std::string> still_cached_;
  detail::StatusLine status_line_;
};

}  // namespace spillway::tune
