#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <spillway/detail/record.h>

namespace spillway::detail {

// Marks the start of a block. No record before it sorts after `record`, and none from there on
// sorts before it; `record` may be just a prefix of the block's first key, and has no value.
struct IndexEntry {
  std::uint32_t partition = 0;
  Record record{};
  std::uint64_t offset = 0;
};

// Entries for some of a run's blocks, in order. Any of them may be left out.
class RunIndex {
 public:
  std::size_t size() const { return entries_.size(); }
  IndexEntry operator[](std::size_t index) const;
  std::size_t memory_bytes() const;

  void Add(const IndexEntry& entry);
  // Drops entries until they lie at least `spacing_bytes` apart, and frees spare memory.
  void Thin(std::uint64_t spacing_bytes);

 private:
  struct Stored {
    std::uint64_t offset;
    std::uint64_t order_and_shared;
    std::uint64_t key_offset;
    std::uint32_t key_bytes;
    std::uint32_t partition;
  };

  std::vector<Stored> entries_;
  std::string keys_;
};

}  // namespace spillway::detail
