// Where a job's time and memory went. Recorded only under Options::profile.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace spillway {

enum class Activity : std::uint8_t {
  kRead,    // Reading a pipe, or decompressing.
  kMap,     // The mapper, and the combine table behind it.
  kSort,    // Sorting a region, and making a run of it in memory.
  kSpill,   // Writing a sorted region to disk.
  kMerge,   // A merge pass before the last.
  kReduce,  // The last merge, the reducer and formatting.
  kWrite,   // Writing output.
  kCommit,  // Syncing and publishing it.
  kWait,    // For another thread.
};

// Times are in seconds since the job, or the first job of a chain, began.
struct Profile {
  // One thread's spans never overlap. Between them it had no task, or ran the engine's own
  // planning.
  struct Span {
    Activity activity = Activity::kMap;
    int thread = 0;  // From 0, which is the caller's. Threads that take turns share a number.
    double begin_seconds = 0;
    double end_seconds = 0;
    double cpu_seconds = 0;  // For which the thread had a core.
  };

  struct MemorySample {
    double seconds = 0;
    std::uint64_t resident_bytes = 0;  // Of the whole process.
  };

  // What one reducer was given.
  struct Partition {
    std::uint64_t records = 0;
    std::uint64_t bytes = 0;
    double seconds = 0;  // Summed over the threads that worked on it.
  };

  struct HotKey {
    std::string key;   // As text, cut to 200 bytes. It may hold any bytes.
    double share = 0;  // Of the records that the mappers emitted, estimated from a sample.
  };

  struct Job {
    double begin_seconds = 0;
    double end_seconds = 0;
    std::vector<Partition> partitions;  // Empty for a map-only job.
    // The most frequent first, at most ten. Only keys that stand out from the sample's noise,
    // and none where number keys are folded in the mapper, to which a hot key costs nothing.
    std::vector<HotKey> hot_keys;
  };

  // By thread, then by time. In a long job, short neighbours are summed up by activity.
  std::vector<Span> spans;
  std::vector<MemorySample> memory;  // By time; at most a few thousand.
  std::vector<Job> jobs;             // Several for a chain.
};

}  // namespace spillway
