#include "notes.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>

#include <fmt/format.h>

#include "idle_knobs.h"
#include "measures.h"
#include "program/page/figures.h"
#include "ranking.h"
#include "statistics.h"

namespace spillway::tune {
namespace {

using detail::page::CountOf;
using Rows = std::vector<const Row*>;

// Those that set anything and were measured.
Rows SweptRows(const Results& results) {
  Rows rows;
  for (const Row& row : results.rows) {
    if (!row.setting.empty() && row.is_measured()) rows.push_back(&row);
  }
  return rows;
}

// Whether there are rows that differ in this knob alone, and all such pairs are alike.
bool ChangesNothing(const Results& results, Knob knob,
                    const std::function<bool(const Row&, const Row&)>& are_alike) {
  std::map<Setting, Rows> groups;
  for (const Row* row : SweptRows(results)) groups[Without(row->setting, knob)].push_back(row);
  bool has_pair = false;
  for (const auto& [others, rows] : groups) {
    for (const Row* a : rows) {
      for (const Row* b : rows) {
        if (a != b && !are_alike(*a, *b)) return false;
      }
    }
    has_pair |= rows.size() > 1;
  }
  return has_pair;
}

bool HaveSameCounts(const Row& a, const Row& b) {
  return a.Median(&Sample::spilled_records) == b.Median(&Sample::spilled_records) &&
         a.Median(&Sample::merge_passes) == b.Median(&Sample::merge_passes);
}

bool IsNotFaster(const Row& a, const Row& b) {
  return a.samples.size() >= kFewestRunsToJudge && !IsFaster(a.Times(), b.Times());
}

std::string EffectOf(const Results& results, Knob knob) {
  const std::string_view flag = FlagOf(knob);
  if (const std::string_view why = WhyIdle(results, knob); !why.empty()) {
    return fmt::format("{} had no effect: {}.", flag, why);
  }
  if (results.like_hadoop() && ChangesNothing(results, knob, HaveSameCounts)) {
    return fmt::format("The listed values of {} all gave the same spilled records and passes.",
                       flag);
  }
  if (!results.like_hadoop() && ChangesNothing(results, knob, IsNotFaster)) {
    return fmt::format("The listed values of {} are within noise of each other.", flag);
  }
  const auto covered = std::ranges::count_if(SweptRows(results), [](const Row* row) {
    return row->Most(&Sample::spills) <= row->in_effect.sort_factor;
  });
  if (knob != Knob::kSortFactor || covered == 0) return {};
  return fmt::format(
      "In {} the factor covered all the spills, so a larger one would have no effect.",
      CountOf(static_cast<std::uint64_t>(covered), "setting"));
}

std::string OnSpilling(const Results& results) {
  const auto& lists = results.plan.lists;
  const bool sweeps_buffer = lists.contains(Knob::kSortMb) || lists.contains(Knob::kSpillPercent);
  if (!results.IsAlwaysZero(&Sample::spills) || results.IsAlwaysZero(&Sample::runs)) return {};
  if (results.plan.searches()) {
    return "Nothing spilled, so --sort-factor and --spill-codec would have no effect.";
  }
  return sweeps_buffer ? "Nothing spilled, so the buffer had no effect on disk traffic. It only "
                         "set the size of the runs in memory."
                       : "";
}

std::string OnTheFastest(const Results& results) {
  std::vector<std::size_t> rows = Ranked(results);
  std::erase(rows, 0);
  if (results.like_hadoop() || results.plan.searches() || rows.size() < 2) return {};
  const Row& fastest = results.rows[rows.front()];
  std::string note = fmt::format("The fastest of the sweep was {}, at {}",
                                 FlagsFor(Without(fastest.setting, Knob::kSpill)),
                                 Shown(fastest, &Sample::seconds));
  if (fastest.samples.size() < kFewestRunsToJudge) return note + '.';
  const auto ties = std::ranges::count_if(rows.begin() + 1, rows.end(), [&](std::size_t row) {
    return !IsFaster(fastest.Times(), results.rows[row].Times());
  });
  if (ties == 0) return note + ", ahead of all the others beyond noise.";
  return fmt::format("{}, with {} within noise of it.", note,
                     CountOf(static_cast<std::uint64_t>(ties), "other"));
}

std::string OnImpliedSpill(const Results& results) {
  if (!results.rows.back().setting.contains(Knob::kSpill)) return {};
  return fmt::format(
      "The merge factor acts on disk runs, so the sweep ran with --spill always, as if the job had "
      "outgrown its memory. As given, it {} and took {}.",
      results.given().Most(&Sample::spills) == 0
          ? "spilled nothing"
          : "spilled " + Shown(results.given(), &Sample::spilled_bytes),
      Shown(results.given(), &Sample::seconds));
}

std::string OnHadoop(const Results& results) {
  if (!results.like_hadoop()) return {};
  std::string note =
      "The times are Spillway's, not Hadoop's. The spilled records and the merge passes carry over "
      "to a cluster, so they decide, and among equals the smaller buffer wins.";
  std::vector<std::string_view> flags;
  for (const Knob knob : {Knob::kReducers, Knob::kSplitSize, Knob::kSpillCodec}) {
    if (results.plan.lists.contains(knob)) flags.push_back(FlagOf(knob));
  }
  if (flags.empty()) return note;
  return fmt::format("{} They do not show the effect of {} on a cluster's parallelism or CPU time.",
                     note, fmt::join(flags, " or "));
}

std::string OnOutput(const Results& results) {
  if (results.any_output_differs()) return {};
  if (results.output.bytes == 0) return "The job wrote no output, so there was none to compare.";
  if (!results.output.of_bytes) return "Every run gave the same output.";
  if (results.output.of_lines) return "Every run gave the same records, whatever their parts.";
  return "Runs with equally many reducers gave the same output. It is not lines, so between the "
         "others only the count of each byte value was compared.";
}

std::string NameOf(const Row& row) {
  return row.setting.empty() ? "the job as given" : FlagsFor(row.setting);
}

// Like "--sort-mb 4 and 2 other settings".
std::string NameOf(const Rows& rows) {
  const std::string first = NameOf(*rows.front());
  return rows.size() == 1 ? first : first + " and " + CountOf(rows.size() - 1, "other setting");
}

}  // namespace

std::vector<std::string> Warnings(const Results& results) {
  Rows differing;
  std::map<std::string, Rows> failures;
  for (const Row& row : results.rows) {
    if (row.output_differs) differing.push_back(&row);
    if (!row.failure.empty()) failures[row.failure].push_back(&row);
  }
  std::vector<std::string> warnings;
  if (results.given().output_differs) {
    warnings.emplace_back(
        "THE OUTPUT DIFFERS between runs of the job as given. Either its input is changing, or its "
        "code depends on timing or chance.");
  } else if (!differing.empty()) {
    warnings.push_back(fmt::format(
        "THE OUTPUT DIFFERS with {}. Check that the job's combiner is associative and commutative, "
        "that its mapper keeps no state, and that its input is not changing.",
        NameOf(differing)));
  }
  for (const auto& [failure, rows] : failures) {
    warnings.push_back(fmt::format("Failed with {}: {}", NameOf(rows), failure));
  }
  if (results.ending == Ending::kInterrupted) {
    warnings.emplace_back("Interrupted: these are the results so far.");
  } else if (results.ending == Ending::kOutOfTime || results.has_untried_settings) {
    warnings.emplace_back("The time budget was too short for all the runs; see --time-budget.");
  }
  return warnings;
}

std::vector<std::string> Notes(const Results& results) {
  std::vector<std::string> notes = {OnHadoop(results)};
  if (!SweptRows(results).empty()) {
    notes.insert(notes.end(),
                 {OnImpliedSpill(results), OnTheFastest(results), OnSpilling(results)});
    for (const auto& [knob, values] : results.plan.lists) notes.push_back(EffectOf(results, knob));
    notes.push_back(OnOutput(results));
  }
  if (results.exit_code != 0) {
    notes.emplace_back("The job exits with 3: it rejects records, or passes over a damaged file.");
  }
  if (results.drops_accounts) {
    notes.emplace_back(
        "The job's own --stats, --report and --trace are not written. Tune's --report goes before "
        "the job's name.");
  }
  std::erase(notes, "");
  return notes;
}

}  // namespace spillway::tune
