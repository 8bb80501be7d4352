#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/records.h>

#include "records/group_key.h"
#include "records/record_command.h"

namespace spillway::jobs {

enum class JoinKind : std::uint8_t { kInner, kLeft, kAnti };

struct JoinFlags {
  std::vector<std::string> on;
  JoinKind kind = JoinKind::kInner;
  std::vector<std::string> select;
  std::string right_format;
};

// The two sides of a join, and how a pair of their rows is printed. However it is run, the output
// is in the order of the left side, and each left row's matches are in the order of the right.
class JoinPlan {
 public:
  struct Side {
    RecordReader reader;
    std::optional<GroupKey> key = {};
    std::vector<TextField> cells = {};  // Those that are printed.
  };

  JoinPlan(RecordCommand& command, const JoinFlags& flags);

  JoinKind kind() const { return kind_; }
  Side& left() { return *left_; }
  Side& right() { return *right_; }
  // The left side's keys alone, from a reader that neither filters nor reports.
  Side LeftKeys() const;

  LinesFormat format() const { return {writer_->header()}; }
  // `right` is packed cells, or nothing for a row without a match. The view is of `scratch`.
  std::string_view Line(std::span<const std::string_view> left,
                        std::optional<std::string_view> right, ByteBuffer& scratch) const;

 private:
  void Open(RecordCommand& command, const JoinFlags& flags);
  std::optional<std::string> RightName(std::string_view name) const;
  std::vector<std::string> DefaultColumns(RecordCommand& command);

  JoinKind kind_;
  std::vector<std::string> left_keys_, right_keys_;
  RecordOptions left_options_;
  std::optional<Side> left_, right_;
  std::vector<bool> is_from_right_;  // For each column.
  std::optional<RowWriter> writer_;
};

// Returns nothing, having written and reported nothing, unless a side fits in memory.
std::optional<Stats> TryMapSideJoin(RecordCommand& command, JoinPlan& plan);
Stats ReduceSideJoin(RecordCommand& command, JoinPlan& plan);

}  // namespace spillway::jobs
