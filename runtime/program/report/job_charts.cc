#include "job_charts.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "partition_skew.h"
#include "printable.h"
#include "program/page/figures.h"
#include "program/page/page.h"
#include "program/page/plot.h"

namespace spillway::detail {
namespace {

using page::Count;
using page::Markup;

constexpr int kChartPixels = 110;
constexpr double kHeadroom = 1.08;
constexpr std::size_t kMaxBars = 128;

std::string LoadText(const Profile::Partition& partition) {
  return fmt::format("{} ({}) and took {}", page::CountOf(partition.records, "record"),
                     PrintableSize(partition.bytes), page::Duration(partition.seconds));
}

}  // namespace

Markup MemoryChart(const Stats& stats, double elapsed_seconds) {
  if (stats.profile.memory.empty()) return {};
  std::vector<page::Point> points;
  points.reserve(stats.profile.memory.size());
  for (const auto& [seconds, bytes] : stats.profile.memory) {
    points.push_back({std::min(seconds, elapsed_seconds), static_cast<double>(bytes)});
  }
  const double peak = std::ranges::max(points, {}, &page::Point::y).y;
  const auto budget = static_cast<double>(stats.settings.memory_bytes);
  // A budget far above the curve would flatten it.
  const bool shows_budget = budget <= 4 * peak;
  const double top = kHeadroom * (shows_budget ? std::max(peak, budget) : peak);

  page::Plot plot(page::DurationAxis(elapsed_seconds), page::SizeAxis(top), kChartPixels);
  plot.Area(points, page::kBlue);
  plot.Line(points, page::kBlue);
  if (shows_budget) plot.DashedLine({0, budget}, {elapsed_seconds, budget}, page::kVermilion);
  plot.Label({elapsed_seconds, shows_budget ? budget : top},
             fmt::format("budget {}{}", PrintableSize(stats.settings.memory_bytes),
                         shows_budget ? "" : ", far above"),
             page::Anchor::kEnd, page::kVermilion, 9);
  return plot.Draw("The process's resident memory over time");
}

Markup PartitionChart(const Profile::Job& job) {
  const std::span partitions = job.partitions;
  if (partitions.size() < 2) return {};
  const PartitionSkew skew(partitions);
  const Profile::Partition& largest = partitions[skew.largest];
  const double last = static_cast<double>(skew.count - 1);
  page::Axis numbers = page::CountAxis(last);
  numbers = {-0.5, last + 0.5, std::move(numbers.ticks), "", false};
  page::Axis records = page::CountAxis(kHeadroom * static_cast<double>(largest.records));
  records.title = "Records";
  page::Plot plot(std::move(numbers), std::move(records), kChartPixels);

  const std::size_t per_bar = (skew.count + kMaxBars - 1) / kMaxBars;
  for (std::size_t first = 0; first < skew.count; first += per_bar) {
    const auto group = partitions.subspan(first, std::min(per_bar, skew.count - first));
    const std::size_t shown = first + PartitionSkew(group).largest;
    const double left = static_cast<double>(first) - 0.5;
    const auto width = static_cast<double>(group.size());
    plot.Box({left + 0.1 * width, 0},
             {left + 0.9 * width, static_cast<double>(partitions[shown].records)}, page::kOrange,
             fmt::format("partition {} got {}", shown, LoadText(partitions[shown])));
  }
  plot.DashedLine({-0.5, skew.mean_records()}, {last + 0.5, skew.mean_records()}, page::kInk);

  std::string remarks =
      fmt::format("The largest of {}, number {}, got {}: {:.2f} times the mean, which is dashed.",
                  Count(skew.count), skew.largest, LoadText(largest), skew.largest_over_mean());
  if (per_bar > 1) remarks += fmt::format(" Each bar is the largest of {}.", Count(per_bar));
  return plot.Draw("Records in each partition") + page::Note(remarks);
}

Markup HotKeyTable(const Profile::Job& job) {
  if (job.hot_keys.empty()) return {};
  page::Table table({{"Key"}, {"Share", true}});
  for (const auto& [key, share] : job.hot_keys) {
    table.AddRow({key.empty() ? "(empty)" : page::Code(key), page::Percent(share)});
  }
  return table.Draw() + page::Note("Of the records that the mappers emitted, from a sample.");
}

}  // namespace spillway::detail
