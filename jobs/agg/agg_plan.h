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
#include "records/row_writer.h"
#include "totals.h"

namespace spillway::jobs {

enum class Function : std::uint8_t {
  kCount,
  kSum,
  kMin,
  kMax,
  kMean,
  // These need more than totals.
  kPercentile,
  kDistinct,
  kFirst,
  kLast,
};

struct Aggregate {
  Function function = Function::kCount;
  std::string field = {};
  std::int64_t percent_millionths = 0;

  std::string function_name() const;
  std::string column_name() const;
};

// A field of which an aggregate needs more than a number.
struct Series {
  Function function;
  std::string field;
  TextField text = {};
  NumberField number = {};
  Totals::Id total = {};  // The count of the values or of the distinct ones, or the pick.
  // Each wanted percentile in millionths, or one zero, and which of a group's results it is.
  std::vector<std::pair<std::int64_t, std::size_t>> results = {};
};

// What `agg` works out. A finished group is a key, and a value made of its totals and then a packed
// cell for each result of a series.
class AggPlan {
 public:
  static constexpr std::size_t kMaxAggregates = 200;

  AggPlan(RecordReader& reader, std::span<const std::string> by,
          std::span<const Aggregate> aggregates);

  const GroupKey& key() const { return key_; }
  const Totals& totals() const { return totals_; }
  std::span<const Series> series() const { return series_; }
  std::size_t result_count() const { return result_count_; }
  // What first and last go by.
  std::optional<TimeField> time() const { return time_; }

  std::vector<OutputColumn> columns() const;
  // Throws Error(kUsage) unless the name is a column's, or a field or function that only one has.
  std::size_t FindColumn(std::string_view name) const;

  void AddCells(KeyFields& key, std::string_view value, OpenRow& cells) const;
  // Appends bytes that sort as the column does. Null is the least.
  void AppendRank(std::size_t index, bool descending, std::string_view key, std::string_view value,
                  ByteBuffer& to) const;

 private:
  struct Column {
    Aggregate aggregate;
    Totals::Id total = {};
    Totals::Id divisor = {};
    std::size_t result = 0;
    bool is_time = false;

    bool is_text() const { return aggregate.function >= Function::kFirst; }
    bool is_result() const { return is_text() || aggregate.function == Function::kPercentile; }
  };

  Column Plan(RecordReader& reader, const Aggregate& aggregate);
  Series& SeriesFor(RecordReader& reader, const Aggregate& aggregate);
  std::string_view Result(const Column& column, std::string_view value) const;
  Decimal Number(const Column& column, std::string_view value) const;

  GroupKey key_;
  TimeZone zone_;
  Totals totals_;
  std::vector<Series> series_;
  std::size_t result_count_ = 0;
  std::optional<TimeField> time_;
  std::vector<Column> columns_;
};

}  // namespace spillway::jobs
