#include "arguments.h"

#include <algorithm>
#include <cstddef>
#include <string_view>

#include <fmt/core.h>
#include <spillway/instant.h>

#include "common/tool_command.h"
#include "program/flag_value.h"
#include "program/job_flags.h"
#include "records/record_flags.h"

namespace spillway::tune {
namespace {

using jobs::ThrowUsage;
using tools::SwitchFlag;
using tools::ToolFlag;

constexpr double kMaxSettings = 1000;
constexpr std::size_t kMaxRepeats = 100;
constexpr double kSearchSeconds = 60;

void AddToList(Knob knob, std::string_view text, std::vector<Value>& list) {
  for (const std::string& item : jobs::SplitList(text)) {
    const Value value = ParseValue(knob, item);
    const auto place = std::lower_bound(list.begin(), list.end(), value);
    if (place == list.end() || *place != value) list.insert(place, value);
  }
}

void SetRepeats(Arguments& arguments, std::string_view text) {
  arguments.plan.repeats = detail::FlagValue("--repeats", text).Whole<std::size_t>(1);
  if (arguments.plan.repeats > kMaxRepeats) {
    ThrowUsage(fmt::format("--repeats takes at most {}, not {}", kMaxRepeats, text));
  }
}

void SetBudget(Arguments& arguments, std::string_view text) {
  const bool is_bare = text.find_first_not_of("0123456789.") == text.npos;
  const double seconds = is_bare ? detail::FlagValue("--time-budget", text).Positive()
                                 : static_cast<double>(ParseDuration(text)) / kNanosPerSecond;
  if (seconds <= 0) ThrowUsage("--time-budget must be above 0");
  arguments.plan.budget_seconds = seconds;
}

std::vector<ToolFlag> Flags(Arguments& arguments) {
  const auto result_flag = [&](std::string_view name, std::string_view help, ResultFormat format) {
    return ToolFlag{{"Output", name, "FILE", help},
                    [&arguments, name, format](std::string_view path) {
                      if (path.empty())
                        ThrowUsage(fmt::format("the file for {} has no name", name));
                      arguments.result_files[format] = path;
                    }};
  };
  std::vector<ToolFlag> flags;
  for (const Knob knob : kListedKnobs) {
    const detail::JobFlag& flag = detail::JobFlagNamed(FlagOf(knob));
    flags.push_back(
        {{"Lists, each with commas between its values", flag.names, flag.value_name, flag.help},
         [&arguments, knob](std::string_view text) {
           AddToList(knob, text, arguments.plan.lists[knob]);
         }});
  }
  flags.insert(
      flags.end(),
      {{{"Options", "--repeats", "N", "Time each setting this often (default 5)"},
        [&](std::string_view text) { SetRepeats(arguments, text); }},
       {{"Options", "--time-budget", "DURATION",
         "Stop after this long, such as 90s or 10m (default 1m for a search, else no limit)"},
        [&](std::string_view text) { SetBudget(arguments, text); }},
       SwitchFlag("--cold-cache", "Evict the job's input files from memory before each run",
                  arguments.cold_cache),
       SwitchFlag("--like-hadoop", "Follow Hadoop's physical plan, and judge by spills and passes",
                  arguments.like_hadoop),
       {{"Output", "-O,--output-format", "FORMAT", "table (the default), tsv, csv or jsonl"},
        [&](std::string_view name) { arguments.style = jobs::RowStyleNamed(name); }},
       result_flag("--json", "Write the results as JSON", ResultFormat::kJson),
       result_flag("--csv", "Write a row for each setting", ResultFormat::kCsv),
       result_flag("--report", "Write a page with heat maps and curves", ResultFormat::kPage)});
  return flags;
}

}  // namespace

std::optional<Arguments> ParseArguments(int argc, char** argv) {
  Arguments arguments;
  const auto job = tools::ParseToolCommand(
      {.name = "spillway tune",
       .operands = "-- JOB [ARGUMENT...]",
       .description =
           "Times a job under each combination of the listed values, checks that its output\n"
           "stays the same, and recommends flags. With no lists, it searches. JOB is a\n"
           "command such as sort, or a program built on spillway::Main. The job's own output\n"
           "files are never written. Flags are recommended if they gain 3% or more and pass\n"
           "a Mann-Whitney test, both in the sweep and in a rematch with the job as given.",
       .examples = "spillway tune --sort-mb 4,16,64 --sort-factor 2,10,100 -- sort big.txt\n"
                   "spillway tune --time-budget 5m --report tune.html -- ./my_job logs/\n"
                   "spillway tune --like-hadoop --sort-mb 50,100,200 -- wordcount books/",
       .flags = Flags(arguments),
       .wraps_job = true},
      argc, argv);
  if (!job) return std::nullopt;
  arguments.job = *job;
  if (arguments.job.empty())
    ThrowUsage("name the job after --, as in -- sort big.txt (see --help)");

  Plan& plan = arguments.plan;
  double settings = 1;
  for (const auto& [knob, values] : plan.lists) settings *= static_cast<double>(values.size());
  if (settings > kMaxSettings) {
    ThrowUsage(fmt::format("the lists make {} settings, and the limit is {}; sweep fewer at a time",
                           settings, kMaxSettings));
  }
  if (plan.searches() && plan.budget_seconds == kNoTimeLimit) plan.budget_seconds = kSearchSeconds;
  if (std::ranges::count_if(arguments.result_files, [](auto& file) { return file.second == "-"; }) >
      1) {
    ThrowUsage("only one of --json, --csv and --report can go to standard output");
  }
  return arguments;
}

}  // namespace spillway::tune
