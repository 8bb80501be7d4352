#include "map_plan.h"

#include <algorithm>

#include <fmt/core.h>
#include <spillway/error.h>

#include "combine_table.h"
#include "dealer.h"
#include "hadoop/soft_limit.h"
#include "hadoop/spill_merge.h"
#include "merge_plan.h"
#include "pages.h"
#include "printable.h"
#include "stream_pool.h"

namespace spillway::detail {
namespace {

// When other jobs have used up a shared budget, this one still gets this much.
constexpr std::uint64_t kMinRoomBytes = 24 * kMiB;
constexpr std::uint64_t kMaxRecordBytes = 1024 * kMiB;

constexpr std::uint64_t kMinRingBytes = 64 * kKiB;
constexpr std::uint64_t kLeanRingBytes = kMiB;  // Workers are dropped before rings go below it.
constexpr std::uint64_t kUsualRingBytes = 16 * kMiB;
constexpr std::uint64_t kMaxRingBytes = 256 * kMiB;
constexpr std::uint64_t kWantedRuns = 128;
// A ring comes with as much again for sorting its entries.
constexpr std::uint64_t kBytesPerRingByte = 2;

// A bundled record costs no more than a probe of a table that is beyond the cache.
constexpr std::uint64_t kMaxBundledTableBytes = 16 * kMiB;
// With fewer workers, sorting a key once for each costs less than sharing tables does. With less
// room for each, the shared tables would be too small.
constexpr std::size_t kMinSharingWorkers = 8;
constexpr std::uint64_t kMinSharingTableBytes = 8 * kMiB;
// A table that fills is copied, and that is not counted.
constexpr std::uint64_t kMaxSharedTableBytes = 4 * kMiB;
constexpr std::uint64_t kMaxGatherBytes = 96 * kMiB;

constexpr std::uint64_t kMinSplitBytes = 64 * kKiB;
constexpr std::uint64_t kMaxSplitBytes = 16 * kMiB;
constexpr std::uint64_t kSplitsPerWorker = 16;
constexpr std::uint64_t kMinSplitsPerWorker = 4;

constexpr std::uint64_t kRoomPerReleasedByte = 2;
constexpr std::size_t kInputBlockBytes = kMiB;
constexpr std::uint64_t kReadAheadBytes = 32 * kMiB;  // For each worker.
constexpr std::size_t kRunBlockBytes = 16 * kKiB;
constexpr std::size_t kMinRunBlockBytes = 2 * kKiB;
// A mapped block keeps up to two huge pages resident. The rest is the emit and spill buffers, the
// smallest combine table, a codec and a stack.
constexpr std::uint64_t kWorkerBytes = 2 * kHugePageBytes + 2 * kMiB;

std::uint64_t ChooseSplitBytes(InputSize input, std::size_t workers) {
  if (!input.is_exact) return kMaxSplitBytes;
  // Splits that share a huge page of a mapped file release it under each other.
  const std::uint64_t least_bytes = std::clamp<std::uint64_t>(
      input.bytes / (workers * kMinSplitsPerWorker), kMinSplitBytes, kHugePageBytes);
  const std::uint64_t bytes =
      std::clamp(input.bytes / (workers * kSplitsPerWorker), least_bytes, kMaxSplitBytes);
  return bytes > kHugePageBytes ? RoundDown(bytes, kHugePageBytes) : bytes;
}

// Every worker is to get a slice, and a slice should take several blocks from every worker's run.
std::size_t ChooseRunBlockBytes(InputSize input, const MapPlan& plan) {
  if (!input.is_exact) return kRunBlockBytes;
  const std::uint64_t likely_bytes = input.bytes / (plan.uses_table ? 8 : 1);
  return std::clamp<std::size_t>(likely_bytes / (16 * plan.workers * plan.workers),
                                 kMinRunBlockBytes, kRunBlockBytes);
}

// Keeps as many workers as `room` feeds along with their streams, and returns what the streams
// take.
std::uint64_t PlanWorkers(InputSize input, std::uint64_t room, std::uint64_t least_worker_bytes,
                          std::size_t threads, MapPlan& plan) {
  const std::uint64_t most_decoder_bytes =
      std::max(room - std::min(room, least_worker_bytes + StreamPool::kBufferBytes),
               InputSize::kUsualDecoderBytes);
  // One that needs more is refused when its file's turn comes.
  const std::uint64_t decoder_bytes = std::min(input.decoder_bytes, most_decoder_bytes);
  for (plan.workers = std::clamp<std::size_t>(room / least_worker_bytes, 1, threads);;
       --plan.workers) {
    const std::size_t streams = std::min(input.streams, plan.workers);
    plan.decoders_bytes = streams * decoder_bytes;
    plan.stream_buffer_bytes = streams * StreamPool::kBufferBytes;
    const std::uint64_t stream_bytes = plan.decoders_bytes + plan.stream_buffer_bytes;
    if (plan.workers * least_worker_bytes + stream_bytes <= room) return stream_bytes;
    if (plan.workers == 1) return room - std::min(room, least_worker_bytes);
  }
}

void PlanRings(std::uint64_t given_bytes, InputSize input, std::uint64_t room, MapPlan& plan) {
  if (given_bytes != 0) {
    plan.first_ring_bytes = plan.ring_bytes = given_bytes;
    return;
  }
  // A table makes better use of memory than the ring behind it.
  const std::uint64_t affordable =
      (room / plan.workers - kWorkerBytes) / kBytesPerRingByte / (plan.uses_table ? 4 : 1);
  plan.ring_bytes =
      std::min(affordable, std::clamp(input.bytes / kWantedRuns, kUsualRingBytes, kMaxRingBytes));
  // New memory has to be cleared, so a ring is to be filled about twice. And a few groups are not
  // worth a huge page.
  const std::uint64_t share_bytes = input.bytes / plan.workers;
  const std::uint64_t likely_bytes =
      std::min(4 * share_bytes + (input.is_exact ? 0 : kLeanRingBytes),
               plan.uses_table ? kLeanRingBytes : std::max(share_bytes / 4 * 3, kHugePageBytes));
  plan.first_ring_bytes =
      std::min<std::uint64_t>(plan.ring_bytes, std::max(likely_bytes, kMinRingBytes));
}

// Half of the workers' room for tables goes to those that they share.
void PlanSharedTables(MapPlan& plan) {
  if (plan.workers < kMinSharingWorkers || plan.table_bytes < kMinSharingTableBytes) return;
  plan.worker_bytes += Dealer::kMemoryBytes;
  plan.table_bytes = (plan.table_bytes - Dealer::kMemoryBytes) / 2;
  plan.shared_table_bytes =
      std::min(plan.workers * plan.table_bytes / Dealer::kBuckets, kMaxSharedTableBytes);
}

}  // namespace

MapPlan PlanMap(const JobOps& job, const Session& session, InputSize input) {
  const Options& options = session.options;
  if (options.reducers == 0 && !job.map_only) {
    throw Error(ErrorCode::kUsage, "this job needs at least one reducer");
  }
  const bool cuts_ranges = options.partitioner == Partitioner::kRange && !job.has_own_partitioner;

  MapPlan plan;
  plan.input_bytes = input.bytes;
  plan.uses_table = options.combines_in_map && !options.like_hadoop && job.fold != nullptr &&
                    job.emitted_value_bytes() <= FoldLayout::kMaxValueBytes;
  plan.bundles = job.allows_any_order && plan.uses_table && options.reducers == 1 &&
                 job.order.is_bytewise() && job.order.same_group == nullptr;
  plan.partitions = cuts_ranges || job.map_only ? 1 : static_cast<std::uint32_t>(options.reducers);
  plan.partitions_first = plan.uses_table && plan.partitions > 1 && job.partition_needs_value &&
                          job.gathering == nullptr;
  plan.isolates_tasks = options.isolate_tasks || options.max_attempts > 1;
  plan.seals_splits = plan.isolates_tasks || options.like_hadoop;
  plan.max_record_bytes = std::min(session.budget->total_bytes() / 6, kMaxRecordBytes);
  plan.input_block_bytes = kInputBlockBytes;
  plan.run_format = {
      .block_bytes = options.run_block_bytes != 0 ? options.run_block_bytes : kRunBlockBytes,
      .codec = options.spill_codec,
      // Records with equal keys can be told apart only by a value, or under a comparator.
      .has_order = !job.has_combiner() && (job.value_bytes != 0 || !job.order.is_bytewise()),
      .can_shorten_keys = job.order.is_bytewise() && job.order.same_group == nullptr};

  std::uint64_t room = std::max(session.budget->free_bytes(), kMinRoomBytes);
  plan.index_bytes = room / 16;
  room -= plan.index_bytes;

  const bool spills_like_hadoop = options.like_hadoop && !job.map_only;
  const std::uint64_t given_ring_bytes =
      spills_like_hadoop ? SoftLimit(job, options).RingBytes() : options.ring_bytes;
  const std::uint64_t ringless_bytes =
      kWorkerBytes + (plan.bundles ? Dealer::kMemoryBytes : 0) +
      (spills_like_hadoop ? SpillMergeBytes(options, plan.run_format) : 0);
  const std::uint64_t least_ring_bytes =
      given_ring_bytes != 0 ? given_ring_bytes : kLeanRingBytes * (plan.uses_table ? 2 : 1);
  const std::uint64_t least_worker_bytes = ringless_bytes + kBytesPerRingByte * least_ring_bytes;
  if (least_worker_bytes > session.budget->total_bytes()) {
    throw Error(ErrorCode::kUsage,
                fmt::format("a sort buffer of {} needs {} of memory, and the budget is {}",
                            PrintableSize(options.ring_bytes), PrintableSize(least_worker_bytes),
                            PrintableSize(session.budget->total_bytes())));
  }
  room -= PlanWorkers(input, room, least_worker_bytes, session.threads, plan);
  plan.split_bytes =
      options.split_bytes != 0 ? options.split_bytes : ChooseSplitBytes(input, plan.workers);
  if (options.run_block_bytes == 0 && !options.like_hadoop) {
    plan.run_format.block_bytes = ChooseRunBlockBytes(input, plan);
  }
  if (!job.map_only) PlanRings(given_ring_bytes, input, room, plan);
  plan.worker_bytes = ringless_bytes + kBytesPerRingByte * plan.ring_bytes;
  if (room / plan.workers >= plan.worker_bytes + kRoomPerReleasedByte * kMaxSplitBytes) {
    plan.release_bytes = kMaxSplitBytes;
    plan.worker_bytes += kMaxSplitBytes;
  }

  const std::uint64_t fixed_bytes = std::min(room, plan.workers * plan.worker_bytes);
  plan.table_bytes = (room - fixed_bytes) / plan.workers;
  if (job.gathering != nullptr && plan.uses_table) {
    plan.gather_bytes = std::min(plan.table_bytes / 2, kMaxGatherBytes);
    if (input.is_exact) plan.gather_bytes = std::min(plan.gather_bytes, 4 * input.bytes);
    plan.table_bytes -= plan.gather_bytes;
  }
  if (plan.bundles) {
    plan.table_bytes = std::min(plan.table_bytes, kMaxBundledTableBytes);
  } else if (plan.uses_table && !plan.seals_splits && job.gathering == nullptr &&
             !plan.partitions_first) {
    PlanSharedTables(plan);
  }
  plan.in_flight_bytes = std::min((room - fixed_bytes) / 4, plan.workers * 2 * kMaxSplitBytes);
  if (input.streams > 1 && plan.workers > 1) {
    plan.read_ahead_bytes = std::min((room - fixed_bytes) / 8, plan.workers * kReadAheadBytes);
  }
  // A decoder that planning did not see, as in a pipe, may take what runs and tables would have.
  const std::size_t decoders = std::clamp<std::size_t>(input.streams, 1, plan.workers);
  plan.max_decoder_bytes = std::max((plan.decoders_bytes + room - fixed_bytes) / decoders,
                                    InputSize::kUsualDecoderBytes);
  // The merge also inherits the workers' memory.
  plan.merge_reserve_bytes =
      std::max(fixed_bytes, std::min(room / 2, WantedMergeBytes(session.threads))) - fixed_bytes;
  return plan;
}

}  // namespace spillway::detail
