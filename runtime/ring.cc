#include "ring.h"

#include <algorithm>
#include <utility>

namespace spillway::detail {
namespace {

std::size_t RingBytes(const Record& record) { return StoredBytes(record) + sizeof(SortEntry); }

void Clear(Region& region) {
  region.frames.clear();
  region.records = region.stored_bytes = 0;
}

}  // namespace

Ring::Ring(std::size_t capacity_bytes, double spill_percent) : spill_percent_(spill_percent) {
  Resize(capacity_bytes);
}

void Ring::Resize(std::size_t capacity_bytes) {
  pages_ = Pages();
  pages_ = Pages(capacity_bytes);
  threshold_bytes_ = std::max<std::size_t>(
      1, static_cast<std::size_t>(static_cast<double>(capacity_bytes) * spill_percent_));
  Discard();
}

bool Ring::CouldHold(const Record& record) const { return RingBytes(record) <= capacity_bytes(); }

bool Ring::reached_threshold() const {
  return filling_.ring_bytes() >= threshold_bytes_ || filling_.records == max_records();
}

// The free bytes in one piece at the head, which first skips the ring's end if it has to.
std::size_t Ring::RoomFor(std::size_t first_bytes) {
  if (head_ == tail_) head_ = tail_ = published_end_ = 0;
  const std::size_t free_bytes = capacity_bytes() - (head_ - tail_);
  const std::size_t to_end = capacity_bytes() - head_ % capacity_bytes();
  if (first_bytes <= to_end || free_bytes < to_end + first_bytes)
    return std::min(free_bytes, to_end);
  head_ += to_end;
  return free_bytes - to_end;
}

std::size_t Ring::Append(std::span<const Record> records, const std::uint32_t* partitions,
                         std::uint64_t order) {
  const bool could_publish = Settle();
  const std::size_t room = RoomFor(RingBytes(records.front()));
  const std::size_t enough =
      could_publish ? threshold_bytes_ - std::min(threshold_bytes_, filling_.ring_bytes()) : room;
  const std::size_t most = std::min(records.size(), max_records() - filling_.records);

  const char* const first =
      records[0].value_data + records[0].value_bytes - StoredBytes(records[0]);
  const auto stored_bytes_of = [&](std::size_t count) -> std::size_t {
    return count == 0 ? 0 : records[count - 1].value_data + records[count - 1].value_bytes - first;
  };
  const auto ring_bytes_of = [&](std::size_t count) {
    return stored_bytes_of(count) + count * sizeof(SortEntry);
  };
  std::size_t count = most;
  if (ring_bytes_of(most) > std::min(room, enough)) {
    for (count = 0;
         count < most && ring_bytes_of(count) < enough && ring_bytes_of(count + 1) <= room;)
      ++count;
  }
  if (count == 0) return 0;

  const std::size_t offset = head_ % capacity_bytes();
  const std::size_t stored_bytes = stored_bytes_of(count);
  char* entry = Copy(pages_.data() + offset, {first, stored_bytes});
  std::size_t record_offset = offset;
  for (std::size_t i = 0; i < count; ++i) {
    const Record& record = records[i];
    const std::size_t next_offset = offset + (record.value_data - first) + record.value_bytes;
    entry = SortEntry::For(record, std::exchange(record_offset, next_offset),
                           partitions != nullptr ? partitions[i] : 0)
                .Write(entry);
  }
  filling_.frames.push_back({static_cast<std::uint32_t>(offset + stored_bytes),
                             static_cast<std::uint32_t>(count), order});
  filling_.records += count;
  filling_.stored_bytes += stored_bytes;
  head_ += ring_bytes_of(count);
  return count;
}

bool Ring::Settle() {
  if (state_.load(std::memory_order_acquire) != State::kIdle) return false;
  tail_ = published_end_;
  return true;
}

void Ring::Publish() {
  std::swap(filling_, published_);
  Clear(filling_);
  published_.base = pages_.data();
  published_end_ = head_;
  state_.store(State::kPublished, std::memory_order_release);
}

void Ring::Discard() {
  Clear(filling_);
  head_ = tail_ = published_end_ = 0;
}

const Region* Ring::TryTake() {
  State expected = State::kPublished;
  const bool taken =
      state_.compare_exchange_strong(expected, State::kTaken, std::memory_order_acquire);
  return taken ? &published_ : nullptr;
}

void Ring::Release() {
  state_ = State::kIdle;
  state_.notify_one();
}

}  // namespace spillway::detail
