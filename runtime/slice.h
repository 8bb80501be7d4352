#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <spillway/detail/record.h>

#include "record_order.h"
#include "sorted_run.h"

namespace spillway::detail {

// A place in the merged order of one partition. Its key belongs to an index or a sample.
struct Cut {
  Record record{};
  // A cut among equal records falls at the start of this block of this run.
  std::size_t run = 0;
  std::uint64_t block_offset = 0;
  // Instead, it falls before the whole group that the key belongs to.
  bool keeps_group = false;

  // It refers to `key`.
  static Cut BeforeGroupOf(std::string_view key) {
    return {.record = {key.data(), nullptr, static_cast<std::uint32_t>(key.size()), 0, 0},
            .keeps_group = true};
  }

  // Whether records with this key, of which one comes before the cut, also come after it.
  bool Divides(const KeyOrder& order, std::string_view key) const {
    return !keeps_group && order.Compare(key, record.key()) == 0;
  }

  // Whether `other`, from that block of that run, comes before the cut.
  bool Follows(const KeyOrder& order, const Record& other, std::size_t other_run,
               std::uint64_t other_block_offset) const {
    if (keeps_group) {
      return order.Compare(other.key(), record.key()) < 0 &&
             (order.same_group == nullptr || !order.SameGroup(other.key(), record.key()));
    }
    int comparison = order.Compare(other.key(), record.key());
    // Within a run, keys that a comparator ties may be in input order, whatever their bytes.
    if (comparison == 0 && other_run != run) comparison = CompareTied(order, other, record);
    if (comparison != 0) return comparison < 0;
    return std::pair(other_run, other_block_offset) < std::pair(run, block_offset);
  }
};

// A stretch of one partition that can be merged on its own. A missing cut is the partition's end.
struct Slice {
  std::uint32_t partition = 0;  // In the runs.
  std::optional<Cut> begin;
  std::optional<Cut> end;

  std::uint32_t part = 0;  // In the output; under the range partitioner it differs.
  std::size_t index_in_part = 0;
  bool is_last_of_part = true;
};

struct Slicing {
  std::uint32_t parts = 1;
  // If set, the runs have one partition and these keys divide it. They must outlive the slices.
  const std::vector<std::string>* range_cuts = nullptr;
  std::uint64_t slice_bytes = 0;
  bool keeps_groups = false;
};

// Slices of about the wanted size, in output order; at least one for each part.
std::vector<Slice> CutSlices(std::span<const SortedRun* const> runs, const KeyOrder& order,
                             const Slicing& slicing);

}  // namespace spillway::detail
