#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <spillway/detail/sequence_bytes.h>
#include <spillway/framing.h>

#include "sequence/record_bytes.h"
#include "sequence/serialized.h"

namespace spillway::detail {

// The sizes of the keys, the keys, the sizes of the values and the values, each compressed.
struct BlockBytes {
  std::int64_t records = 0;
  std::array<std::string_view, 4> columns = {};

  static BlockBytes Take(Deserializer& from) {
    return {from.VLong(), {from.Text(), from.Text(), from.Text(), from.Text()}};
  }
};

// Of one file. Its syncs, records and compressed blocks all count as records.
class SequenceFileFraming final : public Framing {
 public:
  SequenceFileFraming(SequenceLayout layout, std::uint64_t header_bytes)
      : layout_(std::move(layout)), header_bytes_(header_bytes) {}

  const SequenceLayout& layout() const { return layout_; }

  // Returns whether there was a sync to take.
  bool TakeSync(Deserializer& from) const;

  std::size_t WholeRecords(std::string_view bytes) const override;
  bool IsSplittable() const override { return true; }
  std::optional<std::size_t> NextRecord(std::string_view bytes,
                                        std::uint64_t offset) const override;
  std::uint64_t first_record_offset() const override { return header_bytes_; }
  bool IsBinary() const override { return true; }
  void Inspect(const Block& block) const override;

 private:
  // The length of the whole records at the front, and what is wrong with the one after them.
  std::pair<std::size_t, Deserializer::State> Walk(std::string_view bytes) const;

  SequenceLayout layout_;
  std::uint64_t header_bytes_;
};

}  // namespace spillway::detail
