#include "job_flags.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <spillway/error.h>

#include "names.h"
#include "pages.h"

namespace spillway::detail {
namespace {

[[noreturn]] void ThrowExpected(std::string_view what) { throw Error(ErrorCode::kUsage, what); }

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

// Hadoop allows blanks around anything but a string.
std::string_view Trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

// Takes a number from the front of `text`.
template <class Number>
std::optional<Number> TakeNumber(std::string_view& text) {
  text = Trimmed(text);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text = {end, text.data() + text.size()};
  return error == std::errc() ? std::optional(number) : std::nullopt;
}

template <class Number = int>
Number Count(std::string_view text, Number least) {
  const std::optional<Number> count = TakeNumber<Number>(text);
  if (!count || !text.empty() || *count < least)
    ThrowExpected(fmt::format("a whole number from {} up", least));
  return *count;
}

double Positive(std::string_view text) {
  const std::optional<double> number = TakeNumber<double>(text);
  if (!number || !text.empty() || !(*number > 0)) ThrowExpected("a number above 0");
  return *number;
}

std::uint64_t WholeBytes(double bytes) {
  // Anything this large is refused later, by name.
  return static_cast<std::uint64_t>(std::clamp(bytes, 1.0, 0x1p62));
}

std::uint64_t Size(std::string_view text) {
  const std::optional<double> number = TakeNumber<double>(text);
  const std::string unit = Lowercase(Trimmed(text));
  const std::size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit[0]) + 1;
  const std::string rest = unit.substr(power == 0 ? 0 : 1);
  if (!number || !(*number > 0) || !(rest.empty() || rest == "b" || (power != 0 && rest == "ib"))) {
    ThrowExpected("a size such as 256M or 8G");
  }
  return WholeBytes(std::ldexp(*number, 10 * static_cast<int>(power)));
}

template <class Enum>
Enum Choice(std::string_view text) {
  const auto found = std::ranges::find(kNames<Enum>, Lowercase(Trimmed(text)));
  if (found == kNames<Enum>.end())
    ThrowExpected(fmt::format("one of {}", fmt::join(kNames<Enum>, ", ")));
  return static_cast<Enum>(found - kNames<Enum>.begin());
}

std::string Directory(std::string_view text) {
  if (text.empty()) ThrowExpected("a directory");
  return std::string(text);
}

using Value = std::string_view;

constexpr auto kJobFlags = std::to_array<JobFlag>({
    {"--reducers", "N", "Output", "Write this many parts (default 1)", "mapreduce.job.reduces",
     [](Command& command, Value value) { command.options.reducers = Count(value, 0); }},
    {"--partitioner", "hash|range|hadoop", "Output", "How keys are shared among the parts", "",
     [](Command& command, Value value) {
       command.options.partitioner = Choice<Partitioner>(value);
     }},
    {"--separator", "TEXT", "Output", "Between a key and its value (default a tab)",
     "mapreduce.output.textoutputformat.separator",
     [](Command& command, Value value) { command.text_format.separator = value; }},

    {"-j,--threads", "N", "Resources", "Use at most this many threads (default all cores)",
     "mapreduce.local.map.tasks.maximum",
     [](Command& command, Value value) { command.options.threads = Count(value, 1); }},
    {"--memory", "SIZE", "Resources",
     "Stay within this, from 48M up (default half of what is free)", "",
     [](Command& command, Value value) { command.options.memory_bytes = Size(value); }},
    {"--temp-dir", "DIR", "Resources", "Spill here (default $TMPDIR, else /var/tmp)", "",
     [](Command& command, Value value) { command.options.temp_dir = Directory(value); }},

    {"--sort-mb", "N", "Tuning", "Each thread's sort buffer, in MiB", "mapreduce.task.io.sort.mb",
     [](Command& command, Value value) {
       command.options.ring_bytes = WholeBytes(Positive(value) * kMiB);
     }},
    {"--spill-percent", "F", "Tuning", "Sort the buffer when it is this full (default 0.80)",
     "mapreduce.map.sort.spill.percent",
     [](Command& command, Value value) { command.options.spill_percent = Positive(value); }},
    {"--sort-factor", "N", "Tuning", "Merge at most this many disk runs at once",
     "mapreduce.task.io.sort.factor",
     [](Command& command, Value value) { command.options.sort_factor = Count(value, 2); }},
    {"--split-size", "SIZE", "Tuning", "Input for one map task",
     "mapreduce.input.fileinputformat.split.maxsize",
     [](Command& command, Value value) { command.options.split_bytes = Size(value); }},
    {"--spill", "auto|always", "Tuning", "Runs go to disk when memory is short, or always", "",
     [](Command& command, Value value) { command.options.spill = Choice<Spill>(value); }},
    {"--spill-codec", "none|lz4|zstd", "Tuning", "Compress the runs on disk", "",
     [](Command& command, Value value) {
       command.options.spill_codec = Choice<SpillCodec>(value);
     }},
    {"--read", "mmap|pread", "Tuning", "How files are read", "",
     [](Command& command, Value value) { command.options.read = Choice<ReadMethod>(value); }},

    {"--max-attempts", "N", "Failure", "Try a task this often if the job's code throws (default 1)",
     "mapreduce.map.maxattempts",
     [](Command& command, Value value) { command.options.max_attempts = Count(value, 1); }},
    {"--max-skipped", "N", "Failure", "Skip up to this many records at which the mapper throws",
     "mapreduce.map.skip.maxrecords",
     [](Command& command, Value value) {
       command.options.max_skipped_records = Count<std::uint64_t>(value, 0);
     }},
});

}  // namespace

std::span<const JobFlag> JobFlags() { return kJobFlags; }

void Apply(const JobFlag& flag, std::string_view name, std::string_view value, Command& command) {
  try {
    flag.set(command, value);
  } catch (const Error& expected) {
    throw Error(ErrorCode::kUsage,
                fmt::format("{} takes {}, not \"{}\"", name, expected.what(), value));
  }
}

void ApplyHadoopKeys(Command& command) {
  Options& options = command.options;
  for (const JobFlag& flag : kJobFlags) {
    if (const auto value = options.settings.Find(flag.hadoop_key))
      Apply(flag, flag.hadoop_key, *value, command);
  }
  if (const auto directories = options.settings.Find("mapreduce.cluster.local.dir")) {
    options.temp_dir = Trimmed(directories->substr(0, directories->find(',')));
  }
  if (Lowercase(Trimmed(options.settings.Find("mapreduce.map.output.compress").value_or(""))) ==
      "true") {
    const Value codec =
        Trimmed(options.settings.Find("mapreduce.map.output.compress.codec").value_or(""));
    const bool is_light = codec.ends_with("Lz4Codec") || codec.ends_with("SnappyCodec");
    options.spill_codec = is_light ? SpillCodec::kLz4 : SpillCodec::kZstd;
  }
}

}  // namespace spillway::detail
