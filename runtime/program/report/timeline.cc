#include "timeline.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "activity_log.h"
#include "program/names.h"
#include "program/page/figures.h"
#include "program/page/page.h"
#include "program/page/plot.h"

namespace spillway::detail {
namespace {

using page::Duration;
using page::Markup;
using page::Percent;
using Lane = std::span<const Profile::Span>;

constexpr std::size_t kMaxLanes = 256;
constexpr std::size_t kMaxSpans = 40'000;     // Each takes about 16 bytes of the page,
constexpr std::size_t kMaxLaneSpans = 2'000;  // and more than this are narrower than a pixel.
constexpr double kMaxTooltips = 2'000;        // A span with its own takes ten times as much.
constexpr double kMaxLaneTooltips = 300;

struct Look {
  page::Color color;
  std::string_view meaning;
};

const Look& LookOf(Activity activity) {
  static constexpr std::array<Look, kAllActivities.size()> kLooks = {{
      {page::kSky, "Decompressing, or reading a pipe"},
      {page::kBlue, "Parsing, mapping and combining"},
      {page::kGreen, "Sorting a buffer into a run"},
      {page::kVermilion, "Writing a run to disk"},
      {page::kPink, "Merge passes before the last"},
      {page::kOrange, "The last merge, and reducing"},
      {page::kWine, "Writing output"},
      {page::kYellow, "Syncing and publishing it"},
      {page::kGray, "Blocked by another thread"},
  }};
  return kLooks[static_cast<std::size_t>(activity)];
}

struct Share {
  std::string_view name;
  Look look;
  double seconds;
};

// Of the activities that took any time, and of idleness.
std::vector<Share> Shares(const TimeUse& use) {
  std::vector<Share> shares;
  for (const Activity activity : kAllActivities) {
    if (use.seconds[activity] == 0) continue;
    shares.push_back({NameOf(activity), LookOf(activity), use.seconds[activity]});
  }
  shares.push_back({"idle", {page::kFaint, "Without a task"}, use.idle_seconds});
  return shares;
}

std::vector<Lane> LanesOf(Lane spans) {
  std::vector<Lane> lanes;
  while (!spans.empty()) {
    const auto end = std::ranges::upper_bound(spans, spans[0].thread, {}, &Profile::Span::thread);
    spans = spans.subspan(lanes.emplace_back(spans.begin(), end).size());
  }
  return lanes;
}

page::Plot EmptyPlot(std::span<const Lane> lanes, double elapsed_seconds) {
  std::vector<std::string> names;
  for (const Lane lane : lanes) names.push_back(fmt::format("thread {}", lane[0].thread));
  page::Axis threads = page::CategoryAxis(names);
  std::swap(threads.low, threads.high);
  const int count = static_cast<int>(lanes.size());
  return {page::DurationAxis(elapsed_seconds), std::move(threads),
          count * std::clamp(400 / count, 3, 40)};
}

// Of the first span. A moment's gap after it would now and then show as a whole pixel.
double DrawnEnd(Lane spans, double elapsed_seconds) {
  const double negligible = std::min(elapsed_seconds / kMaxLaneSpans, SecondsOf(spans[0]) / 20);
  const bool next_follows =
      spans.size() > 1 && spans[1].begin_seconds - spans[0].end_seconds < negligible;
  return next_follows ? spans[1].begin_seconds : spans[0].end_seconds;
}

void DrawLane(Lane lane, std::size_t index, std::size_t lanes, double elapsed_seconds,
              page::Plot& plot) {
  const int thread = lane[0].thread;
  Track summed_up(thread, {}, std::min(kMaxSpans / lanes, kMaxLaneSpans));
  for (const Profile::Span& span : lane) {
    summed_up.Add(span);
  }

  const double half_height = lanes > 64 ? 0.5 : 0.42;
  const double top = static_cast<double>(index) - half_height;
  const double bottom = static_cast<double>(index) + half_height;
  plot.Box({0, top}, {elapsed_seconds, bottom}, page::kFaint,
           fmt::format("thread {}: idle", thread));

  const double least_tooltip_seconds =
      elapsed_seconds / std::min(kMaxTooltips / static_cast<double>(lanes), kMaxLaneTooltips);
  ByActivity<std::vector<page::Interval>> short_spans;
  ByActivity<double> short_seconds;
  for (Lane rest = summed_up.spans(); !rest.empty(); rest = rest.subspan(1)) {
    const Profile::Span& span = rest[0];
    const double drawn_end = DrawnEnd(rest, elapsed_seconds);
    if (SecondsOf(span) < least_tooltip_seconds) {
      short_spans[span.activity].push_back({span.begin_seconds, drawn_end});
      short_seconds[span.activity] += SecondsOf(span);
      continue;
    }
    plot.Box({span.begin_seconds, top}, {drawn_end, bottom}, LookOf(span.activity).color,
             fmt::format("thread {}: {} for {}, from {}", thread, NameOf(span.activity),
                         Duration(SecondsOf(span)), Duration(span.begin_seconds)));
  }
  for (const Activity activity : kAllActivities) {
    if (short_spans[activity].empty()) continue;
    plot.Stripes(short_spans[activity], {top, bottom}, LookOf(activity).color,
                 fmt::format("thread {}: {} for {} in all, in short spans", thread,
                             NameOf(activity), Duration(short_seconds[activity])));
  }
}

void MarkJobs(std::span<const Profile::Job> jobs, std::size_t lanes, const TimeUse& use,
              page::Plot& plot) {
  constexpr double kLeastLabelledShare = 0.05;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const double begin = jobs[index].begin_seconds;
    const double end = jobs[index].end_seconds;
    if (index > 0)
      plot.DashedLine({begin, -0.5}, {begin, static_cast<double>(lanes) - 0.5}, page::kInk);
    if (use.ShareOfElapsed(end - begin) < kLeastLabelledShare) continue;
    plot.Label({(begin + end) / 2, -0.5}, fmt::format("job {}", index + 1), page::Anchor::kMiddle,
               page::kInk, 7);
  }
}

std::string Remarks(std::size_t lanes, const TimeUse& use) {
  const Profile::Span& longest = use.longest_busy_span;
  std::string remarks =
      fmt::format("The longest span was {} of {}, on thread {}.", Duration(SecondsOf(longest)),
                  NameOf(longest.activity), longest.thread);
  if (use.threads > 1) {
    remarks +=
        fmt::format(" At most one thread was busy for {}, or {} of the job.",
                    Duration(use.serial_seconds), Percent(use.ShareOfElapsed(use.serial_seconds)));
  }
  if (std::cmp_less(lanes, use.threads)) {
    remarks += fmt::format(" Only {} of the {} threads ever had a task.", lanes, use.threads);
  } else if (std::cmp_greater(lanes, use.threads)) {
    remarks += fmt::format(" {} threads took turns, {} at a time.", lanes, use.threads);
  }
  if (lanes > kMaxLanes) remarks += fmt::format(" The first {} are shown.", kMaxLanes);
  return remarks;
}

}  // namespace

Markup Timeline(const Profile& profile, const TimeUse& use) {
  const std::vector<Lane> all_lanes = LanesOf(profile.spans);
  if (all_lanes.empty()) return {};
  const auto lanes = std::span(all_lanes).first(std::min(all_lanes.size(), kMaxLanes));
  page::Plot plot = EmptyPlot(lanes, use.elapsed_seconds);
  for (std::size_t index = 0; index < lanes.size(); ++index) {
    DrawLane(lanes[index], index, lanes.size(), use.elapsed_seconds, plot);
  }
  if (profile.jobs.size() > 1) MarkJobs(profile.jobs, lanes.size(), use, plot);

  std::vector<page::LegendEntry> legend;
  for (const auto& [name, look, seconds] : Shares(use)) {
    legend.push_back(
        {look.color, fmt::format("{} {}", name, Percent(use.ShareOfThreadTime(seconds)))});
  }
  return plot.Draw("What each thread did over time") + page::Legend(legend) +
         page::Note(Remarks(all_lanes.size(), use));
}

Markup ActivityTable(const TimeUse& use) {
  page::Table table({{"Activity"}, {""}, {"Time", true}, {"Share", true}});
  for (const auto& [name, look, seconds] : Shares(use)) {
    table.AddRow({page::Swatch(look.color) + name, look.meaning, Duration(seconds),
                  Percent(use.ShareOfThreadTime(seconds))});
  }
  return table.Draw();
}

}  // namespace spillway::detail
