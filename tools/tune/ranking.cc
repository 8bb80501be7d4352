#include "ranking.h"

#include <algorithm>
#include <array>
#include <utility>

#include "idle_knobs.h"
#include "statistics.h"

namespace spillway::tune {
namespace {

constexpr auto kVerdicts = std::to_array<std::string_view>(
    {"as given", "faster", "slower", "within noise", "too few runs", "screened", "spills less",
     "spills more", "spills the same", "OUTPUT DIFFERS", "failed", "not run"});

double ChangedKnobs(const Results& results, const Row& row) {
  return static_cast<double>(std::ranges::count_if(row.setting, [&](const auto& choice) {
    return choice.second != results.ValueOf(results.given(), choice.first);
  }));
}

// Lower is better, from the first element on.
std::array<double, 4> RankOf(const Results& results, const Row& row) {
  if (!results.like_hadoop()) return {row.Median(&Sample::seconds)};
  const double buffer_bytes =
      row.Most(&Sample::runs) == 0 ? 0 : results.ValueOf(row, Knob::kSortMb).number;
  return {row.Median(&Sample::spilled_records), row.Median(&Sample::merge_passes), buffer_bytes,
          ChangedKnobs(results, row)};
}

Verdict CompareTimes(const std::vector<double>& own, const std::vector<double>& given) {
  if (std::min(own.size(), given.size()) < kFewestRunsToJudge) return Verdict::kTooFewRuns;
  if (IsFaster(own, given)) return Verdict::kFaster;
  return IsFaster(given, own) ? Verdict::kSlower : Verdict::kWithinNoise;
}

}  // namespace

Verdict VerdictOn(const Results& results, const Row& row) {
  if (row.output_differs) return Verdict::kOutputDiffers;
  if (!row.failure.empty()) return Verdict::kFailed;
  if (row.samples.empty()) return Verdict::kNotRun;
  if (row.setting.empty()) return Verdict::kAsGiven;
  if (!results.like_hadoop()) {
    return row.is_screened ? Verdict::kScreened
                           : CompareTimes(row.Times(), results.given().Times());
  }
  const double more =
      row.Median(&Sample::spilled_records) - results.given().Median(&Sample::spilled_records);
  if (more == 0) return Verdict::kSpillsTheSame;
  return more < 0 ? Verdict::kSpillsLess : Verdict::kSpillsMore;
}

std::string_view NameOf(Verdict verdict) { return kVerdicts[static_cast<std::size_t>(verdict)]; }

Quantity CostIn(const Results& results) {
  return results.like_hadoop() ? &Sample::spilled_records : &Sample::seconds;
}

std::optional<double> ChangeOf(const Results& results, const Row& row) {
  const double given = results.given().Median(CostIn(results));
  if (row.setting.empty() || !row.is_measured() || given == 0) return std::nullopt;
  return row.Median(CostIn(results)) / given - 1;
}

std::vector<std::size_t> Ranked(const Results& results) {
  std::vector<std::pair<std::array<double, 4>, std::size_t>> ranks;
  for (std::size_t row = 0; row < results.rows.size(); ++row) {
    if (results.rows[row].is_usable()) ranks.emplace_back(RankOf(results, results.rows[row]), row);
  }
  std::ranges::sort(ranks);
  std::vector<std::size_t> rows;
  rows.reserve(ranks.size());
  for (const auto& [rank, row] : ranks) rows.push_back(row);
  return rows;
}

std::optional<std::size_t> Challenger(const Results& results) {
  if (!results.given().is_usable() || AreAllKnobsIdle(results)) return std::nullopt;
  std::vector<std::size_t> rows = Ranked(results);
  if (results.like_hadoop()) return rows.front() == 0 ? std::nullopt : std::optional(rows.front());

  std::erase_if(rows, [&](std::size_t row) {
    return VerdictOn(results, results.rows[row]) != Verdict::kFaster;
  });
  if (rows.empty()) return std::nullopt;
  const std::vector<double> fastest = results.rows[rows.front()].Times();
  std::erase_if(rows,
                [&](std::size_t row) { return IsFaster(fastest, results.rows[row].Times()); });
  return std::ranges::min(rows, {},
                          [&](std::size_t row) { return results.rows[row].setting.size(); });
}

}  // namespace spillway::tune
