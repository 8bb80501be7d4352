#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "charts.h"
#include "program/page/plot.h"
#include "ranking.h"

namespace spillway::tune {
namespace {

namespace page = detail::page;

constexpr int kHeightPixels = 170;
// Of the space between two values. It keeps the lines' whiskers apart.
constexpr double kShiftPerLine = 0.035;

using Line = std::map<Value, const Row*>;

// By what the other knobs are set to.
std::map<Setting, Line> LinesAlong(const Results& results, Knob knob) {
  std::map<Setting, Line> lines;
  std::vector<Setting> best_first;
  for (const std::size_t index : Ranked(results)) {
    const Row& row = results.rows[index];
    // A search starts from the job as given, but a grid need not pass through it.
    if (index == 0 && !results.plan.searches()) continue;
    Setting others = Without(row.setting, knob);
    if (!lines.contains(others)) best_first.push_back(others);
    lines[others][results.ValueOf(row, knob)] = &row;
  }
  // With more knobs, each line has a longer name.
  const std::size_t most_lines = results.plan.lists.size() == 2 ? 6 : 3;
  std::size_t kept = 0;
  for (const Setting& others : best_first) {
    if (lines[others].size() < 2 || ++kept > most_lines) lines.erase(others);
  }
  return lines;
}

page::Axis AxisFor(const Measure& measure, double high) {
  page::Axis axis = measure.unit == Unit::kSeconds ? page::DurationAxis(high)
                    : measure.unit == Unit::kBytes ? page::SizeAxis(high)
                                                   : page::CountAxis(high);
  axis.title = measure.title;
  return axis;
}

void Draw(page::Plot& plot, const Line& line, const std::map<Value, double>& places, double shift,
          const Measure& measure, page::Color color) {
  std::vector<page::Point> points;
  for (const auto& [value, row] : line) {
    const double x = places.at(value) + shift;
    const std::array<page::Point, 2> whisker = {
        {{x, row->Least(measure.quantity)}, {x, row->Most(measure.quantity)}}};
    plot.Line(whisker, color);
    plot.Dot(points.emplace_back(page::Point{x, row->Median(measure.quantity)}), color,
             FlagsFor(row->setting) + ": " + Shown(*row, measure.quantity));
  }
  plot.Line(points, color);
}

}  // namespace

page::Markup Curves(const Results& results, Knob knob, const Measure& measure) {
  const std::map<Setting, Line> lines = LinesAlong(results, knob);
  if (lines.empty()) return {};
  const double given = results.given().Median(measure.quantity);
  double high = given;
  std::map<Value, double> places;
  for (const auto& [others, line] : lines) {
    for (const auto& [value, row] : line) {
      places[value];
      high = std::max(high, row->Most(measure.quantity));
    }
  }
  std::vector<std::string> labels;
  for (auto& [value, place] : places) {
    place = static_cast<double>(labels.size());
    labels.push_back(value.text);
  }

  page::Axis x = page::CategoryAxis(labels, 10);
  x.title = FlagOf(knob);
  page::Plot plot(x, AxisFor(measure, 1.05 * high), kHeightPixels);
  plot.DashedLine({x.low, given}, {x.high, given}, page::kInk);
  std::vector<page::LegendEntry> legend;
  for (const auto& [others, line] : lines) {
    const page::Color color = page::kSeriesColors[legend.size()];
    const double from_middle =
        static_cast<double>(legend.size()) - static_cast<double>(lines.size() - 1) / 2;
    Draw(plot, line, places, kShiftPerLine * from_middle, measure, color);
    const std::string name = FlagsFor(Without(others, Knob::kSpill));
    legend.push_back({color, name.empty() ? "otherwise as given" : name});
  }
  if (results.Knobs().size() == 1 || (lines.size() == 1 && !results.plan.searches()))
    legend.clear();
  return page::Element(
      "div", {}, plot.Draw(std::string(measure.title) + " by " + x.title) + page::Legend(legend));
}

}  // namespace spillway::tune
