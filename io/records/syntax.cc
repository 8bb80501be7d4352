#include "syntax.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "text_tools.h"

namespace spillway::records {
namespace {

constexpr std::string_view kCommon = R"(%h %l %u %t "%r" %>s %b)";
constexpr std::string_view kRefererAndAgent = R"( "%{Referer}i" "%{User-Agent}i")";

std::optional<char> ParseDelimiter(std::string_view text) {
  constexpr auto kNames = std::to_array<std::pair<std::string_view, char>>({{"tab", '\t'},
                                                                            {"\\t", '\t'},
                                                                            {"space", ' '},
                                                                            {"comma", ','},
                                                                            {"semicolon", ';'},
                                                                            {"pipe", '|'}});
  if (text.empty()) return std::nullopt;
  for (const auto& [name, delimiter] : kNames) {
    if (EqualIgnoringCase(text, name)) return delimiter;
  }
  if (text.size() != 1 || text.find_first_of("\r\n\"") == 0) {
    ThrowUsage("the delimiter is one byte, or tab, space, comma, semicolon or pipe; not {}",
               Excerpt(text));
  }
  return text.front();
}

}  // namespace

std::optional<std::size_t> FindName(std::span<const std::string> names, std::string_view name) {
  const auto is_alike = [&](std::string_view other) { return EqualIgnoringCase(other, name); };
  auto found = std::ranges::find(names, name);
  if (found == names.end() && std::ranges::count_if(names, is_alike) == 1) {
    found = std::ranges::find_if(names, is_alike);
  }
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

void ThrowNoField(std::string_view where, std::string_view name,
                  std::span<const std::string> names) {
  constexpr std::size_t kMaxListed = 100;
  std::vector<std::string_view> listed;
  for (const std::string_view known : names.first(std::min(names.size(), kMaxListed))) {
    listed.push_back(known.substr(0, 80));
  }
  ThrowUsage("{} has no field {}; it has {}{}", where, Excerpt(name),
             listed.empty() ? "none" : fmt::format("{}", fmt::join(listed, ", ")),
             names.size() > kMaxListed ? ", ..." : "");
}

std::optional<std::string> Syntax::Find(std::string_view name) const {
  if (records_name_fields()) return std::string(name);
  const std::vector<std::string> names = Names();
  const std::optional<std::size_t> index = FindName(names, name);
  return index ? std::optional(names[*index]) : std::nullopt;
}

SyntaxPtr MakeSyntax(const RecordOptions& options, const FileStart& sample) {
  std::string_view argument = options.format;
  std::string name(TakeUntil(argument, ':'));
  std::ranges::transform(name, name.begin(), LowerCase);
  const std::optional<char> delimiter = ParseDelimiter(options.delimiter);

  if (name == "csv" || name == "tsv") {
    if (!options.record_start.empty()) ThrowUsage("--record-start does not apply to {}", name);
    return TableSyntax(name == "csv", delimiter, options.columns, options.header_line, sample);
  }
  if (options.header_line != 0) ThrowUsage("--header-line goes with --format csv or tsv");
  if (name == "fields") return PositionalSyntax(delimiter, options.columns, sample);
  if (delimiter || !options.columns.empty()) {
    ThrowUsage("--delimiter and --columns go with --format csv, tsv or fields");
  }
  if (name == "common") return ApacheSyntax(kCommon);
  if (name == "combined") return ApacheSyntax(fmt::format("{}{}", kCommon, kRefererAndAgent));
  if (name == "vhost_combined") {
    return ApacheSyntax(fmt::format("%v:%p {}{}", kCommon, kRefererAndAgent));
  }
  if (name == "jsonl" || name == "ndjson" || name == "json") return JsonSyntax();
  if (name == "logfmt") return LogfmtSyntax();
  if (name == "syslog") return SyslogSyntax();
  if (name == "nginx") return NginxSyntax(argument);
  if (name == "apache") return ApacheSyntax(argument);
  if (name == "regex") return RegexSyntax(argument);
  ThrowUsage(
      "there is no format {}; choose combined, common, vhost_combined, nginx:LOG_FORMAT, "
      "apache:LOGFORMAT, jsonl, csv, tsv, logfmt, syslog, fields or regex:PATTERN",
      Excerpt(options.format));
}

void ClearFields(Batch& batch, WantedFields wanted) {
  for (const WantedField& field : wanted) {
    std::fill_n(batch[field.column], batch.size(), std::string_view());
  }
}

}  // namespace spillway::records
