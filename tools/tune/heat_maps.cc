#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <string>

#include <fmt/format.h>

#include "charts.h"
#include "program/page/plot.h"
#include "ranking.h"

namespace spillway::tune {
namespace {

namespace page = detail::page;

constexpr std::size_t kMaxMaps = 8;
constexpr std::size_t kMaxLabelledColumns = 6;
constexpr int kRowPixels = 38;
// The darkest shade stands for at least this multiple of the lightest, so noise stays pale.
constexpr double kLeastContrast = 1.5;

// Light and dark pages share these shades, so text on them does not follow the theme.
class Shades {
 public:
  Shades(const Results& results, Quantity quantity) {
    std::set<double> amounts;
    for (const Row& row : results.rows) {
      if (!row.setting.empty() && row.is_usable()) amounts.insert(row.Median(quantity));
    }
    if (amounts.empty()) return;
    low_ = *amounts.begin();
    high_ = std::max(*amounts.rbegin(), kLeastContrast * low_);
  }

  std::string Fill(double amount) const {
    constexpr std::array<double, 3> kLightest = {232, 243, 250};
    constexpr std::array<double, 3> kDarkest = {0, 78, 134};
    std::array<long, 3> channels{};
    for (std::size_t i = 0; i < channels.size(); ++i) {
      channels[i] = std::lround(std::lerp(kLightest[i], kDarkest[i], Depth(amount)));
    }
    return fmt::format("#{:02x}", fmt::join(channels, ""));
  }

  page::Color Ink(double amount) const { return Depth(amount) > 0.55 ? "#fff" : "#1c2127"; }

 private:
  double Depth(double amount) const { return high_ > low_ ? (amount - low_) / (high_ - low_) : 0; }

  double low_ = 0;
  double high_ = 0;
};

class HeatMapper {
 public:
  HeatMapper(const Results& results, Knob across, Knob down, const Measure& measure,
             const Row* marked)
      : results_(results),
        across_(across),
        down_(down),
        measure_(measure),
        marked_(marked),
        shades_(results, measure.quantity) {}

  Setting OthersOf(const Row& row) const { return Without(Without(row.setting, across_), down_); }

  page::Markup Draw(const Setting& others) const {
    const std::string rest = FlagsFor(Without(others, Knob::kSpill));
    const std::string title =
        fmt::format("{}{}{}", measure_.title, rest.empty() ? "" : " with ", rest);
    const page::Axis y = AxisOf(down_);
    page::Plot plot(AxisOf(across_), y, kRowPixels * static_cast<int>(y.high - y.low));
    for (const Row& row : results_.rows) {
      if (!row.setting.empty() && OthersOf(row) == others) DrawCell(plot, row);
    }
    return page::Element("div", {}, page::Element("h3", {}, title) + plot.Draw(title));
  }

 private:
  const std::vector<Value>& ValuesOf(Knob knob) const { return results_.plan.lists.at(knob); }

  page::Axis AxisOf(Knob knob) const {
    std::vector<std::string> labels;
    for (const Value& value : ValuesOf(knob)) labels.push_back(value.text);
    page::Axis axis = page::CategoryAxis(labels, knob == down_ ? labels.size() : 12);
    axis.title = FlagOf(knob);
    return axis;
  }

  double PlaceOf(const Row& row, Knob knob) const {
    const std::vector<Value>& values = ValuesOf(knob);
    return static_cast<double>(std::ranges::find(values, row.setting.at(knob)) - values.begin());
  }

  void DrawCell(page::Plot& plot, const Row& row) const {
    const page::Point middle{PlaceOf(row, across_), PlaceOf(row, down_)};
    const double amount = row.Median(measure_.quantity);
    const std::string verdict(NameOf(VerdictOn(results_, row)));
    const std::string text = row.is_usable() ? measure_.Shown(amount) : verdict;
    const page::Point low{middle.x - 0.49, middle.y - 0.47};
    const page::Point high{middle.x + 0.49, middle.y + 0.47};
    plot.Box(low, high, row.is_usable() ? shades_.Fill(amount) : std::string(page::kFaint),
             fmt::format("{}: {}", FlagsFor(row.setting),
                         row.is_usable() ? text + ", " + verdict : text));
    if (ValuesOf(across_).size() <= kMaxLabelledColumns) {
      plot.Label(middle, text, page::Anchor::kMiddle,
                 row.is_usable() ? shades_.Ink(amount) : page::kVermilion);
    }
    if (&row != marked_) return;
    plot.Line(std::array{low, page::Point{high.x, low.y}, high, page::Point{low.x, high.y}, low},
              page::kOrange);
  }

  const Results& results_;
  Knob across_;
  Knob down_;
  const Measure& measure_;
  const Row* marked_;
  Shades shades_;
};

}  // namespace

page::Markup HeatMaps(const Results& results, const std::vector<Knob>& knobs,
                      const Measure& measure, std::optional<std::size_t> marked) {
  const HeatMapper mapper(results, knobs.at(0), knobs.at(1), measure,
                          marked ? &results.rows[*marked] : nullptr);
  std::set<Setting> shown;
  for (const std::size_t row : Ranked(results)) {
    if (row != 0 && shown.size() < kMaxMaps) shown.insert(mapper.OthersOf(results.rows[row]));
  }
  page::Markup maps;
  for (const Setting& others : shown) maps += mapper.Draw(others);
  return maps;
}

}  // namespace spillway::tune
