#include "radix_sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace spillway::detail {
namespace {

// Chosen with the RadixSort benchmarks.
constexpr std::size_t kSmallBucket = 24;
constexpr int kMaxDigitBits = 11;
constexpr std::size_t kPrefetchDistance = 16;

constexpr std::size_t kPrefixBytes = sizeof(SortEntry::prefix);

struct ByPrefix {
  std::uint64_t operator()(const SortEntry& entry) const { return entry.prefix; }
};

// Sorts `from` into `to`, which may be the same place.
template <class Number>
void InsertionSort(const SortEntry* from, SortEntry* to, std::size_t count, Number number) {
  for (std::size_t i = 0; i < count; ++i) {
    const SortEntry entry = from[i];
    std::size_t at = i;
    for (; at > 0 && number(to[at - 1]) > number(entry); --at) to[at] = to[at - 1];
    to[at] = entry;
  }
}

// Sorts `entries` by number(entry). Each pass moves them to the other array, so the caller says
// in which of the two, `result`, they must end.
template <class Number>
void SortNumbers(SortEntry* entries, SortEntry* other, SortEntry* result, std::size_t count,
                 Number number) {
  if (count <= kSmallBucket) return InsertionSort(entries, result, count, number);

  std::uint64_t varying_bits = 0;
  bool sorted = true;
  for (std::size_t i = 1; i < count; ++i) {
    varying_bits |= number(entries[i - 1]) ^ number(entries[i]);
    sorted &= number(entries[i - 1]) <= number(entries[i]);
  }
  if (sorted) {
    if (result != entries) std::copy_n(entries, count, result);
    return;
  }

  // The digit starts at the first bit that varies, and has about one value per entry.
  const int top_bit = static_cast<int>(std::bit_width(varying_bits));
  const int bits = std::min({top_bit, kMaxDigitBits, static_cast<int>(std::bit_width(count))});
  const std::size_t buckets = std::size_t{1} << bits;
  const auto digit = [=](const SortEntry& entry) {
    return number(entry) >> (top_bit - bits) & (buckets - 1);
  };

  std::array<std::uint32_t, std::size_t{1} << kMaxDigitBits> next;
  std::fill_n(next.begin(), buckets, 0);
  for (std::size_t i = 0; i < count; ++i) ++next[digit(entries[i])];
  std::uint32_t total = 0;
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    total += std::exchange(next[bucket], total);
  }
  for (std::size_t i = 0; i < count; ++i) other[next[digit(entries[i])]++] = entries[i];

  // Neighbouring small buckets are already in order, so one insertion sort finishes them all.
  std::size_t finished = 0;
  std::size_t begin = 0;
  for (std::size_t bucket = 0; bucket < buckets; begin = next[bucket++]) {
    const std::size_t size = next[bucket] - begin;
    if (size <= kSmallBucket) continue;
    InsertionSort(other + finished, result + finished, begin - finished, number);
    SortNumbers(other + begin, entries + begin, result + begin, size, number);
    finished = begin + size;
  }
  InsertionSort(other + finished, result + finished, count - finished, number);
}

// Sorts by eight bytes at a time, and returns to the records only for entries that tie.
class KeySorter {
 public:
  KeySorter(std::span<SortEntry> scratch, const char* records)
      : scratch_(scratch.data()), records_(records) {}

  void Sort(std::span<SortEntry> entries) {
    SortAndFindTies(entries, 0);
    // A list in place of recursion, whose depth would grow with the keys' length.
    while (!ties_.empty()) {
      const Tie tie = ties_.back();
      ties_.pop_back();
      Break(tie);
    }
  }

 private:
  // Entries whose keys agree on the first `depth` bytes, a missing byte counting as zero.
  struct Tie {
    std::span<SortEntry> entries;
    std::size_t depth;
  };

  template <class Number>
  void SortBy(std::span<SortEntry> entries, Number number) {
    SortNumbers(entries.data(), scratch_, entries.data(), entries.size(), number);
  }

  void SortAndFindTies(std::span<SortEntry> entries, std::size_t depth) {
    SortBy(entries, ByPrefix());
    for (std::size_t begin = 0; begin + 1 < entries.size();) {
      std::size_t end = begin + 1;
      while (end < entries.size() && entries[end].prefix == entries[begin].prefix) ++end;
      if (end - begin > 1) ties_.push_back({entries.subspan(begin, end - begin), depth + 8});
      begin = end;
    }
  }

  void Break(Tie tie) {
    PrefetchUpcomingTie();
    std::span<SortEntry> entries = SetAsideEndedKeys(tie);
    if (entries.size() < 2) return;
    std::size_t depth = tie.depth;
    if (!LoadPrefixes(entries, depth)) {
      depth = SharedBytes(entries, depth);
      LoadPrefixes(entries, depth);
    }
    SortAndFindTies(entries, depth);
  }

  void PrefetchUpcomingTie() const {
    if (ties_.size() < 2) return;
    const Tie& tie = ties_[ties_.size() - 2];
    for (const SortEntry& entry : tie.entries.first(std::min<std::size_t>(tie.entries.size(), 8))) {
      Prefetch(records_ + entry.offset);
      Prefetch(records_ + entry.offset + tie.depth + kPrefixBytes);
    }
  }

  // Keys that end within the tie are prefixes of the others, so they go first, shortest first.
  // Returns the others.
  std::span<SortEntry> SetAsideEndedKeys(const Tie& tie) {
    const auto size = [this, depth = tie.depth](const SortEntry& entry) -> std::uint64_t {
      return std::min(entry.KeyBytes(records_), depth + 1);
    };
    std::size_t ended = 0;
    for (const SortEntry& entry : tie.entries) ended += size(entry) <= tie.depth ? 1 : 0;
    if (ended != 0) SortBy(tie.entries, size);
    return tie.entries.subspan(ended);
  }

  // Returns whether the new prefixes differ at all.
  bool LoadPrefixes(std::span<SortEntry> entries, std::size_t depth) const {
    std::uint64_t varying_bits = 0;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const SortEntry& later = entries[std::min(i + kPrefetchDistance, entries.size() - 1)];
      Prefetch(records_ + later.offset);
      Prefetch(records_ + later.offset + depth + kPrefixBytes);
      const std::string_view key = entries[i].Key(records_);
      entries[i].prefix = LoadPrefix(key.data() + depth, key.size() - depth);
      varying_bits |= entries[i].prefix ^ entries[0].prefix;
    }
    return varying_bits != 0;
  }

  std::size_t SharedBytes(std::span<const SortEntry> entries, std::size_t known) const {
    std::string_view shared = entries[0].Key(records_);
    for (const SortEntry& entry : entries.subspan(1)) {
      shared = shared.substr(0, CommonPrefix(shared, entry.Key(records_), known));
    }
    return shared.size();
  }

  SortEntry* scratch_;
  const char* records_;
  std::vector<Tie> ties_;
};

}  // namespace

void SortByPartition(std::span<SortEntry> entries, std::span<SortEntry> scratch) {
  SortNumbers(entries.data(), scratch.data(), entries.data(), entries.size(),
              [](const SortEntry& entry) -> std::uint64_t { return entry.partition(); });
}

void RadixSort(std::span<SortEntry> entries, std::span<SortEntry> scratch, const char* records) {
  KeySorter(scratch, records).Sort(entries);
}

}  // namespace spillway::detail
