#include "run_index.h"

#include <utility>

namespace spillway::detail {

IndexEntry RunIndex::operator[](std::size_t index) const {
  const Stored& stored = entries_[index];
  return {.partition = stored.partition,
          .record = {.key_data = keys_.data() + stored.key_offset,
                     .value_data = nullptr,
                     .key_bytes = stored.key_bytes,
                     .value_bytes = 0,
                     .order_and_shared = stored.order_and_shared},
          .offset = stored.offset};
}

std::size_t RunIndex::memory_bytes() const {
  return entries_.capacity() * sizeof(Stored) + keys_.capacity();
}

void RunIndex::Add(const IndexEntry& entry) {
  entries_.push_back({entry.offset, entry.record.order_and_shared, keys_.size(),
                      entry.record.key_bytes, entry.partition});
  keys_ += entry.record.key();
}

void RunIndex::Thin(std::uint64_t spacing_bytes) {
  RunIndex thinned;
  std::uint64_t next_offset = 0;
  for (std::size_t i = 0; i < size(); ++i) {
    if (entries_[i].offset < next_offset) continue;
    thinned.Add((*this)[i]);
    next_offset = entries_[i].offset + spacing_bytes;
  }
  thinned.entries_.shrink_to_fit();
  thinned.keys_.shrink_to_fit();
  std::swap(entries_, thinned.entries_);
  std::swap(keys_, thinned.keys_);
}

}  // namespace spillway::detail
