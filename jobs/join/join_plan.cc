#include "join_plan.h"

#include <algorithm>
#include <utility>

#include "records/packed_cells.h"

namespace spillway::jobs {
namespace {

constexpr std::string_view kRightPrefix = "right.";

Files OneInput(const Files& both, std::size_t index) {
  Files files = both;
  files.paths = {both.paths[index]};
  return files;
}

}  // namespace

JoinPlan::JoinPlan(RecordCommand& command, const JoinFlags& flags) : kind_(flags.kind) {
  for (const std::string& pair : flags.on) {
    left_keys_.push_back(pair.substr(0, pair.find('=')));
    right_keys_.push_back(pair.substr(pair.find('=') + 1));
  }
  Open(command, flags);
  left_->key.emplace(left_->reader, left_keys_, GroupKey::Form::kText);
  right_->key.emplace(right_->reader, right_keys_, GroupKey::Form::kText);

  std::vector<OutputColumn> columns;
  for (const std::string& name : flags.select.empty() ? DefaultColumns(command) : flags.select) {
    const std::optional<std::string> right_name = RightName(name);
    if (right_name && kind_ == JoinKind::kAnti) ThrowUsage("an anti join has no field " + name);
    Side& side = right_name ? *right_ : *left_;
    side.cells.push_back(side.reader.Text(right_name.value_or(name)));
    is_from_right_.push_back(right_name.has_value());
    columns.push_back({name});
  }
  writer_.emplace(command.WriteRows(columns));
}

void JoinPlan::Open(RecordCommand& command, const JoinFlags& flags) {
  const Files& input = command.input();
  if (input.paths.size() != 2) {
    ThrowUsage("join takes two inputs, LEFT and RIGHT; either may be a directory or a quoted glob");
  }
  if (input.paths[0] == "-" && input.paths[1] == "-")
    ThrowUsage("only one side can be standard input");
  if (flags.on.empty()) ThrowUsage("say which fields to join on, with --on FIELD[=FIELD]");

  left_options_ = command.MainOptions();
  RecordOptions right_options = command.SideOptions();
  right_options.format = flags.right_format;
  if (flags.right_format.empty()) {
    right_options.format = left_options_.format;
    right_options.delimiter = left_options_.delimiter;
    right_options.columns = left_options_.columns;
    right_options.header_line = left_options_.header_line;
    right_options.record_start = left_options_.record_start;
  }
  // Each side is opened once to learn its names, and again with the conditions that name them.
  const std::vector<std::string> conditions = std::exchange(left_options_.where, {});
  left_.emplace(Side{RecordReader(OneInput(input, 0), left_options_)});
  right_.emplace(Side{RecordReader(OneInput(input, 1), right_options)});
  if (conditions.empty()) return;
  for (const std::string& condition : conditions) {
    const std::string_view field = ConditionField(condition);
    const std::optional<std::string> right_name = RightName(field);
    const std::string_view test =
        std::string_view(condition).substr(field.end() - condition.data());
    (right_name ? right_options : left_options_)
        .where.push_back(right_name.value_or(std::string(field)).append(test));
  }
  left_.emplace(Side{RecordReader(Files(left_->reader.files()), left_options_)});
  right_.emplace(Side{RecordReader(Files(right_->reader.files()), right_options)});
}

// A name that both sides have is the left's, unless it is written right.NAME.
std::optional<std::string> JoinPlan::RightName(std::string_view name) const {
  if (left_->reader.Has(name)) return std::nullopt;
  if (right_->reader.Has(name)) return std::string(name);
  if (name.starts_with(kRightPrefix)) return std::string(name.substr(kRightPrefix.size()));
  return std::nullopt;
}

std::vector<std::string> JoinPlan::DefaultColumns(RecordCommand& command) {
  std::vector<std::string> names = command.AllNames(left_->reader);
  if (kind_ == JoinKind::kAnti) return names;
  RecordReader& right = right_->reader;
  std::vector<std::size_t> key_columns;
  key_columns.reserve(right_keys_.size());
  for (const std::string& key : right_keys_) key_columns.push_back(right.Text(key).column);
  for (const std::string& name : command.AllNames(right)) {
    if (std::ranges::contains(key_columns, right.Text(name).column)) continue;
    names.push_back(left_->reader.Has(name) ? std::string(kRightPrefix) + name : name);
  }
  return names;
}

JoinPlan::Side JoinPlan::LeftKeys() const {
  RecordOptions options = left_options_;
  options.where = {};
  options.since = options.until = {};
  options.rejects = nullptr;
  options.on_read = [](const RecordCounts&) {};
  Side side{RecordReader(left_->reader.files(), std::move(options))};
  side.key.emplace(side.reader, left_keys_, GroupKey::Form::kText);
  return side;
}

std::string_view JoinPlan::Line(std::span<const std::string_view> left,
                                std::optional<std::string_view> right, ByteBuffer& scratch) const {
  scratch.Truncate(0);
  OpenRow cells(*writer_, scratch);
  auto next_left = left.begin();
  for (const bool is_from_right : is_from_right_) {
    cells.Add(!is_from_right ? *next_left++ : right ? TakeCell(*right) : std::string_view());
  }
  cells.Close();
  return scratch.view();
}

}  // namespace spillway::jobs
