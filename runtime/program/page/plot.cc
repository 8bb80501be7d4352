#include "plot.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>

#include <fmt/core.h>

namespace spillway::detail::page {
namespace {

std::string Percentage(double percent) { return fmt::format("{:.2f}%", percent); }

Markup Tooltip(std::string_view text) {
  return text.empty() ? Markup() : Element("title", {}, text);
}

}  // namespace

Plot::Plot(Axis x, Axis y, int height_pixels)
    : x_(std::move(x)), y_(std::move(y)), height_pixels_(height_pixels) {}

void Plot::Box(Point corner, Point opposite, Color color, std::string_view tooltip) {
  const auto [left, right] = std::minmax({PercentAcross(corner.x), PercentAcross(opposite.x)});
  const auto [top, bottom] = std::minmax({PixelsDown(corner.y), PixelsDown(opposite.y)});
  marks_ += Element("rect",
                    {{"x", Percentage(left)},
                     {"y", top},
                     {"width", Percentage(right - left)},
                     {"height", bottom - top},
                     {"fill", color}},
                    Tooltip(tooltip));
}

void Plot::Stripes(std::span<const Interval> xs, Interval y, Color color,
                   std::string_view tooltip) {
  const double middle = PixelsDown((y.from + y.to) / 2);
  std::string path;
  for (const auto& [from, to] : xs) {
    const double left = PercentAcross(from);
    const double right = PercentAcross(to);
    if (left != right) path += fmt::format("M{:g} {:g}H{:g}", left, middle, right);
  }
  marks_ += Stretched(Element("path",
                              {{"class", "stripes"},
                               {"d", path},
                               {"stroke", color},
                               {"stroke-width", std::abs(PixelsDown(y.to) - PixelsDown(y.from))}},
                              Tooltip(tooltip)));
}

void Plot::Dot(Point center, Color color, std::string_view tooltip) {
  marks_ += Element("circle",
                    {{"cx", Percentage(PercentAcross(center.x))},
                     {"cy", PixelsDown(center.y)},
                     {"r", 4},
                     {"fill", color}},
                    Tooltip(tooltip));
}

void Plot::Line(std::span<const Point> points, Color color) {
  marks_ += Stretched(
      Element("path", {{"class", "line"}, {"d", PathThrough(points)}, {"stroke", color}}));
}

void Plot::DashedLine(Point from, Point to, Color color) {
  marks_ += Stretched(Element(
      "path",
      {{"class", "line dashed"}, {"d", PathThrough(std::array{from, to})}, {"stroke", color}}));
}

void Plot::Area(std::span<const Point> points, Color color) {
  if (points.empty()) return;
  const std::string outline = fmt::format("{}V{}H{:.2f}Z", PathThrough(points), height_pixels_,
                                          PercentAcross(points.front().x));
  marks_ += Stretched(Element("path", {{"class", "area"}, {"d", outline}, {"fill", color}}));
}

void Plot::Label(Point at, std::string_view text, Anchor anchor, Color color, int raise_pixels) {
  constexpr std::array kAnchors = {"start", "middle", "end"};
  marks_ += Element("text",
                    {{"x", Percentage(PercentAcross(at.x))},
                     {"y", PixelsDown(at.y) - raise_pixels},
                     {"text-anchor", kAnchors[static_cast<std::size_t>(anchor)]},
                     {"fill", color}},
                    text);
}

Markup Plot::Draw(std::string_view description) const {
  const auto title = [](std::string_view style, const Axis& axis) {
    return axis.title.empty() ? Markup() : Element("div", {{"class", style}}, axis.title);
  };
  const Markup picture = Element(
      "svg",
      {{"width", "100%"}, {"height", height_pixels_}, {"role", "img"}, {"aria-label", description}},
      Axes() + marks_);
  return Element(
      "figure", {},
      title("y-title", y_) + Element("div", {{"class", "plot"}}, picture) + title("x-title", x_));
}

// Rounding here, and never a width, leaves no gap between neighbours.
double Plot::PercentAcross(double x) const { return std::round(x_.Fraction(x) * 10'000) / 100; }

std::string Plot::PathThrough(std::span<const Point> points) const {
  std::string path;
  for (const Point& point : points) {
    path += fmt::format("{}{:.2f} {:.1f}", path.empty() ? 'M' : 'L', PercentAcross(point.x),
                        PixelsDown(point.y));
  }
  return path;
}

// A path cannot hold percentages, so it gets a canvas of its own that is 100 wide.
Markup Plot::Stretched(const Markup& path) const {
  return Element(
      "svg",
      {{"viewBox", fmt::format("0 0 100 {}", height_pixels_)}, {"preserveAspectRatio", "none"}},
      path);
}

Markup Plot::Axes() const {
  const auto across = [](double y) {
    return Element("line", {{"x2", "100%"}, {"y1", y}, {"y2", y}});
  };
  Markup axes = across(height_pixels_);
  for (const Axis::Tick& tick : x_.ticks) {
    const std::string x = Percentage(PercentAcross(tick.value));
    axes += Element("line", {{"x1", x},
                             {"x2", x},
                             {"y1", x_.has_grid ? 0 : height_pixels_},
                             {"y2", height_pixels_ + 4}});
    axes += Element("text", {{"x", x}, {"y", height_pixels_ + 14}, {"text-anchor", "middle"}},
                    tick.label);
  }
  for (const Axis::Tick& tick : y_.ticks) {
    const double y = PixelsDown(tick.value);
    if (y_.has_grid) axes += across(y);
    axes += Element("text", {{"x", -8}, {"y", y}, {"text-anchor", "end"}}, tick.label);
  }
  return Element("g", {{"class", "axes"}}, axes);
}

Markup Swatch(Color color) {
  return Element("i", {{"class", "swatch"}, {"style", fmt::format("background:{}", color)}});
}

Markup Legend(std::span<const LegendEntry> entries) {
  Markup items;
  for (const LegendEntry& entry : entries) {
    items += Element("li", {}, Swatch(entry.color) + entry.label);
  }
  return items.empty() ? items : Element("ul", {{"class", "legend"}}, items);
}

}  // namespace spillway::detail::page
