// What was measured.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <spillway/options.h>

#include "plan.h"
#include "program/trial/output_digest.h"
#include "setting.h"

namespace spillway::tune {

// One timed run.
struct Sample {
  double seconds = 0;
  double cpu_seconds = 0;
  double peak_memory_bytes = 0;
  double runs = 0;
  double spills = 0;
  double spilled_bytes = 0;
  double merge_passes = 0;
  double spilled_records = 0;
  double combined_records = 0;
};

using Quantity = double Sample::*;

struct Row {
  Setting setting = {};
  std::vector<Sample> samples = {};
  Options in_effect = {};  // Known once it has run.
  // Its samples guided a search. They were not taken in turns with the job as given, so they are
  // not judged.
  bool is_screened = false;
  bool needs_output_dir = false;
  bool output_differs = false;
  std::string failure = {};

  bool is_measured() const { return !samples.empty() && failure.empty(); }
  bool is_usable() const { return is_measured() && !output_differs; }

  std::vector<double> All(Quantity quantity) const;
  double Median(Quantity quantity) const;
  double Least(Quantity quantity) const;
  double Most(Quantity quantity) const;
  std::vector<double> Times() const { return All(&Sample::seconds); }
};

// The best of many settings owes part of its lead to luck, so it meets the job as given again, in
// runs that played no part in choosing it.
struct Rematch {
  std::size_t row = 0;
  std::vector<double> seconds = {};
  std::vector<double> given_seconds = {};
};

enum class Ending : std::uint8_t { kComplete, kOutOfTime, kInterrupted };

struct Results {
  Plan plan = {};
  std::vector<Row> rows = {};  // The first is the job as given.
  std::optional<Rematch> rematch = {};
  Ending ending = Ending::kComplete;
  bool has_untried_settings = false;  // Which a search left out, to have time for its final.

  // From the warm-up.
  detail::OutputDigest output = {};
  int exit_code = 0;
  bool drops_accounts = false;

  const Row& given() const { return rows.front(); }
  bool like_hadoop() const { return given().in_effect.like_hadoop; }
  bool any_output_differs() const;
  bool IsAlwaysZero(Quantity quantity) const;

  // Those that any row sets, in order.
  std::vector<Knob> Knobs() const;
  // The row's own, or else the one that was in effect. Its text is empty if none was.
  Value ValueOf(const Row& row, Knob knob) const;
};

}  // namespace spillway::tune
