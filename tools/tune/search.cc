#include "search.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "ranking.h"
#include "statistics.h"

namespace spillway::tune {
namespace {

// Those likely to matter most come first. The reducers are left alone: they shape the output.
constexpr std::array kSearchedKnobs = {Knob::kSortMb,      Knob::kCombiner,  Knob::kSortFactor,
                                       Knob::kSpillCodec,  Knob::kSplitSize, Knob::kThreads,
                                       Knob::kSpillPercent};
constexpr std::size_t kFinalists = 3;
constexpr double kRunsInAPass = 25;  // Roughly, at one run for each candidate.

using Ladder = std::vector<std::string>;

// On a cluster the other knobs trade away parallelism or CPU time, which no count shows.
Ladder HadoopLadder(Knob knob) {
  if (knob == Knob::kSortMb) return {"25", "50", "100", "200", "400", "800"};
  if (knob == Knob::kSpillPercent) return {"0.8", "0.9"};
  if (knob == Knob::kSortFactor) return {"10", "25", "50", "100"};
  if (knob == Knob::kCombiner) return {"on", "off"};
  return {};
}

Ladder OwnLadder(Knob knob, int threads) {
  if (knob == Knob::kSortMb) return {"1", "4", "16", "64", "256"};
  if (knob == Knob::kSpillPercent) return {"0.5", "0.8", "0.95"};
  if (knob == Knob::kSortFactor) return {"16", "64", "1024"};
  if (knob == Knob::kSplitSize) return {"1M", "4M", "16M", "64M"};
  if (knob == Knob::kSpillCodec) return {"none", "lz4", "zstd"};
  if (knob == Knob::kCombiner) return {"on", "off"};
  return {std::to_string((threads + 1) / 2), std::to_string(threads)};
}

// Whether the value could change what the job did at `row`.
bool CouldMatter(const Row& row, Knob knob, const Value& value) {
  const Options& options = row.in_effect;
  const Value current = ValueIn(options, knob);
  const double runs = row.Median(&Sample::runs);
  const double spills = row.Median(&Sample::spills);
  if (value == current) return false;
  switch (knob) {
    case Knob::kSortMb:
      // A buffer takes twice its size, and the job needs room besides.
      return runs > 0 && 3 * value.number <= static_cast<double>(options.memory_bytes) &&
             (value < current || runs > (options.like_hadoop ? 1 : options.threads));
    case Knob::kSpillPercent:
      return runs > 0;
    case Knob::kSortFactor:
      return spills > std::min(value.number, current.number);
    case Knob::kSpillCodec:
      return spills > 0;
    case Knob::kCombiner:
      return !options.combines_in_map || row.Median(&Sample::combined_records) > 0;
    default:
      return true;
  }
}

class Searcher {
 public:
  explicit Searcher(Experiment& experiment)
      : experiment_(experiment), results_(experiment.results()) {}

  void Run() {
    experiment_.Screen({0}, 1);
    if (!experiment_.goes_on()) return;
    PlanTime();
    for (bool has_moved = true; has_moved;) {
      has_moved = false;
      for (const Knob knob : kSearchedKnobs) has_moved |= Step(knob);
    }
    if (!results_.like_hadoop()) RunFinal();
  }

 private:
  // Counts need neither repeats nor a final.
  void PlanTime() {
    if (results_.like_hadoop()) return;
    const double run_seconds = experiment_.ExpectedSeconds(0);
    const double left = experiment_.seconds_left();
    const auto final_runs = static_cast<double>((kFinalists + 3) * results_.plan.repeats);
    reserved_seconds_ = std::min(final_runs * run_seconds, left / 2);
    const double affordable = (left - reserved_seconds_) / (kRunsInAPass * run_seconds);
    rounds_ =
        std::min(results_.plan.repeats,
                 static_cast<std::size_t>(std::clamp<double>(affordable, 1, kFewestRunsToJudge)));
  }

  std::vector<Setting> Candidates(Knob knob) const {
    const Row& best = results_.rows[best_];
    const Options& given = results_.given().in_effect;
    std::vector<Setting> candidates;
    for (const std::string& text : results_.like_hadoop()
                                       ? HadoopLadder(knob)
                                       : OwnLadder(knob, std::max(given.threads, 1))) {
      const Value value = ParseValue(knob, text);
      Setting setting = Without(best.setting, knob);
      if (value != ValueIn(given, knob)) setting[knob] = value;
      const bool is_new = !std::ranges::contains(results_.rows, setting, &Row::setting);
      if (is_new && CouldMatter(best, knob, value)) candidates.push_back(std::move(setting));
    }
    return candidates;
  }

  // Returns whether another value of this knob is now the best.
  bool Step(Knob knob) {
    if (!experiment_.goes_on()) return false;
    const double seconds_each = static_cast<double>(rounds_) * experiment_.ExpectedSeconds(best_);
    // The best so far runs beside the candidates, in case the machine's pace has changed.
    std::vector<std::size_t> rows;
    if (!results_.like_hadoop()) rows.push_back(best_);
    for (const Setting& setting : Candidates(knob)) {
      const double seconds = static_cast<double>(rows.size() + 1) * seconds_each;
      if (seconds > experiment_.seconds_left() - reserved_seconds_) {
        experiment_.NoteUntriedSettings();
        break;
      }
      rows.push_back(experiment_.RowFor(setting));
    }
    if (rows.empty() || rows.back() == best_) return false;
    experiment_.Screen(rows, rounds_);
    const std::size_t before = best_;
    best_ = results_.like_hadoop() ? Challenger(results_).value_or(0) : FastestJustNow(rows);
    return best_ != before;
  }

  double LatestSeconds(std::size_t row) const {
    const std::vector<double> times = results_.rows[row].Times();
    if (!results_.rows[row].is_usable() || times.size() < rounds_) return kNoTimeLimit;
    return Median({times.end() - static_cast<std::ptrdiff_t>(rounds_), times.end()});
  }

  std::size_t FastestJustNow(const std::vector<std::size_t>& rows) const {
    const std::size_t fastest =
        std::ranges::min(rows, {}, [&](std::size_t row) { return LatestSeconds(row); });
    return LatestSeconds(fastest) < (1 - kLeastGain) * LatestSeconds(best_) ? fastest : best_;
  }

  void RunFinal() {
    const std::size_t repeats = results_.plan.repeats;
    const double seconds_each = static_cast<double>(repeats) * experiment_.ExpectedSeconds(0);
    std::vector<std::size_t> rows = {0};
    if (best_ != 0) rows.push_back(best_);
    for (const std::size_t row : Ranked(results_)) {
      // The rematch takes two rows' time.
      const bool fits =
          static_cast<double>(rows.size() + 3) * seconds_each <= experiment_.seconds_left();
      if (row == 0 || rows.size() > kFinalists || (rows.size() > 1 && !fits)) break;
      if (row != best_) rows.push_back(row);
    }
    if (rows.size() > 1) experiment_.RunRounds("final", rows, repeats);
  }

  Experiment& experiment_;
  const Results& results_;
  std::size_t best_ = 0;
  std::size_t rounds_ = 1;
  double reserved_seconds_ = 0;
};

}  // namespace

void Search(Experiment& experiment) { Searcher(experiment).Run(); }

}  // namespace spillway::tune
