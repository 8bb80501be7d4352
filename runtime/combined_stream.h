#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <spillway/byte_buffer.h>
#include <spillway/detail/engine.h>

#include "counters.h"
#include "padded_string.h"

namespace spillway::detail {

// The combiner pass: leaves one record for each key of a sorted stream.
class CombinedStream final : public RecordStream {
 public:
  enum class From : std::uint8_t { kRing, kRuns };

  CombinedStream(RecordStream& source, From from, const JobOps& job, std::size_t max_record_bytes,
                 Counters& counters)
      : source_(source),
        from_(from),
        job_(job),
        max_record_bytes_(max_record_bytes),
        counters_(counters) {}

  std::span<Record> NextBatch() override;

 private:
  // Both leave the held record and the new ones in `batch_`, combined, and return their number.
  std::size_t FoldValues(std::span<Record> records);
  std::size_t CombineValues(std::span<const Record> records);

  RecordStream& source_;
  From from_;
  const JobOps& job_;
  std::size_t max_record_bytes_;
  Counters& counters_;
  std::vector<Record> batch_;
  std::vector<Fold> folds_;
  ByteBuffer values_;

  // The last key of a batch may go on in the next. Two copies, as the earlier may still be in use.
  std::optional<Record> held_;
  std::array<PaddedString, 2> held_keys_;
  std::array<PaddedString, 2> held_values_;
  std::size_t held_side_ = 0;
  bool source_ended_ = false;
};

}  // namespace spillway::detail
