#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <spillway/options.h>
#include <spillway/records.h>

#include "group_key.h"

namespace spillway::jobs {

// The rows of one input, held in memory by key, for a map-side join. All threads fill it and index
// it. After Load, any threads may search it.
class RowTable {
 public:
  static constexpr std::uint64_t kSmallBytes = 2 << 20;

  // The key's bytes follow it, and then the packed cells.
  struct Entry {
    const Entry* next;  // With the same key, in no order.
    std::uint64_t offset;
    std::uint32_t file_number, key_bytes, cell_bytes;

    std::string_view key() const { return {reinterpret_cast<const char*>(this + 1), key_bytes}; }
    std::string_view cells() const { return {key().end(), cell_bytes}; }
    std::pair<std::uint32_t, std::uint64_t> position() const { return {file_number, offset}; }
  };

  struct Source {
    RecordReader& reader;
    const GroupKey& key;
    std::span<const TextField> cells;
    // If set, only rows with a key that this table has are kept.
    const RowTable* among = nullptr;
  };

  // Rows with a null in their key are left out. Returns false, before the reader has reported on
  // its input, if the table would take more than `max_bytes`. Call it once.
  bool Load(const Source& source, Options options, std::uint64_t max_bytes);
  std::uint64_t bytes() const { return bytes_; }

  // An entry of the least key that has rows with different cells, or null.
  const Entry* FindConflict() const;

  // Sets each of `found` to one of the entries with that key, or to null.
  void Find(std::span<const std::string_view> keys, std::span<const Entry*> found) const;
  // The same for a batch's keys; one with a null in it is never found.
  void Find(const Rows& rows, const GroupKey& key, std::span<const Entry*> found) const;

 private:
  struct Free {
    std::size_t bytes;
    void operator()(char* memory) const;
  };
  using Memory = std::unique_ptr<char, Free>;
  struct Chunk {
    Memory memory;
    std::size_t capacity = 0;
    std::size_t used = 0;
    std::size_t entries = 0;
  };
  class Filler;

  Memory Allocate(std::size_t bytes);
  void Index(const Chunk& chunk);
  void Insert(Entry* entry, std::uint64_t hash);
  std::atomic_ref<std::uint64_t> Slot(std::uint64_t index) const;

  std::uint64_t max_bytes_ = 0;
  std::atomic<std::uint64_t> bytes_ = 0;
  std::atomic<bool> has_duplicates_ = false;
  std::mutex mutex_;
  std::vector<Chunk> full_chunks_, open_chunks_;
  Memory slots_;
  std::uint64_t slot_mask_ = 0;
};

}  // namespace spillway::jobs
