#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include <spillway/detail/engine.h>

#include "job_state.h"
#include "memory_budget.h"
#include "ordered_writer.h"
#include "split.h"
#include "task_graph.h"

namespace spillway::detail {

class SharedTables;

struct OpenInput {
  const MapInput* input;
  std::unique_ptr<SplitSource> source;
};

InputSize SizeOf(std::span<const OpenInput> inputs);

// The MapTasks of a job: splits in, runs out. Collectors belong to worker slots, not to threads,
// so they carry over from one call of Map to the next.
class MapSide {
 public:
  // Mappers write to `output` in a map-only job, or when they use named outputs. It may be null.
  MapSide(JobState& job, const OutputOps* output);
  ~MapSide();

  // For a process that maps one of a job's shares, in one call of Map. Its splits are numbered
  // after those of earlier shares, and before those of later ones.
  void NumberAsShare(std::uint64_t share, std::uint64_t shares);

  // Any threads may call this at once. With `is_last`, which needs it to be the only call, slots
  // are sealed as they run out of work.
  void Map(std::span<OpenInput> inputs, bool is_last);
  // Completes the runs and the counters, and gives back the workers' memory.
  void Finish();

 private:
  struct Slot;
  class SlotLoan;
  class DecoderMemory;

  std::uint64_t PlanSplits(std::span<OpenInput> inputs);
  void RunSlots(std::span<OpenInput> inputs, const std::vector<std::size_t>& slots,
                std::size_t threads, bool seal);
  void RunStages(TaskGraph::Stages stages, const std::vector<std::size_t>& slots,
                 std::size_t threads, bool seal);
  void SortWhatIsLeft();
  std::exception_ptr Attempt(std::size_t slot_number, int attempt);

  JobState& job_;
  const OutputOps* output_;
  std::optional<OrderedWriter> writer_;
  Lease lease_;
  std::shared_ptr<DecoderMemory> decoders_;
  std::unique_ptr<SharedTables> shared_tables_;
  std::vector<std::unique_ptr<Slot>> slots_;

  std::mutex mutex_;
  std::condition_variable slot_returned_;
  std::vector<std::size_t> free_slots_;
  std::uint64_t next_split_number_ = 0;
  std::uint64_t end_split_number_;
  // A stream claims all the numbers that it is offered, and more input may follow.
  std::uint64_t later_inputs_ = 1024;
};

}  // namespace spillway::detail
