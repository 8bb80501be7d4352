#include "hadoop/shuffle_model.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "hadoop/defaults.h"
#include "merge_plan.h"

namespace spillway::detail {
namespace {

// The size of a file, added up over all reducers.
struct FileSize {
  std::uint64_t bytes = 0;
  std::uint64_t records = 0;

  void Add(FileSize more) {
    bytes += more.bytes;
    records += more.records;
  }
};

class ReducerDisk {
 public:
  ReducerDisk(std::size_t factor, Counters& counters) : factor_(factor), counters_(counters) {}

  // While it fetches, a reducer merges its smallest files whenever it has nearly twice the factor.
  void AddFetched(FileSize file) {
    files_.push_back(file);
    if (files_.size() < 2 * factor_ - 1) return;
    std::ranges::sort(files_, std::greater(), &FileSize::bytes);
    FileSize merged;
    for (; files_.size() >= factor_; files_.pop_back()) merged.Add(files_.back());
    AddMerged(merged);
  }

  void Finish(FileSize still_in_memory) {
    if (still_in_memory.records != 0) files_.push_back(still_in_memory);
    std::vector<std::uint64_t> bytes;
    bytes.reserve(files_.size());
    for (const FileSize file : files_) bytes.push_back(file.bytes);
    for (const MergeStep& step : PlanMergeSteps(bytes, factor_)) {
      FileSize merged;
      for (const std::size_t input : step.inputs) merged.Add(files_[input]);
      AddMerged(merged);
    }
  }

 private:
  void AddMerged(FileSize merged) {
    files_.push_back(merged);
    ++counters_.merge_passes;
    counters_.spilled_records += merged.records;
    counters_.spilled_bytes += merged.bytes;
  }

  std::size_t factor_;
  Counters& counters_;
  std::vector<FileSize> files_;
};

}  // namespace

void CountReducerPasses(std::span<const SortedRun* const> map_outputs, const RunFormat& format,
                        const Options& options, Counters& counters) {
  const double room_bytes = static_cast<double>(options.hadoop_reducer_heap_bytes) *
                            HadoopDefaults::kShuffleShareOfHeap * options.reducers;
  const auto share_of = [&](FileSize size) { return static_cast<double>(size.bytes) / room_bytes; };
  ReducerDisk disk(static_cast<std::size_t>(options.sort_factor), counters);
  FileSize in_memory;
  for (const SortedRun* run : map_outputs) {
    const FileSize output{run->raw_bytes - run->records * format.order_bytes(), run->records};
    if (share_of(output) > HadoopDefaults::kLargestSegmentShare) {
      disk.AddFetched(output);
      continue;
    }
    in_memory.Add(output);
    if (share_of(in_memory) >= HadoopDefaults::kMergeThresholdShare) {
      disk.AddFetched(std::exchange(in_memory, {}));
    }
  }
  disk.Finish(in_memory);
}

}  // namespace spillway::detail
