#include "map_side.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "collector.h"
#include "key_sampler.h"
#include "shared_tables.h"
#include "task_attempt.h"
#include "task_output.h"

namespace spillway::detail {

InputSize SizeOf(std::span<const OpenInput> inputs) {
  InputSize size;
  for (const OpenInput& input : inputs) size = size.Plus(input.source->size());
  return size;
}

struct MapSide::Slot {
  // Made on first use, by a thread on the slot's NUMA node.
  std::optional<Collector> collector;
  std::optional<KeySampler> key_sampler;
  bool is_sealed = true;
  TaskGraph* graph = nullptr;
  ByteBuffer input_buffer;
  ByteBuffer emit_buffer;
  ByteBuffer output_buffer;
  Counters counters;

  // The claimed split is of the first of these inputs. Those before it had `earlier_splits`.
  std::span<OpenInput> inputs;
  std::uint64_t earlier_splits = 0;
  std::unique_ptr<Split> split;
};

// At least one free slot, and up to `wanted`.
class MapSide::SlotLoan {
 public:
  SlotLoan(MapSide& side, std::size_t wanted) : side_(side) {
    std::unique_lock lock(side.mutex_);
    std::vector<std::size_t>& free = side.free_slots_;
    side.slot_returned_.wait(lock, [&] { return !free.empty(); });
    const std::size_t kept = free.size() - std::min(free.size(), wanted);
    slots_.assign(free.begin() + static_cast<std::ptrdiff_t>(kept), free.end());
    free.resize(kept);
  }
  SlotLoan(const SlotLoan&) = delete;
  SlotLoan& operator=(const SlotLoan&) = delete;
  ~SlotLoan() {
    const std::scoped_lock lock(side_.mutex_);
    side_.free_slots_.append_range(slots_);
    side_.slot_returned_.notify_all();
  }

  const std::vector<std::size_t>& slots() const { return slots_; }

 private:
  MapSide& side_;
  std::vector<std::size_t> slots_;
};

// Leases what was planned for decoders, and more while they need more. The sources share it, as
// after a failure their decoders outlive the map side.
class MapSide::DecoderMemory {
 public:
  DecoderMemory(MemoryBudget& budget, std::uint64_t planned_bytes)
      : planned_bytes_(planned_bytes), lease_(budget.Take(planned_bytes)) {}

  void Count(std::int64_t change) {
    const std::scoped_lock lock(mutex_);
    used_bytes_ += static_cast<std::uint64_t>(change);
    lease_.Resize(std::max(planned_bytes_, used_bytes_));
  }

 private:
  std::mutex mutex_;
  std::uint64_t planned_bytes_;
  std::uint64_t used_bytes_ = 0;
  Lease lease_;
};

MapSide::MapSide(JobState& job, const OutputOps* output)
    : job_(job),
      output_(output),
      lease_(job.session.budget->Take(job.plan.workers * job.plan.worker_bytes +
                                      job.plan.stream_buffer_bytes)),
      decoders_(std::make_shared<DecoderMemory>(*job.session.budget, job.plan.decoders_bytes)),
      slots_(job.plan.workers),
      end_split_number_(Collector::kSplitNumbers) {
  if (output != nullptr && (job.ops.map_only || output->sink->KeepsPartsApart())) {
    const std::string_view header = job.ops.map_only ? output->header : std::string_view();
    writer_.emplace(job.session, *output, header, 1, job.plan.in_flight_bytes);
    const std::uint64_t in_flight_bytes = job.ops.map_only ? job.plan.in_flight_bytes : 0;
    lease_.Resize(lease_.bytes() + in_flight_bytes + job.plan.read_ahead_bytes);
  }
  if (job.plan.shared_table_bytes != 0) shared_tables_ = std::make_unique<SharedTables>(job);
  for (std::size_t slot = slots_.size(); slot-- > 0;) free_slots_.push_back(slot);
}

MapSide::~MapSide() = default;

void MapSide::NumberAsShare(std::uint64_t share, std::uint64_t shares) {
  const std::uint64_t numbers = Collector::kSplitNumbers / shares;
  next_split_number_ = share * numbers;
  end_split_number_ = next_split_number_ + numbers;
  later_inputs_ = 1;
}

void MapSide::Map(std::span<OpenInput> inputs, bool is_last) {
  const std::uint64_t splits = PlanSplits(inputs);
  if (splits == 0) return;
  const SlotLoan loan(*this, splits);
  // With fewer splits than threads, the others can still sort what a large split publishes.
  const bool wants_sorters =
      is_last && job_.plan.split_bytes > job_.plan.ring_bytes && !job_.ops.map_only;
  RunSlots(inputs, loan.slots(), wants_sorters ? slots_.size() : loan.slots().size(), is_last);
}

// Returns the most splits there can be.
std::uint64_t MapSide::PlanSplits(std::span<OpenInput> inputs) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t first_number = next_split_number_;
  const std::uint64_t offered =
      (end_split_number_ - first_number) / (inputs.size() + later_inputs_);
  for (const OpenInput& input : inputs) {
    next_split_number_ += input.source->Plan(
        {.split_bytes = job_.plan.split_bytes,
         .block_bytes = job_.plan.input_block_bytes,
         .max_record_bytes = job_.plan.max_record_bytes,
         .release_bytes = job_.plan.release_bytes,
         .by_file = job_.session.options.splits_by_file,
         .refuses_pipes = job_.session.options.like_hadoop,
         .method = job_.session.options.read,
         .in_input_order = writer_.has_value(),
         .first_number = next_split_number_,
         .number_count = offered,
         .check_cancelled = [this] { job_.session.cancellation.Check(); },
         .workers = job_.plan.workers,
         .read_ahead_bytes = writer_ ? job_.plan.read_ahead_bytes : 0,
         .max_decoder_bytes = job_.plan.max_decoder_bytes,
         .count_decoder_bytes = [memory =
                                     decoders_](std::int64_t change) { memory->Count(change); }});
  }
  return next_split_number_ - first_number;
}

void MapSide::RunSlots(std::span<OpenInput> inputs, const std::vector<std::size_t>& slots,
                       std::size_t threads, bool seal) {
  const auto claim = [&](std::size_t number) {
    Slot& slot = *slots_[number];
    for (; !slot.inputs.empty(); slot.inputs = slot.inputs.subspan(1)) {
      SplitSource& source = *slot.inputs.front().source;
      slot.split = source.Next(slot.input_buffer);
      if (slot.split) return true;
      slot.earlier_splits += source.split_count();
    }
    return false;
  };
  const auto map = [&](std::size_t number) {
    const Doing mapping(Activity::kMap);
    Retry(job_.session.options, [&](int attempt) { return Attempt(number, attempt); });
    slots_[number]->split.reset();
  };
  for (const std::size_t number : slots) {
    if (!slots_[number]) slots_[number] = std::make_unique<Slot>();
    slots_[number]->inputs = inputs;
    slots_[number]->earlier_splits = 0;
  }
  try {
    RunStages({.claim = claim, .perform = map}, slots, threads, seal);
  } catch (...) {
    // A split must not outlive its source.
    for (const std::size_t number : slots) slots_[number]->split.reset();
    throw;
  }
}

// Adds the stages that sort and seal.
void MapSide::RunStages(TaskGraph::Stages stages, const std::vector<std::size_t>& slots,
                        std::size_t threads, bool seal) {
  stages.finish = [&](std::size_t number) {
    Slot& slot = *slots_[number];
    if (!seal || std::exchange(slot.is_sealed, true)) return;
    const Doing mapping(Activity::kMap);
    slot.collector->Seal();
  };
  stages.sort = [&](std::size_t number) { slots_[number]->collector->SortPublished(); };
  TaskGraph graph(job_.session, std::move(stages), slots, threads);
  for (const std::size_t number : slots) slots_[number]->graph = &graph;
  graph.Run();
}

std::exception_ptr MapSide::Attempt(std::size_t slot_number, int attempt) {
  Slot& slot = *slots_[slot_number];
  Counters emitted;
  TaskAttempt::Wiring wiring{
      .activity = "mapping", .consume = {}, .split = slot.split.get(), .attempt = attempt};
  std::optional<TaskOutput> output;
  if (writer_) {
    output.emplace(
        job_, *output_, *writer_,
        Turn{.part = {.from_map = true}, .sequence = slot.earlier_splits + slot.split->sequence()},
        slot_number, slot.output_buffer);
    wiring.write_named = output->NamedWriter();
  }
  if (job_.ops.map_only) {
    wiring.consume = output->PackedWriter();
  } else {
    if (!slot.collector) {
      slot.collector.emplace(
          job_, slot_number, [&slot, slot_number] { slot.graph->Publish(slot_number); },
          shared_tables_.get());
      if (job_.session.options.profile && !(job_.ops.folds_in_mapper && job_.plan.uses_table)) {
        slot.key_sampler.emplace(job_.ops, slot_number, job_.plan.workers, job_.plan.input_bytes);
      }
    }
    slot.is_sealed = false;
    slot.collector->BeginSplit(slot.split->number());
    wiring.consume = [&](std::string_view packed) {
      const std::size_t records = slot.collector->Add(packed, emitted);
      if (slot.key_sampler) slot.key_sampler->Observe(packed, records);
      return records;
    };
    wiring.consume_short = [&](std::string_view batch) -> std::size_t {
      if (slot.key_sampler && slot.key_sampler->IsDueWithin(kBatchRecords)) return 0;
      const std::size_t records = slot.collector->AddShort(batch, emitted);
      if (slot.key_sampler) slot.key_sampler->Observe({}, records);
      return records;
    };
    wiring.total_finder = &slot.collector->total_finder();
  }

  TaskAttempt task(job_, slot.emit_buffer, std::move(wiring));
  ++slot.counters.launched_maps;
  job_.session.progress.StartTask();
  if (std::exception_ptr failure = task.Run([&] { slot.inputs.front().input->map_split(task); })) {
    ++slot.counters.failed_maps;
    job_.session.progress.FailTask();
    if (slot.collector && job_.plan.seals_splits) slot.collector->Discard();
    slot.split->Rewind();
    return failure;
  }
  if (task.folded_records() != 0) slot.collector->CountFolded(task.folded_records(), emitted);
  if (slot.collector && job_.plan.seals_splits) slot.collector->Seal();
  if (output) emitted.bytes_written = output->Commit();
  emitted.map_output_records = task.emitted_records() + task.folded_records();
  emitted.Add(task.counters());
  slot.counters.Add(emitted);
  job_.session.progress.FinishTask(emitted);
  return nullptr;
}

// The workers take on the stretches of the dense tables, and then the shared tables.
void MapSide::SortWhatIsLeft() {
  // Each worker that takes part adds a run to the merge.
  constexpr std::uint64_t kMinKeysPerWorker = 8192;
  const std::vector<KeyRange> stretches = job_.dense_tables.Divide(slots_.size());
  const auto shared_keys = shared_tables_ ? shared_tables_->keys() : std::nullopt;
  const std::size_t wanted =
      stretches.size() + (shared_keys ? *shared_keys / kMinKeysPerWorker + 1 : 0);
  std::vector<std::size_t> slots;
  for (std::size_t number = 0; number < slots_.size() && slots.size() < wanted; ++number) {
    if (!slots_[number] || !slots_[number]->collector) continue;
    slots_[number]->is_sealed = false;
    slots.push_back(number);
  }
  if (slots.empty()) return;

  const std::size_t items = stretches.size() + (shared_keys ? Dealer::kBuckets : 0);
  std::atomic<std::size_t> next = 0;
  std::vector<std::size_t> claimed(slots_.size());
  const auto claim = [&](std::size_t number) { return (claimed[number] = next++) < items; };
  const auto add = [&](std::size_t number) {
    const Doing mapping(Activity::kMap);
    Collector& collector = *slots_[number]->collector;
    const std::size_t item = claimed[number];
    item < stretches.size() ? collector.AddUnited(stretches[item])
                            : collector.AddShared(item - stretches.size());
  };
  RunStages({.claim = claim, .perform = add}, slots, slots.size(), true);
  job_.dense_tables.Clear();
}

void MapSide::Finish() {
  std::vector<std::size_t> unsealed;
  for (std::size_t number = 0; number < slots_.size(); ++number) {
    if (slots_[number] && !slots_[number]->is_sealed) unsealed.push_back(number);
  }
  if (!unsealed.empty()) RunSlots({}, unsealed, unsealed.size(), true);
  SortWhatIsLeft();
  if (writer_) writer_->ClosePart({.from_map = true}, 0);

  std::erase(slots_, nullptr);
  std::vector<const KeySampler*> key_samplers;
  for (const auto& slot : slots_) {
    if (slot->key_sampler) key_samplers.push_back(&*slot->key_sampler);
    job_.session.counters.Add(slot->counters);
    if (slot->collector) slot->collector->AddCountersTo(job_.session.counters);
  }
  job_.profile.hot_keys = KeySampler::HotKeys(key_samplers);
  // Returning many large rings and tables to the kernel is worth sharing out.
  if (slots_.size() > 1) {
    RunInOrder(job_.session, slots_.size(), slots_.size(), [&](std::size_t, std::size_t slot) {
      const Doing mapping(Activity::kMap);
      slots_[slot].reset();
    });
  }
  slots_.clear();
  writer_.reset();
  lease_ = Lease();
  decoders_.reset();
}

}  // namespace spillway::detail
