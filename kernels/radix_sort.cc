#include "radix_sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace spillway::detail {
namespace {

// Chosen with the RadixSort benchmarks.
constexpr std::size_t kSmallBucket = 24;
constexpr std::size_t kSmallTie = 12;
constexpr std::size_t kCachedEntries = 16 << 10;
constexpr int kMaxDigitBits = 11;
constexpr std::size_t kPrefetchDistance = 16;
constexpr std::size_t kPrefetchedTies = 8;

constexpr std::size_t kPrefixBytes = sizeof(SortEntry::prefix);
constexpr std::size_t kFirstReachBytes = 256;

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

// The leading bits that vary among some numbers, as an index of buckets. In text only the low bits
// of each byte do, so a digit is put together from up to three stretches of bits.
class Digit {
 public:
  Digit(std::uint64_t varying_bits, int wanted_bits) {
    std::array<int, kStretches> lengths{};
    for (std::size_t i = 0; i < kStretches && varying_bits != 0 && bits_ < wanted_bits; ++i) {
      const int top = static_cast<int>(std::bit_width(varying_bits));
      // The last stretch takes its gaps along.
      const int longest = i + 1 == kStretches ? top : std::countl_one(varying_bits << (64 - top));
      lengths[i] = std::min(longest, wanted_bits - bits_);
      shifts_[i] = top - lengths[i];
      varying_bits &= (std::uint64_t{1} << shifts_[i]) - 1;
      bits_ += lengths[i];
    }
    int below = bits_;
    for (std::size_t i = 0; i < kStretches && lengths[i] != 0; ++i) {
      below -= lengths[i];
      shifts_[i] -= below;
      masks_[i] = ((std::uint64_t{1} << lengths[i]) - 1) << below;
    }
  }

  std::size_t buckets() const { return std::size_t{1} << bits_; }
  bool is_one_stretch() const { return masks_[1] == 0; }

  template <bool kIsOneStretch>
  std::size_t Of(std::uint64_t number) const {
    const std::size_t first = number >> shifts_[0] & masks_[0];
    if constexpr (kIsOneStretch) return first;
    return first | (number >> shifts_[1] & masks_[1]) | (number >> shifts_[2] & masks_[2]);
  }

 private:
  static constexpr std::size_t kStretches = 3;

  std::array<int, kStretches> shifts_{};
  std::array<std::uint64_t, kStretches> masks_{};
  int bits_ = 0;
};

// Moves the entries to their buckets, and leaves in `ends` where each of those ends. Returns the
// size of the largest.
template <bool kIsOneStretch, class Number>
std::size_t Scatter(const SortEntry* entries, SortEntry* to, std::size_t count, Number number,
                    Digit digit, std::uint32_t* ends) {
  const auto bucket_of = [=](const SortEntry& entry) {
    return digit.Of<kIsOneStretch>(number(entry));
  };
  std::fill_n(ends, digit.buckets(), 0);
  for (std::size_t i = 0; i < count; ++i) ++ends[bucket_of(entries[i])];
  std::uint32_t total = 0;
  std::uint32_t largest = 0;
  for (std::size_t bucket = 0; bucket < digit.buckets(); ++bucket) {
    largest = std::max(largest, ends[bucket]);
    total += std::exchange(ends[bucket], total);
  }
  if (count <= kCachedEntries) {
    for (std::size_t i = 0; i < count; ++i) to[ends[bucket_of(entries[i])]++] = entries[i];
    return largest;
  }
  // Stores wait for their cache lines one after the other, and prefetches do not.
  for (std::size_t i = 0; i < count; ++i) {
    SortEntry* const place = to + ends[bucket_of(entries[i])]++;
    *place = entries[i];
    Prefetch(reinterpret_cast<const char*>(place) + 64);
  }
  return largest;
}

// Sorts `entries` by number(entry). Each pass moves them to the other array, so the caller says
// in which of the two, `result`, they must end.
template <class Number>
void SortNumbers(SortEntry* entries, SortEntry* other, SortEntry* result, std::size_t count,
                 Number number) {
  if (count <= kSmallBucket) return InsertionSort(entries, result, count, number);

  if (std::ranges::is_sorted(entries, entries + count, {}, number)) {
    if (result != entries) std::copy_n(entries, count, result);
    return;
  }
  const std::uint64_t first = number(entries[0]);
  std::uint64_t varying_bits = 0;
  for (std::size_t i = 1; i < count; ++i) varying_bits |= first ^ number(entries[i]);

  // The digit has two to four values per entry, as text leaves many of them unused.
  const Digit digit(varying_bits,
                    std::min(kMaxDigitBits, static_cast<int>(std::bit_width(count)) + 1));
  const std::size_t buckets = digit.buckets();
  std::array<std::uint32_t, std::size_t{1} << kMaxDigitBits> next;
  const std::size_t largest =
      digit.is_one_stretch() ? Scatter<true>(entries, other, count, number, digit, next.data())
                             : Scatter<false>(entries, other, count, number, digit, next.data());

  // Neighbouring small buckets are already in order, so one insertion sort finishes them all.
  std::size_t finished = 0;
  for (std::size_t bucket = 0, begin = 0; largest > kSmallBucket && bucket < buckets;
       begin = next[bucket++]) {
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
    for (std::size_t at = 1; at < entries.size(); ++at) {
      if (!MayDiffer(entries[at - 1], entries[at], depth)) continue;
      const std::uint64_t prefix = entries[at].prefix;
      std::size_t begin = at - 1;
      while (begin > 0 && entries[begin - 1].prefix == prefix) --begin;
      while (at < entries.size() && entries[at].prefix == prefix) ++at;
      ties_.push_back({entries.subspan(begin, at - begin), depth});
    }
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
    if (tie.entries.size() <= kSmallTie) return SortByComparing(tie);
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
    for (const SortEntry& entry :
         tie.entries.first(std::min(tie.entries.size(), kPrefetchDistance))) {
      Prefetch(records_ + entry.offset);
      Prefetch(records_ + entry.offset + 64);
    }
  }

  void SortByComparing(const Tie& tie) const {
    InsertionSort(tie.entries.data(), tie.entries.data(), tie.entries.size(),
                  [this](const SortEntry& entry) { return entry.Key(records_); });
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
