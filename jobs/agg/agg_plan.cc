#include "agg_plan.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <spillway/text.h>

#include "records/packed_cells.h"
#include "records/record_flags.h"

namespace spillway::jobs {
namespace {

bool NeedsSeries(const Aggregate& aggregate) { return aggregate.function >= Function::kPercentile; }

}  // namespace

std::string Aggregate::function_name() const {
  constexpr std::array kNames = {"count", "sum",      "min",   "max", "mean",
                                 "p",     "distinct", "first", "last"};
  const std::string name = kNames[static_cast<std::size_t>(function)];
  return function == Function::kPercentile ? name + ToText(Decimal(percent_millionths, 6)) : name;
}

std::string Aggregate::column_name() const {
  return field.empty() ? function_name() : function_name() + '_' + field;
}

AggPlan::AggPlan(RecordReader& reader, std::span<const std::string> by,
                 std::span<const Aggregate> aggregates)
    : key_(reader, by,
           std::ranges::any_of(aggregates, NeedsSeries) ? GroupKey::Form::kClosed
                                                        : GroupKey::Form::kOpen),
      zone_(reader.zone()) {
  if (aggregates.size() > kMaxAggregates) {
    ThrowUsage(fmt::format("there may be at most {} aggregates", kMaxAggregates));
  }
  for (const Aggregate& aggregate : aggregates) columns_.push_back(Plan(reader, aggregate));
  for (Series& series : series_) std::ranges::sort(series.results);
  if (totals_.bytes() == 0) totals_.Add(Totals::Kind::kCount, Totals::NoRecord());
}

AggPlan::Column AggPlan::Plan(RecordReader& reader, const Aggregate& aggregate) {
  using Kind = Totals::Kind;
  Column column{aggregate};
  const std::string& field = aggregate.field;
  if (NeedsSeries(aggregate)) {
    Series& series = SeriesFor(reader, aggregate);
    column.total = series.total;
    if (column.is_result()) {
      series.results.emplace_back(aggregate.percent_millionths, column.result = result_count_++);
    }
  } else if (aggregate.function == Function::kCount) {
    column.total = totals_.Add(Kind::kCount, Totals::EachRecord());
  } else if (aggregate.function == Function::kMin || aggregate.function == Function::kMax) {
    column.is_time = reader.IsTime(field);
    column.total =
        totals_.Add(aggregate.function == Function::kMin ? Kind::kMin : Kind::kMax,
                    column.is_time ? Totals::Source(reader.Time(field)) : reader.Number(field));
  } else {
    column.total = totals_.Add(Kind::kSum, reader.Number(field));
    if (aggregate.function == Function::kMean) {
      column.divisor = totals_.Add(Kind::kCount, reader.Number(field));
    }
  }
  return column;
}

Series& AggPlan::SeriesFor(RecordReader& reader, const Aggregate& aggregate) {
  for (Series& series : series_) {
    if (series.function == aggregate.function && series.field == aggregate.field) return series;
  }
  Series& series = series_.emplace_back(Series{aggregate.function, aggregate.field});
  if (aggregate.function == Function::kPercentile) {
    series.number = reader.Number(aggregate.field);
    series.total = totals_.Add(Totals::Kind::kCount, series.number);
    return series;
  }
  series.text = reader.Text(aggregate.field);
  if (aggregate.function == Function::kDistinct) {
    series.total = totals_.Add(Totals::Kind::kCount, Totals::NoRecord());
  } else {
    series.total = totals_.Add(Totals::Kind::kPick, Totals::EachRecord());
    if (reader.has_time()) time_ = reader.Time();
  }
  return series;
}

std::vector<OutputColumn> AggPlan::columns() const {
  std::vector<OutputColumn> columns = key_.columns();
  for (const Column& column : columns_) {
    columns.push_back({column.aggregate.column_name(), !column.is_text() && !column.is_time});
  }
  return columns;
}

std::size_t AggPlan::FindColumn(std::string_view name) const {
  std::vector<std::string> names;
  for (const OutputColumn& column : columns()) names.push_back(column.name);
  const auto exact = std::ranges::find(names, name);
  if (exact != names.end()) return static_cast<std::size_t>(exact - names.begin());

  std::vector<std::size_t> alike;
  for (std::size_t index = 0; index < key_.size(); ++index) {
    if (name.starts_with(names[index] + '/')) alike.push_back(index);
  }
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const Aggregate& aggregate = columns_[index].aggregate;
    if (name == aggregate.field || name == aggregate.function_name() ||
        name == fmt::format("{}({})", aggregate.function_name(), aggregate.field)) {
      alike.push_back(key_.size() + index);
    }
  }
  if (alike.size() != 1) {
    ThrowUsage(fmt::format("\"{}\" is not one of the columns: {}", name, fmt::join(names, ", ")));
  }
  return alike.front();
}

std::string_view AggPlan::Result(const Column& column, std::string_view value) const {
  value.remove_prefix(totals_.bytes());
  for (std::size_t skipped = 0; skipped < column.result; ++skipped) TakeCell(value);
  return TakeCell(value);
}

inline Decimal AggPlan::Number(const Column& column, std::string_view value) const {
  const Decimal total = totals_.Number(column.total, value.data());
  if (column.aggregate.function != Function::kMean) return total;
  return total.DividedBy(static_cast<std::uint64_t>(totals_.Count(column.divisor, value.data())));
}

void AggPlan::AddCells(KeyFields& key, std::string_view value, OpenRow& cells) const {
  key_.AddCells(key, cells);
  for (const Column& column : columns_) {
    if (column.is_result()) {
      cells.Add(Result(column, value));
    } else if (column.is_time) {
      cells.Add(Number(column, value).Scaled(0).value_or(kNoTime), zone_);
    } else {
      cells.Add(Number(column, value));
    }
  }
}

void AggPlan::AppendRank(std::size_t index, bool descending, std::string_view key,
                         std::string_view value, ByteBuffer& to) const {
  if (index < key_.size()) return key_.CopyField(key, index, descending, to);
  const Column& column = columns_[index - key_.size()];
  if (column.is_text()) return AppendKeyField(to, Result(column, value), descending);
  const Decimal number = column.is_result()
                             ? Decimal::Parse(Result(column, value)).value_or(Decimal())
                             : Number(column, value);
  number.AppendKey(to, descending);
}

}  // namespace spillway::jobs
