// Percentiles, distinct counts, first and last take two jobs, so that one giant group is still
// shared among all cores.
//
// The first puts each value in the key, after the group and a byte that numbers its series, and
// counts repeats. Series 0 has the group's plain totals. The second job's mappers each sum up a
// sorted piece of that, which leaves its reducer little to do.
#include <limits>
#include <vector>

#include <spillway/text.h>

#include "groups.h"

namespace spillway::jobs {
namespace {

// A stretch is a number of values, and then each value's key and count. A reducer opens only those
// that hold a wanted rank.
constexpr std::size_t kStretchBytes = 4096;
// A record's time, file and offset.
using Place = std::tuple<Instant, std::uint32_t, std::uint64_t>;

class ValueMapper {
 public:
  explicit ValueMapper(const AggPlan& plan) : plan_(plan) {
    for (const Series& series : plan.series()) {
      std::string& totals = one_value_.emplace_back(plan.totals().empty());
      if (series.function == Function::kPercentile)
        plan.totals().SetCount(series.count, totals.data(), 1);
    }
  }

  void operator()(const Rows& rows, BytesEmitter& emit) const {
    const Totals& totals = plan_.totals();
    if (rows.size() == 0) return emit(std::string(1, '\0'), totals.empty());
    thread_local ByteBuffer values, scratch;
    ByteBuffer& key = scratch;
    char* value = values.Reserve(rows.size() * totals.bytes());
    totals.Write(rows, value);
    for (std::size_t index = 0; index < rows.size(); ++index, value += totals.bytes()) {
      const Row row = rows[index];
      key.Truncate(0);
      plan_.key().Append(row, key);
      const std::size_t group_bytes = key.size();
      bool has_emitted = false;
      for (std::size_t series = 0; series < one_value_.size();
           ++series, key.Truncate(group_bytes)) {
        key.Append(static_cast<char>(series + 1));
        if (!AppendValue(plan_.series()[series], row, key)) continue;
        emit(key.view(), one_value_[series]);
        has_emitted = true;
      }
      if (has_emitted && !totals.reads_records()) continue;
      key.Append('\0');
      emit(key.view(), {value, totals.bytes()});
    }
  }

 private:
  // Returns false if the series skips the record.
  bool AppendValue(const Series& series, Row row, ByteBuffer& key) const {
    if (series.function == Function::kPercentile) {
      row[series.number].AppendKey(key);
      return !row[series.number].is_null();
    }
    if (series.function != Function::kDistinct) {
      // A record without a time is neither first nor last, unless all are so.
      const bool is_last = series.function == Function::kLast;
      Instant time = plan_.time() ? row[*plan_.time()] : 0;
      if (time == kNoTime && !is_last) time = std::numeric_limits<Instant>::max();
      AppendKeyField(key, Place(time, row.file_number(), row.offset()), is_last);
    }
    key.Append(row[series.text]);
    return series.function != Function::kDistinct || !row[series.text].empty();
  }

  const AggPlan& plan_;
  std::vector<std::string> one_value_;  // The totals of one value of each series.
};

// Emits a group's totals under series 0, and under each other series its stretches or its best.
class PieceMapper {
 public:
  explicit PieceMapper(const AggPlan& plan) : plan_(plan), fold_(plan.totals().shape()) {}

  void operator()(const KeyAndValue& record, BytesEmitter& emit) {
    auto [key, value] = record;
    if (totals_.empty() || !key.starts_with(std::string_view(key_).substr(0, key_.size() - 1))) {
      Cleanup(emit);
      key_.assign(key.substr(0, plan_.key().Length(key))).push_back('\0');
      totals_ = plan_.totals().empty();
    }
    const char number = key[key_.size() - 1];
    const bool begins_series = number != key_.back();
    if (begins_series || stretch_.size() >= kStretchBytes) EndStretch(emit);
    key_.back() = number;
    key.remove_prefix(key_.size());
    fold_(totals_.data(), value.data());
    if (number != 0)
      Add(plan_.series()[static_cast<std::uint8_t>(number) - 1], key, value, begins_series, emit);
  }

  void Cleanup(BytesEmitter& emit) {
    if (totals_.empty()) return;
    EndStretch(emit);
    key_.back() = '\0';
    emit(key_, totals_);
  }

 private:
  void Add(const Series& series, std::string_view item, std::string_view value, bool is_first,
           BytesEmitter& emit) {
    const Totals& totals = plan_.totals();
    if (series.function == Function::kDistinct) {
      totals.SetCount(series.count, totals_.data(), totals.Count(series.count, totals_.data()) + 1);
    } else if (series.function == Function::kPercentile) {
      const std::int64_t count = totals.Count(series.count, value.data());
      if (stretch_.empty()) stretch_.resize(sizeof count);
      TotalsShape::Set(stretch_.data(), TotalsShape::Get<std::int64_t>(stretch_.data()) + count);
      stretch_.append(item).append(reinterpret_cast<const char*>(&count), sizeof count);
    } else if (is_first) {
      KeyFields fields(item);
      fields.Take<Place>();
      emit(key_, fields.rest());
    }
  }

  void EndStretch(BytesEmitter& emit) {
    if (!stretch_.empty()) emit(key_, stretch_);
    stretch_.clear();
  }

  const AggPlan& plan_;
  TotalsShape fold_;
  std::string key_;  // The group, and the number of the series.
  std::string totals_;
  std::string stretch_;
};

std::int64_t TakeCount(std::string_view& stretch) {
  const auto count = TotalsShape::Get<std::int64_t>(stretch.data());
  stretch.remove_prefix(sizeof count);
  return count;
}

// `rank` counts from 1.
Decimal ValueAt(std::string_view stretch, std::int64_t rank) {
  for (;;) {
    const Decimal value = Decimal::TakeKey(stretch);
    if ((rank -= TakeCount(stretch)) <= 0) return value;
  }
}

std::int64_t NearestRank(std::int64_t percent_millionths, std::int64_t count) {
  constexpr std::int64_t kWhole = 100'000'000;
  const std::int64_t rank = count / kWhole * percent_millionths +
                            (count % kWhole * percent_millionths + kWhole - 1) / kWhole;
  return std::max<std::int64_t>(rank, 1);
}

std::string_view GroupOf(std::string_view key) { return key.substr(0, key.size() - 1); }

void FinishGroup(const AggPlan& plan, std::string_view key,
                 Values<std::string_view, std::string_view>& values, BytesEmitter& emit) {
  thread_local ByteBuffer finished;
  thread_local std::vector<std::string> results;
  finished.Truncate(0);
  finished.Append(plan.totals().empty());
  results.assign(plan.result_count(), {});

  std::size_t number = 0;
  std::size_t found = 0;    // Of the current series' results.
  std::int64_t passed = 0;  // Of its values.
  for (std::string_view value : values) {
    const std::size_t next_number = static_cast<std::uint8_t>(values.key().back());
    if (std::exchange(number, next_number) != next_number) passed = found = 0;
    if (number == 0) {
      plan.totals().shape()(finished.data(), value.data());
      continue;
    }
    const Series& series = plan.series()[number - 1];
    const bool is_percentile = series.function == Function::kPercentile;
    const std::int64_t before =
        std::exchange(passed, passed + (is_percentile ? TakeCount(value) : 0));
    for (; found < series.results.size(); ++found) {
      const auto [percent, result] = series.results[found];
      if (!is_percentile) {
        results[result] = value;
        continue;
      }
      const std::int64_t rank =
          NearestRank(percent, plan.totals().Count(series.count, finished.data()));
      if (rank > passed) break;
      results[result] = ToText(ValueAt(value, rank - before));
    }
  }
  for (const std::string& result : results) PackCell(finished, result);
  emit(GroupOf(key), finished.view());
}

}  // namespace

Groups SeriesGroups(const AggPlan& plan, RecordReader& reader) {
  const auto count_values = Map<std::string_view, std::string_view>(ValueMapper(plan))
                                .CombineBytes(plan.totals().bytes(), plan.totals().shape())
                                .PartitionBy(OnePartition());
  const auto finish = [&plan](std::string_view key, auto& values, BytesEmitter& emit) {
    FinishGroup(plan, key, values, emit);
  };
  return {Map<std::string_view, std::string_view>(PieceMapper(plan))
              .GroupBy([](std::string_view key) { return GroupOf(key); })
              .Reduce(finish),
          OutputOf(count_values, BatchesFor(plan, reader))};
}

}  // namespace spillway::jobs
