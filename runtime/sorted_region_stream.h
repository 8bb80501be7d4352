#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include <spillway/detail/record.h>

#include "job_state.h"
#include "record_order.h"
#include "ring.h"
#include "sort_entry.h"

namespace spillway::detail {

// The records of a region in the order of its sorted entries.
class SortedRegionStream final : public RecordStream {
 public:
  // It reads the first `count` entries, and fetches ahead among the rest. `frames` are in address
  // order, and empty if the job's records carry no order.
  SortedRegionStream(JobState& job, const Region& region, std::span<const SortEntry> entries,
                     std::size_t count, std::span<const Region::Frame> frames)
      : job_(job),
        records_(region.base),
        has_small_records_(AreSmall(region.stored_bytes, region.records)),
        usual_reach_bytes_(region.stored_bytes / region.records + 8),
        entries_(entries),
        unread_(count),
        frames_(frames) {}

  std::span<Record> NextBatch() override {
    job_.session.cancellation.Check();
    const std::size_t most = has_small_records_ ? batch_.size() : kLargeRecordsPerBatch;
    const std::span<Record> batch = std::span(batch_).first(std::min(unread_, most));
    if (batch.empty()) return batch;
    const bool is_first = previous_.data() == nullptr;
    if (is_first) previous_ = entries_[0].Key(records_);
    has_small_records_ ? Read<true>(batch) : Read<false>(batch);
    if (is_first) batch[0].set_shared(0);
    entries_ = entries_.subspan(batch.size());
    unread_ -= batch.size();
    if (job_.sampler) job_.sampler->Observe(batch);
    return batch;
  }

 private:
  static constexpr std::size_t kPrefetchDistance = 64;
  // So few that memory is still answering their prefetches while they are copied (chosen with the
  // race's sorts).
  static constexpr std::size_t kLargeRecordsPerBatch = 12;

  template <bool kAreSmall>
  void Read(std::span<Record> batch) {
    const KeyOrder order = job_.ops.order;
    const char* const records = records_;
    const std::size_t distance = std::min(kPrefetchDistance, entries_.size() - batch.size());
    const SortEntry* entry = entries_.data();
    const std::size_t reach_bytes = usual_reach_bytes_;
    const bool has_orders = !frames_.empty();
    std::string_view previous = previous_;
    for (Record& record : batch) {
      const SortEntry& later = entry[distance];
      if constexpr (kAreSmall) {
        Prefetch(records + later.offset);
        Prefetch(records + later.offset + reach_bytes);
      } else {
        PrefetchRecord(later);
      }
      const std::uint32_t offset = entry++->offset;
      Record read;
      ReadRecord(records + offset, read);
      read.order_and_shared =
          (has_orders ? OrderAt(offset) << 8 : 0) | SharedColumns(order, previous, read.key());
      if constexpr (!kAreSmall) PrefetchValue(read);
      previous = read.key();
      record = read;
    }
    previous_ = previous;
  }

  // The start and the end of the key, and two lines between; the hardware follows longer ones.
  void PrefetchRecord(const SortEntry& entry) const {
    const char* const record = records_ + entry.offset;
    // Copying even an empty value reads 16 bytes.
    const std::size_t last = kShortHeaderBytes + entry.capped_key_bytes() + 16;
    Prefetch(record);
    Prefetch(record + std::min<std::size_t>(last, 64));
    Prefetch(record + std::min<std::size_t>(last, 128));
    Prefetch(record + std::min<std::size_t>(last, 192));
  }

  // Its size is known only now, but it is not read until the whole batch is.
  static void PrefetchValue(const Record& record) {
    Prefetch(record.value_data + std::min<std::size_t>(record.value_bytes, 64));
    if (record.value_bytes <= 64) return;
    Prefetch(record.value_data + std::min<std::size_t>(record.value_bytes, 128));
    Prefetch(record.value_data + std::min<std::size_t>(record.value_bytes, 192));
    Prefetch(record.value_data + std::min<std::size_t>(record.value_bytes, 256));
  }

  std::uint64_t OrderAt(std::uint32_t offset) const {
    const Region::Frame* frame = frames_.data();
    for (std::size_t count = frames_.size(); count > 1; count -= count / 2) {
      frame += count / 2 * std::size_t{frame[count / 2 - 1].entries_offset <= offset};
    }
    return frame->order;
  }

  JobState& job_;
  const char* records_;
  bool has_small_records_;
  std::size_t usual_reach_bytes_;  // Of copying a record, which reads a little past its end.
  std::span<const SortEntry> entries_;
  std::size_t unread_;
  std::span<const Region::Frame> frames_;
  std::string_view previous_;
  std::array<Record, kBatchRecords> batch_;
};

}  // namespace spillway::detail
