#include "long_key_table.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cstring>
#include <utility>

#include <spillway/detail/total_finder.h>
#include <spillway/keyed_hash.h>

#include "stagger.h"

namespace spillway::detail {
namespace {

constexpr std::size_t kMinKeyBytes = 16;
// Linux gives out no higher address unless it is asked to.
constexpr std::uint64_t kAddressMask = (std::uint64_t{1} << 48) - 1;

using Piece = std::uint64_t __attribute__((vector_size(kMinKeyBytes)));
constexpr std::size_t kMaxPiecedBytes = 4 * sizeof(Piece);

// A key of up to 64 bytes is taken as four pieces that may overlap, without a branch on its length.
// Calls visit(number, offset) for each.
void ForEachPiece(std::size_t key_bytes, const auto& visit) {
  const std::size_t last = key_bytes - sizeof(Piece);
  const std::size_t second = std::min(last, sizeof(Piece));
  visit(0, 0);
  visit(1, second);
  visit(2, last - second);
  visit(3, last);
}

bool HasKey(const char* record, std::string_view key, std::size_t header_bytes) {
  // Either kind of header has the key's length in its first word.
  if (Load<std::uint64_t>(record) != Load<std::uint64_t>(key.data() - header_bytes)) return false;
  const std::string_view stored(record + header_bytes, key.size());
  if (key.size() > kMaxPiecedBytes) return stored == key;
  Piece difference = {};
  ForEachPiece(key.size(), [&](std::size_t, std::size_t at) {
    difference |= Load<Piece>(stored.data() + at) ^ Load<Piece>(key.data() + at);
  });
  return (difference[0] | difference[1]) == 0;
}

std::uint64_t SlotFor(std::uint64_t hash, const char* record) {
  return (hash & ~kAddressMask) | reinterpret_cast<std::uintptr_t>(record);
}

// The slot's address if it has this hash, or else zero.
std::uint64_t AddressIn(std::uint64_t slot, std::uint64_t hash) {
  return slot & kAddressMask & -std::uint64_t{(slot ^ hash) <= kAddressMask};
}

}  // namespace

LongKeyTable::LongKeyTable(const FoldLayout& layout, std::uint64_t seed) : layout_(layout) {
  std::ranges::generate(secrets_, [&] { return HashNumber(++seed); });
}

std::uint64_t LongKeyTable::HashOf(std::string_view key) const {
  static_assert(sizeof secrets_ == kMaxPiecedBytes);
  if (key.size() > kMaxPiecedBytes) return KeyedHash()(key);
  std::uint64_t sum = key.size();
  ForEachPiece(key.size(), [&](std::size_t number, std::size_t at) {
    sum += FoldedProduct(Load<std::uint64_t>(key.data() + at) ^ secrets_[2 * number],
                         Load<std::uint64_t>(key.data() + at + 8) ^ secrets_[2 * number + 1]);
  });
  return Scrambled(sum);
}

std::size_t LongKeyTable::free_key_bytes() const {
  if (records_.empty()) return 0;
  const std::span<char> used = records_.back();
  return static_cast<std::size_t>(key_space_end_ - used.data()) - used.size();
}

std::size_t LongKeyTable::MaxRecordsIn(std::size_t batch_bytes) const {
  return batch_bytes / (layout_.header_bytes() + kMinKeyBytes + layout_.value_bytes);
}

void LongKeyTable::AddKeySpace(std::span<char> space) {
  records_.push_back(space.first(0));
  key_space_end_ = space.data() + space.size();
  assert(reinterpret_cast<std::uintptr_t>(key_space_end_) <= kAddressMask);
}

// The first keys to come tend to be the commonest, and they get their home slots again.
[[gnu::flatten]] void LongKeyTable::MoveTo(char* slots, std::size_t slot_count) {
  slots_ = reinterpret_cast<Slot*>(slots);
  slot_count_ = slot_count;
  const std::size_t mask = slot_count - 1;
  const auto add = [&](std::span<const Record> batch) {
    std::array<std::uint64_t, kBatchRecords> hashes;
    for (std::size_t index = 0; index < batch.size(); ++index) {
      hashes[index] = HashOf(batch[index].key());
      Prefetch(&slots_[hashes[index] & mask]);
    }
    for (std::size_t index = 0; index < batch.size(); ++index) {
      std::size_t at = hashes[index];
      while (slots_[at & mask] != 0) ++at;
      slots_[at & mask] = SlotFor(hashes[index], batch[index].key_data - layout_.header_bytes());
    }
  };
  for (const std::span<char> used : records_) ForEachBatch({used.data(), used.size()}, add);
}

// Returns null for a new key.
[[gnu::noinline]] char* LongKeyTable::FindOrAdd(std::string_view key, std::uint64_t hash) {
  const std::size_t header_bytes = layout_.header_bytes();
  std::size_t at = hash & (slot_count_ - 1);
  for (; slots_[at] != 0; at = (at + 1) & (slot_count_ - 1)) {
    char* const record = reinterpret_cast<char*>(AddressIn(slots_[at], hash));
    if (record != nullptr && HasKey(record, key, header_bytes)) return record;
  }
  std::span<char>& used = records_.back();
  char* const record = used.data() + used.size();
  used = {used.data(), Copy(record, {key.data() - header_bytes,
                                     header_bytes + key.size() + layout_.value_bytes})};
  slots_[at] = SlotFor(hash, record);
  ++size_;
  return nullptr;
}

[[gnu::flatten]] Fold* LongKeyTable::Absorb(std::span<const Key> keys, Fold* folds) {
  const Slot* const slots = slots_;
  const std::size_t mask = slot_count_ - 1;
  const std::size_t header_bytes = layout_.header_bytes();
  const std::size_t other_bytes = header_bytes + layout_.value_bytes;

  std::array<std::uint64_t, kBatchRecords> hashes;
  const auto fetch_slot = [&](std::size_t index) {
    hashes[index] = HashOf(keys[index].view());
    Prefetch(&slots[hashes[index] & mask]);
  };
  // Nearly every known key is in its home slot or the next.
  std::array<char*, kBatchRecords> likely;
  const auto fetch_record = [&](std::size_t index) {
    const Slot* const home = &slots[hashes[index] & mask];
    const Slot slot = home[(home[0] ^ hashes[index]) <= kAddressMask ? 0 : 1];
    const std::uint64_t address = AddressIn(slot, hashes[index]);
    likely[index] = reinterpret_cast<char*>(address);
    Prefetch(likely[index]);
    Prefetch(reinterpret_cast<char*>(address + keys[index].bytes + other_bytes - 1));
  };
  Stagger<24>(keys.size(), fetch_slot, fetch_record);

  for (std::size_t index = 0; index < keys.size(); ++index) {
    const std::string_view key = keys[index].view();
    char* record = likely[index];
    if (record == nullptr || !HasKey(record, key, header_bytes)) [[unlikely]] {
      if ((record = FindOrAdd(key, hashes[index])) == nullptr) continue;
    }
    *folds++ = {record + header_bytes + key.size(), key.data() + key.size()};
  }
  return folds;
}

void LongKeyTable::Drain(const ConsumePacked& consume) {
  if (std::exchange(size_, 0) != 0) std::fill_n(slots_, slot_count_, 0);
  for (const std::span<char> used : std::exchange(records_, {})) {
    if (!used.empty()) consume({used.data(), used.size()});
  }
}

}  // namespace spillway::detail
