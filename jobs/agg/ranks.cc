#include "ranks.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <random>

#include <spillway/key_fields.h>

namespace spillway::jobs {
namespace {

using Ordinals = std::span<std::int64_t>;
using Ordinal = Decimal::Ordinal;

constexpr std::size_t kMinSettleSize = 4096;

// Moves those up to `limit` to the front, without a branch on them, and returns their number.
std::size_t Partition(Ordinals values, std::int64_t limit) {
  std::size_t count = 0;
  for (std::int64_t& place : values) {
    const std::int64_t value = std::exchange(place, values[count]);
    values[count] = value;
    count += value <= limit ? 1 : 0;
  }
  return count;
}

// Returns a place before which no value is greater than any after it, or zero if all are equal.
std::size_t Divide(Ordinals values) {
  thread_local std::minstd_rand random;
  const auto sample = [&] { return values[std::uint64_t{random()} * values.size() >> 31]; };
  const std::int64_t a = sample(), b = sample(), c = sample();
  const std::int64_t pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
  const std::size_t count = Partition(values, pivot);
  return count != values.size() ? count : Partition(values, pivot - 1);
}

// Puts the value that belongs at `index` there, with no greater one before it or lesser after it.
void Select(Ordinals values, std::size_t index) {
  for (std::size_t cut = 0; values.size() > 1 && (cut = Divide(values)) != 0;) {
    values = index < cut ? values.first(cut) : values.subspan(cut);
    index -= index < cut ? 0 : cut;
  }
}

// The least value as an ordinal. If there are several, the greatest and then all follow, as they
// lie in memory.
std::string_view Stretch(Ordinals values) {
  thread_local ByteBuffer bytes;
  std::int64_t least = values[0];
  std::int64_t greatest = least;
  for (const std::int64_t value : values) {
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  bytes.Truncate(0);
  AppendStretch(bytes, {least, 0});
  if (values.size() > 1) {
    bytes.Append({reinterpret_cast<const char*>(&greatest), sizeof greatest});
    bytes.Append({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }
  return bytes.view();
}

}  // namespace

void CutStretches(Ordinals values, std::size_t most_values, const VisitStretch& visit) {
  while (values.size() > most_values) {
    const std::size_t cut = Divide(values);
    if (cut == 0) return visit(Stretch(values.first(1)), std::ssize(values));
    const bool is_first_shorter = cut < values.size() / 2;
    CutStretches(is_first_shorter ? values.first(cut) : values.subspan(cut), most_values, visit);
    values = is_first_shorter ? values.subspan(cut) : values.first(cut);
  }
  visit(Stretch(values), 1);
}

void AppendStretch(ByteBuffer& key, Ordinal value) { AppendKeyField(key, value); }

void RankFinder::Begin(std::span<const std::int64_t> ranks) {
  ranks_.assign(ranks.begin(), ranks.end());
  found_.clear();
  plain_.clear();
  held_.clear();
  counted_.clear();
  passed_ = 0;
  settle_size_ = kMinSettleSize;
}

void RankFinder::Add(std::string_view stretch, std::int64_t times) {
  KeyFields fields(stretch);
  const auto least = fields.Take<Ordinal>();
  if (plain_.size() + counted_.size() >= settle_size_ && !PassWhole(least.first)) Settle(least);
  if (found_.size() == ranks_.size()) return;
  if (least.second != 0) {
    counted_.emplace_back(least, times);
    return;
  }
  const std::size_t before = plain_.size();
  std::int64_t greatest = least.first;
  if (std::string_view all = fields.rest(); all.empty()) {
    plain_.push_back(greatest);
  } else {
    all.remove_prefix(all.copy(reinterpret_cast<char*>(&greatest), sizeof greatest));
    plain_.resize(before + all.size() / sizeof greatest);
    std::memcpy(plain_.data() + before, all.data(), all.size());
  }
  if (times == 1) return held_.push_back({plain_.size() - before, greatest});
  for (; plain_.size() != before; plain_.pop_back()) {
    counted_.emplace_back(Ordinal(plain_.back(), 0), times);
  }
}

std::span<const Decimal> RankFinder::Finish() {
  Settle({std::numeric_limits<std::int64_t>::max(), 0});
  return found_;
}

// Far from the next rank, stretches that end before `limit` are only counted. Returns false if it
// may be near.
bool RankFinder::PassWhole(std::int64_t limit) {
  if (!counted_.empty() || found_.size() == ranks_.size() ||
      passed_ + std::ssize(plain_) >= ranks_[found_.size()]) {
    return false;
  }
  auto from = plain_.begin();
  auto to = from;
  std::erase_if(held_, [&](Held held) {
    const auto end = from + static_cast<std::ptrdiff_t>(held.size);
    const auto begin = std::exchange(from, end);
    if (held.greatest <= limit) return true;
    to = to == begin ? end : std::copy(begin, end, to);
    return false;
  });
  passed_ += plain_.end() - to;
  plain_.erase(to, plain_.end());
  settle_size_ = std::max(kMinSettleSize, 2 * plain_.size());
  return true;
}

// No value still to come is less than `limit`, so the ranks of those up to it are known.
void RankFinder::Settle(Ordinal limit) {
  const auto plain_count = static_cast<std::ptrdiff_t>(Partition(plain_, limit.first));
  const auto counted_end = std::ranges::partition(counted_, [&](const Counted& value) {
                             return value.first <= limit;
                           }).begin();
  std::int64_t count = plain_count;
  for (const auto& [value, times] : std::span(counted_.begin(), counted_end)) count += times;
  FindAmong(Ordinals(plain_).first(plain_count), {counted_.begin(), counted_end}, count);
  passed_ += count;
  plain_.erase(plain_.begin(), plain_.begin() + plain_count);
  counted_.erase(counted_.begin(), counted_end);
  held_.clear();
  if (!plain_.empty()) held_.push_back({plain_.size(), std::ranges::max(plain_)});
  settle_size_ = std::max(kMinSettleSize, 2 * (plain_.size() + counted_.size()));
}

void RankFinder::FindAmong(Ordinals plain, std::span<const Counted> counted, std::int64_t count) {
  const auto next_index = [&] {
    return found_.size() < ranks_.size() ? ranks_[found_.size()] - passed_ - 1 : count;
  };
  if (counted.empty()) {
    for (std::int64_t done = 0, index = 0; (index = next_index()) < count; done = index) {
      Select(plain.subspan(done), index - done);
      found_.push_back(Decimal::FromOrdinal({plain[index], 0}));
    }
  } else if (next_index() < count) {
    std::vector<Counted> all(counted.begin(), counted.end());
    for (const std::int64_t value : plain) all.emplace_back(Ordinal(value, 0), 1);
    std::ranges::sort(all);
    std::int64_t end = 0;
    for (const auto& [value, times] : all) {
      for (end += times; next_index() < end;) found_.push_back(Decimal::FromOrdinal(value));
    }
  }
}

}  // namespace spillway::jobs
