// Each step runs over a whole batch before the next begins: hash and prefetch, look at the home
// slots, search further for the rest, fold. The first two sort records into lists without a
// branch, so that neither a cache miss nor a misprediction holds up the records behind it.
#include "combine_table.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace spillway::detail {
namespace {

constexpr int kLengthShift = 56;

// What turns 16 bytes into the TextKey of as many of them as its index says.
struct alignas(32) ShortKeyForm {
  std::uint64_t low_mask, high_mask, length;
};
constexpr auto kShortKeyForms = [] {
  std::array<ShortKeyForm, 16> forms{};
  for (std::uint64_t bytes = 0; bytes < forms.size(); ++bytes) {
    const __uint128_t mask = (__uint128_t{1} << 8 * bytes) - 1;
    forms[bytes] = {static_cast<std::uint64_t>(mask), static_cast<std::uint64_t>(mask >> 64),
                    (bytes + 1) << kLengthShift};
  }
  return forms;
}();

// Both factors are secret, so nobody can make either zero.
std::uint64_t HashWords(std::uint64_t low, std::uint64_t high, std::uint64_t seed) {
  return Scrambled(FoldedProduct(low ^ seed, high ^ HashNumber(seed)));
}

}  // namespace

// A copy for a loop to keep in registers: any store through a char* might alter the members.
struct CombineTable::Slots {
  char* begin;
  std::size_t count;
  std::size_t bytes_each;

  char* end() const { return begin + count * bytes_each; }
  char* Home(std::uint64_t hash) const { return begin + (hash & (count - 1)) * bytes_each; }
  char* After(char* slot) const { return slot + bytes_each == end() ? begin : slot + bytes_each; }
};

CombineTable::CombineTable(const FoldLayout& layout, std::uint64_t seed)
    : layout_(layout),
      seed_(seed),
      slot_bytes_((has_number_keys() ? sizeof(NumberKey) : sizeof(TextKey)) +
                  TotalBytes(layout.value_bytes)),
      long_keys_(layout, seed) {}

CombineTable::Slots CombineTable::slots() const { return {slots_, slot_count_, slot_bytes_}; }

std::size_t CombineTable::MaxRecordsIn(std::size_t batch_bytes) const {
  const std::size_t key_bytes = layout_.key_bytes == kVariableBytes ? 0 : layout_.key_bytes;
  return batch_bytes / (layout_.header_bytes() + key_bytes + layout_.value_bytes);
}

void CombineTable::Expose(TotalFinder& finder) const {
  finder.slots = slots_;
  finder.slot_mask = slot_count_ - 1;
  finder.seed = seed_;
}

std::vector<std::uint64_t> CombineTable::SampleKeys(std::size_t most) const {
  std::vector<std::uint64_t> keys;
  for (const char* slot = slots_; slot != slots().end() && keys.size() < most;
       slot += slot_bytes_) {
    if (const auto key = Load<NumberKey>(slot); key.mark != 0) keys.push_back(key.mark ^ seed_);
  }
  return keys;
}

std::uint64_t CombineTable::HashOf(NumberKey key, std::uint64_t /*seed*/) {
  return HashNumber(key.mark);
}

std::uint64_t CombineTable::HashOf(TextKey key, std::uint64_t seed) {
  return HashWords(key.low, key.mark, seed);
}

void CombineTable::MoveTo(char* slots, std::size_t slot_count) {
  const Slots old = this->slots();
  slots_ = slots;
  slot_count_ = slot_count;
  has_number_keys() ? Rehash<NumberKey>(old) : Rehash<TextKey>(old);
}

template <class Key>
void CombineTable::Rehash(const Slots& old) {
  const Slots larger = slots();
  std::array<const char*, kBatchRecords> full;
  for (const char* at = old.begin; at != old.end();) {
    std::size_t count = 0;
    for (; at != old.end() && count != full.size(); at += old.bytes_each) {
      full[count] = at;
      count += Load<Key>(at).mark != 0 ? 1 : 0;
    }
    for (const char* from : std::span(full).first(count)) {
      char* slot = larger.Home(HashOf(Load<Key>(from), seed_));
      while (Load<Key>(slot).mark != 0) slot = larger.After(slot);
      CopyTotal(slot, from, old.bytes_each);
    }
  }
}

std::size_t CombineTable::Absorb(std::string_view batch) {
  std::size_t records = 0;
  while (!batch.empty()) {
    folds_end_ = folds_.data();
    records += has_number_keys() ? AbsorbNumbers(batch) : AbsorbTexts(batch);
    layout_.FoldAll({folds_.data(), folds_end_});
  }
  return records;
}

std::size_t CombineTable::AbsorbNumbers(std::string_view& batch) {
  const Slots table = slots();
  const std::uint64_t seed = seed_;
  const std::size_t header_bytes = layout_.header_bytes();
  const std::size_t key_bytes = layout_.key_bytes;
  const std::size_t record_bytes = layout_.record_bytes();
  const std::string_view part = batch.substr(0, kBatchRecords * record_bytes);
  batch.remove_prefix(part.size());

  std::array<Probe<NumberKey>, kBatchRecords> probes;
  Probe<NumberKey>* probe = probes.data();
  for (const char* at = part.data(); at != part.data() + part.size(); at += record_bytes) {
    const NumberKey key{LoadNumberKey(at + header_bytes, key_bytes) ^ seed};
    if (key.mark == 0) [[unlikely]] {
      unfolded_.insert(unfolded_.end(), at, at + record_bytes);
      continue;
    }
    char* const slot = table.Home(HashNumber(key.mark));
    Prefetch(slot);
    *probe++ = {key, slot, at + header_bytes + key_bytes};
  }
  Find<NumberKey>({probes.data(), probe});
  return part.size() / record_bytes;
}

[[gnu::flatten]] std::size_t CombineTable::AbsorbTexts(std::string_view& batch) {
  const Slots table = slots();
  const std::uint64_t seed = seed_;
  const char* at = batch.data();
  const char* const end = at + batch.size();
  const std::size_t header_bytes = layout_.header_bytes();
  const std::size_t length_offset = header_bytes == kShortHeaderBytes ? 0 : 4;
  const std::size_t value_bytes = layout_.value_bytes;

  // Each record goes on both lists, and stays on one. Finding the next record has to wait for this
  // one's length, and hashing fills that wait.
  std::array<Probe<TextKey>, kBatchRecords> shorts;
  std::array<LongKeyTable::Key, kBatchRecords> longs;
  Probe<TextKey>* probe = shorts.data();
  LongKeyTable::Key* long_key = longs.data();
  std::size_t left = kBatchRecords;
  for (; at != end && left != 0; --left) {
    const std::size_t key_bytes = Load<std::uint16_t>(at + length_offset);
    const char* const key = at + header_bytes;
    const std::size_t is_short = key_bytes <= kMaxShortKeyBytes ? 1 : 0;
    // All long keys look like the empty one, whose slot stays in the cache.
    const ShortKeyForm& form = kShortKeyForms[key_bytes & -is_short];
    const auto bytes = Load<TextKey>(key);
    const TextKey packed{bytes.low & form.low_mask, (bytes.mark & form.high_mask) | form.length};
    char* const slot = table.Home(HashOf(packed, seed));
    // A slot may straddle two cache lines.
    Prefetch(slot);
    Prefetch(slot + sizeof(TextKey));
    *probe = {packed, slot, key + key_bytes};
    *long_key = {key, key_bytes};
    probe += is_short;
    long_key += 1 - is_short;
    at = key + key_bytes + value_bytes;
  }
  batch = {at, end};

  Find<TextKey>({shorts.data(), probe});
  folds_end_ = long_keys_.Absorb({longs.data(), long_key}, folds_end_);
  return kBatchRecords - left;
}

template <class Key>
void CombineTable::Find(std::span<const Probe<Key>> probes) {
  const Slots table = slots();
  const std::size_t value_bytes = layout_.value_bytes;
  Fold* fold = folds_end_;
  std::array<const Probe<Key>*, kBatchRecords> missed;
  std::size_t miss_count = 0;
  for (const Probe<Key>& probe : probes) {
    const std::size_t is_hit = Load<Key>(probe.slot).Difference(probe.key) == 0 ? 1 : 0;
    fold->into = probe.slot + sizeof(Key);
    fold->from = probe.value;
    fold += is_hit;
    missed[miss_count] = &probe;
    miss_count += 1 - is_hit;
  }

  const auto misses = std::span(missed).first(miss_count);
  for (const Probe<Key>* probe : misses) Prefetch(probe->slot + 64);
  std::size_t added = 0;
  for (const Probe<Key>* probe : misses) {
    for (char* slot = probe->slot;; slot = table.After(slot)) {
      const auto key = Load<Key>(slot);
      if (key.Difference(probe->key) == 0) {
        *fold++ = {slot + sizeof(Key), probe->value};
        break;
      }
      if (key.mark == 0) {
        CopyTotal(Store(slot, probe->key), probe->value, value_bytes);
        ++added;
        break;
      }
    }
  }
  size_ += added;
  folds_end_ = fold;
}

void CombineTable::Drain(const ConsumePacked& consume) {
  long_keys_.Drain(consume);
  if (std::vector<char> records = std::exchange(unfolded_, {}); !records.empty()) {
    records.resize(records.size() + kPaddingBytes);
    consume({records.data(), records.size() - kPaddingBytes});
  }
  if (std::exchange(size_, 0) == 0) return;
  has_number_keys() ? DrainSlots<NumberKey>(consume) : DrainSlots<TextKey>(consume);
}

char* CombineTable::WriteDrained(char* to, NumberKey key) const {
  to = WriteHeader(to, layout_.key_bytes, layout_.value_bytes);
  return StoreNumberKey(to, key.mark ^ seed_, layout_.key_bytes);
}

char* CombineTable::WriteDrained(char* to, TextKey key) const {
  const std::size_t key_bytes = ((key.mark >> kLengthShift) - 1) & kMaxShortKeyBytes;
  to = WriteHeader(to, key_bytes, layout_.value_bytes);
  Store(to, key);
  return to + key_bytes;
}

template <class Key>
void CombineTable::DrainSlots(const ConsumePacked& consume) {
  const Slots table = slots();
  const std::size_t value_bytes = layout_.value_bytes;
  DrainBuffer buffer(consume);
  char* to = buffer.begin();
  for (char* slot = table.begin; slot != table.end(); slot += table.bytes_each) {
    // Every slot is written out, but not every one is kept: half of them are empty, at random.
    const auto key = Load<Key>(slot);
    char* const value = WriteDrained(to, key);
    CopyTotal(value, slot + sizeof(Key), value_bytes);
    to += static_cast<std::size_t>(value + value_bytes - to) & -std::size_t{key.mark != 0};
    Store(slot, Key{});
    to = buffer.Next(to);
  }
  buffer.Flush(to);
}

}  // namespace spillway::detail
