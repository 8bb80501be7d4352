#include "recommendation.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "hadoop_xml.h"
#include "idle_knobs.h"
#include "measures.h"
#include "program/page/figures.h"
#include "ranking.h"
#include "statistics.h"

namespace spillway::tune {
namespace {

using detail::page::Duration;
using detail::page::Percent;

std::string CountsOf(const Row& row) {
  return fmt::format("spills {} records in {} merge {}, with a buffer of {} MiB",
                     Shown(row, &Sample::spilled_records), Shown(row, &Sample::merge_passes),
                     row.Median(&Sample::merge_passes) == 1 ? "pass" : "passes",
                     ValueIn(row.in_effect, Knob::kSortMb).text);
}

Recommendation ByCounts(const Results& results) {
  const std::size_t best = Challenger(results).value_or(0);
  const Row& row = results.rows[best];
  Setting values;
  for (const Knob knob : results.Knobs()) {
    // A cluster has no use for this machine's threads.
    if (knob != Knob::kThreads && (best == 0 || row.setting.contains(knob))) {
      values[knob] = results.ValueOf(row, knob);
    }
  }
  return {.row = best,
          .reason = best == 0 ? fmt::format("Keep the job as given. It {}; no setting did better.",
                                            CountsOf(row))
                              : fmt::format("With these flags the job {}. As given it {}.",
                                            CountsOf(row), CountsOf(results.given())),
          .flags = FlagsFor(Without(row.setting, Knob::kThreads)),
          .hadoop_xml = HadoopXml(values)};
}

std::string Gain(const std::vector<double>& seconds, const std::vector<double>& given_seconds) {
  const double own = Median(seconds);
  const double given = Median(given_seconds);
  return fmt::format("{} against {} as given, which is {} {}", Duration(own), Duration(given),
                     Percent(std::abs(1 - own / given)), own < given ? "less" : "more");
}

// Empty unless noise may have hidden a gain that is worth another try.
std::string OnHiddenGain(const Results& results) {
  constexpr double kTemptingGain = 0.1;
  const Row& fastest = results.rows[Ranked(results).front()];
  const double gain = -ChangeOf(results, fastest).value_or(0);
  if (gain < kTemptingGain) return {};
  return fmt::format(" {} did take {} less; more --repeats, or a quieter machine, would settle it.",
                     FlagsFor(fastest.setting), Percent(gain));
}

Recommendation WithoutChallenger(const Results& results) {
  const auto any = [&](Verdict verdict) {
    return std::ranges::any_of(results.rows,
                               [&](const Row& row) { return VerdictOn(results, row) == verdict; });
  };
  // A search repeats only the settings that look promising.
  const bool is_best = results.plan.searches() && Ranked(results).front() == 0;
  if (is_best || any(Verdict::kSlower) || any(Verdict::kWithinNoise)) {
    return {.row = 0,
            .reason = "Keep the job as given: no setting was faster beyond noise." +
                      OnHiddenGain(results)};
  }
  return {.reason = fmt::format("None: it takes {} runs of a setting to tell a gain from noise.",
                                kFewestRunsToJudge)};
}

Recommendation ByTime(const Results& results) {
  if (!results.rematch) return WithoutChallenger(results);
  const Rematch& rematch = *results.rematch;
  const Row& row = results.rows[rematch.row];
  std::string reason;
  if (!row.is_usable()) {
    return {.row = 0, .reason = "Keep the job as given: the best setting went wrong in a rematch."};
  }
  if (IsFaster(rematch.seconds, rematch.given_seconds)) {
    reason = fmt::format("In a rematch, these flags took {}.",
                         Gain(rematch.seconds, rematch.given_seconds));
  } else if (results.ending != Ending::kComplete) {
    reason = fmt::format("These flags took {}. No rematch has confirmed that, so it may be luck.",
                         Gain(row.Times(), results.given().Times()));
  } else {
    return {.row = 0,
            .reason = fmt::format(
                "Keep the job as given. {} looked faster, but not beyond noise in a rematch: {}.",
                FlagsFor(row.setting), Gain(rematch.seconds, rematch.given_seconds))};
  }
  if (row.setting.contains(Knob::kSpill)) {
    reason += " That was with --spill always, which the job as given does not have.";
  }
  return {.row = rematch.row, .reason = reason, .flags = FlagsFor(row.setting)};
}

}  // namespace

Recommendation Recommend(const Results& results) {
  if (!results.given().is_usable()) {
    return {.reason = "None: the job as given gave no dependable result to compare with."};
  }
  const bool found_nothing_to_try = results.rows.size() == 1 &&
                                    results.ending == Ending::kComplete &&
                                    !results.has_untried_settings;
  if (Ranked(results).size() == 1 && !found_nothing_to_try) {
    return {.reason = "None: no other setting gave a usable result."};
  }
  if (AreAllKnobsIdle(results)) {
    return {.row = 0, .reason = "Keep the job as given: the settings have nothing to act on."};
  }
  Recommendation recommendation = results.like_hadoop() ? ByCounts(results) : ByTime(results);
  if (results.rows[recommendation.row.value_or(0)].needs_output_dir) {
    recommendation.reason += " Several reducers also need --output-dir.";
  }
  return recommendation;
}

}  // namespace spillway::tune
