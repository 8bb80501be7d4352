#include "record_command.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <spillway/error.h>

#include "field_names.h"
#include "terminal_sinks.h"

namespace spillway::jobs {
namespace {

constexpr std::size_t kMaxPipedBytes = 4 << 20;

std::uint64_t BudgetBytes(const Options& options) {
  return options.memory_bytes != 0 ? options.memory_bytes : DefaultMemoryBytes();
}

}  // namespace

RecordCommand::RecordCommand(const RecordFlags& flags, const Command& command)
    : flags_(flags), command_(command), options_(command.options), sink_(command.sink) {
  std::string_view limit = flags.max_rejects;
  const bool is_share = limit.ends_with('%');
  limit.remove_suffix(is_share ? 1 : 0);
  const std::int64_t amount = ScaledAmount(limit, is_share ? 6 : 0);
  if (amount < 0 || (is_share && amount > 100'000'000)) {
    ThrowUsage("--max-rejects takes a whole number or a percentage, not \"" + flags.max_rejects +
               '"');
  }
  max_rejects_ = is_share ? 0 : static_cast<std::uint64_t>(amount);
  max_rejects_per_hundred_million_ = is_share ? amount : 0;
  ChooseStyle();
  if (command.text_format.separator != TextFormat().separator) {
    command.warn("ignored --separator; choose the form of records with -O, such as -O csv");
  }

  std::vector<LookupSpec> specs;
  for (const std::string& text : flags.lookups) {
    command.add_input(specs.emplace_back(LookupSpec::Parse(text)).files);
  }
  if (!flags.rejects.empty()) rejects_ = command.further_output(flags.rejects);
  for (LookupSpec& spec : specs) {
    if (spec.files.paths[0] == "-" && std::ranges::contains(command.input.paths, "-")) {
      ThrowUsage("standard input cannot be both the input and a lookup");
    }
    const auto& lookup = unloaded_.emplace_back(OpenLookup(spec));
    lookups_.push_back({lookup->input_key(), lookup});
  }
}

std::shared_ptr<FileLookup> RecordCommand::OpenLookup(LookupSpec& spec) {
  RecordOptions options = SideOptions();
  options.format = flags_.lookup_format.empty() ? GuessFormat(spec.files) : flags_.lookup_format;
  options.header_line = flags_.lookup_header_line;
  try {
    return std::make_shared<FileLookup>(spec, options);
  } catch (const Error& error) {
    const std::string message = error.what();
    if (error.code() != ErrorCode::kUsage || !message.contains("--header-line")) throw;
    ThrowUsage(message + " (for a lookup, the flag is --lookup-header-line)");
  }
}

Stats RecordCommand::Perform(const RecordFlags& flags, const Command& command,
                             const std::function<Stats(RecordCommand&)>& body) {
  RecordCommand records(flags, command);
  try {
    if (records.rejects_) {
      records.rejects_->Open(false, 1);
      // The output may replace the only other copy of these records.
      command.before_commit([rejects = records.rejects_] { rejects->Commit(); });
    }
    Stats stats = body(records);
    records.Report(stats);
    return stats;
  } catch (...) {
    if (records.rejects_) records.rejects_->Abort();
    throw;
  }
}

RecordOptions RecordCommand::SideOptions() {
  return {.decimal = flags_.reading.decimal,
          .tz = flags_.reading.tz,
          .rejects = rejects_,
          .temp_dir = options_.temp_dir,
          .on_read = [this](const RecordCounts& counts) { Account(counts); }};
}

RecordOptions RecordCommand::MainOptions() {
  RecordOptions side = SideOptions();
  RecordOptions options = flags_.reading;
  options.lookups = lookups_;
  options.rejects = std::move(side.rejects);
  options.temp_dir = std::move(side.temp_dir);
  options.on_read = std::move(side.on_read);
  return options;
}

std::vector<std::string> RecordCommand::AllNames(RecordReader& reader) {
  if (!reader.records_name_fields()) return reader.Names();
  const FilesSummary summary = Summarize(reader.files());
  if (summary.can_reread) {
    reader.AddNames(
        ListFieldNames(reader.files(), reader.format(), reader.record_start(), options_));
  } else if (summary.count != 1 || !reader.Resample(kMaxPipedBytes)) {
    ThrowUsage("a long pipe cannot be read twice to learn its fields; name them with --select");
  }
  return reader.Names();
}

void RecordCommand::Account(const RecordCounts& counts) {
  counts_.Add(counts);
  // A percentage holds for each input.
  const bool is_within_share =
      static_cast<long double>(counts.rejected) * 100'000'000 <=
      static_cast<long double>(counts.read()) * max_rejects_per_hundred_million_;
  if (counts_.rejected > max_rejects_ && !is_within_share) command_.mark_incomplete();
}

void RecordCommand::Report(Stats& stats) const {
  for (const auto& [name, count] : {std::pair("READ", counts_.read()),
                                    {"USED", counts_.used},
                                    {"FILTERED", counts_.filtered},
                                    {"BLANK", counts_.blank},
                                    {"REJECTED", counts_.rejected}}) {
    stats.counters[fmt::format("Records.{}", name)] = static_cast<std::int64_t>(count);
  }
  if (counts_.rejected == 0) return;
  for (const std::string& reject : counts_.first_rejects) command_.warn(reject);
  const bool has_more = !rejects_ && counts_.rejected > counts_.first_rejects.size();
  command_.warn(fmt::format("{} rejected of {} read ({} used, {} filtered, {} blank){}",
                            counts_.rejected, counts_.read(), counts_.used, counts_.filtered,
                            counts_.blank, has_more ? "; --rejects FILE keeps them all" : ""));
}

RowStyle RecordCommand::ChooseStyle() const {
  if (flags_.output_format.empty()) {
    return command_.prints_to_terminal ? RowStyle::kTable : RowStyle::kTsv;
  }
  const RowStyle style = RowStyleNamed(flags_.output_format);
  return style == RowStyle::kCsv && flags_.raw_csv ? RowStyle::kRawCsv : style;
}

RowWriter RecordCommand::WriteRows(const std::vector<OutputColumn>& columns) {
  const RowStyle style = ChooseStyle();
  if (style == RowStyle::kTable) {
    sink_ = TableSink(sink_, columns);
  } else {
    WriteLines();
  }
  return {style, columns, !flags_.no_header};
}

void RecordCommand::WriteLines() {
  if (command_.prints_to_terminal) sink_ = PrintableSink(sink_);
}

const Options& RecordCommand::options() {
  for (const auto& lookup : std::exchange(unloaded_, {})) {
    SetAside(lookup->Load(options_, spare_bytes()));
  }
  return options_;
}

std::uint64_t RecordCommand::spare_bytes() const {
  // Small tables fit in what every budget leaves for the program itself.
  const std::uint64_t budget = std::max(BudgetBytes(options_), kMinMemoryBytes);
  return std::max(std::min(budget / 2, budget - kMinMemoryBytes), RowTable::kSmallBytes);
}

void RecordCommand::SetAside(std::uint64_t bytes) {
  if (bytes > RowTable::kSmallBytes) options_.memory_bytes = BudgetBytes(options_) - bytes;
}

int RecordMain(Program program, int argc, char** argv,
               const std::function<Stats(RecordCommand&)>& body) {
  RecordFlags flags;
  program.flags = WithRecordFlags(std::move(program.flags), flags);
  return Main(program, argc, argv,
              [&](const Command& command) { return RecordCommand::Perform(flags, command, body); });
}

}  // namespace spillway::jobs
