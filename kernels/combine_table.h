#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/detail/record.h>

namespace spillway::detail {

// A linear-probing hash table that folds records with equal keys, for values of a fixed size.
// A key of up to 15 bytes lies in its slot, beside its value. A longer one stays a whole record
// in the key space, and its slot holds the hash and the address.
//
// The caller owns all memory and decides when to grow. Use from one thread at a time.
class CombineTable {
 public:
  // Batches and values are no larger than this.
  static constexpr std::size_t kMaxBatchBytes = 32 << 10;
  static constexpr std::size_t kMaxValueBytes = 1 << 10;

  struct Layout {
    std::size_t key_bytes = kVariableBytes;
    std::size_t value_bytes = 0;
    const void* job = nullptr;
    void (*fold)(const void* job, std::span<const Fold> folds) = nullptr;
  };

  // A random seed keeps crafted keys from colliding.
  CombineTable(const Layout& layout, std::uint64_t seed);

  std::size_t size() const { return size_; }
  std::size_t slot_count() const { return slot_count_; }
  std::size_t slot_bytes() const { return slot_bytes_; }
  std::size_t free_key_bytes() const;
  bool has_long_keys() const { return layout_.key_bytes > kMaxShortKeyBytes; }
  std::size_t MaxRecordsIn(std::size_t batch_bytes) const;

  // Moves the entries to `slot_count` slots, a power of two, in zeroed and padded memory.
  void MoveTo(char* slots, std::size_t slot_count);

  // Long keys go to this padded memory from now on.
  void AddKeySpace(std::span<char> space);

  // Takes in padded, packed records and returns how many there were. Needs more free slots than
  // MaxRecordsIn(batch) and, if it has long keys, free key space the size of the batch.
  std::size_t Absorb(std::string_view batch);

  // Passes all entries to `consume` as padded, packed records. The table is then empty, and has
  // no key space.
  void Drain(const std::function<void(std::string_view)>& consume);

 private:
  static constexpr std::size_t kMaxShortKeyBytes = 15;

  // The first 16 bytes of a slot. A short key is padded with zeros and ends with its length + 1.
  // A long key is its address, then its hash with kLongKeyMark set. An empty slot is zero.
  struct SlotKey {
    std::uint64_t low, high;
  };

  struct Probe {
    SlotKey key;
    char* slot;
    const char* value;
  };

  std::size_t AbsorbAnyKeys(std::string_view& batch);
  void ProbeHomeSlots(std::span<Probe> probes);
  void FindShort(std::span<const Probe> probes);
  void FindLong(std::span<Probe> probes);

  std::uint64_t HashShort(SlotKey key) const;
  char* HomeSlot(std::uint64_t hash) const;
  char* NextSlot(char* slot) const;

  Layout layout_;
  std::uint64_t seed_;
  std::size_t header_bytes_;
  std::size_t slot_bytes_;
  char* slots_ = nullptr;
  std::size_t slot_count_ = 0;
  std::size_t size_ = 0;

  std::vector<std::span<char>> long_records_;  // The used part of each key space.
  char* key_space_end_ = nullptr;

  std::array<Probe, kBatchRecords> short_probes_;
  std::array<Probe, kBatchRecords> long_probes_;
  std::array<Fold, kBatchRecords> folds_;
  Fold* folds_end_ = nullptr;
};

}  // namespace spillway::detail
