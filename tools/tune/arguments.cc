#include "arguments.h"

#include <getopt.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string_view>

#include <fmt/core.h>
#include <spillway/instant.h>

#include "program/flag_value.h"
#include "program/help_text.h"
#include "program/job_flags.h"
#include "records/record_flags.h"

namespace spillway::tune {
namespace {

using jobs::ThrowUsage;

constexpr double kMaxSettings = 1000;
constexpr std::size_t kMaxRepeats = 100;
constexpr double kSearchSeconds = 60;

struct TuneFlag {
  detail::HelpEntry entry;
  std::function<void(Arguments&, std::string_view)> set;
};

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

TuneFlag ResultFlag(std::string_view name, std::string_view help, ResultFormat format) {
  return {{"Output", name, "FILE", help}, [=](Arguments& arguments, std::string_view path) {
            if (path.empty()) ThrowUsage(fmt::format("the file for {} has no name", name));
            arguments.result_files[format] = path;
          }};
}

TuneFlag Switch(std::string_view name, std::string_view help, bool Arguments::* value) {
  return {{"Options", name, "", help},
          [=](Arguments& arguments, std::string_view) { arguments.*value = true; }};
}

std::vector<TuneFlag> Flags() {
  std::vector<TuneFlag> flags;
  for (const Knob knob : kListedKnobs) {
    const detail::JobFlag& flag = detail::JobFlagNamed(FlagOf(knob));
    flags.push_back(
        {{"Lists, each with commas between its values", flag.names, flag.value_name, flag.help},
         [=](Arguments& arguments, std::string_view text) {
           AddToList(knob, text, arguments.plan.lists[knob]);
         }});
  }
  flags.insert(
      flags.end(),
      {{{"Options", "--repeats", "N", "Time each setting this often (default 5)"}, SetRepeats},
       {{"Options", "--time-budget", "DURATION",
         "Stop after this long, such as 90s or 10m (default 1m for a search, else no limit)"},
        SetBudget},
       Switch("--cold-cache", "Evict the job's input files from memory before each run",
              &Arguments::cold_cache),
       Switch("--like-hadoop", "Follow Hadoop's physical plan, and judge by spills and passes",
              &Arguments::like_hadoop),
       Switch("-h,--help", "Print this help", &Arguments::asks_for_help),
       {{"Output", "-O,--output-format", "FORMAT", "table (the default), tsv, csv or jsonl"},
        [](Arguments& arguments, std::string_view name) {
          arguments.style = jobs::RowStyleNamed(name);
        }},
       ResultFlag("--json", "Write the results as JSON", ResultFormat::kJson),
       ResultFlag("--csv", "Write a row for each setting", ResultFormat::kCsv),
       ResultFlag("--report", "Write a page with heat maps and curves", ResultFormat::kPage)});
  return flags;
}

// getopt_long would take a job's --output for --output-format, and its --time for --time-budget.
bool IsAbbreviation(std::string_view word, const std::vector<TuneFlag>& flags) {
  const std::string_view name = word.substr(0, word.find('='));
  return name.starts_with("--") && std::ranges::none_of(flags, [&](const TuneFlag& flag) {
           return flag.entry.names.ends_with(name);
         });
}

// Returns the index of the first argument that is not tune's.
int ApplyFlags(int argc, char** argv, Arguments& arguments) {
  const std::vector<TuneFlag> flags = Flags();
  // Stop at the job's name, and tell a missing value from an unknown flag.
  std::string letters = "+:";
  std::vector<option> options;
  for (const TuneFlag& flag : flags) {
    const std::string_view names = flag.entry.names;
    const bool takes_value = !flag.entry.value_name.empty();
    const bool has_letter = names[1] != '-';
    if (has_letter) letters += fmt::format("{}{}", names[1], takes_value ? ":" : "");
    // The long name ends a literal, so a NUL follows it.
    options.push_back({names.data() + names.find("--") + 2,
                       takes_value ? required_argument : no_argument, nullptr,
                       has_letter ? names[1] : 256 + static_cast<int>(options.size())});
  }
  options.emplace_back();

  optind = 0;
  for (int word = 1;; word = optind) {
    const int code = getopt_long(argc, argv, letters.c_str(), options.data(), nullptr);
    if (code == -1) return optind;
    if (code == '?' || IsAbbreviation(argv[word], flags)) {
      ThrowUsage(fmt::format("there is no flag {}; the job's own go after its name (see --help)",
                             argv[word]));
    }
    if (code == ':') ThrowUsage(fmt::format("{} needs a value", argv[word]));
    const auto index = std::ranges::find(options, code, &option::val) - options.begin();
    flags[static_cast<std::size_t>(index)].set(arguments, optarg != nullptr ? optarg : "");
  }
}

}  // namespace

Arguments ParseArguments(int argc, char** argv) {
  Arguments arguments;
  const int first_of_job = ApplyFlags(argc, argv, arguments);
  arguments.job = {argv + first_of_job, argv + argc};
  if (arguments.asks_for_help) return arguments;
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

std::string Help() {
  const Program program{
      .description =
          "Times a job under each combination of the listed values, checks that its output\n"
          "stays the same, and recommends flags. With no lists, it searches. JOB is a\n"
          "command such as sort, or a program built on spillway::Main. The job's own output\n"
          "files are never written. Flags are recommended if they gain 3% or more and pass\n"
          "a Mann-Whitney test, both in the sweep and in a rematch with the job as given.",
      .examples =
          "spillway tune --sort-mb 4,16,64 --sort-factor 2,10,100 -- sort big.txt\n"
          "spillway tune --time-budget 5m --report tune.html -- ./my_job logs/\n"
          "spillway tune --like-hadoop --sort-mb 50,100,200 -- wordcount books/",
      .reads_input = false};
  std::vector<detail::HelpEntry> entries;
  for (const TuneFlag& flag : Flags()) entries.push_back(flag.entry);
  std::string help = detail::HelpText(program, "spillway tune", entries);
  return help.insert(help.find('\n'), " -- JOB [ARGUMENT...]");
}

}  // namespace spillway::tune
