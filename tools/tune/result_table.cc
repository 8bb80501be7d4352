#include "result_table.h"

#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "measures.h"
#include "ranking.h"

namespace spillway::tune {
namespace {

using Cell = std::function<std::string(const Row&)>;

class TableBuilder {
 public:
  // Begins with the knobs.
  TableBuilder(const Results& results, bool is_for_people) : results_(results) {
    table_.rows.resize(results.rows.size());
    // A search tries many knobs, but few at a time.
    if (is_for_people && results.plan.searches()) {
      Add({"flags"}, [](const Row& row) { return FlagsFor(row.setting); });
      return;
    }
    for (const Knob knob : results.Knobs()) {
      Add({ColumnOf(knob), TakesNumbers(knob) || (is_for_people && knob == Knob::kSplitSize)},
          [&](const Row& row) { return results.ValueOf(row, knob).text; });
    }
  }

  void Add(jobs::OutputColumn column, const Cell& cell) {
    table_.columns.push_back(std::move(column));
    for (std::size_t row = 0; row < table_.rows.size(); ++row) {
      table_.rows[row].push_back(cell(results_.rows[row]));
    }
  }

  // It is empty for a row without measurements.
  void AddFigure(std::string_view name, const Cell& cell) {
    Add({std::string(name), true},
        [&](const Row& row) { return row.is_measured() ? cell(row) : ""; });
  }

  void AddVerdict() {
    Add({"verdict"}, [&](const Row& row) { return std::string(NameOf(VerdictOn(results_, row))); });
  }

  ResultTable Finish() { return std::move(table_); }

 private:
  const Results& results_;
  ResultTable table_;
};

std::string Spread(const Row& row) {
  if (row.samples.size() < 2) return {};
  const double range = row.Most(&Sample::seconds) - row.Least(&Sample::seconds);
  return fmt::format("{:.0f}%", 100 * range / row.Median(&Sample::seconds));
}

ResultTable TableForPrograms(const Results& results) {
  TableBuilder table(results, false);
  table.AddVerdict();
  table.Add({"timed_runs", true},
            [](const Row& row) { return std::to_string(row.samples.size()); });
  for (const Measure& measure : Measures()) {
    const auto add = [&](std::string_view name, double (Row::*statistic)(Quantity) const) {
      table.AddFigure(name, [&](const Row& row) {
        return fmt::format("{}", measure.Rounded((row.*statistic)(measure.quantity)));
      });
    };
    add(measure.field, &Row::Median);
    if (measure.quantity != &Sample::seconds) continue;
    add("min_seconds", &Row::Least);
    add("max_seconds", &Row::Most);
  }
  table.Add({"failure"}, &Row::failure);
  return table.Finish();
}

}  // namespace

ResultTable TableForPeople(const Results& results) {
  TableBuilder table(results, true);
  if (results.plan.searches() || results.ending != Ending::kComplete) {
    table.AddFigure("runs", [](const Row& row) { return std::to_string(row.samples.size()); });
  }
  for (const Measure& measure : Measures()) {
    if (measure.quantity == &Sample::spilled_records && !results.like_hadoop()) continue;
    table.AddFigure(measure.heading, [&](const Row& row) { return Shown(row, measure.quantity); });
    if (measure.quantity == &Sample::seconds && results.given().samples.size() > 1) {
      table.AddFigure("spread", Spread);
    }
  }
  table.AddFigure("change", [&](const Row& row) {
    const std::optional<double> change = ChangeOf(results, row);
    return change ? fmt::format("{:+}%", std::lround(100 * *change)) : "";
  });
  table.AddVerdict();
  return table.Finish();
}

std::string RowsText(const Results& results, jobs::RowStyle style) {
  const bool is_table = style == jobs::RowStyle::kTable;
  return tools::RowsText(is_table ? TableForPeople(results) : TableForPrograms(results), style);
}

}  // namespace spillway::tune
