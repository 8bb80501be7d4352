// Percentiles, distinct counts, first and last need more than a group's totals. Their keys are the
// group, a byte that numbers a series, and an item of it. Series 0 has the totals, and no item.
//
//   Percentiles  The combine table gathers the values. An item is a stretch of them (ranks.h).
//   Distinct     An item is a value. A first job finds the different ones without sorting them, so
//                that one giant group is still shared among all cores, and a second adds them up.
//   First, last  The totals hold the start of the text. An item numbers a further piece of it.
#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include <spillway/text.h>

#include "groups.h"
#include "ranks.h"
#include "records/packed_cells.h"

namespace spillway::jobs {
namespace {

// The reducer holds a stretch of each list, so their number bounds the share of a group that it
// holds. A table's first few million numbers can do with fewer, which saves cutting.
std::size_t MostInStretch(const Gathered& gathered) {
  constexpr std::size_t kFewestPerTable = 256;
  constexpr std::size_t kMostPerTable = 4096;
  constexpr std::size_t kNumbersPerStretch = 16 << 10;
  const std::size_t stretches = std::clamp<std::size_t>(
      (gathered.earlier_numbers + gathered.all_numbers) / kNumbersPerStretch, kFewestPerTable,
      kMostPerTable);
  return gathered.all_numbers / stretches + 1;
}

const Series& SeriesOf(const AggPlan& plan, char number) {
  return plan.series()[static_cast<std::uint8_t>(number) - 1];
}

// The series whose values go along with the totals, which saves a record. Zero if there is none.
char FirstPercentiles(const AggPlan& plan) {
  const auto found = std::ranges::find(plan.series(), Function::kPercentile, &Series::function);
  return static_cast<char>(found != plan.series().end() ? found - plan.series().begin() + 1 : 0);
}

class ValueMapper {
 public:
  explicit ValueMapper(const AggPlan& plan)
      : plan_(plan),
        first_percentiles_(FirstPercentiles(plan)),
        no_value_(plan.totals().empty() +
                  std::string(first_percentiles_ != 0 ? sizeof(GatheredNumber) : 0, '\0')) {}

  void operator()(const Rows& rows, BytesEmitter& emit) const {
    if (rows.size() == 0) return emit(std::string(1, '\0'), no_value_);
    thread_local ByteBuffer value_space;
    char* const values = value_space.Reserve(rows.size() * no_value_.size());
    plan_.totals().Write(rows, values, no_value_.size());
    char number = 0;
    for (const Series& series : plan_.series()) {
      ++number;
      if (series.function == Function::kPercentile) {
        EmitNumbers(rows, series, number, values, emit);
      } else if (series.function == Function::kDistinct) {
        EmitTexts(rows, series, number, emit);
      } else {
        EmitPieces(rows, series, number, values, emit);
      }
    }
    if (plan_.totals().reads_records()) EmitAll(rows, 0, values, emit);
  }

 private:
  void EmitAll(const Rows& rows, char number, const char* values, BytesEmitter& emit) const {
    const auto keys = plan_.key().OfAll(rows, [=](Row, ByteBuffer& key) { key.Append(number); });
    const std::size_t bytes = no_value_.size();
    for (std::size_t row = 0; row < rows.size(); ++row) {
      emit.Padded(keys[row], {values + row * bytes, bytes});
    }
  }

  ByteBuffer& KeyBeforeItem(Row row, char number) const {
    thread_local ByteBuffer key;
    key.Truncate(0);
    plan_.key().Append(row, key);
    key.Append(number);
    return key;
  }

  void EmitNumbers(const Rows& rows, const Series& series, char number, char* values,
                   BytesEmitter& emit) const {
    const bool has_own_records = number != first_percentiles_;
    if (thread_local ByteBuffer own; has_own_records) {
      own.Truncate(0);
      for (std::size_t row = 0; row < rows.size(); ++row) own.Append(no_value_);
      values = own.data();
    }
    const std::size_t bytes = no_value_.size();
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const Decimal value = rows[row][series.number];
      const Decimal::Ordinal ordinal = value.ordinal();
      const bool is_gathered = !value.is_null() && ordinal.second == 0;
      GatheredNumber{is_gathered, ordinal.first}.Write(values + (row + 1) * bytes -
                                                       sizeof(GatheredNumber));
      if (ordinal.second == 0) continue;
      ByteBuffer& key = KeyBeforeItem(rows[row], number);
      AppendStretch(key, ordinal);
      std::string once = no_value_;
      plan_.totals().SetCount(series.total, once.data(), 1);
      emit(key.view(), once);
    }
    if (has_own_records) EmitAll(rows, number, values, emit);
  }

  // A null stands for its group, which might otherwise have no record.
  void EmitTexts(const Rows& rows, const Series& series, char number, BytesEmitter& emit) const {
    const auto keys = plan_.key().OfAll(rows, [&](Row row, ByteBuffer& key) {
      const std::string_view text = row[series.text];
      key.Append(text.empty() ? '\0' : number);
      AppendPadded(key, text);
    });
    for (const std::string_view key : keys) emit.Padded(key, no_value_);
  }

  // The record that wins the first piece also wins each other piece that it has.
  void EmitPieces(const Rows& rows, const Series& series, char number, char* values,
                  BytesEmitter& emit) const {
    const Totals& totals = plan_.totals();
    const bool is_last = series.function == Function::kLast;
    for (std::size_t index = 0; index < rows.size(); ++index, values += no_value_.size()) {
      const Row row = rows[index];
      // A record without a time is neither first nor last, unless all are so.
      Instant time = plan_.time() ? row[*plan_.time()] : 0;
      if (time == kNoTime && !is_last) time = std::numeric_limits<Instant>::max();
      const Pick::Merit merit = Pick::MeritOf(time, row, is_last);
      std::string_view text = row[series.text];
      Pick::Take(text, merit, totals.PickIn(series.total, values));
      for (std::uint32_t piece = 0; !text.empty(); ++piece) {
        ByteBuffer& key = KeyBeforeItem(row, number);
        AppendKeyField(key, piece);
        thread_local std::string value;
        value = no_value_;
        Pick::Take(text, merit, totals.PickIn(series.total, value.data()));
        emit(key.view(), value);
      }
    }
  }

  const AggPlan& plan_;
  char first_percentiles_;
  std::string no_value_;
};

// A stretch's value is totals that count how often it occurs.
Gathering StretchGathering(const AggPlan& plan) {
  const char first_percentiles = FirstPercentiles(plan);
  if (first_percentiles == 0) return nullptr;
  return [&plan, first_percentiles](const Gathered& gathered, const EmitGathered& emit) {
    thread_local std::string key, value;
    key = gathered.key;
    value = plan.totals().empty();
    if (key.back() == 0) {
      emit(key, gathered.value);
      key.back() = first_percentiles;
    }
    const Totals::Id count = SeriesOf(plan, key.back()).total;
    const auto emit_stretch = [&](std::string_view stretch, std::int64_t times) {
      plan.totals().SetCount(count, value.data(), times);
      emit(key.erase(gathered.key.size()).append(stretch), value);
    };
    CutStretches(gathered.numbers, MostInStretch(gathered), std::ref(emit_stretch));
  };
}

// Counts each distinct value into its group's totals, and passes on the other items.
class DistinctCounter {
 public:
  explicit DistinctCounter(const AggPlan& plan) : plan_(plan) {}

  void operator()(std::string_view key, Values<std::string_view, std::string_view>& values,
                  BytesEmitter& emit) {
    const std::string_view value = *values.begin();
    if (totals_.empty() || !key.starts_with(group_)) {
      Cleanup(emit);
      group_ = key.substr(0, plan_.key().Length(key));
      totals_ = plan_.totals().empty();
    }
    const Totals& totals = plan_.totals();
    const char number = key[group_.size()];
    if (number == 0) return totals.shape()(totals_.data(), value.data());
    const Series& series = SeriesOf(plan_, number);
    if (series.function != Function::kDistinct) return emit(key, value);
    totals.SetCount(series.total, totals_.data(), totals.Count(series.total, totals_.data()) + 1);
  }

  void Cleanup(BytesEmitter& emit) {
    if (!totals_.empty()) emit(group_.append(1, '\0'), totals_);
  }

 private:
  const AggPlan& plan_;
  std::string group_;
  std::string totals_;
};

std::int64_t NearestRank(std::int64_t percent_millionths, std::int64_t count) {
  constexpr std::int64_t kWhole = 100'000'000;
  const std::int64_t rank = count / kWhole * percent_millionths +
                            (count % kWhole * percent_millionths + kWhole - 1) / kWhole;
  return std::max<std::int64_t>(rank, 1);
}

// Turns the records of a group into a finished one. Each thread reuses its own.
class GroupFinisher {
 public:
  std::string_view Finish(const AggPlan& plan, std::size_t group_bytes,
                          Values<std::string_view, std::string_view>& values) {
    const Totals& totals = plan.totals();
    finished_.Truncate(0);
    finished_.Append(totals.empty());
    results_.resize(plan.result_count());
    auto value = values.begin();
    // Visits the next records, as long as they are of this series.
    const auto read = [&](char number, const auto& visit) {
      for (; value != values.end(); ++value) {
        const std::string_view key = values.key();
        if (key[group_bytes] != number) break;
        visit(key.substr(group_bytes + 1), (*value).data());
      }
    };
    char number = 0;
    read(number,
         [&](std::string_view, const char* more) { totals.shape()(finished_.data(), more); });
    for (const Series& series : plan.series()) {
      ++number;
      if (series.function == Function::kPercentile) {
        BeginRanks(series, totals.Count(series.total, finished_.data()));
        read(number, [&](std::string_view stretch, const char* more) {
          // A key whose values were all null has no stretch.
          if (!stretch.empty()) finder_.Add(stretch, totals.Count(series.total, more));
        });
        EndRanks(series);
      } else if (series.function != Function::kDistinct) {
        const char* const best = totals.PickIn(series.total, finished_.data());
        text_ = Pick::Text(best);
        read(number, [&](std::string_view, const char* more) {
          const char* const piece = totals.PickIn(series.total, more);
          if (Pick::MeritAt(piece) == Pick::MeritAt(best)) text_ += Pick::Text(piece);
        });
        for (const auto& [percent, result] : series.results) results_[result] = text_;
      }
    }
    for (const std::string& result : results_) PackCell(finished_, result);
    return finished_.view();
  }

 private:
  void BeginRanks(const Series& series, std::int64_t count) {
    ranks_.clear();
    for (const auto& [percent, result] : series.results) {
      results_[result].clear();
      if (count != 0) ranks_.push_back(NearestRank(percent, count));
    }
    finder_.Begin(ranks_);
  }

  void EndRanks(const Series& series) {
    auto wanted = series.results.begin();
    for (const Decimal found : finder_.Finish()) {
      digits_.Truncate(0);
      found.AppendText(digits_);
      results_[wanted++->second] = digits_.view();
    }
  }

  ByteBuffer finished_, digits_;
  std::vector<std::string> results_;
  std::string text_;
  std::vector<std::int64_t> ranks_;
  RankFinder finder_;
};

}  // namespace

Groups SeriesGroups(const AggPlan& plan, RecordReader& reader) {
  const auto combined =
      Map<std::string_view, std::string_view>(ValueMapper(plan))
          .CombineBytes(plan.totals().bytes(), plan.totals().shape(), StretchGathering(plan));
  const auto group_of = [&plan](std::string_view key) {
    return key.substr(0, plan.key().Length(key));
  };
  const auto finish = [&plan, group_of](std::string_view key, auto& values, BytesEmitter& emit) {
    thread_local GroupFinisher finisher;
    const std::string_view group = group_of(key);
    emit(group, finisher.Finish(plan, group.size(), values));
  };
  if (!std::ranges::contains(plan.series(), Function::kDistinct, &Series::function)) {
    return {combined.GroupBy(group_of).Reduce(finish), BatchesFor(plan, reader)};
  }
  const auto counted = combined.InAnyOrder().Reduce(DistinctCounter(plan));
  return {Map<std::string_view, std::string_view>()
              .CombineBytes(plan.totals().bytes(), plan.totals().shape())
              .GroupBy(group_of)
              .Reduce(finish),
          OutputOf(counted, BatchesFor(plan, reader))};
}

}  // namespace spillway::jobs
