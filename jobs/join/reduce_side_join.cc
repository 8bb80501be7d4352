// One job brings the rows of each key together, the right side's first, and prints the pairs. A
// second puts those lines in the order of the left side.
#include <tuple>
#include <utility>

#include <spillway/scratch_file.h>

#include "join_plan.h"

namespace spillway::jobs {
namespace {

// A left row's file and offset.
using Position = std::pair<std::uint32_t, std::uint64_t>;
// A right row has no position.
using SideRow = std::pair<std::optional<Position>, std::string_view>;
using RowEmitter = Emitter<std::string_view, SideRow>;

// The right rows of one key, of which there may be more than fit in memory.
class Matches {
 public:
  explicit Matches(const std::string& temp_dir) : temp_dir_(temp_dir) { held_.Truncate(0); }

  bool empty() const { return held_.size() == 0; }

  void Add(std::string_view cells) {
    if (held_.size() >= kPieceBytes) {
      if (!file_) file_.emplace(temp_dir_);
      file_->Append(held_.view());
      piece_bytes_.push_back(held_.size());
      held_.Truncate(0);
    }
    PackCell(held_, cells);
  }

  template <class Visit>
  void ForEach(Visit visit) {
    const auto visit_all = [&](std::string_view rows) {
      while (!rows.empty()) visit(TakeCell(rows));
    };
    std::uint64_t offset = 0;
    for (const std::size_t bytes : piece_bytes_) {
      piece_.resize(bytes);
      file_->Read(std::exchange(offset, offset + bytes), piece_);
      visit_all(piece_);
    }
    visit_all(held_.view());
  }

 private:
  static constexpr std::size_t kPieceBytes = 256 << 10;
  static inline thread_local ByteBuffer held_;

  const std::string& temp_dir_;
  std::optional<ScratchFile> file_;
  std::vector<std::size_t> piece_bytes_;
  std::string piece_;
};

auto RowMapper(const JoinPlan::Side& side, bool is_left, bool keeps_nulls) {
  return [&side, is_left, keeps_nulls](const Rows& rows, RowEmitter& emit) {
    ByteBuffer key, cells;
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const Row row = rows[index];
      const bool has_null = side.key->HasNull(row);
      if (has_null && !keeps_nulls) continue;
      const Position position(row.file_number(), row.offset());
      // A row that cannot match gets a key of its own.
      key.Truncate(0);
      key.Append(has_null ? '0' : '1');
      has_null ? AppendKeyField(key, position) : side.key->Append(row, key);
      cells.Truncate(0);
      for (const TextField cell : side.cells) PackCell(cells, row[cell]);
      emit(key.view(), {is_left ? std::optional(position) : std::nullopt, cells.view()});
    }
  };
}

}  // namespace

Stats ReduceSideJoin(RecordCommand& command, JoinPlan& plan) {
  const std::string& temp_dir = command.options().temp_dir;
  const JoinKind kind = plan.kind();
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
  const auto job =
      Map<std::string_view, SideRow>(RowMapper(plan.left(), true, kind != JoinKind::kInner))
          .Reduce<Position, std::string_view>(pair_up)
          .Then(Map<Position, std::string_view>());
  return command.Run(
      job,
      Inputs(WithMapper(plan.right().reader.batches(), RowMapper(plan.right(), false, false)),
             plan.left().reader.batches()),
      plan.format());
}

}  // namespace spillway::jobs
