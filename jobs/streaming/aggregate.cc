// A key is the whole of Type:id, and an item. Sums and extremes of whole numbers have no item, and
// combine into one value. For the others the item is the value, which is counted: so distinct
// values need no memory, and doubles are always added in the same order.
#include "aggregate.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>

#include <fmt/core.h>

#include "java_classes.h"
#include "steps.h"

namespace spillway::jobs::streaming {
namespace {

enum class Aggregator : std::uint8_t {
  kLongSum,
  kLongMax,
  kLongMin,
  kDoubleSum,
  kStringMax,
  kStringMin,
  kUniqueCount,
  kHistogram
};
constexpr auto kAggregatorNames = std::to_array<std::string_view>(
    {"LongValueSum", "LongValueMax", "LongValueMin", "DoubleValueSum", "StringValueMax",
     "StringValueMin", "UniqValueCount", "ValueHistogram"});

using ItemKey = std::pair<std::string_view, std::string_view>;

struct Tally {
  Aggregator aggregator = Aggregator::kLongSum;
  std::int64_t number = 0;
  std::int64_t overflows = 0;  // Upwards less downwards. A sum may come back into range.
  SPILLWAY_FIELDS(aggregator, number, overflows)
};

void AddTally(Tally& total, const Tally& more) {
  if (total.aggregator == Aggregator::kLongMax) {
    total.number = std::max(total.number, more.number);
  } else if (total.aggregator == Aggregator::kLongMin) {
    total.number = std::min(total.number, more.number);
  } else {
    total.overflows += more.overflows;
    if (__builtin_add_overflow(total.number, more.number, &total.number))
      total.overflows += more.number < 0 ? -1 : 1;
  }
}

template <class Number>
Number NumberIn(std::string_view text, std::string_view key) {
  std::string_view digits = text.substr(std::min(text.find_first_not_of(' '), text.size()));
  digits =
      digits.substr(0, digits.find_last_not_of(' ') + 1).substr(digits.starts_with('+') ? 1 : 0);
  Number number{};
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error == std::errc() && end == digits.end()) return number;
  throw std::runtime_error(
      fmt::format("the mapper wrote \"{:.200}\" for {:.200}, which takes a {}", text, key,
                  std::integral<Number> ? "whole number of 64 bits" : "number"));
}

void EmitItem(TextPair record, Emitter<ItemKey, Tally>& emit) {
  const auto [key, value] = record;
  const std::size_t colon = key.find(':');
  const auto* const name = std::ranges::find(kAggregatorNames, key.substr(0, colon));
  if (colon == key.npos || name == kAggregatorNames.end()) {
    throw std::runtime_error(fmt::format(
        "the mapper wrote the key \"{:.200}\", but aggregate takes one like LongValueSum:id", key));
  }
  const auto aggregator = static_cast<Aggregator>(name - kAggregatorNames.begin());
  if (aggregator <= Aggregator::kLongMin) {
    return emit({key, ""}, {aggregator, NumberIn<std::int64_t>(value, key)});
  }
  if (aggregator == Aggregator::kDoubleSum) NumberIn<double>(value, key);
  const std::size_t tab = aggregator == Aggregator::kHistogram ? value.rfind('\t') : value.npos;
  emit({key, value.substr(0, tab)},
       {aggregator, tab == value.npos ? 1 : NumberIn<std::int64_t>(value.substr(tab + 1), key)});
}

std::int64_t NumberOf(const Tally& tally) {
  if (tally.overflows != 0) throw std::runtime_error("its sum does not fit 64 bits");
  return tally.number;
}

// The count of values, and the least, median, greatest, mean and deviation of their frequencies.
std::string HistogramOf(Values<ItemKey, Tally>& tallies) {
  std::map<std::int64_t, std::int64_t> values_by_frequency;
  std::int64_t count = 0;
  double sum = 0;
  for (const Tally tally : tallies) {
    ++values_by_frequency[NumberOf(tally)];
    ++count;
    sum += static_cast<double>(tally.number);
  }
  const double mean = sum / static_cast<double>(count);
  double squares = 0;
  std::int64_t median = 0;
  std::int64_t passed = 0;
  for (const auto& [frequency, values] : values_by_frequency) {
    if (std::exchange(passed, passed + values) <= count / 2) median = frequency;
    // One by one, for Hadoop's last digits.
    const double distance = static_cast<double>(frequency) - mean;
    for (std::int64_t value = 0; value < values; ++value) squares += distance * distance;
  }
  return ToText(std::tuple(count, values_by_frequency.begin()->first, median,
                           values_by_frequency.rbegin()->first, mean,
                           std::sqrt(squares / static_cast<double>(count))));
}

std::string ResultOf(Values<ItemKey, Tally>& tallies) {
  const Tally first = *tallies.begin();
  if (first.aggregator <= Aggregator::kLongMin) return ToText(NumberOf(first));
  if (first.aggregator == Aggregator::kHistogram) return HistogramOf(tallies);
  if (first.aggregator == Aggregator::kStringMin) return std::string(tallies.key().second);
  std::string greatest;
  std::int64_t count = 0;
  double sum = 0;
  for (const Tally tally : tallies) {
    ++count;
    if (first.aggregator == Aggregator::kStringMax) greatest = tallies.key().second;
    if (first.aggregator == Aggregator::kDoubleSum) {
      sum += NumberIn<double>(tallies.key().second, "") * static_cast<double>(tally.number);
    }
  }
  if (first.aggregator == Aggregator::kStringMax) return greatest;
  return first.aggregator == Aggregator::kDoubleSum ? ToText(sum) : ToText(count);
}

}  // namespace

Stats RunAggregate(const Stage& mapper, const Shuffle& shuffle, const FileInput<InputFormat>& input,
                   const FormattedOutput<OutputFormat>& output, const Options& options) {
  if (shuffle.has_comparator())
    ThrowUsage("aggregate sorts by whole keys, so it takes no comparator");
  const auto finish = [](const ItemKey& key, Values<ItemKey, Tally>& tallies, TextEmitter& emit) {
    emit(key.first.substr(key.first.find(':') + 1), ResultOf(tallies));
  };
  const auto job = Map<ItemKey, Tally>(Mapper(mapper, EmitItem))
                       .Combine(AddTally)
                       .PartitionBy([&](const ItemKey& key, int count) {
                         return shuffle.Partition(key.first, count);
                       })
                       .GroupBy(&ItemKey::first)
                       .Reduce<std::string_view, std::string_view>(finish);
  return Run(job, input, output, options);
}

}  // namespace spillway::jobs::streaming
