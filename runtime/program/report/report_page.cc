#include "report_page.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "findings.h"
#include "job_charts.h"
#include "printable.h"
#include "program/counter_lookup.h"
#include "program/page/figures.h"
#include "program/page/page.h"
#include "program/stats_json.h"
#include "time_use.h"
#include "timeline.h"

namespace spillway::detail {
namespace {

using page::CountOf;
using page::Element;
using page::Markup;
using page::Section;

// A shell's glob can name thousands of files, and a program can chain any number of jobs.
constexpr std::size_t kMaxShownArguments = 60;
constexpr std::size_t kMaxShownInputs = 8;
constexpr std::size_t kMaxShownJobs = 8;

Markup CommandAndInputs(const FinishedJob& job) {
  const auto rest = [](std::size_t all, std::size_t shown) {
    return all > shown ? fmt::format(" and {} more", page::Count(all - shown)) : "";
  };
  std::string line = job.program;
  for (std::size_t i = 0; i < std::min(job.arguments.size(), kMaxShownArguments); ++i) {
    line.append(" ").append(ShellWord(job.arguments[i]));
  }
  line += rest(job.arguments.size(), kMaxShownArguments);

  Markup inputs;
  for (std::size_t i = 0; i < std::min(job.inputs.size(), kMaxShownInputs); ++i) {
    inputs += i == 0 ? "Input: " : ", ";
    inputs += job.inputs[i] == "-" ? "standard input" : page::Code(job.inputs[i]);
  }
  return page::CodeBlock({&line, 1}) +
         page::Note(inputs + rest(job.inputs.size(), kMaxShownInputs));
}

Markup Headlines(const Stats& stats, const TimeUse& use) {
  const std::size_t jobs = stats.profile.jobs.size();
  const std::string by_all = jobs > 1 ? " by all jobs" : "";
  return page::Headlines(std::to_array<page::Headline>({
      {"Elapsed", page::Duration(use.elapsed_seconds),
       jobs > 1 ? fmt::format("for a chain of {} jobs", jobs) : ""},
      {"Read" + by_all, PrintableSize(CounterOrZero(stats, "BYTES_READ")),
       CountOf(CounterOrZero(stats, "MAP_INPUT_RECORDS"), "record")},
      {"Written" + by_all, PrintableSize(CounterOrZero(stats, "BYTES_WRITTEN"))},
      {"Busy", page::Percent(use.ShareOfThreadTime(use.busy_seconds)),
       fmt::format("of {}", CountOf(static_cast<std::uint64_t>(use.threads), "thread"))},
      {"Peak memory", PrintableSize(stats.peak_memory_bytes),
       fmt::format("of {}", PrintableSize(stats.settings.memory_bytes))},
      {"Spilled", PrintableSize(stats.spilled_bytes),
       CountOf(stats.merge_passes, "merge pass", "merge passes")},
  }));
}

// Sets the flags in a sentence as code.
Markup WithFlags(std::string_view text) {
  const std::size_t begin = text.find("--");
  if (begin == text.npos) return text;
  const std::size_t end = std::min(text.find(' ', begin), text.size());
  return text.substr(0, begin) + page::Code(text.substr(begin, end - begin)) +
         WithFlags(text.substr(end));
}

Markup FindingList(const FinishedJob& job, const TimeUse& use) {
  std::vector<Markup> items;
  for (const auto& [claim, evidence] : FindLimits(job, use)) {
    items.push_back(Element("b", {}, claim) + " " + WithFlags(evidence));
  }
  return page::List(items);
}

// A chain's views get a heading each.
Markup ForEachJob(std::span<const Profile::Job> jobs, Markup (*view)(const Profile::Job&)) {
  Markup views;
  for (std::size_t index = 0; index < std::min(jobs.size(), kMaxShownJobs); ++index) {
    const Markup shown = view(jobs[index]);
    if (shown.empty()) continue;
    if (jobs.size() > 1) views += Element("h3", {}, fmt::format("Job {}", index + 1));
    views += shown;
  }
  if (jobs.size() > kMaxShownJobs && !views.empty()) {
    views += page::Note(fmt::format("Only the first {} jobs are shown.", kMaxShownJobs));
  }
  return views;
}

Markup SettingTable(const Options& settings) {
  page::Table table({{}, {}});
  for (const auto& [name, value] : ReadableSettings(settings)) table.AddRow({name, value});
  return table.Draw();
}

Markup CounterTable(const Stats& stats) {
  page::Table table({{}, {"", true}});
  for (const auto& [name, value] : stats.counters) {
    table.AddRow({page::Code(name), page::Count(value)});
  }
  return table.Draw();
}

Markup Body(const FinishedJob& job) {
  const Stats& stats = job.stats;
  const Profile& profile = stats.profile;
  if (profile.jobs.empty()) return page::Paragraph("The command recorded no finished job.");

  const TimeUse use = MeasureTimeUse(stats);
  Markup body;
  if (stats.settings.like_hadoop) {
    body += page::Callout(
        "This job followed Hadoop's plan, so its spills and merge passes predict Hadoop's. The "
        "times and the memory are Spillway's, not Hadoop's.");
  }
  return body + Headlines(stats, use) + Section("What limited the job", FindingList(job, use)) +
         Section("Timeline", Timeline(profile, use)) +
         Section("Memory", MemoryChart(stats, use.elapsed_seconds)) +
         Section("Partitions", ForEachJob(profile.jobs, PartitionChart)) +
         page::Columns(Section("Thread time", ActivityTable(use)) +
                       Section("Hot keys", ForEachJob(profile.jobs, HotKeyTable))) +
         page::Columns(Section("Settings", SettingTable(stats.settings)) +
                       Section("Counters", CounterTable(stats)));
}

}  // namespace

std::string ReportPage(const FinishedJob& job) {
  return page::Page(job.program, CommandAndInputs(job) + Body(job));
}

}  // namespace spillway::detail
