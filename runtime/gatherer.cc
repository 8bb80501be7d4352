#include "gatherer.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace spillway::detail {
namespace {

// Every worker's fixed share covers this much.
constexpr std::size_t kFreeBytes = 256 * kKiB;
constexpr std::size_t kBytesPerNumber = 2 * sizeof(std::int64_t) + 2 * sizeof(std::uint32_t);
// The log stays in the cache, unless the table is so large that emptying it would cost more. So it
// takes this many numbers, or one for each byte of the table.
constexpr std::size_t kCachedNumbers = 512 * kKiB;
constexpr std::size_t kPassedBytes = 16 * kKiB;

// In the table, a GatheredNumber's count from here up names a list.
constexpr std::uint32_t kFirstList = 2;

}  // namespace

Gatherer::Gatherer(JobState& job, ConsumePacked consume)
    : ops_(job.ops),
      consume_(std::move(consume)),
      lease_(job.session.budget->TryTake(job.plan.gather_bytes).value_or(Lease())),
      memory_(kFreeBytes + lease_.bytes()),
      capacity_(memory_.size() / kBytesPerNumber),
      numbers_(reinterpret_cast<std::int64_t*>(memory_.data())),
      sorted_(numbers_ + capacity_),
      lists_(reinterpret_cast<std::uint32_t*>(sorted_ + capacity_)),
      list_ends_(lists_ + capacity_) {}

FoldLayout Gatherer::layout() const {
  const auto fold = [](const void* self, std::span<const detail::Fold> folds) {
    const_cast<Gatherer*>(static_cast<const Gatherer*>(self))->Fold(folds);
  };
  // Number keys would leave by way of a dense table.
  return {kVariableBytes, ops_.emitted_value_bytes(), this, fold};
}

// A record may bring its key's first number along with its own.
bool Gatherer::HasRoomFor(std::size_t batch_bytes, std::size_t table_bytes) const {
  const std::size_t most_records = std::min(batch_bytes, FoldLayout::kMaxBatchBytes) /
                                   (kShortHeaderBytes + sizeof(GatheredNumber));
  return (is_sorted_ ? 0 : size_) + 2 * most_records <
         std::min(capacity_, std::max(kCachedNumbers, table_bytes));
}

void Gatherer::Clear() {
  earlier_numbers_ += size_;
  size_ = list_count_ = 0;
  is_sorted_ = false;
}

void Gatherer::Fold(std::span<const detail::Fold> folds) {
  ops_.fold(ops_.job, folds);
  // The log is sorted only when the table is emptied.
  if (is_sorted_) Clear();
  const std::size_t value_bytes = ops_.value_bytes;
  std::size_t size = size_;
  const auto log = [&, numbers = numbers_, lists = lists_](GatheredNumber item,
                                                           std::uint32_t list) {
    numbers[size] = item.number;
    lists[size] = list - kFirstList;
    size += item.count;
  };
  for (const detail::Fold fold : folds) {
    const auto more = GatheredNumber::At(fold.from + value_bytes);
    auto list = Load<std::uint32_t>(fold.into + value_bytes);
    if (list < kFirstList && more.count != 0) [[unlikely]] {
      list = kFirstList + list_count_++;
      log(GatheredNumber::At(fold.into + value_bytes), list);
      Store(fold.into + value_bytes, list);
    }
    log(more, list);
  }
  size_ = size;
}

void Gatherer::SortLog() {
  std::uint32_t* const next = list_ends_;
  std::fill_n(next, list_count_, 0);
  for (const std::uint32_t list : std::span(lists_, size_)) ++next[list];
  std::exclusive_scan(next, next + list_count_, next, std::uint32_t{0});
  for (std::size_t at = 0; at < size_; ++at) sorted_[next[lists_[at]]++] = numbers_[at];
}

std::span<std::int64_t> Gatherer::List(std::uint32_t list) {
  if (!std::exchange(is_sorted_, true)) SortLog();
  return {sorted_ + (list == 0 ? 0 : list_ends_[list - 1]), sorted_ + list_ends_[list]};
}

void Gatherer::PassOn(std::span<const Record> records) {
  const auto flush = [&] {
    consume_(passed_.view());
    passed_.Truncate(0);
  };
  const auto pass = [&](std::string_view key, std::string_view value) {
    if (value.size() != ops_.value_bytes) ThrowWrongValueSize(value.size(), ops_.value_bytes);
    char* const to = passed_.Reserve(kLongHeaderBytes + key.size() + value.size());
    passed_.SetEnd(CopySteady(Copy(WriteHeader(to, key.size(), value.size()), key), value));
    if (passed_.size() >= kPassedBytes) flush();
  };
  const EmitGathered emit = std::ref(pass);
  passed_.Truncate(0);
  for (const Record& record : records) {
    const std::string_view value(record.value_data, ops_.value_bytes);
    const auto item = GatheredNumber::At(record.value_data + value.size());
    if (std::int64_t number = item.number; item.count == 0) {
      pass(record.key(), value);
    } else if (item.count < kFirstList) {
      (*ops_.gathering)({record.key(), value, {&number, 1}, 1, earlier_numbers_}, emit);
    } else {
      (*ops_.gathering)(
          {record.key(), value, List(item.count - kFirstList), size_, earlier_numbers_}, emit);
    }
  }
  flush();
}

}  // namespace spillway::detail
