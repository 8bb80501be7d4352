#include "dense_table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace spillway::detail {
namespace {

// At each end, one key in this many may be an outlier.
constexpr std::size_t kKeysPerOutlier = 64;
// A table this small stays in the L2 cache.
constexpr std::size_t kCachedBytes = 512 << 10;

std::size_t PresenceWords(KeyRange range) { return (range.count + 63) / 64; }

}  // namespace

std::optional<KeyRange> FindKeyRange(std::span<std::uint64_t> sample, double max_count) {
  if (sample.empty()) return std::nullopt;
  std::ranges::sort(sample);
  const std::size_t outliers = sample.size() / kKeysPerOutlier;
  const std::uint64_t low = sample[outliers];
  const std::uint64_t spread = sample[sample.size() - 1 - outliers] - low;
  // Margins that no key falls in are never touched.
  const std::uint64_t margin = spread / 16 + 32;
  if (static_cast<double>(spread) + 2 * static_cast<double>(margin) > max_count) {
    return std::nullopt;
  }
  const std::uint64_t below = std::min(margin, low);
  const std::uint64_t above = std::min(margin, ~(low + spread));
  return KeyRange{low - below, below + spread + above + 1};
}

std::size_t DenseTable::BytesFor(const FoldLayout& layout, KeyRange range) {
  return PresenceWords(range) * sizeof(std::uint64_t) +
         range.count * TotalBytes(layout.value_bytes);
}

DenseTable::DenseTable(const FoldLayout& layout, KeyRange range, char* memory)
    : layout_(layout),
      range_(range),
      present_(reinterpret_cast<std::uint64_t*>(memory)),
      totals_(memory + PresenceWords(range) * sizeof(std::uint64_t)) {
  std::fill_n(present_, PresenceWords(range), 0);
}

std::size_t DenseTable::OffsetOf(std::uint64_t key) const {
  const std::uint64_t index = std::min(key - std::min(key, range_.first), range_.count);
  return PresenceWords(range_) * sizeof(std::uint64_t) + index * TotalBytes(layout_.value_bytes);
}

void DenseTable::Expose(TotalFinder& finder) {
  finder.first_key = range_.first;
  finder.present = present_;
  finder.totals = totals_;
  finder.size = &size_;
  if (BytesFor(layout_, range_) <= kCachedBytes) {
    finder.near_keys = range_.count;
  } else {
    finder.far_keys = range_.count;
    static_assert(TotalFinder::kNoIndex == ~std::uint64_t{0});
    waiting_.resize(TotalFinder::kWaitingFolds * TotalFinder::WaitingBytes(layout_.value_bytes),
                    '\xFF');
    finder.waiting = waiting_.data();
  }
}

void DenseTable::FoldWaiting() {
  static_assert(TotalFinder::kWaitingFolds <= kBatchRecords);
  std::vector<Place> places;
  for (std::size_t at = 0; at < waiting_.size();
       at += TotalFinder::WaitingBytes(layout_.value_bytes)) {
    char* const waiting = waiting_.data() + at;
    if (const auto index = Load<std::uint64_t>(waiting); index != TotalFinder::kNoIndex) {
      places.push_back({index, Store(waiting, TotalFinder::kNoIndex)});
    }
  }
  FoldAt(places);
}

std::string_view DenseTable::Absorb(std::string_view batch, char* others) {
  const std::size_t part_bytes = kBatchRecords * layout_.record_bytes();
  char* others_end = others;
  for (std::size_t at = 0; at < batch.size(); at += part_bytes) {
    others_end = AbsorbPart(batch.substr(at, part_bytes), others_end);
  }
  return {others, others_end};
}

char* DenseTable::AbsorbPart(std::string_view part, char* others) {
  const FoldLayout layout = layout_;
  const KeyRange range = range_;
  std::uint64_t* const present = present_;
  char* const totals = totals_;
  const std::size_t header_bytes = layout.header_bytes();
  const std::size_t record_bytes = layout.record_bytes();
  const std::size_t total_bytes = TotalBytes(layout.value_bytes);

  std::array<Place, kBatchRecords> places;
  Place* place = places.data();
  for (const char* at = part.data(); at != part.data() + part.size(); at += record_bytes) {
    const std::uint64_t index = LoadNumberKey(at + header_bytes, layout.key_bytes) - range.first;
    if (index >= range.count) [[unlikely]] {
      others = CopyPadded(others, {at, record_bytes});
      continue;
    }
    PrefetchFar(present + index / 64);
    PrefetchFar(totals + index * total_bytes);
    *place++ = {index, at + header_bytes + layout.key_bytes};
  }
  FoldAt({places.data(), place});
  return others;
}

void DenseTable::Absorb(const DenseTable& other) {
  const std::uint64_t first = std::max(range_.first, other.range_.first);
  const std::uint64_t last = std::min(range_.last(), other.range_.last());
  if (first > last) return;
  const std::uint64_t begin = first - other.range_.first;
  const std::uint64_t end = last - other.range_.first + 1;
  const std::uint64_t shift = other.range_.first - range_.first;
  const std::size_t total_bytes = TotalBytes(layout_.value_bytes);

  std::array<Place, kBatchRecords> places;
  std::size_t count = 0;
  for (std::uint64_t base = begin / 64 * 64; base < end; base += 64) {
    std::uint64_t bits = other.present_[base / 64];
    if (base < begin) bits &= ~std::uint64_t{0} << (begin - base);
    if (end - base < 64) bits &= ~(~std::uint64_t{0} << (end - base));
    for (; bits != 0; bits &= bits - 1) {
      const std::uint64_t index = base + static_cast<std::uint64_t>(std::countr_zero(bits));
      places[count++] = {index + shift, other.totals_ + index * total_bytes};
    }
    if (count > places.size() - 64) FoldAt({places.data(), std::exchange(count, 0)});
  }
  FoldAt({places.data(), count});
}

void DenseTable::FoldAt(std::span<const Place> places) {
  const FoldLayout layout = layout_;
  std::uint64_t* const present = present_;
  char* const totals = totals_;
  const std::size_t total_bytes = TotalBytes(layout.value_bytes);

  // Whether a key is new is a coin toss to the branch predictor.
  std::array<Fold, kBatchRecords> folds;
  std::array<Fold, kBatchRecords> firsts;
  Fold* fold = folds.data();
  Fold* first = firsts.data();
  for (const auto [index, value] : places) {
    const std::uint64_t word = present[index / 64];
    const std::uint64_t is_known = word >> index % 64 & 1;
    present[index / 64] = word | std::uint64_t{1} << index % 64;
    // Field by field, or g++ reloads the one as a vector to store the other, and stalls.
    fold->into = first->into = totals + index * total_bytes;
    fold->from = first->from = value;
    fold += is_known;
    first += 1 - is_known;
  }
  for (const auto [total, value] : std::span(firsts.data(), first)) {
    CopyTotal(total, value, layout.value_bytes);
  }
  size_ += static_cast<std::size_t>(first - firsts.data());
  layout.FoldAll({folds.data(), fold});
}

void DenseTable::Drain(const ConsumePacked& consume) {
  const FoldLayout layout = layout_;
  // Number keys have one column or two.
  const std::size_t second_column_bits =
      8 * (std::max(layout.key_bytes, kColumnBytes) - kColumnBytes);
  std::optional<std::uint64_t> first_column;
  DrainBuffer buffer(consume);
  char* to = buffer.begin();
  for (std::size_t word = 0; word < PresenceWords(range_); ++word) {
    for (std::uint64_t bits = present_[word]; bits != 0; bits &= bits - 1) {
      const std::uint64_t index = word * 64 + static_cast<std::uint64_t>(std::countr_zero(bits));
      const std::uint64_t key = range_.first + index;
      const bool shares =
          std::exchange(first_column, key >> second_column_bits) == key >> second_column_bits;
      to = WriteHeader(to, layout.key_bytes, layout.value_bytes, shares ? 1 : 0);
      to = StoreNumberKey(to, key, layout.key_bytes);
      CopyTotal(to, totals_ + index * TotalBytes(layout.value_bytes), layout.value_bytes);
      to = buffer.Next(to + layout.value_bytes);
    }
  }
  buffer.Flush(to);
}

}  // namespace spillway::detail
