#include "reading.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "condition.h"
#include "conversions.h"
#include "file_source.h"
#include "text_tools.h"

namespace spillway::fuzz {
namespace {

constexpr std::size_t kMaxFieldsRead = 24;

RecordOptions TakeOptions(std::string_view& input) {
  RecordOptions options;
  const std::map<std::string_view, std::string*> texts = {
      {"format", &options.format},   {"delimiter", &options.delimiter},
      {"decimal", &options.decimal}, {"record-start", &options.record_start},
      {"time", &options.time},       {"since", &options.since},
      {"until", &options.until}};
  while (records::Consume(input, "--")) {
    std::string_view value = records::TakeUntil(input, '\n');
    const std::string_view flag = records::TakeUntil(value, ' ');
    if (texts.contains(flag)) *texts.at(flag) = value;
    if (flag == "let") options.let.emplace_back(value);
    if (flag == "where") options.where.emplace_back(value);
    if (flag == "columns") options.columns = Pieces(value, ',');
    if (flag == "header-line") options.header_line = TakeByte(value) % 8;
  }
  return options;
}

void AddRows(const Rows& rows, const std::vector<TextField>& fields, Records& records) {
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const auto [place, is_new] = records.try_emplace(rows[index].offset());
    Require(is_new, "a record is read once");
    for (const TextField field : fields) place->second.emplace_back(rows[index][field]);
  }
}

struct Reading {
  Records records;
  Strings accounts;  // The counts and the first rejects, or else the refusal.
  bool is_refused = false;
};

Reading Read(const MemoryFile& file, RecordOptions options, const Strings& names, Cuts cuts = {}) {
  Reading reading;
  options.on_read = [&](const RecordCounts& counts) {
    Require(counts.used == reading.records.size(), "the records that are used are counted");
    reading.accounts = counts.first_rejects;
    reading.accounts.push_back(fmt::format("{} filtered, {} blank, {} rejected", counts.filtered,
                                           counts.blank, counts.rejected));
  };
  const std::string refusal = Refusal([&] {
    RecordReader reader(file.path(), options);
    std::vector<TextField> fields = {reader.Line()};
    for (const std::string& name : names) fields.push_back(reader.Text(name));
    const FileInput<RowsFormat> input = reader.batches();
    ForEachBlock(input.files, input.format.framing(), cuts, [&](const Block& block) {
      input.format.Parse(block,
                         [&](const Rows& rows, auto) { AddRows(rows, fields, reading.records); });
    });
    input.format.Finish();
  });
  return refusal.empty() ? reading : Reading{{}, {refusal}, true};
}

bool Passes(std::string_view text, const records::Condition& condition) {
  using enum records::Relation;
  const records::Relation relation = condition.relation;
  if (condition.is_pattern()) {
    const bool matches = !text.empty() && records::Regex(condition.value).Search(text) ==
                                              records::Regex::Outcome::kMatch;
    return matches == (relation == kMatches);
  }
  if (!condition.is_ordering()) return (text == condition.value) == (relation == kEqual);
  std::weak_ordering order = text <=> condition.value;
  if (const std::optional<Decimal> wanted = Decimal::Parse(condition.value)) {
    const std::optional<Decimal> number = Decimal::Parse(text);
    if (!number) return false;
    order = *number <=> *wanted;
  }
  if (text.empty()) return false;
  return std::is_eq(order)   ? relation == kAtMost || relation == kAtLeast
         : std::is_lt(order) ? relation == kAtMost || relation == kLess
                             : relation == kAtLeast || relation == kGreater;
}

void CheckLastCondition(const MemoryFile& file, RecordOptions options, const RecordReader& reader) {
  const auto condition = records::Condition::Parse(options.where.back());
  if (reader.OrdersAsTime(condition.field) || condition.value == "-") return;
  const Reading with = Read(file, options, {condition.field});
  options.where.pop_back();
  Reading without = Read(file, options, {condition.field});
  if (with.is_refused || without.is_refused) return;
  // A value that cannot be judged is rejected, whatever the plain test makes of it.
  const bool judges_all = with.accounts.back().ends_with(" 0 rejected");
  std::erase_if(without.records, [&](const auto& record) {
    if (!judges_all && !with.records.contains(record.first)) return true;
    return options.decimal.empty() ? !Passes(record.second[1], condition)
                                   : !with.records.contains(record.first);
  });
  RequireSame(Flattened(with.records), Flattened(without.records), "--where is a plain test");
}

records::Recipe RecipeFor(const records::SyntaxPtr& syntax, const Strings& names) {
  records::Recipe recipe{.syntax = syntax, .stages = {records::CopyLines({0})}};
  for (const std::string& name : names) recipe.wanted.push_back({name, {recipe.wanted.size() + 1}});
  recipe.columns.texts = names.size() + 1;
  return recipe;
}

}  // namespace

std::string WithRuns(std::string_view input) {
  constexpr std::size_t kRunBytes = 1400, kMaxBytes = 20'000;
  std::string text(records::TakeUntil(input, kRunMark));
  while (!input.empty()) {
    text.append(text.size() < kMaxBytes ? kRunBytes : 1, static_cast<char>(TakeByte(input)));
    text += records::TakeUntil(input, kRunMark);
  }
  return text;
}

void ForEachBlock(const Files& files, const FramingPtr& framing, Cuts cuts,
                  const std::function<void(const Block&)>& visit) {
  const auto source = detail::MakeFileSource(files, framing);
  source->Plan({.split_bytes = cuts.split_bytes,
                .block_bytes = cuts.block_bytes,
                .max_record_bytes = 1 << 20,
                .in_input_order = true,
                .number_count = 1 << 30,
                .max_decoder_bytes = detail::InputSize::kUsualDecoderBytes});
  ByteBuffer scratch;
  while (const auto split = source->Next(scratch)) {
    for (Block block; split->NextBlock(block);) visit(block);
  }
}

Strings Flattened(const Records& records) {
  Strings cells;
  for (const auto& [offset, record] : records) cells.append_range(record);
  return cells;
}

void CheckReader(std::string_view input) {
  const RecordOptions options = TakeOptions(input);
  const std::string text = WithRuns(input);
  const MemoryFile file(text);
  std::optional<RecordReader> reader;
  if (!Refusal([&] { reader.emplace(file.path(), options); }).empty()) return;
  Strings names = reader->Names();
  names.resize(std::min(names.size(), kMaxFieldsRead));

  Reading whole = Read(file, options, names);
  const Reading cut = Read(file, options, names, Cuts::Fine(text.size()));
  RequireSame(cut.accounts, whole.accounts, "the accounts do not depend on the cuts");
  RequireSame(Flattened(cut.records), Flattened(whole.records), "records do not depend on cuts");
  if (whole.is_refused) return;
  if (!options.where.empty()) return CheckLastCondition(file, options, *reader);

  // A record is rejected for a bad time or --let only if that is wanted.
  if (names.empty() || !whole.accounts.back().ends_with(" 0 rejected")) return;
  const std::size_t chosen = text.size() % names.size();
  for (auto& [offset, cells] : whole.records) cells = {cells[0], cells[chosen + 1]};
  RequireSame(Flattened(Read(file, options, {names[chosen]}).records), Flattened(whole.records),
              "a field does not depend on which others are wanted");
}

TextParser::TextParser(const records::SyntaxPtr& syntax, const Strings& names)
    : columns_(names.size() + 1),
      pass_(RecipeFor(syntax, names), {}, {}),
      file_(pass_.ForFile({.name = "input", .bytes = "\n"})) {}

Records TextParser::Parse(std::string_view lines, std::uint64_t offset) {
  std::vector<TextField> fields;
  while (fields.size() < columns_) fields.push_back({fields.size()});
  // Of just this size, so that a sanitizer sees a read past either end.
  const std::vector<char> bytes(lines.begin(), lines.end());
  Records records;
  pass_.Scan({.bytes = {bytes.data(), bytes.size()},
              .file = "input",
              .offset = offset,
              .framing = file_.get()},
             [&](const Rows& rows) { AddRows(rows, fields, records); });
  return records;
}

}  // namespace spillway::fuzz
