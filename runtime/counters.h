#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include <spillway/stats.h>

namespace spillway::detail {

// One thread's counts. They are added up when a task or a phase ends, never per record.
struct Counters {
  static constexpr std::size_t kMaxUserCounters = 10'000;

  std::uint64_t map_input_records = 0;
  std::uint64_t map_output_records = 0;
  std::uint64_t map_output_bytes = 0;
  std::uint64_t map_output_materialized_bytes = 0;
  std::uint64_t map_skipped_records = 0;
  std::uint64_t combine_input_records = 0;
  std::uint64_t combine_output_records = 0;
  std::uint64_t reduce_input_groups = 0;
  std::uint64_t reduce_input_records = 0;
  std::uint64_t reduce_output_records = 0;
  std::uint64_t spilled_records = 0;
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
  std::uint64_t launched_maps = 0;
  std::uint64_t failed_maps = 0;
  std::uint64_t launched_reduces = 0;
  std::uint64_t failed_reduces = 0;
  std::map<std::string, std::int64_t, std::less<>> user;

  std::uint64_t runs = 0;
  std::uint64_t spills = 0;
  std::uint64_t spilled_bytes = 0;
  std::uint64_t merge_passes = 0;

  // Throws Error if there are too many counters.
  std::int64_t& User(const std::string& name);
  void Add(const Counters& other);
  void CopyTo(Stats& stats) const;

  // For another process of the same program.
  std::string Export() const;
  static Counters Import(std::string_view exported);
};

}  // namespace spillway::detail
