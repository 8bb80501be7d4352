// Finds the values of given ranks without sorting them. Each worker cuts its values into stretches
// that do not overlap, and the engine sorts the stretches by their least values. The finder then
// has to hold only one stretch from each cutting.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <spillway/byte_buffer.h>
#include <spillway/decimal.h>

namespace spillway::jobs {

// Takes a stretch as the end of a key, and how many times it counts.
using VisitStretch = std::function<void(std::string_view, std::int64_t)>;

// The values are the first words of ordinals whose second are zero. They are rearranged.
void CutStretches(std::span<std::int64_t> values, std::size_t most_values,
                  const VisitStretch& visit);

// Appends a stretch of one value.
void AppendStretch(ByteBuffer& key, Decimal::Ordinal value);

// Use from one thread at a time.
class RankFinder {
 public:
  // Ranks count from 1, and must not fall.
  void Begin(std::span<const std::int64_t> ranks);
  // Stretches come in byte order.
  void Add(std::string_view stretch, std::int64_t times);
  // A value for each rank.
  std::span<const Decimal> Finish();

 private:
  using Counted = std::pair<Decimal::Ordinal, std::int64_t>;
  struct Held {
    std::size_t size;
    std::int64_t greatest;
  };

  bool PassWhole(std::int64_t limit);
  void Settle(Decimal::Ordinal limit);
  void FindAmong(std::span<std::int64_t> plain, std::span<const Counted> counted,
                 std::int64_t count);

  std::vector<std::int64_t> ranks_;
  std::vector<Decimal> found_;
  std::int64_t passed_ = 0;  // Values that were no greater than any held or still to come.

  std::vector<std::int64_t> plain_;  // Count once, and have no second word.
  std::vector<Held> held_;           // The stretches that those make up, in order.
  std::vector<Counted> counted_;
  std::size_t settle_size_ = 0;
};

}  // namespace spillway::jobs
