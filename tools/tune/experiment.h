#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <string_view>
#include <vector>

#include "results.h"
#include "runner.h"

namespace spillway::tune {

// Runs settings in turns, checks their output and keeps the results. Once it has been interrupted
// or is out of time, it runs nothing more.
class Experiment {
 public:
  // Runs the job as given, untimed. Throws Error if that fails.
  Experiment(const Plan& plan, Runner& runner);

  const Results& results() const { return results_; }
  bool goes_on() const { return results_.ending == Ending::kComplete; }
  double seconds_left() const { return results_.plan.budget_seconds - runner_.ElapsedSeconds(); }
  double ExpectedSeconds(std::size_t row) const;

  // Adds the row if it is new.
  std::size_t RowFor(const Setting& setting);
  // Runs each row once in every round. A row that fails drops out.
  void RunRounds(std::string_view stage, const std::vector<std::size_t>& rows, std::size_t rounds);
  // The same for a search. A row's first run in RunRounds replaces these samples.
  void Screen(const std::vector<std::size_t>& rows, std::size_t rounds);
  void RunRematch(std::size_t row);
  void NoteUntriedSettings() { results_.has_untried_settings = true; }

 private:
  void RunSchedule(std::string_view stage, std::vector<std::size_t> rows, std::size_t rounds,
                   const std::function<void(std::size_t row, const Sample&)>& keep);
  std::optional<Sample> Measure(std::size_t row, Order order);
  std::optional<Outcome> Run(std::size_t row, Order order);

  Runner& runner_;
  Results results_;
  double warm_up_seconds_ = 0;
  // By the number of reducers, the digest of parts that hold the right records.
  std::map<double, std::uint64_t> right_outputs_;
  std::minstd_rand random_;
};

}  // namespace spillway::tune
