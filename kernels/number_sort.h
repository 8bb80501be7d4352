// A stable radix sort of entries by a number, from its most significant bits down.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "sort_entry.h"

namespace spillway::detail {

// Chosen with the RadixSort benchmarks.
inline constexpr std::size_t kSmallBucket = 24;
inline constexpr std::size_t kCachedEntries = 16 << 10;
inline constexpr int kMaxDigitBits = 13;
inline constexpr int kUncachedDigitBits = 11;

// Most entries are in place already, and are only read.
void InsertionSort(SortEntry* entries, std::size_t count, auto less) {
  if (count == 0) return;
  for (SortEntry* next = entries + 1; next != entries + count; ++next) {
    if (!less(next[0], next[-1])) [[likely]]
      continue;
    const SortEntry entry = *next;
    SortEntry* at = next;
    do {
      at[0] = at[-1];
    } while (--at != entries && less(entry, at[-1]));
    *at = entry;
  }
}

// Sorts `from` into `to`, which may be the same place.
void SortFew(const SortEntry* from, SortEntry* to, std::size_t count, auto number) {
  if (from != to) std::copy_n(from, count, to);
  InsertionSort(to, count,
                [=](const SortEntry& a, const SortEntry& b) { return number(a) < number(b); });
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
    is_last_ = varying_bits == 0;
    int below = bits_;
    for (std::size_t i = 0; i < kStretches && lengths[i] != 0; ++i) {
      below -= lengths[i];
      shifts_[i] -= below;
      masks_[i] = ((std::uint64_t{1} << lengths[i]) - 1) << below;
    }
  }

  std::size_t buckets() const { return std::size_t{1} << bits_; }
  // Whether the numbers in a bucket are all equal.
  bool is_last() const { return is_last_; }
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
  bool is_last_ = false;
};

// Turns each size into the sum of those before it. Buckets often outnumber entries, so it takes
// four at a time.
inline void SumUp(std::uint32_t* sizes, std::size_t count) {
  using Four = std::uint32_t __attribute__((vector_size(16)));
  Four total = {};
  for (std::size_t at = 0; at < count; at += 4) {
    char* const place = reinterpret_cast<char*>(sizes + at);
    const auto four = Load<Four>(place);
    Four sums = four + __builtin_shufflevector(four, Four{}, 4, 0, 1, 2);
    sums += __builtin_shufflevector(sums, Four{}, 4, 4, 0, 1) + total;
    Store(place, sums - four);
    total = __builtin_shufflevector(sums, sums, 3, 3, 3, 3);
  }
}

// Moves the entries to their buckets, and leaves in `ends` where each of those ends.
template <bool kIsOneStretch, class Number>
void Scatter(const SortEntry* entries, SortEntry* to, std::size_t count, Number number, Digit digit,
             std::uint32_t* ends) {
  const auto bucket_of = [=](const SortEntry& entry) {
    return digit.Of<kIsOneStretch>(number(entry));
  };
  // Stores wait for their cache lines one after the other, and prefetches do not.
  const bool is_cached = count <= kCachedEntries;
  std::fill_n(ends, std::max<std::size_t>(digit.buckets(), 4), 0);
  for (std::size_t i = 0; i < count; ++i) {
    if (is_cached) Prefetch(to + i);
    ++ends[bucket_of(entries[i])];
  }
  SumUp(ends, digit.buckets());
  for (std::size_t i = 0; i < count; ++i) {
    SortEntry* const place = to + ends[bucket_of(entries[i])]++;
    *place = entries[i];
    if (!is_cached) Prefetch(reinterpret_cast<const char*>(place) + 64);
  }
}

// Sorts `entries` by number(entry). Each pass moves them to the other array, so the caller says
// in which of the two, `result`, they must end.
template <class Number>
void SortNumbers(SortEntry* entries, SortEntry* other, SortEntry* result, std::size_t count,
                 Number number) {
  if (count <= kSmallBucket) return SortFew(entries, result, count, number);

  if (std::ranges::is_sorted(entries, entries + count, {}, number)) {
    if (result != entries) std::copy_n(entries, count, result);
    return;
  }
  const std::uint64_t first = number(entries[0]);
  std::uint64_t varying_bits = 0;
  for (std::size_t i = 1; i < count; ++i) varying_bits |= first ^ number(entries[i]);

  // Up to its limit, the digit has four to eight values per entry, as text leaves many of them
  // unused.
  const Digit digit(varying_bits,
                    std::min(count <= kCachedEntries ? kMaxDigitBits : kUncachedDigitBits,
                             static_cast<int>(std::bit_width(count)) + 2));
  std::array<std::uint32_t, 1 + (std::size_t{1} << kMaxDigitBits)> limits;
  limits[0] = 0;
  std::uint32_t* const ends = &limits[1];
  digit.is_one_stretch() ? Scatter<true>(entries, other, count, number, digit, ends)
                         : Scatter<false>(entries, other, count, number, digit, ends);
  if (digit.is_last()) {
    if (result != other) std::copy_n(other, count, result);
    return;
  }

  // Neighbouring small buckets are already in order, so one insertion sort finishes them all. No
  // larger one fits between two steps.
  std::size_t finished = 0;
  for (std::size_t at = kSmallBucket; at < count; at += kSmallBucket) {
    const std::uint32_t* const end = ends + digit.Of<false>(number(other[at]));
    const std::size_t begin = end[-1];
    if (*end - begin <= kSmallBucket) continue;
    SortFew(other + finished, result + finished, begin - finished, number);
    SortNumbers(other + begin, entries + begin, result + begin, *end - begin, number);
    at = finished = *end;
  }
  SortFew(other + finished, result + finished, count - finished, number);
}

}  // namespace spillway::detail
