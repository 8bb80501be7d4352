#include "combined_stream.h"

#include "split.h"

namespace spillway::detail {

std::span<Record> CombinedStream::NextBatch() {
  while (!source_ended_) {
    const std::span<Record> more = source_.NextBatch();
    if (restores_values_) RestoreValues(more, job_.value_bytes, restored_);
    counters_.combine_input_records += more.size();
    source_ended_ = more.empty();
    batch_.clear();
    if (held_) batch_.push_back(*held_);
    batch_.append_range(more);

    std::size_t count = Combine();
    if (!source_ended_) {
      held_ = batch_[--count];
      held_side_ = 1 - held_side_;
      held_->key_data = held_keys_[held_side_].Assign(held_->key()).data();
      held_->value_data = held_values_[held_side_].Assign(held_->value()).data();
    }
    counters_.combine_output_records += count;
    if (count != 0) return {batch_.data(), count};
  }
  return {};
}

std::size_t CombinedStream::Combine() {
  values_.Truncate(0);
  const std::size_t count = job_.combine(job_.job, batch_, values_);
  const char* value = values_.data();
  if (value == nullptr) return count;
  for (Record& record : std::span(batch_).first(count)) {
    if (record.value_data != nullptr) continue;
    if (record.value_bytes > max_record_bytes_)
      ThrowRecordTooLarge("a combined value", max_record_bytes_);
    record.value_data = value;
    value += record.value_bytes;
  }
  return count;
}

}  // namespace spillway::detail
