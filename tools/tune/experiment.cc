#include "experiment.h"

#include <algorithm>
#include <utility>

#include <spillway/error.h>

#include "program/counter_lookup.h"

namespace spillway::tune {
namespace {

Sample SampleOf(const Outcome& outcome) {
  const Stats& stats = outcome.report.stats;
  return {.seconds = outcome.seconds,
          .cpu_seconds = outcome.cpu_seconds,
          .peak_memory_bytes = static_cast<double>(outcome.peak_memory_bytes),
          .runs = static_cast<double>(stats.runs),
          .spills = static_cast<double>(stats.spills),
          .spilled_bytes = static_cast<double>(stats.spilled_bytes),
          .merge_passes = static_cast<double>(stats.merge_passes),
          .spilled_records = static_cast<double>(detail::CounterOrZero(stats, "SPILLED_RECORDS")),
          .combined_records =
              static_cast<double>(detail::CounterOrZero(stats, "COMBINE_INPUT_RECORDS"))};
}

}  // namespace

Experiment::Experiment(const Plan& plan, Runner& runner)
    : runner_(runner), results_{.plan = plan, .rows = {Row()}} {
  const std::optional<Outcome> outcome =
      Run(0, {.is_timed = false,
              .sums_records = plan.lists.contains(Knob::kReducers),
              .stage = "warm-up"});
  if (!outcome) return;
  warm_up_seconds_ = outcome->seconds;
  results_.output = outcome->report.output;
  results_.exit_code = outcome->exit_code;
  results_.drops_accounts = outcome->report.drops_accounts;
  right_outputs_[results_.given().in_effect.reducers] = results_.output.exact;
}

double Experiment::ExpectedSeconds(std::size_t row) const {
  const Row& known = results_.rows[results_.rows[row].samples.empty() ? 0 : row];
  return known.samples.empty() ? warm_up_seconds_ : known.Median(&Sample::seconds);
}

std::size_t Experiment::RowFor(const Setting& setting) {
  std::vector<Row>& rows = results_.rows;
  const auto row =
      static_cast<std::size_t>(std::ranges::find(rows, setting, &Row::setting) - rows.begin());
  if (row == rows.size()) rows.push_back({.setting = setting});
  return row;
}

void Experiment::RunRounds(std::string_view stage, const std::vector<std::size_t>& rows,
                           std::size_t rounds) {
  RunSchedule(stage, rows, rounds, [&](std::size_t row, const Sample& sample) {
    if (std::exchange(results_.rows[row].is_screened, false)) results_.rows[row].samples.clear();
    results_.rows[row].samples.push_back(sample);
  });
}

void Experiment::Screen(const std::vector<std::size_t>& rows, std::size_t rounds) {
  RunSchedule("search", rows, rounds, [&](std::size_t row, const Sample& sample) {
    results_.rows[row].is_screened = true;
    results_.rows[row].samples.push_back(sample);
  });
}

void Experiment::RunRematch(std::size_t row) {
  Rematch& rematch = results_.rematch.emplace(Rematch{.row = row});
  RunSchedule("rematch", {0, row}, results_.plan.repeats,
              [&](std::size_t which, const Sample& sample) {
                (which == 0 ? rematch.given_seconds : rematch.seconds).push_back(sample.seconds);
              });
}

void Experiment::RunSchedule(std::string_view stage, std::vector<std::size_t> rows,
                             std::size_t rounds,
                             const std::function<void(std::size_t row, const Sample&)>& keep) {
  const double start = runner_.ElapsedSeconds();
  const std::size_t steps = rows.size() * rounds;
  for (std::size_t done = 0; done < steps && goes_on(); ++done) {
    // Or each setting would always inherit the machine's state from the same other one.
    if (done != 0 && done % rows.size() == 0) std::shuffle(rows.begin(), rows.end(), random_);
    const std::size_t row = rows[done % rows.size()];
    if (!results_.rows[row].failure.empty()) continue;

    const double pace =
        (runner_.ElapsedSeconds() - start + ExpectedSeconds(row)) / static_cast<double>(done + 1);
    const double needed = pace * static_cast<double>(steps - done);
    const std::optional<Sample> sample =
        Measure(row, {.setting = results_.rows[row].setting,
                      .stage = stage,
                      .step = done + 1,
                      .steps = steps,
                      .seconds_left = std::min(results_.plan.searches() ? kNoTimeLimit : needed,
                                               seconds_left())});
    if (sample) keep(row, *sample);
  }
}

std::optional<Sample> Experiment::Measure(std::size_t row, Order order) {
  bool& differs = results_.rows[row].output_differs;
  const double reducers = results_.ValueOf({.setting = order.setting}, Knob::kReducers).number;
  // Summing records is slow, and slower for fewer parts, so it gets an untimed run.
  if (!right_outputs_.contains(reducers) && !differs) {
    Order check = order;
    check.is_timed = false;
    check.sums_records = true;
    const std::optional<Outcome> outcome = Run(row, std::move(check));
    if (!outcome) return std::nullopt;
    differs = !detail::HaveSameRecords(outcome->report.output, results_.output);
    if (!differs) right_outputs_[reducers] = outcome->report.output.exact;
  }
  const std::optional<Outcome> outcome = Run(row, std::move(order));
  if (!outcome) return std::nullopt;
  differs = differs || outcome->report.output.exact != right_outputs_.at(reducers) ||
            outcome->exit_code != results_.exit_code;
  return SampleOf(*outcome);
}

std::optional<Outcome> Experiment::Run(std::size_t row, Order order) {
  // Whatever the budget, the job as given is timed once.
  if (!results_.given().samples.empty()) order.seconds_allowed = seconds_left();
  Outcome outcome = ExpectedSeconds(row) > order.seconds_allowed
                        ? Outcome{.kind = Outcome::Kind::kOutOfTime}
                        : runner_.Run(order);
  switch (outcome.kind) {
    case Outcome::Kind::kDone:
      results_.rows[row].in_effect = outcome.report.stats.settings;
      results_.rows[row].needs_output_dir = outcome.report.needs_output_dir;
      return outcome;
    case Outcome::Kind::kFailed:
      if (row == 0 && results_.given().samples.empty()) {
        throw Error(outcome.exit_code == 2 ? ErrorCode::kUsage : ErrorCode::kBadInput,
                    outcome.failure);
      }
      results_.rows[row].failure = std::move(outcome.failure);
      break;
    case Outcome::Kind::kOutOfTime:
      results_.ending = Ending::kOutOfTime;
      break;
    case Outcome::Kind::kInterrupted:
      results_.ending = Ending::kInterrupted;
      break;
  }
  return std::nullopt;
}

}  // namespace spillway::tune
