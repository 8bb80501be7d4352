#include "hadoop/shuffle_model.h"

#include <cstddef>
#include <cstdint>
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

std::vector<FileSize> FetchedFiles(std::span<const SortedRun* const> map_outputs,
                                   const RunFormat& format, const Options& options) {
  const double room_bytes = static_cast<double>(options.hadoop_reducer_heap_bytes) *
                            HadoopDefaults::kShuffleShareOfHeap * options.reducers;
  const auto share_of = [&](FileSize size) { return static_cast<double>(size.bytes) / room_bytes; };
  std::vector<FileSize> files;
  FileSize in_memory;
  for (const SortedRun* run : map_outputs) {
    const FileSize output{run->raw_bytes - run->records * format.order_bytes(), run->records};
    if (share_of(output) > HadoopDefaults::kLargestSegmentShare) {
      files.push_back(output);
      continue;
    }
    in_memory.Add(output);
    if (share_of(in_memory) >= HadoopDefaults::kMergeThresholdShare) {
      files.push_back(std::exchange(in_memory, {}));
    }
  }
  if (in_memory.records != 0) files.push_back(in_memory);
  return files;
}

}  // namespace

void CountReducerPasses(std::span<const SortedRun* const> map_outputs, const RunFormat& format,
                        const Options& options, Counters& counters) {
  std::vector<FileSize> files = FetchedFiles(map_outputs, format, options);
  std::vector<std::uint64_t> bytes;
  bytes.reserve(files.size());
  for (const FileSize file : files) bytes.push_back(file.bytes);
  for (const MergeStep& step :
       PlanMergeSteps(bytes, static_cast<std::size_t>(options.sort_factor))) {
    FileSize merged;
    for (const std::size_t input : step.inputs) merged.Add(files[input]);
    files.push_back(merged);
    ++counters.merge_passes;
    counters.spilled_records += merged.records;
    counters.spilled_bytes += merged.bytes;
  }
}

}  // namespace spillway::detail
