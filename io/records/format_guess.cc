#include "format_guess.h"

#include <algorithm>
#include <filesystem>

#include "pass.h"
#include "text_tools.h"

namespace spillway::records {
namespace {

// A few damaged lines do not make a log something else.
constexpr double kFittingShare = 0.6;

// The share of the sample's records that are in the format, and whose `field` passes the test.
template <class Test>
double FittingShare(const FileStart& sample, const std::string& format, const std::string& field,
                    Test test) {
  Recipe recipe{.syntax = MakeSyntax({.format = format}, sample), .columns = {.texts = 1}};
  recipe.wanted = {{field, {}}};
  std::size_t fitting = 0;
  const RecordCounts counts = Pass(recipe, {}, {}).ScanStart(sample, [&](const Rows& rows) {
    for (std::size_t row = 0; row < rows.size(); ++row) fitting += test(rows[row][TextField()]);
  });
  return static_cast<double>(fitting) /
         static_cast<double>(std::max<std::uint64_t>(counts.used + counts.rejected, 1));
}

// Like ".csv" for sales.CSV.2.gz.
std::string Extension(std::filesystem::path name) {
  for (; name.has_extension(); name.replace_extension()) {
    std::string extension = name.extension();
    std::ranges::transform(extension, extension.begin(), LowerCase);
    if (extension == ".csv" || extension == ".tsv") return extension;
  }
  return {};
}

bool IsAllPairs(std::string_view text, char terminator) {
  const std::string_view line = TakeUntil(text, terminator);
  Regex pairs(R"(^(?:[\w.@/-]+=(?:"(?:[^"\\]|\\.)*+"|\S*+)\s*){2,}+$)");
  return pairs.Search(line) == Regex::Outcome::kMatch;
}

// An array of objects, or an object that is laid out over several lines.
bool IsJsonDocument(std::string_view text) {
  Regex opening(R"(^(?:\[\s*\{\s*"|\{[ \r]*\n\s*"))");
  return opening.Search(text) == Regex::Outcome::kMatch;
}

// Prose and logs have commas too, but logs have figures before them, and prose a space after.
bool LooksLikeCsv(std::string_view first_line, std::string_view second_line) {
  const std::size_t at = first_line.find_first_of(",;|");
  if (at == first_line.npos) return false;
  return at < first_line.find(' ') ||
         (std::ranges::none_of(first_line.substr(0, at), IsDigit) &&
          !first_line.substr(at + 1).starts_with(' ') && second_line.contains(first_line[at]));
}

}  // namespace

FormatGuess GuessFormat(const FileStart& sample) {
  Dialect dialect;
  std::string_view text = OpeningText(sample, dialect);
  TakeWhile(text, [](char byte) { return static_cast<unsigned char>(byte) <= ' '; });
  // Without records every format gives the same result, and this one allows any name.
  if (text.empty()) return {"jsonl", true};

  const auto any = [](std::string_view) { return true; };
  const auto is_status = [](std::string_view status) {
    return status.size() == 3 && std::ranges::all_of(status, IsDigit);
  };
  if (FittingShare(sample, "jsonl", "", any) > kFittingShare) return {"jsonl", true};
  for (const std::string format : {"combined", "vhost_combined", "common"}) {
    if (FittingShare(sample, format, "status", is_status) > kFittingShare) return {format, true};
  }
  if (IsJsonDocument(text)) return {.format = "jsonl", .is_json_document = true};
  const std::string extension = Extension(sample.name);
  if (!extension.empty()) return {extension.substr(1), true};

  // Many applications' logs begin with a time and a word, but have no "program:" after them.
  const auto is_present = [](std::string_view value) { return !value.empty(); };
  if (FittingShare(sample, "syslog", "program", is_present) > kFittingShare)
    return {"syslog", true};
  if (IsAllPairs(text, dialect.terminator) &&
      FittingShare(sample, "logfmt", "", any) > kFittingShare) {
    return {"logfmt", true};
  }
  // Nothing shows whether a table's first row is a header.
  const std::string_view line = TakeUntil(text, dialect.terminator);
  if (line.starts_with('{')) return {"jsonl"};
  if (line.contains('\t')) return {"tsv"};
  return {LooksLikeCsv(line, TakeUntil(text, dialect.terminator)) ? "csv" : "fields"};
}

std::string UnmistakableFormat(const FileStart& sample) {
  FormatGuess guess = GuessFormat(sample);
  if (guess.is_json_document) {
    ThrowUsage("{} is one JSON document, not an object on each line; pipe it through jq -c '.[]'",
               sample.name);
  }
  if (!guess.is_unmistakable) {
    ThrowUsage("the format of {} is not certain; try --format {}, or see spillway peek",
               sample.name, guess.format);
  }
  return std::move(guess.format);
}

}  // namespace spillway::records
