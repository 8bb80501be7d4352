#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <fmt/core.h>

#include "charts.h"
#include "printable.h"
#include "program/page/figures.h"
#include "program/page/page.h"
#include "program/page/palette.h"
#include "ranking.h"
#include "result_table.h"
#include "statistics.h"
#include "summary.h"

namespace spillway::tune {
namespace {

namespace page = detail::page;
using page::Markup;

constexpr std::size_t kColumnsThatFit = 12;

// The best apart from the job as given.
std::optional<std::size_t> BestSwept(const Results& results) {
  std::vector<std::size_t> rows = Ranked(results);
  std::erase(rows, 0);
  return rows.empty() ? std::nullopt : std::optional(rows.front());
}

Markup CommandLine(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    line.append(line.empty() ? "" : " ").append(detail::ShellWord(word));
  }
  // A shell's glob can name thousands of files.
  return page::Element("div", {{"style", "max-height:8em;overflow-y:auto"}},
                       page::CodeBlock({&line, 1}));
}

Markup Headlines(const Summary& summary) {
  const Results& results = summary.results;
  const Quantity cost = CostIn(results);
  const std::string what = results.like_hadoop() ? "spilled records" : "median time";
  std::vector<page::Headline> headlines = {{"As given", Shown(results.given(), cost), what}};
  if (const auto best = BestSwept(results)) {
    const Row& row = results.rows[*best];
    const Verdict verdict = VerdictOn(results, row);
    const bool is_refuted = verdict == Verdict::kFaster && summary.recommendation.row == 0;
    headlines.push_back({"Best other setting", Shown(row, cost),
                         std::string(is_refuted ? "not confirmed" : NameOf(verdict))});
  }
  std::uint64_t runs = 0;
  for (const Row& row : results.rows) runs += row.samples.size();
  headlines.push_back({"Other settings", page::Count(results.rows.size() - 1),
                       page::CountOf(runs, "run") + (summary.cold_cache ? ", cold cache" : "")});
  headlines.push_back({"Output", results.any_output_differs() ? "DIFFERS" : "The same",
                       detail::PrintableSize(results.output.bytes)});
  return page::Headlines(headlines);
}

Markup Advice(const Summary& summary) {
  const Recommendation& advice = summary.recommendation;
  Markup markup;
  for (const std::string& warning : summary.warnings) {
    markup += page::Element("div",
                            {{"style", fmt::format("--accent:{0};--tint:{0}22", page::kVermilion)}},
                            page::Callout(page::Element("b", {}, "Warning: ") + warning));
  }
  markup += page::Callout(page::Element("b", {}, "Recommendation: ") + advice.reason);
  if (!advice.flags.empty()) markup += page::CodeBlock({&advice.flags, 1});
  if (!advice.hadoop_xml.empty()) markup += page::CodeBlock(advice.hadoop_xml);
  return markup;
}

// The one that decides, and the one that does most to explain it.
std::array<Quantity, 2> ChartedQuantities(const Results& results) {
  if (results.like_hadoop()) return {&Sample::spilled_records, &Sample::merge_passes};
  const bool spills = std::ranges::any_of(
      results.rows, [](const Row& row) { return row.Most(&Sample::spills) != 0; });
  return {&Sample::seconds, spills ? &Sample::spilled_bytes : &Sample::peak_memory_bytes};
}

// Those with the most values first.
std::vector<Knob> VariedKnobs(const Results& results) {
  if (results.plan.searches()) return results.Knobs();
  std::vector<Knob> knobs;
  for (const auto& [knob, values] : results.plan.lists) {
    if (values.size() > 1) knobs.push_back(knob);
  }
  std::ranges::stable_sort(knobs, std::greater(),
                           [&](Knob knob) { return results.plan.lists.at(knob).size(); });
  return knobs;
}

Markup HeatMapSection(const Results& results) {
  const std::vector<Knob> knobs = VariedKnobs(results);
  if (results.plan.searches() || knobs.size() < 2 || !BestSwept(results)) return {};
  Markup maps;
  for (const Quantity quantity : ChartedQuantities(results)) {
    const Markup more = HeatMaps(results, knobs, MeasureOf(quantity), BestSwept(results));
    maps += knobs.size() == 2 ? more : page::Columns(more);
  }
  return page::Section(
      "Heat maps",
      (knobs.size() == 2 ? page::Columns(maps) : maps) +
          page::Note("Medians; darker is more. The best of the sweep has an orange frame."));
}

Markup CurveSection(const Results& results) {
  const std::vector<Knob> knobs = VariedKnobs(results);
  const auto [deciding, explaining] = ChartedQuantities(results);
  Markup curves;
  for (const Knob knob : knobs) curves += Curves(results, knob, MeasureOf(deciding));
  if (knobs.size() == 1) curves += Curves(results, knobs.front(), MeasureOf(explaining));
  if (curves.empty()) return {};
  return page::Section(
      "Curves",
      page::Columns(curves) +
          page::Note("Medians, with whiskers from the lowest run to the highest. The dashed line "
                     "is the job as given. Of many lines, only the best are drawn."));
}

Markup TableSection(const Summary& summary) {
  const ResultTable cells = TableForPeople(summary.results);
  std::vector<page::Table::Column> columns;
  columns.reserve(cells.columns.size());
  for (const auto& [name, is_number] : cells.columns) columns.push_back({name, is_number});
  page::Table table(columns);
  for (std::size_t row = 0; row < cells.rows.size(); ++row) {
    std::vector<Markup> unbroken;
    for (const std::string& cell : cells.rows[row]) {
      unbroken.push_back(page::Element("span", {{"style", "white-space:nowrap"}}, cell));
    }
    table.AddRow(unbroken, row == summary.recommendation.row);
  }
  const bool is_wide = columns.size() > kColumnsThatFit || summary.results.plan.searches();
  return page::Section(
      "All settings",
      page::Element("div", {{"style", is_wide ? "zoom:.84" : ""}}, table.Draw()) +
          page::Note(
              fmt::format("Medians. The spread is the slowest run less the fastest, as a share of "
                          "the median. {}",
                          summary.results.like_hadoop() ? "" : kNoiseRule)));
}

}  // namespace

std::string SummaryPage(const Summary& summary) {
  const std::vector<Markup> notes(summary.notes.begin(), summary.notes.end());
  return page::Page(summary.results.like_hadoop() ? "Spillway tune, like Hadoop" : "Spillway tune",
                    CommandLine(summary.command) + Headlines(summary) + Advice(summary) +
                        (notes.empty() ? Markup() : page::List(notes)) +
                        HeatMapSection(summary.results) + CurveSection(summary.results) +
                        TableSection(summary));
}

}  // namespace spillway::tune
