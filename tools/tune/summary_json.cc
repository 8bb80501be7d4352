#include <array>
#include <cstddef>
#include <cstdint>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "measures.h"
#include "ranking.h"
#include "summary.h"

namespace spillway::tune {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array kEndings = {"complete", "out of time", "interrupted"};

Json TextOrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json TimesJson(std::vector<double> times) {
  for (double& seconds : times) seconds = MeasureOf(&Sample::seconds).Rounded(seconds);
  return times;
}

Json RowJson(const Results& results, const Row& row) {
  Json values = Json::object();
  for (const Knob knob : results.Knobs()) {
    const std::string text = results.ValueOf(row, knob).text;
    values[ColumnOf(knob)] =
        TakesNumbers(knob) && !text.empty() ? Json::parse(text) : TextOrNull(text);
  }
  Json json = {{"flags", FlagsFor(row.setting)},
               {"values", values},
               {"verdict", NameOf(VerdictOn(results, row))},
               {"failure", TextOrNull(row.failure)},
               {"seconds", TimesJson(row.Times())}};
  for (const Measure& measure : Measures()) {
    Json& field = json[std::string(measure.field)];
    if (!row.is_measured()) continue;
    const double median = measure.Rounded(row.Median(measure.quantity));
    field =
        measure.unit == Unit::kSeconds ? Json(median) : Json(static_cast<std::uint64_t>(median));
  }
  return json;
}

Json RematchJson(const std::optional<Rematch>& rematch) {
  if (!rematch) return {};
  return {{"setting", rematch->row},
          {"seconds", TimesJson(rematch->seconds)},
          {"given_seconds", TimesJson(rematch->given_seconds)}};
}

}  // namespace

std::string SummaryJson(const Summary& summary) {
  const Results& results = summary.results;
  const Recommendation& advice = summary.recommendation;
  Json settings = Json::array();
  for (const Row& row : results.rows) settings.push_back(RowJson(results, row));
  const Json json = {
      {"command", summary.command},
      {"like_hadoop", results.like_hadoop()},
      {"cold_cache", summary.cold_cache},
      {"repeats", results.plan.repeats},
      {"ending", kEndings[static_cast<std::size_t>(results.ending)]},
      {"same_output", !results.any_output_differs()},
      {"settings", settings},
      {"rematch", RematchJson(results.rematch)},
      {"recommendation",
       {{"setting", advice.row ? Json(*advice.row) : Json()},
        {"flags", advice.flags},
        {"reason", advice.reason},
        {"hadoop_xml", TextOrNull(fmt::to_string(fmt::join(advice.hadoop_xml, "\n")))}}},
      {"warnings", summary.warnings},
      {"notes", summary.notes}};
  // A path need not be UTF-8.
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace spillway::tune
