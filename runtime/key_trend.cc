#include "key_trend.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace spillway::detail {
namespace {

// A probe costs about a third of what sorting and merging the record would.
constexpr double kUsefulHitRate = 0.3;
// Keys in a table beyond the cache cost so much that it has to save this share of them.
constexpr double kWorthwhileSaving = 0.25;
// Among evenly drawn keys, the later half meets 1.5 times as many duplicates as the whole.
constexpr double kRisingHitRatio = 1.15;
// Input of unknown size is taken to be this many times what has been seen.
constexpr double kUnknownInputRatio = 16;

}  // namespace

double KeyTrend::Tally::hit_rate() const {
  return records == 0 ? 1 : 1 - static_cast<double>(keys) / static_cast<double>(records);
}

void KeyTrend::Add(std::uint64_t records, std::uint64_t new_keys) {
  if (std::bit_width(now_.keys + new_keys) > std::bit_width(now_.keys)) {
    earlier_ = later_;
    later_ = now_;
  }
  now_.records += records;
  now_.keys += new_keys;
}

bool KeyTrend::IsUseful() const {
  return std::max(now_.hit_rate(), recent().hit_rate()) >= kUsefulHitRate;
}

// By Heaps' law, keys grow as a power of the records. Emptying the table makes that power 1.
bool KeyTrend::IsSlowing(std::optional<double> remaining) const {
  const double power = (1 - recent().hit_rate()) / (1 - now_.hit_rate());
  const double growth =
      1 + (remaining ? *remaining / static_cast<double>(now_.records) : kUnknownInputRatio);
  return std::pow(growth, power - 1) <= 1 - kWorthwhileSaving;
}

std::optional<double> KeyTrend::EvenSetSize() const {
  if (recent().hit_rate() <= kRisingHitRatio * now_.hit_rate()) return std::nullopt;
  return SetSize();
}

// The share of recent records that met their key is the share of all keys that were held.
double KeyTrend::SetSize() const {
  const auto held_on_average = static_cast<double>(now_.keys + earlier_.keys) / 2;
  const auto hits = static_cast<double>(recent().records - recent().keys + 1);
  return std::max(static_cast<double>(now_.keys),
                  held_on_average * static_cast<double>(recent().records) / hits);
}

double KeyTrend::LikelyKeys(std::optional<double> remaining) const {
  const double more = remaining.value_or(kUnknownInputRatio * static_cast<double>(now_.records));
  return std::min(SetSize(), static_cast<double>(now_.keys) + more);
}

}  // namespace spillway::detail
