#pragma once

#include <cstddef>
#include <cstdint>

#include <spillway/detail/engine.h>

#include "run_writer.h"
#include "session.h"
#include "split.h"

namespace spillway::detail {

// How the map side divides the budget. docs/architecture.md shows the arithmetic.
struct MapPlan {
  std::uint64_t input_bytes = 0;  // Not counting streams.
  std::size_t workers = 1;
  std::uint64_t worker_bytes = 0;  // Each worker's fixed needs, set aside at the start.

  std::uint64_t split_bytes = 0;
  std::size_t input_block_bytes = 0;
  std::size_t max_record_bytes = 0;
  std::uint64_t release_bytes = 0;  // As in SplitSettings.

  // Set aside for the streams that are open at once: their decoders, and their blocks.
  std::uint64_t decoders_bytes = 0;
  std::uint64_t stream_buffer_bytes = 0;
  std::uint64_t max_decoder_bytes = 0;  // A decoder that needs more is refused.
  std::uint64_t read_ahead_bytes = 0;   // Where splits must start in input order.

  // A ring starts small if the input may be, and grows if it proves too small.
  std::size_t first_ring_bytes = 0;
  std::size_t ring_bytes = 0;

  bool uses_table = false;
  // The partition depends on the value, which combining would change. So the table tells entries
  // apart by a partition after the key.
  bool partitions_first = false;
  std::uint64_t table_bytes = 0;   // The most that one table may grow to.
  std::uint64_t gather_bytes = 0;  // For the numbers that it gathers.
  bool bundles = false;            // What leaves a table is then not sorted (bundler.h).
  // Or it goes to SharedTables, of which each may grow to this size.
  std::uint64_t shared_table_bytes = 0;

  std::uint64_t index_bytes = 0;          // For the indexes of all runs.
  std::uint64_t merge_reserve_bytes = 0;  // Runs in memory leave this much of the budget free.
  std::uint64_t in_flight_bytes = 0;      // Output that waits for its turn.

  RunFormat run_format;
  std::uint32_t partitions = 1;  // In the runs. Key ranges are cut later, from one partition.
  bool isolates_tasks = false;
  bool seals_splits = false;  // No run then holds records of two splits.
};

// Throws Error(kUsage) if the options do not fit the job or the budget.
MapPlan PlanMap(const JobOps& job, const Session& session, InputSize input);

}  // namespace spillway::detail
