#pragma once

#include <optional>
#include <span>
#include <string_view>

#include <spillway/detail/record.h>

#include "counters.h"
#include "padded_string.h"

namespace spillway::detail {

// What the reducer reads: repeats_key() now means "same group as the record before".
class GroupedStream final : public RecordStream {
 public:
  GroupedStream(RecordStream& source, const KeyOrder& order, Counters& counters)
      : source_(source), order_(order), counters_(counters) {}

  std::span<Record> NextBatch() override {
    const std::span<Record> batch = source_.NextBatch();
    if (order_.same_group != nullptr && !batch.empty()) MarkGroups(batch);
    std::size_t groups = 0;
    for (const Record& record : batch) groups += record.repeats_key() ? 0 : 1;
    counters_.reduce_input_groups += groups;
    counters_.reduce_input_records += batch.size();
    return batch;
  }

 private:
  void MarkGroups(std::span<Record> batch) {
    for (Record& record : batch) {
      if (previous_ && !record.repeats_key() && order_.SameGroup(*previous_, record.key())) {
        record.set_shared(kSameKey);
      }
      previous_ = record.key();
    }
    previous_ = last_key_.Assign(batch.back().key());
  }

  RecordStream& source_;
  const KeyOrder& order_;
  Counters& counters_;
  std::optional<std::string_view> previous_;
  PaddedString last_key_;
};

}  // namespace spillway::detail
