#include "record_flags.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include <spillway/error.h>

namespace spillway::jobs {
namespace {

void AddGroup(std::vector<Flag>& flags, const std::string& group, std::vector<Flag> more) {
  for (Flag& flag : more) flags.emplace_back(std::move(flag)).group = group;
}

}  // namespace

bool RecordFlags::HasAny() const {
  const auto given = [](const auto&... values) { return (!values.empty() || ...); };
  return given(reading.format, reading.delimiter, reading.columns, reading.decimal,
               reading.record_start, reading.time, reading.let, reading.where, reading.since,
               reading.until, lookups, lookup_format, rejects, output_format) ||
         reading.header_line != 0 || lookup_header_line != 0 || no_header || raw_csv;
}

std::int64_t ScaledAmount(std::string_view text, int places) {
  return Decimal::Parse(text).value_or(Decimal()).Scaled(places).value_or(-1);
}

void ThrowUsage(const std::string& message) { throw Error(ErrorCode::kUsage, message); }

std::vector<std::string> SplitList(std::string_view list) {
  std::vector<std::string> items;
  for (std::size_t begin = 0, end = 0; begin <= list.size(); begin = end + 1) {
    end = std::min(list.find(',', begin), list.size());
    // A name may have a comma in it.
    while (end < list.size() && end != begin && list[end - 1] == '\\') {
      end = std::min(list.find(',', end + 1), list.size());
    }
    std::string item(list.substr(begin, end - begin));
    for (auto at = item.find("\\,"); at != item.npos; at = item.find("\\,", at)) item.erase(at, 1);
    item.erase(0, item.find_first_not_of(' '));
    if (item.empty()) ThrowUsage("the list \"" + std::string(list) + "\" has an empty item");
    items.push_back(std::move(item));
  }
  return items;
}

Flag ListFlag(std::string names, std::string help, std::vector<std::string>& items,
              std::string value_name) {
  const auto add = [&items](std::string_view list) {
    if (!list.empty()) std::ranges::move(SplitList(list), std::back_inserter(items));
  };
  return {std::move(names), std::move(help), add, std::move(value_name)};
}

std::vector<Flag> FormatFlags(RecordFlags& flags) {
  RecordOptions& reading = flags.reading;
  std::vector<Flag> listed;
  AddGroup(
      listed, "Format",
      {{"--format",
        "combined, common, vhost_combined, nginx:LOG_FORMAT, apache:LOGFORMAT, jsonl, csv, tsv, "
        "logfmt, syslog, fields or regex:PATTERN (default: recognised where that is certain)",
        &reading.format, "FORMAT"},
       {"--delimiter", "Between fields: a byte, tab, space, comma, semicolon or pipe",
        &reading.delimiter, "BYTE"},
       ListFlag("--columns", "The names for a table without a header", reading.columns, "NAMES"),
       {"--header-line", "The line of a table's header, where that is in doubt",
        &reading.header_line, "N"},
       {"--decimal", "Read numbers like 1,250.5 (point) or 1.250,5 (comma)", &reading.decimal,
        "point|comma"},
       {"--record-start", "A line that does not match continues the record before it",
        &reading.record_start, "REGEX"},
       {"--time", "The time field, with a pattern such as %d/%m/%Y if it needs one", &reading.time,
        "FIELD[:PATTERN]"},
       {"--tz", "For printing, buckets and times without an offset (default UTC)", &reading.tz,
        "ZONE"}});
  return listed;
}

std::vector<Flag> WithRecordFlags(std::vector<Flag> own, RecordFlags& flags) {
  RecordOptions& reading = flags.reading;
  std::ranges::move(FormatFlags(flags), std::back_inserter(own));
  AddGroup(
      own, "Stages, in this order",
      {{"--let",
        "A new field: regex(F,PATTERN), substr(F,START,LENGTH), lower(F), upper(F), urldecode(F), "
        "formdecode(F) or network(F,BITS)",
        &reading.let, "NAME=FUNCTION"},
       {"--lookup",
        "Add the fields of the matching row of a table, as in products.csv:product_id=id",
        &flags.lookups, "FILE:KEY[=KEY]"},
       {"--lookup-format", "The format of those files (default: as peek would guess)",
        &flags.lookup_format, "FORMAT"},
       {"--lookup-header-line", "The line of their header, where that is in doubt",
        &flags.lookup_header_line, "N"},
       {"--where",
        "Keep records that pass a test such as 'status>=500', with = != < <= > >=, or ~ !~ for a "
        "regex; repeat for AND",
        &reading.where, "CONDITION"},
       {"--since", "Keep records from this time on, as in 2026-09-01 or 2026-09-01T10:00",
        &reading.since, "TIME"},
       {"--until", "Keep records before this time", &reading.until, "TIME"}});
  AddGroup(own, "Output",
           {{"-O,--output-format", "Default: a table on a terminal, otherwise tsv",
             &flags.output_format, "table|tsv|csv|jsonl"},
            {"--no-header", "Leave out the row of names", &flags.no_header},
            {"--raw-csv", "Do not put ' before text that looks like a formula", &flags.raw_csv}});
  AddGroup(own, "Failure",
           {{"--rejects", "Write every rejected record here", &flags.rejects, "FILE"},
            {"--max-rejects", "Exit with 0, not 3, if at most this many are rejected",
             &flags.max_rejects, "N|P%"}});
  return own;
}

}  // namespace spillway::jobs
