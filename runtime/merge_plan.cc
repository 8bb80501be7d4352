#include "merge_plan.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <queue>
#include <tuple>

namespace spillway::detail {
namespace {

constexpr std::uint64_t kWantedWorkerBytes = 64 * kMiB;
constexpr std::uint64_t kLeanWorkerBytes = 8 * kMiB;
constexpr std::uint64_t kOwnOutputBytes = 2 * kMiB;
// Output is written more slowly than many threads make it, and would otherwise all pile up.
constexpr std::uint64_t kMaxInFlightBytes = 256 * kMiB;
constexpr std::size_t kMaxReadBufferBytes = 128 * kKiB;
constexpr std::size_t kMaxFactor = 1024;

constexpr std::uint64_t kSlicesPerWorker = 8;
constexpr std::uint64_t kUsualSliceBytes = 4 * kMiB;

// How many of the costliest readers fit.
std::size_t AffordableFactor(std::span<const std::uint64_t> descending_costs, std::uint64_t bytes) {
  std::size_t count = 0;
  for (; count < descending_costs.size() && descending_costs[count] <= bytes; ++count) {
    bytes -= descending_costs[count];
  }
  return count == descending_costs.size() ? std::numeric_limits<std::size_t>::max() : count;
}

}  // namespace

std::uint64_t WantedMergeBytes(int threads) {
  return static_cast<std::uint64_t>(threads) * kWantedWorkerBytes;
}

MergePlan PlanMerge(std::span<const SortedRun* const> runs, const RunFormat& format,
                    std::uint64_t memory_bytes, int threads, int sort_factor) {
  // A reader holds whole blocks, so a very large record makes its run's reader costly.
  const std::size_t least_buffer_bytes = 2 * format.block_bytes;
  const bool is_compressed = format.codec != SpillCodec::kNone;
  std::vector<std::uint64_t> costs;
  std::uint64_t largest_block_bytes = 0;
  for (const SortedRun* run : runs) {
    largest_block_bytes = std::max(largest_block_bytes, run->largest_block_bytes);
    if (!run->on_disk()) continue;
    costs.push_back(std::max(run->largest_block_bytes, least_buffer_bytes) +
                    (is_compressed ? run->largest_block_bytes : 0));
  }
  std::ranges::sort(costs, std::greater());

  MergePlan plan;
  plan.workers = std::clamp<std::size_t>(
      memory_bytes / std::max(kLeanWorkerBytes, 8 * largest_block_bytes), 1, threads);
  const auto reading_bytes = [&] { return memory_bytes / 2 / plan.workers; };
  const auto asked = static_cast<std::size_t>(sort_factor);
  while (plan.workers > 1 && AffordableFactor(costs, reading_bytes()) < asked) --plan.workers;
  plan.factor = std::clamp<std::size_t>(AffordableFactor(costs, reading_bytes()), 2,
                                        asked != 0 ? asked : kMaxFactor);

  const std::size_t fan_in = std::clamp<std::size_t>(costs.size(), 1, plan.factor);
  plan.read_buffer_bytes = std::max<std::size_t>(
      least_buffer_bytes, std::min(reading_bytes() / fan_in / 2, kMaxReadBufferBytes));
  plan.in_flight_bytes =
      std::min(memory_bytes / 2 - std::min(memory_bytes / 2, plan.workers * kOwnOutputBytes),
               kMaxInFlightBytes);
  return plan;
}

std::vector<MergeStep> PlanMergeSteps(std::span<const std::uint64_t> run_bytes,
                                      std::size_t factor) {
  using Waiting = std::tuple<std::uint64_t, std::size_t, std::size_t>;  // Bytes, number, level.
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> smallest;
  for (std::size_t run = 0; run < run_bytes.size(); ++run) smallest.emplace(run_bytes[run], run, 0);

  std::vector<MergeStep> steps;
  while (smallest.size() > factor) {
    const std::size_t surplus = (smallest.size() - 1) % (factor - 1);
    MergeStep step;
    std::uint64_t total_bytes = 0;
    for (std::size_t left = surplus == 0 ? factor : surplus + 1; left > 0; --left) {
      const auto [bytes, number, level] = smallest.top();
      smallest.pop();
      step.inputs.push_back(number);
      step.level = std::max(step.level, level);
      total_bytes += bytes;
    }
    smallest.emplace(total_bytes, run_bytes.size() + steps.size(), step.level + 1);
    steps.push_back(std::move(step));
  }
  return steps;
}

std::uint64_t ChooseSliceBytes(std::span<const SortedRun* const> runs, const RunFormat& format,
                               const MergePlan& plan) {
  if (plan.workers == 1) return std::numeric_limits<std::uint64_t>::max();
  std::uint64_t total_bytes = 0;
  for (const SortedRun* run : runs) total_bytes += run->raw_bytes;

  // Every slice reads about one block too many from every run.
  const std::uint64_t overhead_bytes = std::max<std::size_t>(runs.size(), 8) * format.block_bytes;
  // The oldest slice streams out. The others wait in memory, and are half done on average.
  const std::uint64_t affordable = plan.in_flight_bytes / (plan.workers - 1) * 3 / 2;
  const std::uint64_t wanted =
      std::min({std::max(kUsualSliceBytes, 8 * overhead_bytes),
                total_bytes / (plan.workers * kSlicesPerWorker), affordable});
  return std::max(wanted, 2 * overhead_bytes);
}

}  // namespace spillway::detail
