#include "row_table.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <iterator>
#include <new>
#include <ranges>

#include <spillway/error.h>
#include <spillway/keyed_hash.h>
#include <spillway/run.h>

#include "packed_cells.h"

namespace spillway::jobs {
namespace {

constexpr std::size_t kFirstChunkBytes = 8 << 10;
constexpr std::size_t kHugePageBytes = 2 << 20;
// A slot is an entry's address under the top bits of its hash, or zero.
constexpr std::uint64_t kAddressMask = (std::uint64_t{1} << 48) - 1;
// The L2 cache can wait for more lines at once (chosen with the race's join-large).
constexpr int kIntoSecondCache = 2;

template <class T>
using PerRow = std::array<T, RowColumns::kMaxRows>;
using Entry = RowTable::Entry;

struct TooLarge {};

std::size_t EntryBytes(std::size_t text_bytes) {
  return (sizeof(Entry) + text_bytes + alignof(Entry) - 1) / alignof(Entry) * alignof(Entry);
}

Entry* EntryIn(std::uint64_t slot) { return reinterpret_cast<Entry*>(slot & kAddressMask); }

bool MayHold(std::uint64_t slot, std::uint64_t hash) { return (slot ^ hash) <= kAddressMask; }

template <class Mapper, class Input>
void MapAll(Mapper mapper, const Input& input, const Options& options) {
  Run(Map<Nothing>(std::move(mapper)).MapOnly(), input, Callback([](Nothing, Nothing) {}), options);
}

}  // namespace

// Each task borrows a chunk that has room, so small splits do not each waste one.
class RowTable::Filler {
 public:
  Filler(RowTable& table, const Source& source) : table_(table), source_(source) {}
  Filler(const Filler& other) : Filler(other.table_, other.source_) {}
  Filler(Filler&&) = default;

  void Setup(Emitter<Nothing, Nothing>&) {
    const std::scoped_lock lock(table_.mutex_);
    if (table_.open_chunks_.empty()) return;
    chunk_ = std::move(table_.open_chunks_.back());
    table_.open_chunks_.pop_back();
  }

  void operator()(const Rows& rows, Emitter<Nothing, Nothing>&) {
    PerRow<const Entry*> found;
    if (source_.among != nullptr) source_.among->Find(rows, source_.key, found);
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const bool is_kept =
          source_.among != nullptr ? found[index] != nullptr : !source_.key.HasNull(rows[index]);
      if (is_kept) Add(rows[index]);
    }
  }

  void Cleanup(Emitter<Nothing, Nothing>&) { Return(table_.open_chunks_); }

 private:
  void Add(Row row) {
    text_.Truncate(0);
    source_.key.Append(row, text_);
    const std::size_t key_bytes = text_.size();
    for (const TextField cell : source_.cells) PackCell(text_, row[cell]);
    const std::size_t bytes = EntryBytes(text_.size());
    if (chunk_.capacity - chunk_.used < bytes) {
      const std::size_t capacity =
          std::max(bytes, std::clamp(2 * chunk_.capacity, kFirstChunkBytes, kHugePageBytes));
      Return(table_.full_chunks_);
      chunk_ = {table_.Allocate(capacity), capacity};
    }
    auto* const entry = new (chunk_.memory.get() + chunk_.used)
        Entry{nullptr, row.offset(), static_cast<std::uint32_t>(row.file_number()),
              static_cast<std::uint32_t>(key_bytes),
              static_cast<std::uint32_t>(text_.size() - key_bytes)};
    std::ranges::copy(text_.view(), reinterpret_cast<char*>(entry + 1));
    chunk_.used += bytes;
    ++chunk_.entries;
  }

  void Return(std::vector<Chunk>& chunks) {
    const std::scoped_lock lock(table_.mutex_);
    if (chunk_.memory) chunks.push_back(std::exchange(chunk_, {}));
  }

  RowTable& table_;
  const Source& source_;
  Chunk chunk_;
  ByteBuffer text_;
};

RowTable::Memory RowTable::Allocate(std::size_t bytes) {
  if ((bytes_ += bytes) > max_bytes_) throw TooLarge();
  void* memory = nullptr;
  const bool is_huge = bytes >= kHugePageBytes;
  if (posix_memalign(&memory, is_huge ? kHugePageBytes : alignof(Entry), bytes) != 0) {
    throw std::bad_alloc();
  }
  if (is_huge) madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<char*>(memory), Free{bytes}};
}

// The allocator would keep the pages, and the next job counts on having the whole budget.
void RowTable::Free::operator()(char* memory) const {
  if (bytes >= kHugePageBytes)
    madvise(memory, bytes / kHugePageBytes * kHugePageBytes, MADV_DONTNEED);
  std::free(memory);
}

bool RowTable::Load(const Source& source, Options options, std::uint64_t max_bytes) {
  max_bytes_ = max_bytes;
  // What a task has put in the table cannot be taken back.
  options.max_attempts = 1;
  options.max_skipped_records = 0;
  options.reducers = 1;
  // The slots are counted before the reader reports, in case they are what does not fit.
  const auto allocate_slots = [this] {
    std::ranges::move(open_chunks_, std::back_inserter(full_chunks_));
    std::size_t entries = 0;
    for (const Chunk& chunk : full_chunks_) entries += chunk.entries;
    slot_mask_ = std::bit_ceil(entries + entries / 2 + 1) - 1;
    slots_ = Allocate((slot_mask_ + 1) * sizeof(std::uint64_t));
  };
  struct Format : RowsFormat {
    void Finish() const {
      before_finish();
      RowsFormat::Finish();
    }
    std::function<void()> before_finish;
  };
  try {
    const FileInput<RowsFormat> input = source.reader.batches();
    MapAll(Filler(*this, source), Read(input.files, Format{input.format, allocate_slots}), options);
  } catch (const Error&) {
    if (bytes_ <= max_bytes_) throw;
    return false;
  }

  options.on_progress = nullptr;
  options.split_bytes = 1;
  const std::size_t slot_bytes = (slot_mask_ + 1) * sizeof(std::uint64_t);
  const auto clear = [&](std::size_t page, auto&) {
    const std::size_t begin = page * kHugePageBytes;
    std::fill(slots_.get() + begin, slots_.get() + std::min(begin + kHugePageBytes, slot_bytes), 0);
  };
  const auto pages = static_cast<std::uint32_t>((slot_bytes - 1) / kHugePageBytes + 1);
  MapAll(clear, std::views::iota(0U, pages), options);
  MapAll([&](const Chunk& chunk, auto&) { Index(chunk); }, full_chunks_, options);
  return true;
}

std::atomic_ref<std::uint64_t> RowTable::Slot(std::uint64_t index) const {
  return std::atomic_ref(reinterpret_cast<std::uint64_t*>(slots_.get())[index & slot_mask_]);
}

void RowTable::Index(const Chunk& chunk) {
  std::array<std::pair<Entry*, std::uint64_t>, 32> hashed;
  bool has_duplicates = false;
  for (std::size_t at = 0; at < chunk.used;) {
    std::size_t count = 0;
    for (; at < chunk.used && count < hashed.size(); ++count) {
      auto* const entry = reinterpret_cast<Entry*>(chunk.memory.get() + at);
      hashed[count] = {entry, KeyedHash()(entry->key())};
      __builtin_prefetch(slots_.get() + (hashed[count].second & slot_mask_) * sizeof(std::uint64_t),
                         1);
      at += EntryBytes(std::size_t{entry->key_bytes} + entry->cell_bytes);
    }
    for (const auto& [entry, hash] : std::span(hashed).first(count)) {
      Insert(entry, hash);
      has_duplicates |= entry->next != nullptr;
    }
  }
  if (has_duplicates) has_duplicates_ = true;
}

void RowTable::Insert(Entry* entry, std::uint64_t hash) {
  const std::uint64_t filled = (hash & ~kAddressMask) | reinterpret_cast<std::uintptr_t>(entry);
  for (std::uint64_t index = hash;; ++index) {
    std::uint64_t slot = Slot(index).load(std::memory_order_relaxed);
    // Keys were written before indexing began, and `next` is read only after it has ended.
    while (slot == 0 || (MayHold(slot, hash) && EntryIn(slot)->key() == entry->key())) {
      entry->next = EntryIn(slot);
      if (Slot(index).compare_exchange_weak(slot, filled, std::memory_order_relaxed)) return;
    }
  }
}

const Entry* RowTable::FindConflict() const {
  const Entry* first = nullptr;
  for (std::uint64_t index = 0; has_duplicates_ && index <= slot_mask_; ++index) {
    const Entry* const head = EntryIn(Slot(index));
    for (const Entry* entry = head; entry != nullptr; entry = entry->next) {
      if (entry->cells() != head->cells() && (first == nullptr || head->key() < first->key()))
        first = head;
    }
  }
  return first;
}

// In three rounds, so that the cache misses of each overlap.
void RowTable::Find(std::span<const std::string_view> keys, std::span<const Entry*> found) const {
  const auto* const slots = reinterpret_cast<const std::uint64_t*>(slots_.get());
  PerRow<std::uint64_t> hashes, places;
  for (std::size_t row = 0; row < keys.size(); ++row) {
    hashes[row] = KeyedHash()(keys[row]);
    __builtin_prefetch(slots + (hashes[row] & slot_mask_), 0, kIntoSecondCache);
  }
  const auto next_candidate = [&](std::uint64_t place, std::uint64_t hash) {
    while (slots[place &= slot_mask_] != 0 && !MayHold(slots[place], hash)) ++place;
    return place;
  };
  for (std::size_t row = 0; row < keys.size(); ++row) {
    places[row] = next_candidate(hashes[row], hashes[row]);
    const std::uint64_t address = slots[places[row]] & kAddressMask;
    for (const std::uint64_t ahead : {0, 64, 128}) {
      __builtin_prefetch(EntryIn(address + ahead), 0, kIntoSecondCache);
    }
  }
  for (std::size_t row = 0; row < keys.size(); ++row) {
    std::uint64_t place = places[row];
    while (slots[place] != 0 && EntryIn(slots[place])->key() != keys[row]) {
      place = next_candidate(place + 1, hashes[row]);
    }
    found[row] = EntryIn(slots[place]);
  }
}

void RowTable::Find(const Rows& rows, const GroupKey& key, std::span<const Entry*> found) const {
  Find(key.OfAll(rows), found);
}

}  // namespace spillway::jobs
