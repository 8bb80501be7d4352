// Charts as inline SVG. They take the width that they are given, while their text keeps its size.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "axis.h"
#include "markup.h"
#include "palette.h"

namespace spillway::detail::page {

struct Point {
  double x = 0;
  double y = 0;
};

struct Interval {
  double from = 0;
  double to = 0;
};

enum class Anchor { kStart, kMiddle, kEnd };

// Points are in the axes' units. Later marks cover earlier ones.
class Plot {
 public:
  Plot(Axis x, Axis y, int height_pixels);

  void Box(Point corner, Point opposite, Color color, std::string_view tooltip = {});
  // Boxes of one height with one tooltip, in a tenth of the bytes.
  void Stripes(std::span<const Interval> xs, Interval y, Color color, std::string_view tooltip);
  void Dot(Point center, Color color, std::string_view tooltip = {});
  void Line(std::span<const Point> points, Color color);
  void DashedLine(Point from, Point to, Color color);
  // Tints what lies between the line and the x axis.
  void Area(std::span<const Point> points, Color color);
  // Centred on `at` from top to bottom, then raised.
  void Label(Point at, std::string_view text, Anchor anchor = Anchor::kMiddle, Color color = kInk,
             int raise_pixels = 0);

  // `description` is for screen readers.
  Markup Draw(std::string_view description) const;

 private:
  double PercentAcross(double x) const;
  double PixelsDown(double y) const { return height_pixels_ * (1 - y_.Fraction(y)); }
  std::string PathThrough(std::span<const Point> points) const;
  Markup Stretched(const Markup& path) const;
  Markup Axes() const;

  Axis x_, y_;
  double height_pixels_;
  Markup marks_;
};

// A small square of a colour, to stand before a label.
Markup Swatch(Color color);

struct LegendEntry {
  Color color;
  Markup label;
};

Markup Legend(std::span<const LegendEntry> entries);

}  // namespace spillway::detail::page
