#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/detail/record.h>
#include <spillway/detail/short_key.h>
#include <spillway/detail/total_finder.h>

#include "fold_layout.h"
#include "long_key_table.h"

namespace spillway::detail {

struct ShortBatch {
  std::size_t records = 0;
  std::size_t key_bytes = 0;  // Of them all.
};

// A linear-probing hash table that folds records with equal keys, for values of a fixed size.
// A number key, or any other of up to 15 bytes, lies in its slot beside its value. Longer ones have
// a table of their own.
//
// The caller owns all memory and decides when to grow. Use from one thread at a time.
class CombineTable {
 public:
  // A random seed keeps crafted keys from colliding.
  CombineTable(const FoldLayout& layout, std::uint64_t seed);

  // These three, and MoveTo, leave out the long keys.
  std::size_t size() const { return size_; }
  std::size_t slot_count() const { return slot_count_; }
  std::size_t slot_bytes() const { return slot_bytes_; }

  std::size_t total_size() const { return size_ + long_keys_.size(); }
  LongKeyTable& long_keys() { return long_keys_; }
  bool has_number_keys() const { return IsNumberKey(layout_.key_bytes); }
  bool has_long_keys() const { return layout_.key_bytes > ShortKey::kMaxBytes; }
  std::size_t MaxRecordsIn(std::size_t batch_bytes) const;

  // Moves the entries to `slot_count` slots, a power of two, in zeroed and padded memory.
  void MoveTo(char* slots, std::size_t slot_count);

  // Takes in padded, packed records and returns how many there were. Needs more free slots than
  // MaxRecordsIn(batch) and, if it has long keys, the same there and free key space the size of the
  // batch.
  std::size_t Absorb(std::string_view batch);
  // The same for up to kBatchRecords short records. Needs keys that are not numbers.
  ShortBatch AbsorbShort(std::string_view batch);

  // Passes on all entries. The table is then empty, and has no key space.
  void Drain(const ConsumePacked& consume);

  // These two need number keys. The finder is good until the next MoveTo.
  void Expose(TotalFinder& finder) const;
  std::vector<std::uint64_t> SampleKeys(std::size_t most) const;

 private:
  // A slot begins with this or a ShortKey, and is empty if its mark is zero.
  // The key xor the seed. The one key that this makes zero is passed on without being folded.
  struct NumberKey {
    std::uint64_t mark;
  };
  struct Slots;

  std::size_t AbsorbNumbers(std::string_view& batch);
  std::size_t AbsorbTexts(std::string_view& batch);
  template <class Key>
  Fold* Find(std::span<Fold> folds, auto take, auto key_at);

  template <class Key>
  void Rehash(const Slots& old);
  template <class Key>
  void DrainSlots(const ConsumePacked& consume);
  char* WriteDrained(char* to, NumberKey key) const;
  char* WriteDrained(char* to, ShortKey key) const;
  static std::uint64_t Difference(NumberKey a, NumberKey b);
  static std::uint64_t Difference(ShortKey a, ShortKey b);

  Slots slots() const;

  FoldLayout layout_;
  std::uint64_t seed_;
  std::uint64_t second_seed_;
  std::size_t slot_bytes_;
  char* slots_ = nullptr;
  std::size_t slot_count_ = 0;
  std::size_t size_ = 0;

  LongKeyTable long_keys_;
  std::vector<char> unfolded_;
};

}  // namespace spillway::detail
