// The parts of the engine whose decisions a job's result does not show.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include "merge_plan.h"
#include "ring.h"
#include "support/packed_records.h"
#include "task_graph.h"

namespace spillway::detail {
namespace {

using Sizes = std::vector<std::size_t>;

// Of the merges before the last.
Sizes FanIns(std::size_t runs, std::size_t factor) {
  Sizes sizes;
  for (const MergeStep& step : PlanMergeSteps(std::vector<std::uint64_t>(runs, 1), factor)) {
    sizes.push_back(step.inputs.size());
  }
  return sizes;
}

TEST(MergePlan, IsHadoops) {
  EXPECT_EQ(FanIns(10, 10), Sizes());
  EXPECT_EQ(FanIns(14, 10), Sizes{5});
  EXPECT_EQ(FanIns(21, 10), (Sizes{3, 10}));
  EXPECT_EQ(FanIns(40, 10), (Sizes{4, 10, 10, 10}));
}

TEST(MergePlan, TakesTheSmallestRunsFirstResultsIncluded) {
  const auto steps = PlanMergeSteps(std::vector<std::uint64_t>{50, 1, 9, 2}, 2);
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(steps[0].inputs, (Sizes{1, 3}));
  EXPECT_EQ(steps[1].inputs, (Sizes{4, 2}));
  EXPECT_GT(steps[1].level, steps[0].level);
}

TEST(Ring, PublishesAtTheThresholdAndFillsTheRestMeanwhile) {
  test::PackedRecords packed;
  // With its header and its sort entry, each takes a hundredth of the ring.
  for (int i = 0; i < 200; ++i) packed.Add(std::string(80, 'k'));
  const std::vector<Record> records = test::Unpack(packed.bytes());
  Ring ring(10'000, 0.8);
  EXPECT_EQ(ring.Append(records, nullptr, 0), 80);
  ASSERT_TRUE(ring.reached_threshold());
  ring.Publish();
  EXPECT_EQ(ring.Append(records, nullptr, 0), 20);
  EXPECT_EQ(ring.Append(records, nullptr, 0), 0);

  const Region* const region = ring.TryTake();
  ASSERT_NE(region, nullptr);
  EXPECT_EQ(region->records, 80);
  EXPECT_EQ(ring.TryTake(), nullptr);
  EXPECT_FALSE(ring.Settle());
  ring.Release();
  EXPECT_EQ(ring.Append(records, nullptr, 0), 60);
}

TEST(TaskGraph, SharesWorkersAmongNodesByTheirCores) {
  const std::vector<NumaNode> nodes = {{.cores = 2}, {.cores = 6}};
  EXPECT_EQ(std::ranges::count(AssignNodes(nodes, 8), 0), 2);
  EXPECT_EQ(AssignNodes(nodes, 2), (Sizes{0, 1}));
}

TEST(TaskGraph, ThreadsRestWhileTheyAreNotAllowedAndComeBack) {
  constexpr std::size_t kStretch = 300;
  const auto allowed_at = [](std::size_t item) { return item / kStretch == 1 ? 4 : 1; };
  std::atomic<std::size_t> done = 0;
  std::atomic<int> working = 0;
  std::vector<int> company(3 * kStretch);
  Session session({.threads = 4, .allowed_threads = [&] { return allowed_at(done); }});
  RunInOrder(session, 4, company.size(), [&](std::size_t, std::size_t item) {
    company[item] = ++working;
    std::this_thread::sleep_for(std::chrono::microseconds(500));
    --working;
    ++done;
  });
  const auto most_in = [&](std::size_t first, std::size_t count) {
    return std::ranges::max(std::span(company).subspan(first, count));
  };
  EXPECT_EQ(std::ranges::min(company), 1);
  EXPECT_EQ(most_in(0, kStretch), 1);
  EXPECT_GT(most_in(kStretch, kStretch), 1);
  // The others may each have had an item in hand.
  const auto crowded =
      std::ranges::count_if(std::span(company).last(kStretch), [](int count) { return count > 2; });
  EXPECT_LT(crowded, 10);
  EXPECT_EQ(company.back(), 1);
}

TEST(TaskGraph, RunsEveryStageOnSeveralNodes) {
  constexpr int kItems = 1000;
  const std::vector<NumaNode> nodes = {{.cores = 1}, {.cores = 3}, {.cores = 2}};
  for (const Sizes& slots : {Sizes{1}, Sizes{1, 2}, Sizes{0, 1, 2, 3, 4, 5}}) {
    Session session({});
    std::atomic<int> claimed = 0;
    std::atomic<int> sorted = 0;
    std::atomic<std::size_t> finished = 0;
    TaskGraph graph(session,
                    {.claim = [&](std::size_t) { return claimed++ < kItems; },
                     .perform = [&](std::size_t slot) { graph.Publish(slot); },
                     .finish = [&](std::size_t) { ++finished; },
                     .sort = [&](std::size_t) { ++sorted; }},
                    slots, 6, nodes);
    graph.Run();
    EXPECT_EQ(sorted, kItems);
    EXPECT_EQ(finished, slots.size());
  }
}

}  // namespace
}  // namespace spillway::detail
