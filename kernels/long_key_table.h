#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "fold_layout.h"

namespace spillway::detail {

// The part of a CombineTable for keys of at least 16 bytes. Each stays a whole record in the key
// space. A slot is only its address and some of its hash, so the slots stay in the cache long after
// the records have left it.
//
// The caller owns all memory and decides when to grow. Use from one thread at a time.
class LongKeyTable {
 public:
  // Unlike a string_view, this costs nothing until it is filled.
  struct Key {
    const char* data;
    std::size_t bytes;
    std::string_view view() const { return {data, bytes}; }
  };

  LongKeyTable(const FoldLayout& layout, std::uint64_t seed);

  std::size_t size() const { return size_; }
  std::size_t slot_count() const { return slot_count_; }
  static constexpr std::size_t slot_bytes() { return sizeof(Slot); }
  std::size_t free_key_bytes() const;
  std::size_t MaxRecordsIn(std::size_t batch_bytes) const;

  // Moves the entries to `slot_count` slots, a power of two, in zeroed and padded memory.
  void MoveTo(char* slots, std::size_t slot_count);
  // Records go to this padded memory from now on.
  void AddKeySpace(std::span<char> space);

  // Takes in up to kBatchRecords padded keys, each of which lies in its record. Lists a fold for
  // each that it knows, and returns the list's end.
  Fold* Absorb(std::span<const Key> keys, Fold* folds);

  // Passes on all entries. The table is then empty, and has no key space.
  void Drain(const ConsumePacked& consume);

 private:
  // A hash's top bits, and below them a record's address. Zero if it is empty.
  using Slot = std::uint64_t;

  std::uint64_t HashOf(std::string_view key) const;
  char* FindOrAdd(std::string_view key, std::uint64_t hash);

  FoldLayout layout_;
  std::array<std::uint64_t, 8> secrets_{};
  Slot* slots_ = nullptr;
  std::size_t slot_count_ = 0;
  std::size_t size_ = 0;

  std::vector<std::span<char>> records_;  // The used part of each key space.
  char* key_space_end_ = nullptr;
};

}  // namespace spillway::detail
