#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <spillway/cell_text.h>

#include "jobs.h"
#include "records/record_flags.h"

namespace spillway::jobs {
namespace {

constexpr std::size_t kMaxShownFields = 200;
constexpr std::size_t kMaxShownBytes = 200;

void AppendLine(ByteBuffer& out, const std::string& line) {
  AppendPrintable(out, std::string_view(line).substr(0, line.find_last_not_of(' ') + 1));
  out.Append('\n');
}

void Describe(RecordReader& reader, std::uint64_t wanted_records, ByteBuffer& out) {
  std::vector<std::string> names = reader.Names();
  AppendLine(out, "--format " + reader.format());
  AppendLine(out, fmt::format("fields: {}", fmt::join(names, ", ")));

  names.resize(std::min(names.size(), kMaxShownFields));
  std::vector<TextField> fields;
  std::size_t width = 0;
  for (const std::string& name : names) {
    fields.push_back(reader.Text(name));
    width = std::max(width, name.size());
  }
  std::uint64_t shown = 0;
  const RecordCounts counts = reader.Preview([&](Row row) {
    if (shown++ >= wanted_records) return;
    out.Append('\n');
    for (std::size_t index = 0; index < names.size(); ++index) {
      const std::string_view value = row[fields[index]];
      AppendLine(out,
                 fmt::format("{:<{}}  {}{}", names[index], width, value.substr(0, kMaxShownBytes),
                             value.size() > kMaxShownBytes ? "..." : ""));
    }
  });
  if (counts.rejected == 0) return;
  AppendLine(out, "");
  AppendLine(out, fmt::format("{} of the first {} records would be rejected:", counts.rejected,
                              counts.read()));
  for (const std::string& reject : counts.first_rejects) AppendLine(out, reject);
}

}  // namespace

int PeekMain(int argc, char** argv) {
  RecordFlags flags;
  std::uint64_t records = 3;
  Program program{
      .name = "spillway peek",
      .description = "Prints the likely --format of the first file, its fields and a few records.",
      .examples =
          "spillway peek access.log.2.gz\n"
          "spillway peek --format 'regex:took (?<ms>[0-9]+) ms' api.log",
      .flags = FormatFlags(flags)};
  program.flags.insert(program.flags.begin(),
                       {"-n,--records", "Show this many (default 3)", &records});
  return Main(program, argc, argv, [&](const Command& command) {
    Files input = command.input;
    if (flags.reading.format.empty()) flags.reading.format = GuessFormat(input);
    RecordReader reader(input, flags.reading);
    ByteBuffer text;
    if (SampleStart(input, 1).bytes.empty()) {
      AppendLine(text, "The input is empty.");
    } else {
      Describe(reader, records, text);
    }
    const auto job = Map<std::string_view>([](std::string_view lines, auto& emit) { emit(lines); });
    const auto as_is = [](std::string_view lines, Nothing, ByteBuffer& out) { out.Append(lines); };
    return Run(job.MapOnly(), std::vector{text.view()}, Formatted(command.sink, as_is),
               command.options);
  });
}

}  // namespace spillway::jobs
