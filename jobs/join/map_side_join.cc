// The right side is held in memory, and the left streams past it. If the left is much the smaller,
// its keys are loaded first, so that only right rows with a match need to fit.
#include <algorithm>
#include <array>
#include <memory>

#include "join_plan.h"
#include "records/row_table.h"

namespace spillway::jobs {
namespace {

using Entry = RowTable::Entry;

constexpr std::uint64_t kMuchSmallerRatio = 8;

std::unique_ptr<RowTable> TryLoad(RecordCommand& command, JoinPlan::Side& side,
                                  const RowTable* among) {
  auto table = std::make_unique<RowTable>();
  Options options = command.options();
  const std::uint64_t spare_bytes = command.spare_bytes();
  const std::uint64_t used_bytes = among != nullptr ? among->bytes() : 0;
  if (!table->Load({side.reader, *side.key, side.cells, among}, options,
                   spare_bytes - used_bytes)) {
    table.reset();
  }
  return table;
}

std::unique_ptr<RowTable> TryLoadRight(RecordCommand& command, JoinPlan& plan) {
  const FilesSummary right = Summarize(plan.right().reader.files());
  // If it turns out not to fit, it has to be read again.
  if (!right.can_reread) return nullptr;
  const FilesSummary left = Summarize(plan.left().reader.files());
  std::unique_ptr<RowTable> left_keys;
  if (left.can_reread && left.bytes < right.bytes / kMuchSmallerRatio &&
      command.flags().lookups.empty()) {
    JoinPlan::Side keys = plan.LeftKeys();
    left_keys = TryLoad(command, keys, nullptr);
  }
  return TryLoad(command, plan.right(), left_keys.get());
}

}  // namespace

std::optional<Stats> TryMapSideJoin(RecordCommand& command, JoinPlan& plan) {
  const std::unique_ptr<RowTable> table = TryLoadRight(command, plan);
  if (!table) return std::nullopt;
  command.SetAside(table->bytes());

  JoinPlan::Side& left = plan.left();
  const auto map = [&](const Rows& rows, Emitter<Nothing, std::string_view>& emit) {
    std::array<const Entry*, RowColumns::kMaxRows> found;
    table->Find(rows, *left.key, found);
    std::vector<std::string_view> cells(left.cells.size());
    std::vector<const Entry*> matches;
    ByteBuffer line;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const bool is_printed =
          found[row] != nullptr ? plan.kind() != JoinKind::kAnti : plan.kind() != JoinKind::kInner;
      if (!is_printed) continue;
      std::ranges::transform(left.cells, cells.begin(),
                             [&](TextField cell) { return rows[row][cell]; });
      matches.clear();
      for (const Entry* entry = found[row]; entry != nullptr; entry = entry->next)
        matches.push_back(entry);
      if (matches.size() > 1) std::ranges::sort(matches, {}, &Entry::position);
      if (matches.empty()) emit({}, plan.Line(cells, std::nullopt, line));
      for (const Entry* entry : matches) emit({}, plan.Line(cells, entry->cells(), line));
    }
  };
  return command.Run(Map<Nothing, std::string_view>(map).MapOnly(), left.reader.batches(),
                     plan.format());
}

}  // namespace spillway::jobs
