#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include <gtest/gtest.h>
#include <spillway/options.h>

namespace spillway::test {

inline constexpr std::uint64_t kLeastMemoryBytes = 48 << 20;

// A few kilobytes then take many splits, spills, slices and merge passes.
inline Options TinySizes(int threads) {
  return {.threads = threads,
          .ring_bytes = 2048,
          .sort_factor = 3,
          .split_bytes = 1500,
          .run_block_bytes = 64,
          .spill = Spill::kAlways};
}

// Calls `check` with each of several sets of options, none of which may change a job's result.
inline void ForEachVariation(const std::function<void(Options)>& check) {
  const std::map<std::string, Options> variations = {
      {"defaults", {}},
      {"least memory",
       {.threads = 37, .memory_bytes = kLeastMemoryBytes, .read = ReadMethod::kPread}},
      {"tiny, 1 thread", TinySizes(1)},
      {"tiny, 2 threads", TinySizes(2)},
      {"tiny, 37 threads", TinySizes(37)},
      {"runs in memory",
       {.threads = 5, .ring_bytes = 4096, .split_bytes = 700, .run_block_bytes = 16}},
      {"one split, lz4",
       {.threads = 3,
        .ring_bytes = 5000,
        .spill_percent = 0.5,
        .sort_factor = 2,
        .split_bytes = 1 << 30,
        .run_block_bytes = 300,
        .spill = Spill::kAlways,
        .spill_codec = SpillCodec::kLz4}},
      {"no map-side combiner, profiled",
       {.threads = 2, .ring_bytes = 4096, .combines_in_map = false, .profile = true}},
      {"like Hadoop",
       {.threads = 3,
        .ring_bytes = 2048,
        .sort_factor = 3,
        .split_bytes = 9000,
        .run_block_bytes = 200,
        .spill = Spill::kAlways,
        .like_hadoop = true}},
      {"isolated, zstd",
       {.threads = 4,
        .ring_bytes = 8192,
        .sort_factor = 10,
        .split_bytes = 9000,
        .run_block_bytes = 500,
        .spill = Spill::kAlways,
        .spill_codec = SpillCodec::kZstd,
        .isolate_tasks = true}},
  };
  for (const auto& [name, options] : variations) {
    SCOPED_TRACE(name);
    check(options);
  }
}

}  // namespace spillway::test
