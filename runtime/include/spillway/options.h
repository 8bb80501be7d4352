#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <stop_token>
#include <string>

#include <spillway/files.h>
#include <spillway/settings.h>

namespace spillway {

// How keys are shared out among reducers, unless the job has a partitioner of its own.
enum class Partitioner : std::uint8_t {
  kHash,    // xxHash of the key.
  kRange,   // Sampled key ranges, so that the parts are in order.
  kHadoop,  // Hadoop's HashPartitioner.
};

enum class Spill : std::uint8_t {
  kAuto,    // Runs go to disk when the budget is used up.
  kAlways,  // Every run goes to disk.
};

enum class Phase : std::uint8_t { kMap, kMerge, kReduce };

struct Progress {
  Phase phase = Phase::kMap;
  std::uint64_t done_bytes = 0;   // In this phase.
  std::uint64_t total_bytes = 0;  // Zero if unknown.
  bool writes_output = false;     // Whether this phase does.

  // Attempts at map and reduce tasks, and what those that finished have counted.
  std::uint64_t running_tasks = 0;
  std::uint64_t finished_tasks = 0;
  std::uint64_t failed_tasks = 0;
  std::map<std::string, std::int64_t, std::less<>> counters = {};
};

// A size or count of zero is chosen for the machine and the input. Only `reducers`, `partitioner`,
// `max_skipped_records` and `settings` can change a job's result.
struct Options {
  // A ceiling: each phase runs as many as the budget can feed.
  int threads = 0;
  // At least 48 MiB. Jobs that set none share half of the available memory.
  std::uint64_t memory_bytes = 0;
  // By default $TMPDIR, or else /var/tmp.
  std::string temp_dir = {};

  int reducers = 1;
  Partitioner partitioner = Partitioner::kHash;

  // Each thread's ring (io.sort.mb), and how full it gets before it is sorted.
  std::uint64_t ring_bytes = 0;
  double spill_percent = 0.80;
  // The most disk runs merged at once (io.sort.factor).
  int sort_factor = 0;
  std::uint64_t split_bytes = 0;
  // As in Hadoop, no split has two files, a file's last may be a tenth larger, and a compressed
  // file is one split. For mappers with state. Implied by like_hadoop.
  bool splits_by_file = false;
  // The unit in which runs are indexed, checksummed and compressed.
  std::uint64_t run_block_bytes = 0;
  Spill spill = Spill::kAuto;
  SpillCodec spill_codec = SpillCodec::kNone;
  ReadMethod read = ReadMethod::kMmap;
  // If false, the combiner's work is left to the reduce side.
  bool combines_in_map = true;
  // Follows Hadoop's defaults and physical plan, to predict its spills and merge passes.
  bool like_hadoop = false;
  // Under that plan: from how many spills a task's last merge combines, and each reducer's heap.
  int hadoop_min_spills_to_combine = 3;
  std::uint64_t hadoop_reducer_heap_bytes = 820 << 20;

  // A task's output counts only once the task has succeeded. Implied by max_attempts > 1.
  bool isolate_tasks = false;
  // How often a task whose mapper or reducer throws is tried.
  int max_attempts = 1;
  // How many input records may make the mapper throw. Each is skipped with all that it emitted,
  // so what one record emits is held back meanwhile, and must fit the record size limit.
  std::uint64_t max_skipped_records = 0;

  // The job's own, for Context::Setting.
  Settings settings = {};

  // Fills Stats::profile.
  bool profile = false;

  std::stop_token stop_token = {};
  // Called at the start of each phase and then up to ten times a second, from the job's threads
  // but never from two at once.
  std::function<void(const Progress&)> on_progress = {};
  // How many of `threads` may work just now. Any threads may ask it at once, between tasks, so a
  // running job can give up cores and take them back without losing work.
  std::function<int()> allowed_threads = {};
};

// The least that `memory_bytes` may be.
inline constexpr std::uint64_t kMinMemoryBytes = 48 << 20;

// The size of the budget that jobs without `memory_bytes` share.
std::uint64_t DefaultMemoryBytes();

}  // namespace spillway
