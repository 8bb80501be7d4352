// One job brings the rows of each key together, the right side's first, and prints the pairs. A
// second puts those lines in the order of the left side.
#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <spillway/scratch_file.h>

#include "join_plan.h"
#include "records/hot_keys.h"
#include "records/packed_cells.h"

namespace spillway::jobs {
namespace {

// A left row's file and offset.
using Position = std::pair<std::uint32_t, std::uint64_t>;
// A right row has no position.
using SideRow = std::pair<std::optional<Position>, std::string_view>;
using RowEmitter = Emitter<std::string_view, SideRow>;

// A key's first byte is its share. The left rows of a hot key are dealt out among all shares, each
// of which gets its right rows, so that many cores pair them.
constexpr char kNullShare = 0;
constexpr char kFirstShare = 1;
constexpr std::size_t kShares = 64;
constexpr std::size_t kDealtBytes = 4096;
constexpr std::size_t kMostHotKeys = 16;

// Those that are common at the left side's start. The copies of their right rows are fewer than
// the lines that those make.
std::vector<std::string> HotKeys(JoinPlan::Side& left) {
  std::map<std::string, std::size_t> counts;
  ByteBuffer scratch;
  const RecordCounts seen =
      left.reader.Preview([&](Row row) { ++counts[std::string(left.key->Of(row, scratch))]; });
  std::vector<std::string> keys;
  for (const auto& [key, count] : counts) {
    if (count >= std::max<std::size_t>(kShares, seen.used / kMostHotKeys)) keys.push_back(key);
  }
  return keys;
}

// The right rows of one key, of which there may be more than fit in memory.
class Matches {
 public:
  explicit Matches(const std::string& temp_dir) : temp_dir_(temp_dir) { held_.Truncate(0); }

  bool empty() const { return held_.size() == 0; }

  void Add(std::string_view cells) {
    if (held_.size() >= kPieceBytes) {
      if (!file_) file_.emplace(temp_dir_);
      pieces_.push_back(file_->Keep(held_.view()));
      held_.Truncate(0);
    }
    PackCell(held_, cells);
  }

  template <class Visit>
  void ForEach(Visit visit) {
    const auto visit_all = [&](std::string_view rows) {
      while (!rows.empty()) visit(TakeCell(rows));
    };
    for (const ScratchFile::Piece& piece : pieces_) {
      file_->Fetch(piece, piece_);
      visit_all(piece_);
    }
    visit_all(held_.view());
  }

 private:
  static constexpr std::size_t kPieceBytes = 256 << 10;
  static inline thread_local ByteBuffer held_;

  const std::string& temp_dir_;
  std::optional<ScratchFile> file_;
  std::vector<ScratchFile::Piece> pieces_;
  std::string piece_;
};

auto RowMapper(const JoinPlan::Side& side, bool is_left, bool keeps_nulls,
               const std::vector<std::string>& hot_keys) {
  return [&side, &hot_keys, is_left, keeps_nulls](const Rows& rows, RowEmitter& emit) {
    ByteBuffer key, cells;
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const Row row = rows[index];
      const bool has_null = side.key->HasNull(row);
      if (has_null && !keeps_nulls) continue;
      const Position position(row.file_number(), row.offset());
      // A row that cannot match gets a key of its own.
      key.Truncate(0);
      key.Append(has_null ? kNullShare : kFirstShare);
      has_null ? AppendKeyField(key, position) : side.key->Append(row, key);
      cells.Truncate(0);
      for (const TextField cell : side.cells) PackCell(cells, row[cell]);
      const bool is_hot = !has_null && std::ranges::contains(hot_keys, key.view().substr(1));
      if (is_left) {
        if (is_hot)
          *key.data() = static_cast<char>(kFirstShare + row.offset() / kDealtBytes % kShares);
        emit(key.view(), {position, cells.view()});
        continue;
      }
      for (std::size_t share = 0; share < (is_hot ? kShares : 1); ++share, ++*key.data()) {
        emit(key.view(), {std::nullopt, cells.view()});
      }
    }
  };
}

}  // namespace

Stats ReduceSideJoin(RecordCommand& command, JoinPlan& plan) {
  const std::string& temp_dir = command.options().temp_dir;
  const JoinKind kind = plan.kind();
  const auto hot_keys = kind != JoinKind::kAnti ? HotKeys(plan.left()) : std::vector<std::string>();
  const auto pair_up = [&](std::string_view, auto& rows,
                           Emitter<Position, std::string_view>& emit) {
    thread_local std::vector<std::string_view> cells;
    thread_local ByteBuffer line;
    Matches matches(temp_dir);
    for (auto [position, packed] : rows) {
      if (!position) {
        if (kind != JoinKind::kAnti || matches.empty()) matches.Add(packed);
        continue;
      }
      for (cells.clear(); !packed.empty();) cells.push_back(TakeCell(packed));
      if (matches.empty() && kind != JoinKind::kInner)
        emit(*position, plan.Line(cells, std::nullopt, line));
      if (kind == JoinKind::kAnti) continue;
      matches.ForEach(
          [&, at = *position](std::string_view right) { emit(at, plan.Line(cells, right, line)); });
    }
  };
  const auto job = Map<std::string_view, SideRow>(
                       RowMapper(plan.left(), true, kind != JoinKind::kInner, hot_keys))
                       .Reduce<Position, std::string_view>(pair_up)
                       .Then(Map<Position, std::string_view>());
  Stats stats = command.Run(job,
                            Inputs(WithMapper(plan.right().reader.batches(),
                                              RowMapper(plan.right(), false, false, hot_keys)),
                                   plan.left().reader.batches()),
                            plan.format());
  return WithReadableHotKeys(std::move(stats), *plan.left().key, {.bytes_before = 1});
}

}  // namespace spillway::jobs
