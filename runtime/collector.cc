#include "collector.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include <spillway/error.h>

#include "hadoop/spill_merge.h"

namespace spillway::detail {
namespace {

constexpr std::size_t kRingGrowthFactor = 16;
constexpr std::size_t kRegionsBeforeGrowth = 4;
// Sorting so few costs less than setting up the shared tables.
constexpr std::uint64_t kFirstUnsharedRecords = 4096;
// Dealing is wasted while those step aside.
constexpr std::uint64_t kUnsharedPerRefusedRecord = 16;
using Partitions = std::array<std::uint32_t, kBatchRecords>;

}  // namespace

Collector::Collector(JobState& job, std::size_t slot, std::function<void()> announce,
                     SharedTables* shared)
    : job_(job),
      announce_(std::move(announce)),
      ring_(job.plan.first_ring_bytes,
            job.session.options.like_hadoop ? 1 : job.session.options.spill_percent),
      builder_(job, slot),
      sorter_(job, builder_),
      shared_(shared),
      slot_(slot),
      unshared_records_(kFirstUnsharedRecords) {
  if (job.session.options.like_hadoop) soft_limit_.emplace(job.ops, job.session.options);
  if (job.plan.bundles) {
    bundler_.emplace(job.ops.value_bytes, job.dealer_seed, [this](std::string_view bundle) {
      ForEachBatch(bundle, [&](std::span<const Record> batch) { Append(batch, nullptr); });
    });
  }
  ConsumePacked drain = [this](std::string_view packed) { AddDrained(packed); };
  FoldLayout layout{job.plan.partitions_first ? kVariableBytes : job.ops.key_bytes,
                    job.ops.value_bytes, job.ops.job, job.ops.fold};
  if (job.ops.gathering != nullptr) {
    layout = gatherer_.emplace(job, drain).layout();
    drain = [this](std::string_view packed) {
      ForEachBatch(packed, [&](std::span<const Record> batch) { gatherer_->PassOn(batch); });
    };
  }
  if (job.plan.uses_table) {
    combiner_.emplace(job, layout, AdaptiveCombiner::Role::kOwn, total_finder_, drain,
                      [this](DenseTable& table) { AddDense(table); });
  }
}

void Collector::BeginSplit(std::uint64_t number) {
  order_ = number << kRegionBits;
  if (soft_limit_) soft_limit_->BeginTask();
}

std::size_t Collector::Add(std::string_view packed, Counters& counters) {
  if (combiner_ && !job_.plan.partitions_first) {
    MakeRoomToGather(packed.size());
    if (const std::optional<std::size_t> records = combiner_->Absorb(packed)) {
      counters.map_output_bytes +=
          packed.size() - *records * HeaderBytes(0, job_.ops.emitted_value_bytes());
      return *records;
    }
  }
  return ForEachBatch(packed, [&](std::span<Record> batch) {
    counters.map_output_bytes += PayloadBytes(batch);
    if (gatherer_) {
      gatherer_->PassOn(batch);
    } else if (job_.plan.partitions_first) {
      CombineWithPartitions(batch);
    } else if (job_.ops.extend_keys != nullptr) {
      rewritten_.Truncate(0);
      job_.ops.extend_keys(job_.ops.job, batch, rewritten_);
      ForEachBatch(rewritten_.view(),
                   [&](std::span<const Record> extended) { PartitionAndAppend(extended); });
    } else {
      PassOn(batch);
    }
  });
}

std::size_t Collector::AddShort(std::string_view records, Counters& counters) {
  MakeRoomToGather(records.size());
  const ShortBatch absorbed = combiner_->AbsorbShort(records);
  counters.map_output_bytes +=
      absorbed.key_bytes + absorbed.records * job_.ops.emitted_value_bytes();
  return absorbed.records;
}

void Collector::MakeRoomToGather(std::size_t batch_bytes) {
  if (!gatherer_ || gatherer_->HasRoomFor(batch_bytes, combiner_->table_bytes())) return;
  combiner_->Drain();
  gatherer_->Clear();
}

void Collector::CountFolded(std::uint64_t records, Counters& counters) {
  counters.map_output_bytes += records * (job_.ops.key_bytes + job_.ops.value_bytes);
  combiner_->CountFolded(records);
}

void Collector::CombineWithPartitions(std::span<const Record> batch) {
  Partitions partitions;
  Partition(batch, partitions.data());
  rewritten_.Truncate(0);
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const std::size_t key_bytes = batch[i].key_bytes + sizeof partitions[i];
    char* to = rewritten_.Reserve(kLongHeaderBytes + key_bytes + batch[i].value_bytes);
    to = CopyPadded(WriteHeader(to, key_bytes, batch[i].value_bytes), batch[i].key());
    rewritten_.SetEnd(CopyPadded(Store(to, partitions[i]), batch[i].value()));
  }
  if (!combiner_->Absorb(rewritten_.view())) Append(batch, partitions.data());
}

void Collector::AddDrained(std::string_view packed) {
  ForEachBatch(packed, [&](std::span<Record> batch) {
    if (!job_.plan.partitions_first) return PassOn(batch);
    Partitions partitions;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      batch[i].key_bytes -= sizeof partitions[i];
      partitions[i] = Load<std::uint32_t>(batch[i].key_data + batch[i].key_bytes);
    }
    drained_.Truncate(0);
    PackRecords(batch, drained_);
    ForEachBatch(drained_.view(),
                 [&](std::span<const Record> plain) { Append(plain, partitions.data()); });
  });
}

void Collector::AddDense(DenseTable& table) {
  if (job_.plan.partitions > 1 || !job_.ops.order.is_bytewise()) {
    return table.Drain([&](std::string_view packed) { AppendPacked(packed); });
  }
  FinishPublished();
  Keep(sorter_.StoreDense(table));
}

// For what the combine table does not keep.
void Collector::PassOn(std::span<Record> batch) {
  if (bundler_) return bundler_->Add(batch);
  if (shared_ == nullptr || unshared_records_ != 0) {
    unshared_records_ -= std::min<std::uint64_t>(unshared_records_, batch.size());
    return PartitionAndAppend(batch);
  }
  if (!dealer_) dealer_.emplace(job_.dealer_seed, std::bind_front(&Collector::Share, this));
  dealer_->Add(batch);
}

void Collector::Share(std::size_t bucket, std::string_view packed) {
  ByteBuffer drained;
  const bool is_kept = shared_->Absorb(bucket, packed, drained);
  AppendPacked(drained.view());
  if (!is_kept) unshared_records_ += kUnsharedPerRefusedRecord * AppendPacked(packed);
}

void Collector::AddShared(std::size_t bucket) {
  AppendPacked(shared_->Drain(bucket, sealed_counters_).view());
}

void Collector::AddUnited(KeyRange stretch) {
  sealed_counters_.combine_output_records +=
      job_.dense_tables.Drain(stretch, [this](DenseTable& piece) { AddDense(piece); });
}

std::size_t Collector::AppendPacked(std::string_view packed) {
  return ForEachBatch(packed, [&](std::span<const Record> batch) { PartitionAndAppend(batch); });
}

void Collector::PartitionAndAppend(std::span<const Record> batch) {
  if (job_.plan.partitions == 1) return Append(batch, nullptr);
  Partitions partitions;
  Partition(batch, partitions.data());
  Append(batch, partitions.data());
}

void Collector::Partition(std::span<const Record> batch, std::uint32_t* partitions) const {
  job_.ops.partition(job_.ops.job, batch, job_.session.options.partitioner, job_.plan.partitions,
                     partitions);
}

void Collector::Append(std::span<const Record> batch, const std::uint32_t* partitions) {
  if (!soft_limit_) return AppendToRing(batch, partitions);
  for (std::size_t done = 0; done < batch.size();) {
    if (soft_limit_->is_reached()) {
      FinishPublished();
      if (ring_.has_records()) Publish();
      soft_limit_->BeginSpill();
      announce_();
    }
    const std::size_t count = soft_limit_->Admit(batch.subspan(done));
    AppendToRing(batch.subspan(done, count), partitions != nullptr ? partitions + done : nullptr);
    done += count;
  }
}

void Collector::AppendToRing(std::span<const Record> batch, const std::uint32_t* partitions) {
  while (!batch.empty()) {
    std::size_t taken = ring_.Append(batch, partitions, order_);
    const bool is_stuck = taken == 0;
    if (!is_stuck && !ring_.reached_threshold()) {
      // Room remains.
    } else if (IsRingTooSmall(batch.front())) {
      EmptyRing();
      ring_.Resize(std::min(job_.plan.ring_bytes, ring_.capacity_bytes() * kRingGrowthFactor));
    } else if (is_stuck && !ring_.CouldHold(batch.front())) {
      FinishPublished();
      NextOrder();
      Record alone = batch.front();
      alone.set_order(job_.plan.run_format.has_order ? order_ : 0);
      Keep(sorter_.StoreAlone(alone, partitions != nullptr ? *partitions : 0));
      NextOrder();
      taken = 1;
    } else if (!ring_.Settle()) {
      if (is_stuck) FinishPublished();
    } else if (ring_.has_records()) {
      Publish();
      announce_();
    }
    batch = batch.subspan(taken);
    if (partitions != nullptr) partitions += taken;
  }
}

bool Collector::IsRingTooSmall(const Record& next) const {
  if (ring_.capacity_bytes() >= job_.plan.ring_bytes) return false;
  return ring_.capacity_bytes() < kHugePageBytes || regions_ >= kRegionsBeforeGrowth ||
         !ring_.CouldHold(next);
}

void Collector::Publish() {
  ++regions_;
  ring_.Publish();
  NextOrder();
}

void Collector::NextOrder() {
  if (!job_.plan.run_format.has_order) return;
  if (++order_ % (std::uint64_t{1} << kRegionBits) == 0) {
    throw Error(ErrorCode::kLimit,
                "one split filled the sort buffer a million times; use smaller "
                "splits or a larger buffer");
  }
}

void Collector::SortPublished() {
  const Region* const region = ring_.TryTake();
  if (region == nullptr) return;
  const auto release = [](Ring* ring) { ring->Release(); };
  const std::unique_ptr<Ring, decltype(release)> release_at_end(&ring_);
  // The failure has to be known before the owner can go on without these records.
  job_.session.Guard([&] { Keep(sorter_.Sort(*region)); });
}

// Waits only for a region that a running thread has taken.
void Collector::FinishPublished() {
  SortPublished();
  while (!ring_.Settle()) {
    const Doing waiting(Activity::kWait);
    ring_.AwaitRelease();
  }
  job_.session.cancellation.Check();
}

void Collector::EmptyRing() {
  FinishPublished();
  if (!ring_.has_records()) return;
  Publish();
  FinishPublished();
}

void Collector::Keep(StoredRun run) {
  if (run.run.records == 0) return;
  ++builder_.counters().runs;
  if (run.run.on_disk()) ++builder_.counters().spills;
  if (job_.plan.seals_splits) {
    uncommitted_.push_back(std::move(run));
  } else {
    Commit(std::move(run));
  }
}

void Collector::Commit(StoredRun run) {
  builder_.counters().map_output_materialized_bytes += run.run.bytes;
  job_.runs.Add(std::move(run));
}

void Collector::Seal() {
  if (combiner_ && job_.plan.workers > 1 && !job_.plan.seals_splits) {
    combiner_->HandOverDense(job_.dense_tables);
  }
  if (combiner_) combiner_->Drain();
  if (bundler_) bundler_->Drain();
  // Workers end together, and would otherwise all want the same bucket.
  if (dealer_) dealer_->Drain(slot_ * Dealer::kBuckets / job_.plan.workers);
  EmptyRing();
  if (soft_limit_) MergeSpills(job_, builder_, uncommitted_);
  for (StoredRun& run : std::exchange(uncommitted_, {})) Commit(std::move(run));
  sealed_counters_.Add(TakeCounters());
}

void Collector::Discard() {
  if (combiner_) combiner_->Discard();
  if (bundler_) bundler_->Discard();
  FinishPublished();
  ring_.Discard();
  for (const StoredRun& stored : std::exchange(uncommitted_, {})) stored.run.DiscardExtents();
  TakeCounters();
}

Counters Collector::TakeCounters() {
  Counters taken = std::exchange(builder_.counters(), {});
  if (combiner_) taken.Add(std::exchange(combiner_->counters(), {}));
  return taken;
}

}  // namespace spillway::detail
