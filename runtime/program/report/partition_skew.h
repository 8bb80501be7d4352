#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <spillway/profile.h>

namespace spillway::detail {

// How unevenly some partitions, at least one, share their records.
struct PartitionSkew {
  explicit PartitionSkew(std::span<const Profile::Partition> partitions)
      : count(partitions.size()),
        largest(static_cast<std::size_t>(
            std::ranges::max_element(partitions, {}, &Profile::Partition::records) -
            partitions.begin())) {
    for (const Profile::Partition& partition : partitions) records += partition.records;
    if (records == 0) return;
    largest_share = static_cast<double>(partitions[largest].records) / static_cast<double>(records);
  }

  double mean_records() const { return static_cast<double>(records) / static_cast<double>(count); }
  double largest_over_mean() const { return largest_share * static_cast<double>(count); }

  std::size_t count;
  std::size_t largest;  // Its index.
  std::uint64_t records = 0;
  double largest_share = 0;
};

}  // namespace spillway::detail
