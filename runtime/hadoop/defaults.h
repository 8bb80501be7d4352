#pragma once

#include <cstdint>

#include "pages.h"

namespace spillway::detail {

// Those of Hadoop 3.4 on a local file system.
struct HadoopDefaults {
  static constexpr std::uint64_t kRingBytes = 100 * kMiB;
  static constexpr int kSortFactor = 10;
  static constexpr std::uint64_t kBlockBytes = 32 * kMiB;

  static constexpr double kHeapShareOfContainer = 0.8;
  // A reducer keeps map outputs in this share of its heap. Of that room, one output may take a
  // quarter, and at two thirds all are merged into a file.
  static constexpr double kShuffleShareOfHeap = 0.70;
  static constexpr double kLargestSegmentShare = 0.25;
  static constexpr double kMergeThresholdShare = 0.66;
};

}  // namespace spillway::detail
