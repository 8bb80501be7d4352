// A batch goes through four steps: hash and prefetch, look at the home slots, search further for
// the rest, fold. The look sorts records into lists without a branch, so that neither a cache miss
// nor a misprediction holds up the records behind it.
#include "combine_table.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "stagger.h"

namespace spillway::detail {

// A copy for a loop to keep in registers: any store through a char* might alter the members.
struct CombineTable::Slots {
  char* begin;
  std::size_t count;
  std::size_t bytes_each;
  std::uint64_t seed, second_seed;

  char* end() const { return begin + count * bytes_each; }
  char* Home(std::uint64_t hash) const { return begin + (hash & (count - 1)) * bytes_each; }
  char* Home(NumberKey key) const { return Home(HashNumber(key.mark)); }
  // Both factors are secret, so nobody can make either zero.
  char* Home(ShortKey key) const {
    return Home(Scrambled(FoldedProduct(key.low ^ seed, key.mark ^ second_seed)));
  }
  // Fetches the key's home slot, and returns the total there.
  template <class Key>
  char* Aim(Key key) const {
    char* const slot = Home(key);
    // A slot may straddle two cache lines.
    Prefetch(slot);
    Prefetch(slot + std::min<std::size_t>(bytes_each - 1, 64));
    return slot + sizeof key;
  }
  char* After(char* slot) const { return slot + bytes_each == end() ? begin : slot + bytes_each; }
};

CombineTable::CombineTable(const FoldLayout& layout, std::uint64_t seed)
    : layout_(layout),
      seed_(seed),
      second_seed_(HashNumber(seed)),
      slot_bytes_((has_number_keys() ? sizeof(NumberKey) : sizeof(ShortKey)) +
                  TotalBytes(layout.value_bytes)),
      long_keys_(layout, seed) {}

CombineTable::Slots CombineTable::slots() const {
  return {slots_, slot_count_, slot_bytes_, seed_, second_seed_};
}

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

std::uint64_t CombineTable::Difference(NumberKey a, NumberKey b) { return a.mark ^ b.mark; }

std::uint64_t CombineTable::Difference(ShortKey a, ShortKey b) {
  std::uint64_t in_low = a.low ^ b.low;
  asm("" : "+r"(in_low));  // Or g++ takes twice the instructions, with vectors.
  return in_low | (a.mark ^ b.mark);
}

void CombineTable::MoveTo(char* slots, std::size_t slot_count) {
  const Slots old = this->slots();
  slots_ = slots;
  slot_count_ = slot_count;
  has_number_keys() ? Rehash<NumberKey>(old) : Rehash<ShortKey>(old);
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
      char* slot = larger.Home(Load<Key>(from));
      while (Load<Key>(slot).mark != 0) slot = larger.After(slot);
      CopyTotal(slot, from, old.bytes_each);
    }
  }
}

std::size_t CombineTable::Absorb(std::string_view batch) {
  std::size_t records = 0;
  while (!batch.empty()) {
    records += has_number_keys() ? AbsorbNumbers(batch) : AbsorbTexts(batch);
  }
  return records;
}

std::size_t CombineTable::AbsorbNumbers(std::string_view& batch) {
  const std::uint64_t seed = seed_;
  const std::size_t header_bytes = layout_.header_bytes();
  const std::size_t key_bytes = layout_.key_bytes;
  const std::size_t record_bytes = layout_.record_bytes();
  const std::string_view part = batch.substr(0, kBatchRecords * record_bytes);
  batch.remove_prefix(part.size());

  std::array<NumberKey, kBatchRecords> keys;
  std::array<Fold, kBatchRecords> folds;
  std::size_t count = 0;
  for (const char* at = part.data(); at != part.data() + part.size(); at += record_bytes) {
    const NumberKey key{LoadNumberKey(at + header_bytes, key_bytes) ^ seed};
    if (key.mark == 0) [[unlikely]] {
      unfolded_.insert(unfolded_.end(), at, at + record_bytes);
      continue;
    }
    keys[count] = key;
    folds[count++].from = at + header_bytes + key_bytes;
  }
  const auto key_at = [&](std::size_t index) { return keys[index]; };
  layout_.FoldAll({folds.data(), Find<NumberKey>({folds.data(), count}, key_at, key_at)});
  return part.size() / record_bytes;
}

std::size_t CombineTable::AbsorbTexts(std::string_view& batch) {
  const std::size_t header_bytes = layout_.header_bytes();
  const std::ptrdiff_t to_length = header_bytes == kShortHeaderBytes ? -4 : -8;
  const std::size_t value_to_key_bytes = layout_.value_bytes + header_bytes;
  const char* key = batch.data() + header_bytes;
  const char* const end = key + batch.size();

  // Each record goes on both lists, and stays on one.
  std::array<LongKeyTable::Key, kBatchRecords> short_texts, longs;
  std::size_t short_count = 0;
  std::size_t count = 0;
  for (; key != end && count != kBatchRecords; ++count) {
    const std::size_t key_bytes = Load<std::uint16_t>(key + to_length);
    // Field by field, or g++ reloads the one as a vector to store the other, and stalls.
    short_texts[short_count].data = longs[count - short_count].data = key;
    short_texts[short_count].bytes = longs[count - short_count].bytes = key_bytes;
    short_count += key_bytes <= ShortKey::kMaxBytes ? 1 : 0;
    key += key_bytes + value_to_key_bytes;
  }
  batch = {key - header_bytes, end - header_bytes};

  std::array<ShortKey, kBatchRecords> shorts;
  std::array<Fold, kBatchRecords> folds;
  const auto take = [&](std::size_t index) {
    const auto [data, bytes] = short_texts[index];
    folds[index].from = data + bytes;
    return shorts[index] = ShortKey::Of(data, bytes);
  };
  const auto key_at = [&](std::size_t index) { return shorts[index]; };
  Fold* folds_end = Find<ShortKey>({folds.data(), short_count}, take, key_at);
  folds_end = long_keys_.Absorb(std::span(longs).first(count - short_count), folds_end);
  layout_.FoldAll({folds.data(), folds_end});
  return count;
}

ShortBatch CombineTable::AbsorbShort(std::string_view batch) {
  const std::size_t record_bytes = sizeof(ShortKey) + layout_.value_bytes;
  const std::size_t count = batch.size() / record_bytes;
  std::array<Fold, kBatchRecords> folds;
  std::size_t key_bytes = 0;
  const auto take = [&](std::size_t index) {
    const char* const record = batch.data() + index * record_bytes;
    const auto key = Load<ShortKey>(record);
    key_bytes += key.bytes();
    folds[index].from = record + sizeof key;
    return key;
  };
  const auto key_at = [&](std::size_t index) {
    return Load<ShortKey>(folds[index].from - sizeof(ShortKey));
  };
  layout_.FoldAll({folds.data(), Find<ShortKey>({folds.data(), count}, take, key_at)});
  return {count, key_bytes};
}

// `take(index)` gives a record's key and sets where its fold is from, and `key_at(index)` gives
// that key again. This aims each fold at its key's total, drops those of new keys, and returns the
// end of the rest.
template <class Key>
[[gnu::always_inline]] inline Fold* CombineTable::Find(std::span<Fold> folds, auto take,
                                                       auto key_at) {
  const std::size_t count = folds.size();
  const Slots table = slots();
  const std::size_t value_bytes = layout_.value_bytes;

  std::array<std::uint32_t, kBatchRecords> missed;
  std::size_t miss_count = 0;
  const auto aim = [&](std::size_t index) { folds[index].into = table.Aim(take(index)); };
  const auto look = [&](std::size_t index) {
    missed[miss_count] = static_cast<std::uint32_t>(index);
    miss_count +=
        Difference(Load<Key>(folds[index].into - sizeof(Key)), key_at(index)) != 0 ? 1 : 0;
  };
  Stagger<48>(count, aim, look);

  constexpr std::size_t kMaxPrefetchedBytes = 256;
  for (std::size_t at = 64; at < std::min(table.bytes_each, kMaxPrefetchedBytes); at += 64) {
    const std::size_t last = std::min(at + 64, table.bytes_each - 1);
    for (const Fold& fold : folds) Prefetch(fold.into - sizeof(Key) + last);
  }
  const auto misses = std::span(missed).first(miss_count);
  for (const std::size_t index : misses) Prefetch(folds[index].into + 64 - sizeof(Key));
  std::size_t added = 0;
  for (const std::uint32_t index : misses) {
    const Key key = key_at(index);
    for (char* slot = folds[index].into - sizeof(Key);; slot = table.After(slot)) {
      const auto held = Load<Key>(slot);
      if (Difference(held, key) == 0) {
        folds[index].into = slot + sizeof(Key);
        break;
      }
      if (held.mark == 0) {
        CopyTotal(Store(slot, key), folds[index].from, value_bytes);
        missed[added++] = index;
        break;
      }
    }
  }
  size_ += added;
  Fold* end = folds.data() + count;
  while (added != 0) folds[missed[--added]] = *--end;
  return end;
}

void CombineTable::Drain(const ConsumePacked& consume) {
  long_keys_.Drain(consume);
  if (std::vector<char> records = std::exchange(unfolded_, {}); !records.empty()) {
    records.resize(records.size() + kPaddingBytes);
    consume({records.data(), records.size() - kPaddingBytes});
  }
  if (std::exchange(size_, 0) == 0) return;
  has_number_keys() ? DrainSlots<NumberKey>(consume) : DrainSlots<ShortKey>(consume);
}

char* CombineTable::WriteDrained(char* to, NumberKey key) const {
  to = WriteHeader(to, layout_.key_bytes, layout_.value_bytes);
  return StoreNumberKey(to, key.mark ^ seed_, layout_.key_bytes);
}

char* CombineTable::WriteDrained(char* to, ShortKey key) const {
  return WriteShortKey(to, key, layout_.value_bytes);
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
