#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/detail/total_finder.h>

#include "fold_layout.h"

namespace spillway::detail {

// Number keys from `first` on.
struct KeyRange {
  std::uint64_t first = 0;
  std::uint64_t count = 0;

  std::uint64_t last() const { return first + count - 1; }
};

// A range that covers the keys of which these are a random sample, apart from a few outliers.
// Nothing if it would be longer than `max_count`. Reorders the sample.
std::optional<KeyRange> FindKeyRange(std::span<std::uint64_t> sample, double max_count);

// Folds records whose number keys lie close together, as identifiers and dates do, in an array
// indexed by key. It needs no keys and no spare slots, so it is a quarter of a hash table's size,
// and it drains in key order. Use from one thread at a time.
class DenseTable {
 public:
  static std::size_t BytesFor(const FoldLayout& layout, KeyRange range);

  // The caller owns `memory`, which has BytesFor bytes and is padded and aligned.
  DenseTable(const FoldLayout& layout, KeyRange range, char* memory);

  const FoldLayout& layout() const { return layout_; }
  KeyRange range() const { return range_; }
  std::size_t size() const { return size_; }
  std::size_t stored_bytes() const { return size_ * layout_.record_bytes(); }
  // Where in `memory` the totals from this key on begin.
  std::size_t OffsetOf(std::uint64_t key) const;

  // Needs `memory` to have been zeros. The finder is good until the table moves.
  void Expose(TotalFinder& finder);
  // Takes in the values that a mapper has left waiting. Until then, size() leaves out their keys.
  void FoldWaiting();

  // Takes in padded, packed records. Those outside the range are packed at `others`, which is
  // padded and has room for the batch, and returned.
  std::string_view Absorb(std::string_view batch, char* others);
  // Takes in those of its entries that lie in the range. It must have none waiting.
  void Absorb(const DenseTable& other);

  // Passes on all entries, each with its shared columns set. It must have none waiting, and must
  // not be used afterwards.
  void Drain(const ConsumePacked& consume);

 private:
  struct Place {
    std::uint64_t index;
    const char* value;
  };

  char* AbsorbPart(std::string_view part, char* others);
  void FoldAt(std::span<const Place> places);

  FoldLayout layout_;
  KeyRange range_;
  std::uint64_t* present_;  // One bit for each key.
  char* totals_;
  std::size_t size_ = 0;
  std::vector<char> waiting_;
};

}  // namespace spillway::detail
