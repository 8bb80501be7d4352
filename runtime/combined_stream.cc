#include "combined_stream.h"

#include <algorithm>

#include "split.h"
#include "trimmed_values.h"

namespace spillway::detail {

std::span<Record> CombinedStream::NextBatch() {
  while (!source_ended_) {
    const std::span<Record> more = source_.NextBatch();
    counters_.combine_input_records += more.size();
    source_ended_ = more.empty();
    std::size_t count = job_.fold != nullptr ? FoldValues(more) : CombineValues(more);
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

// Each key's first value becomes its total. That may be done in the ring, but runs can be read
// again.
std::size_t CombinedStream::FoldValues(std::span<Record> records) {
  if (from_ == From::kRuns &&
      (TrimsValues(job_) || std::ranges::any_of(records, &Record::repeats_key))) {
    RestoreValues(records, job_.value_bytes, values_);
  }
  if (!held_ && records.empty()) return 0;
  batch_.resize(std::max(batch_.size(), records.size() + 1));
  folds_.resize(batch_.size());
  batch_[0] = held_ ? *held_ : records[0];

  // Whether a key repeats is a coin toss to the branch predictor, so each record goes on both
  // lists.
  Record* kept = batch_.data() + 1;
  Fold* fold = folds_.data();
  for (const Record& record : records.subspan(held_ ? 0 : 1)) {
    const std::size_t repeats = record.repeats_key() ? 1 : 0;
    *fold = {const_cast<char*>(kept[-1].value_data), record.value_data};
    *kept = record;
    fold += repeats;
    kept += 1 - repeats;
  }
  job_.fold(job_.job, {folds_.data(), fold});
  return static_cast<std::size_t>(kept - batch_.data());
}

std::size_t CombinedStream::CombineValues(std::span<const Record> records) {
  batch_.clear();
  if (held_) batch_.push_back(*held_);
  batch_.append_range(records);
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
