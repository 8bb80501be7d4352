#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <spillway/detail/record.h>

#include "pages.h"
#include "sort_entry.h"

// tests/ring_protocol substitutes a type whose steps it can put in every order.
#ifndef SPILLWAY_RING_ATOMIC
#define SPILLWAY_RING_ATOMIC std::atomic
#endif

namespace spillway::detail {

// Records that are sorted together. Each frame in the ring is some packed records followed by
// their sort entries; it never wraps, though a region may.
struct Region {
  struct Frame {
    std::uint32_t entries_offset;
    std::uint32_t records;
    std::uint64_t order;
  };

  const char* base = nullptr;
  std::vector<Frame> frames;
  std::size_t records = 0;
  std::size_t stored_bytes = 0;

  std::size_t ring_bytes() const { return stored_bytes + records * sizeof(SortEntry); }
};

// A circular collector. Its owner fills one region while at most one other is out for sorting.
// Handing a region over takes no lock: idle -> published -> taken -> idle.
class Ring {
 public:
  // Two arrays of this many entries, for sorting a region, take as much memory as the ring.
  static constexpr std::size_t kRingBytesPerRecord = 2 * sizeof(SortEntry);

  Ring(std::size_t capacity_bytes, double spill_percent);

  // For the owner.
  std::size_t capacity_bytes() const { return pages_.size(); }
  bool CouldHold(const Record& record) const;
  // Copies in as many of these adjacent packed records as fit, stopping at the threshold if the
  // region could then be published. Returns how many. `partitions` may be null for all zeros.
  std::size_t Append(std::span<const Record> records, const std::uint32_t* partitions,
                     std::uint64_t order);
  bool has_records() const { return filling_.records != 0; }
  bool reached_threshold() const;
  // Whether no region is out. If one has just come back, this reclaims its space.
  bool Settle();
  // Needs Settle() and has_records().
  void Publish();
  // Waits for a region that some thread has taken.
  void AwaitRelease() const { state_.wait(State::kTaken); }
  // Drops the unpublished records. Needs Settle().
  void Discard();
  // Needs Settle() and no records.
  void Resize(std::size_t capacity_bytes);

  // For any thread. Whoever gets the region must release it.
  const Region* TryTake();
  void Release();

 private:
  enum class State : std::uint32_t { kIdle, kPublished, kTaken };

  std::size_t max_records() const { return capacity_bytes() / kRingBytesPerRecord; }
  std::size_t RoomFor(std::size_t first_bytes);

  Pages pages_;
  double spill_percent_;
  std::size_t threshold_bytes_ = 0;
  // Positions only grow; the byte they stand for is at position % capacity.
  std::uint64_t head_ = 0;
  std::uint64_t tail_ = 0;
  std::uint64_t published_end_ = 0;
  Region filling_;

  // On cache lines of their own, as other threads read them.
  alignas(128) SPILLWAY_RING_ATOMIC<State> state_ = State::kIdle;
  Region published_;
};

}  // namespace spillway::detail
