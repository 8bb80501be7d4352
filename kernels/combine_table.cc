// Each step runs over a whole batch before the next begins: hash and prefetch, look at the home
// slots, search further for the rest, fold. The first two sort records into lists without a
// branch, so that neither a cache miss nor a misprediction holds up the records behind it.
#include "combine_table.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "hash.h"

namespace spillway::detail {
namespace {

constexpr std::uint64_t kLongKeyMark = std::uint64_t{1} << 63;
constexpr int kLengthShift = 56;

// 16 bytes from kKeepMask + 16 - n keep the first n bytes of a key.
constexpr std::array<std::uint64_t, 4> kKeepMask = {~std::uint64_t{0}, ~std::uint64_t{0}, 0, 0};

const char* KeepMask(std::size_t key_bytes) {
  return reinterpret_cast<const char*>(kKeepMask.data()) + 16 - key_bytes;
}

}  // namespace

CombineTable::CombineTable(const Layout& layout, std::uint64_t seed)
    : layout_(layout),
      seed_(seed),
      header_bytes_(HeaderBytes(0, layout.value_bytes)),
      slot_bytes_(sizeof(SlotKey) + (layout.value_bytes + 7) / 8 * 8) {}

std::size_t CombineTable::free_key_bytes() const {
  if (long_records_.empty()) return 0;
  const std::span<char> used = long_records_.back();
  return static_cast<std::size_t>(key_space_end_ - used.data()) - used.size();
}

std::size_t CombineTable::MaxRecordsIn(std::size_t batch_bytes) const {
  const std::size_t key_bytes = layout_.key_bytes == kVariableBytes ? 0 : layout_.key_bytes;
  return batch_bytes / (header_bytes_ + key_bytes + layout_.value_bytes);
}

void CombineTable::AddKeySpace(std::span<char> space) {
  long_records_.push_back(space.first(0));
  key_space_end_ = space.data() + space.size();
}

inline std::uint64_t CombineTable::HashShort(SlotKey key) const {
  return Hash({reinterpret_cast<const char*>(&key), sizeof key}, seed_);
}

inline char* CombineTable::HomeSlot(std::uint64_t hash) const {
  return slots_ + (hash & (slot_count_ - 1)) * slot_bytes_;
}

inline char* CombineTable::NextSlot(char* slot) const {
  slot += slot_bytes_;
  return slot == slots_ + slot_count_ * slot_bytes_ ? slots_ : slot;
}

void CombineTable::MoveTo(char* slots, std::size_t slot_count) {
  const char* old = std::exchange(slots_, slots);
  const char* const old_end = old + std::exchange(slot_count_, slot_count) * slot_bytes_;
  for (; old != old_end; old += slot_bytes_) {
    const auto key = Load<SlotKey>(old);
    if (key.high == 0) continue;
    char* slot = HomeSlot(key.high >= kLongKeyMark ? key.high : HashShort(key));
    while (Load<SlotKey>(slot).high != 0) slot = NextSlot(slot);
    CopyPadded(slot, {old, slot_bytes_});
  }
}

std::size_t CombineTable::Absorb(std::string_view batch) {
  std::size_t records = 0;
  while (!batch.empty()) {
    folds_end_ = folds_.data();
    records += AbsorbAnyKeys(batch);
    if (layout_.value_bytes != 0) layout_.fold(layout_.job, {folds_.data(), folds_end_});
  }
  return records;
}

[[gnu::flatten]] std::size_t CombineTable::AbsorbAnyKeys(std::string_view& batch) {
  const char* at = batch.data();
  const char* const end = at + batch.size();
  const std::size_t header_bytes = header_bytes_;
  const std::size_t length_offset = header_bytes == kShortHeaderBytes ? 0 : 4;
  const std::size_t value_bytes = layout_.value_bytes;
  Probe* shorts = short_probes_.data();
  Probe* longs = long_probes_.data();
  std::size_t count = 0;
  for (; at != end && count != kBatchRecords; ++count) {
    const std::size_t key_bytes = Load<std::uint16_t>(at + length_offset);
    const char* const key = at + header_bytes;
    const std::size_t kept_bytes = std::min(key_bytes, kMaxShortKeyBytes);
    const auto bytes = Load<SlotKey>(key);
    const auto keep = Load<SlotKey>(KeepMask(kept_bytes));
    const SlotKey packed{bytes.low & keep.low, (bytes.high & keep.high) | (kept_bytes + 1)
                                                                              << kLengthShift};
    char* const slot = HomeSlot(HashShort(packed));
    Prefetch(slot);
    *shorts = {packed, slot, key + key_bytes};
    longs->key.low = key_bytes;
    longs->value = key + key_bytes;
    const std::size_t is_long = key_bytes > kMaxShortKeyBytes ? 1 : 0;
    shorts += 1 - is_long;
    longs += is_long;
    at = key + key_bytes + value_bytes;
  }
  batch = {at, end};

  const std::span<Probe> long_probes(long_probes_.data(), longs);
  for (Probe& probe : long_probes) {
    probe.key.high = Hash({probe.value - probe.key.low, probe.key.low}, seed_) | kLongKeyMark;
    probe.slot = HomeSlot(probe.key.high);
    Prefetch(probe.slot);
  }
  ProbeHomeSlots({short_probes_.data(), shorts});
  FindLong(long_probes);
  return count;
}

void CombineTable::ProbeHomeSlots(std::span<Probe> probes) {
  Fold* fold = folds_end_;
  Probe* missed = probes.data();
  for (const Probe probe : probes) {
    const auto home = Load<SlotKey>(probe.slot);
    const std::size_t hit = ((home.low ^ probe.key.low) | (home.high ^ probe.key.high)) == 0;
    *fold = {probe.slot + sizeof(SlotKey), probe.value};
    *missed = probe;
    fold += hit;
    missed += 1 - hit;
  }
  folds_end_ = fold;
  FindShort({probes.data(), missed});
}

void CombineTable::FindShort(std::span<const Probe> probes) {
  for (const Probe& probe : probes) {
    for (char* slot = probe.slot;; slot = NextSlot(slot)) {
      const auto key = Load<SlotKey>(slot);
      if (key.low == probe.key.low && key.high == probe.key.high) {
        *folds_end_++ = {slot + sizeof(SlotKey), probe.value};
        break;
      }
      if (key.high == 0) {
        char* const value = Store(slot, probe.key);
        for (std::size_t at = 0; at < layout_.value_bytes; at += 8) {
          std::memcpy(value + at, probe.value + at, 8);
        }
        ++size_;
        break;
      }
    }
  }
}

// A long probe's key is its length and its marked hash.
void CombineTable::FindLong(std::span<Probe> probes) {
  for (const Probe& probe : probes) {
    const bool likely_match = Load<SlotKey>(probe.slot).high == probe.key.high;
    Prefetch(likely_match ? Load<const char*>(probe.slot) : probe.slot);
  }
  for (const Probe& probe : probes) {
    // Equal headers and keys make equal records up to the value.
    const std::size_t head_bytes = header_bytes_ + probe.key.low;
    const char* const record = probe.value - head_bytes;
    for (char* slot = probe.slot;; slot = NextSlot(slot)) {
      const std::uint64_t hash = Load<SlotKey>(slot).high;
      if (hash == probe.key.high) {
        char* const stored = Load<char*>(slot);
        if (std::memcmp(stored, record, header_bytes_) != 0) continue;
        if (std::memcmp(stored, record, head_bytes) != 0) continue;
        *folds_end_++ = {stored + head_bytes, probe.value};
        break;
      }
      if (hash == 0) {
        std::span<char>& used = long_records_.back();
        char* const stored = used.data() + used.size();
        used = {used.data(), Copy(stored, {record, head_bytes + layout_.value_bytes})};
        Store(Store(slot, stored), probe.key.high);
        ++size_;
        break;
      }
    }
  }
}

void CombineTable::Drain(const std::function<void(std::string_view)>& consume) {
  for (const std::span<char> records : long_records_) {
    if (!records.empty()) consume({records.data(), records.size()});
  }
  long_records_.clear();
  if (size_ == 0) return;

  constexpr std::size_t kFlushBytes = 8 << 10;
  std::array<char, kFlushBytes + kLongHeaderBytes + 16 + kMaxValueBytes + kPaddingBytes> packed;
  char* to = packed.data();
  char* const end = slots_ + slot_count_ * slot_bytes_;
  for (char* slot = slots_; slot != end; slot += slot_bytes_) {
    // Every slot is written out, but only a short key's is kept: half of them are empty, at random.
    const std::size_t key_bytes = (Load<SlotKey>(slot).high >> kLengthShift) - 1;
    const bool is_short = key_bytes <= kMaxShortKeyBytes;
    char* next = WriteHeader(to, key_bytes & kMaxShortKeyBytes, layout_.value_bytes);
    Store(next, Load<SlotKey>(slot));
    next = CopyPadded(next + (key_bytes & kMaxShortKeyBytes),
                      {slot + sizeof(SlotKey), layout_.value_bytes});
    to += static_cast<std::size_t>(next - to) & -std::size_t{is_short};
    Store(slot, SlotKey{});
    if (to >= packed.data() + kFlushBytes)
      consume({packed.data(), std::exchange(to, packed.data())});
  }
  if (to != packed.data()) consume({packed.data(), to});
  size_ = 0;
}

}  // namespace spillway::detail
