#include "radix_sort.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "number_sort.h"

namespace spillway::detail {
namespace {

// Chosen with the RadixSort benchmarks.
constexpr std::size_t kPrefetchDistance = 16;
constexpr std::size_t kPrefetchedTies = 8;
constexpr std::size_t kUsualTie = 4;  // Up to this size, a tie is fetched without a branch.
constexpr std::size_t kTieReachBytes = 44;

constexpr std::size_t kPrefixBytes = sizeof(SortEntry::prefix);
constexpr std::size_t kFirstReachBytes = 256;

struct ByPrefix {
  std::uint64_t operator()(const SortEntry& entry) const { return entry.prefix; }
};

// Sorts by eight bytes at a time, and returns to the records only for entries that tie.
class KeySorter {
 public:
  KeySorter(std::span<SortEntry> scratch, const char* records)
      : scratch_(scratch.data()), records_(records) {}

  void Sort(std::span<SortEntry> entries) {
    if (AllNeighbours(entries, std::less_equal())) return;
    if (AllNeighbours(entries, std::greater())) return void(std::ranges::reverse(entries));
    SortAndFindTies(entries, 0);
    // A list in place of recursion, whose depth would grow with the keys' length.
    for (std::size_t unfetched = ties_.size(); !ties_.empty();) {
      while (unfetched > 0 && unfetched + kPrefetchedTies > ties_.size())
        PrefetchTie(ties_[--unfetched]);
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

  // Input in no order fails this within a few entries.
  template <class Relation>
  bool AllNeighbours(std::span<const SortEntry> entries, Relation holds) const {
    for (std::size_t i = 1; i < entries.size(); ++i) {
      const SortEntry& a = entries[i - 1];
      const SortEntry& b = entries[i];
      if (a.prefix != b.prefix ? !holds(a.prefix, b.prefix)
                               : !holds(a.Key(records_), b.Key(records_))) {
        return false;
      }
    }
    return true;
  }

  template <class Number>
  void SortBy(std::span<SortEntry> entries, Number number) {
    SortNumbers(entries.data(), scratch_, entries.data(), entries.size(), number);
  }

  void SortAndFindTies(std::span<SortEntry> entries, std::size_t depth) {
    SortBy(entries, ByPrefix());
    depth += kPrefixBytes;
    if (entries.front().prefix == entries.back().prefix &&
        MayDiffer(entries[0], entries[1], depth)) {
      return ties_.push_back({entries, depth});
    }
    const std::size_t edges = ListEdges(entries, depth);
    for (std::size_t edge = 0, end = 0; edge < edges; edge += 2) {
      if (scratch_[edge].offset < end) continue;
      // A tie also takes in the repeats of its first and last key.
      std::size_t begin = scratch_[edge].offset - 1;
      const std::uint64_t prefix = entries[begin].prefix;
      while (begin > 0 && entries[begin - 1].prefix == prefix) --begin;
      end = scratch_[edge + 1].offset;
      while (end < entries.size() && entries[end].prefix == prefix) ++end;
      ties_.push_back({entries.subspan(begin, end - begin), depth});
    }
  }

  // Lists in the scratch space where entries begin and cease to tie with the one before them, and
  // then their end. Where ties are common, a branch on them would be mispredicted.
  std::size_t ListEdges(std::span<const SortEntry> entries, std::size_t depth) const {
    SortEntry* edge = scratch_;
    bool was_tied = false;
    for (std::size_t at = 1; at < entries.size(); ++at) {
      const bool is_tied = MayDiffer(entries[at - 1], entries[at], depth);
      edge->offset = static_cast<std::uint32_t>(at);
      edge += is_tied != std::exchange(was_tied, is_tied) ? 1 : 0;
    }
    edge->offset = static_cast<std::uint32_t>(entries.size());
    return static_cast<std::size_t>(edge - scratch_);
  }

  // Whether the entries tie without being known to have the same key. It takes no branch, so that
  // repeats of short keys cost nothing.
  static bool MayDiffer(const SortEntry& a, const SortEntry& b, std::size_t depth) {
    const bool goes_on =
        a.capped_key_bytes() > std::min<std::size_t>(depth, SortEntry::kLongKey - 1);
    const std::uint64_t ties = -std::uint64_t{a.prefix == b.prefix};
    return (ties & (std::uint64_t{goes_on} | (a.capped_key_bytes() ^ b.capped_key_bytes()))) != 0;
  }

  void Break(Tie tie) {
    if (tie.entries.size() <= kSmallBucket) return SortByComparing(tie);
    std::span<SortEntry> entries = SetAsideEndedKeys(tie);
    if (entries.size() < 2) return;
    std::size_t depth = tie.depth;
    if (!LoadPrefixes(entries, depth)) {
      depth = SharedBytes(entries, depth);
      LoadPrefixes(entries, depth);
    }
    SortAndFindTies(entries, depth);
  }

  void PrefetchTie(const Tie& tie) const {
    const auto fetch = [&](std::size_t index) {
      const char* const record = records_ + tie.entries[index].offset;
      Prefetch(record);
      Prefetch(record + tie.depth + kTieReachBytes);
    };
    const std::size_t count = std::min(tie.entries.size(), kPrefetchDistance);
    for (std::size_t index = 0; index < kUsualTie; ++index) fetch(std::min(index, count - 1));
    for (std::size_t index = kUsualTie; index < count; ++index) fetch(index);
  }

  void LoadPrefixAt(SortEntry& entry, std::size_t depth) const {
    const std::string_view key = entry.Key(records_);
    entry.prefix = LoadPrefix(key.data() + depth, key.size() - std::min(depth, key.size()));
  }

  void SortByComparing(const Tie& tie) const {
    for (SortEntry& entry : tie.entries) LoadPrefixAt(entry, tie.depth);
    InsertionSort(
        tie.entries.data(), tie.entries.size(), [this](const SortEntry& a, const SortEntry& b) {
          return a.prefix != b.prefix ? a.prefix < b.prefix : a.Key(records_) < b.Key(records_);
        });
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
      LoadPrefixAt(entries[i], depth);
      varying_bits |= entries[i].prefix ^ entries[0].prefix;
    }
    return varying_bits != 0;
  }

  // Looks ahead by doubling. Otherwise many long equal keys would be compared to their ends once
  // for each short key that comes after them.
  std::size_t SharedBytes(std::span<const SortEntry> entries, std::size_t known) const {
    for (std::size_t reach = kFirstReachBytes;; known += reach, reach *= 2) {
      std::string_view shared = entries[0].Key(records_).substr(0, known + reach);
      for (std::size_t i = 1; i < entries.size(); ++i) {
        const SortEntry& later = entries[std::min(i + kPrefetchDistance, entries.size() - 1)];
        Prefetch(records_ + later.offset);
        for (std::size_t at = known; at < std::min(shared.size(), known + kFirstReachBytes) + 64;
             at += 64) {
          Prefetch(records_ + later.offset + at);
        }
        shared = shared.substr(0, CommonPrefix(shared, entries[i].Key(records_), known));
      }
      if (shared.size() < known + reach) return shared.size();
    }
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
