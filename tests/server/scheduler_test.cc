#include "server/scheduling/scheduler.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <random>
#include <ranges>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "random.h"
#include "server/scheduling/cpu_table.h"

namespace spillway::server {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Amounts = std::vector<std::int64_t>;

constexpr std::int64_t kSecond = 1'000'000'000;

// Queues and jobs on a machine that is only imagined.
struct Simulation {
  explicit Simulation(Resources machine, Policy policy = Policy::kFair) {
    tree.queues[0].max = machine;
    tree.queues[0].policy = policy;
  }

  std::size_t AddQueue(Queue queue = {}, std::size_t parent = 0) {
    queue.name = "q" + std::to_string(tree.queues.size());
    return tree.Add(parent, queue);
  }

  Claim& Add(Claim claim) {
    claim.id = ++last_id;
    claim.submitted = now++;
    return claims.emplace_back(claim);
  }

  // Starts what may start, and returns each job's cores.
  Amounts Deal() {
    verdicts = Schedule(tree, claims, now);
    Amounts cores;
    for (std::size_t job = 0; job < claims.size(); ++job) {
      cores.push_back(verdicts[job].cores);
      if (cores.back() == 0 || claims[job].is_running) continue;
      claims[job].is_running = true;
      claims[job].started = now++;
    }
    return cores;
  }

  Amounts RunningByQueue() const {
    Amounts counts(tree.queues.size() - 1);
    for (const Claim& claim : claims) counts[claim.queue - 1] += claim.is_running ? 1 : 0;
    return counts;
  }

  std::string Why(std::size_t job) const { return Explain(tree, claims[job], verdicts[job]); }

  QueueTree tree;
  std::vector<Claim> claims;
  std::vector<Verdict> verdicts;
  std::int64_t now = 0;
  std::int64_t last_id = 0;
};

// With one job in each queue.
Amounts Shares(std::int64_t total, const std::vector<double>& weights, const Amounts& minimums,
               const Amounts& demands, Policy policy = Policy::kFair) {
  Simulation machine({total, 1}, policy);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const std::size_t queue =
        machine.AddQueue({.weight = weights[i], .min = {minimums.empty() ? 0 : minimums[i]}});
    machine.Add({.queue = queue, .most_cores = demands.empty() ? total : demands[i]});
  }
  return machine.Deal();
}

TEST(SchedulerTest, FairSharesAreWeightedMaxMin) {
  // In half cores.
  EXPECT_THAT(Shares(24, {1, 1, 1, 1}, {}, {2, 4, 12, 10}), ElementsAre(2, 4, 9, 9));
  EXPECT_THAT(Shares(16, {5, 8, 1, 2}, {}, {4, 2, 10, 4}), ElementsAre(4, 2, 6, 4));
  EXPECT_THAT(Shares(40, {1, 1, 1, 1}, {}, {100, 50, 11, 3}), ElementsAre(13, 13, 11, 3));
  EXPECT_THAT(Shares(40, {1, 1, 1, 1}, {20, 18, 0, 2}, {}), ElementsAre(20, 18, 0, 2));
  EXPECT_THAT(Shares(45, {2, 1, 1, 0.5}, {}, {}), ElementsAre(20, 10, 10, 5));
  EXPECT_THAT(Shares(45, {2, 1, 1, 0.5}, {}, {10, 11, 30, 20}), ElementsAre(10, 11, 16, 8));
  EXPECT_THAT(Shares(45, {2, 1, 1, 0.5}, {20, 0, 5, 15}, {}), ElementsAre(20, 5, 5, 15));
  EXPECT_THAT(Shares(10, {1, 1, 1}, {}, {}), ElementsAre(4, 3, 3));
  EXPECT_THAT(Shares(10, {0, 1}, {2, 0}, {}), ElementsAre(2, 8));
}

TEST(SchedulerTest, SharesAreDividedAgainDownTheTree) {
  Simulation machine({24, 1});
  const std::size_t left = machine.AddQueue({.weight = 2});
  const std::size_t right = machine.AddQueue();
  machine.Add({.queue = machine.AddQueue({.weight = 3}, left)});
  machine.Add({.queue = machine.AddQueue({}, left)});
  machine.AddQueue({.weight = 100}, left);
  machine.Add({.queue = right});
  machine.Add({.queue = right});
  EXPECT_THAT(machine.Deal(), ElementsAre(12, 4, 4, 4));
  machine.tree.queues[left].max.cores = 8;
  EXPECT_THAT(machine.Deal(), ElementsAre(6, 2, 8, 8));
}

TEST(SchedulerTest, LentCapacityIsTakenBackFromThoseFurthestAboveTheirs) {
  const auto after_ten_are_wanted = [](const std::vector<double>& capacities, const Amounts& used) {
    Simulation machine({100, 1}, Policy::kCapacity);
    for (const double capacity : capacities) machine.AddQueue({.weight = capacity});
    machine.Add({.queue = 2, .most_cores = used[0]});
    machine.Add({.queue = 3, .most_cores = used[1]});
    EXPECT_EQ(machine.Deal(), used);
    machine.Add({.queue = 1, .most_cores = 10});
    return machine.Deal();
  };
  EXPECT_THAT(after_ten_are_wanted({40, 40, 20}, {60, 40}), ElementsAre(60, 30, 10));
  EXPECT_THAT(after_ten_are_wanted({55, 25, 20}, {54, 46}), ElementsAre(50, 40, 10));
}

TEST(SchedulerTest, AUsersLimitFallsWithTheNumberOfUsersButOnlyToItsMinimum) {
  Simulation machine({100, 1}, Policy::kCapacity);
  machine.AddQueue(
      {.policy = Policy::kCapacity, .guaranteed_cores = 100, .user_limit_percent = 25});
  const std::vector<Amounts> expected = {
      {100}, {50, 50}, {34, 33, 33}, {25, 25, 25, 25}, {25, 25, 25, 25, 0}};
  for (uid_t user = 0; user < expected.size(); ++user) {
    machine.Add({.queue = 1, .user = user});
    EXPECT_EQ(machine.Deal(), expected[user]);
  }
}

TEST(SchedulerTest, AUsersCeilingHoldsOnAnIdleMachine) {
  Simulation machine({100, 1}, Policy::kCapacity);
  machine.AddQueue({.policy = Policy::kCapacity, .max_cores_per_user = 40});
  machine.Add({.queue = 1});
  machine.Add({.queue = 1});
  EXPECT_THAT(machine.Deal(), ElementsAre(40, 0));
  EXPECT_THAT(machine.Why(1), HasSubstr("its user is at the limit on cores in queue q1"));
}

TEST(SchedulerTest, FifoGoesByPriorityThenAgeAndGivesLeftoversToLaterJobs) {
  Simulation machine({8, 1}, Policy::kFifo);
  machine.AddQueue({.policy = Policy::kFifo});
  machine.Add({.queue = 1, .most_cores = 3});
  machine.Add({.queue = 1});
  machine.Add({.queue = 1});
  machine.Add({.queue = 1, .priority = 1, .most_cores = 2});
  EXPECT_THAT(machine.Deal(), ElementsAre(3, 3, 0, 2));
  EXPECT_THAT(machine.Why(2), HasSubstr("other jobs come first"));
}

TEST(SchedulerTest, DrfEvensOutDominantShares) {
  const auto running = [](Resources whole, Resources first, Resources second) {
    Simulation machine(whole, Policy::kDrf);
    for (const Resources& task : {first, second}) {
      const std::size_t queue = machine.AddQueue({.policy = Policy::kDrf});
      for (int i = 0; i < 50; ++i) {
        machine.Add({.queue = queue,
                     .least_cores = task.cores,
                     .most_cores = task.cores,
                     .memory_bytes = task.memory_bytes});
      }
    }
    machine.Deal();
    return machine.RunningByQueue();
  };
  EXPECT_THAT(running({9, 18}, {1, 4}, {3, 1}), ElementsAre(3, 2));
  EXPECT_THAT(running({100, 10'000}, {2, 300}, {6, 100}), ElementsAre(20, 10));
}

TEST(SchedulerTest, ThoseBelowTheirMinimumsComeFirst) {
  const auto drf = [](const Queue& queue, Resources used) {
    return RankOf(Policy::kDrf, queue, used, {8, 8000});
  };
  EXPECT_LT(drf({}, {3, 4000}), drf({}, {5, 2000}));
  EXPECT_GT(drf({}, {3, 4000}), drf({.min = {6, 0}}, {5, 2000}));
  EXPECT_LT(drf({.weight = 2}, {1, 3000}), drf({}, {1, 2000}));
  EXPECT_LT(RankOf(Policy::kFair, {.min = {100}}, {50}, {200}),
            RankOf(Policy::kFair, {.min = {10}}, {8}, {200}));
}

TEST(SchedulerTest, ALimitOnRunningJobsCountsTheQueuesBelow) {
  Simulation machine({8, 1});
  const std::size_t parent = machine.AddQueue({.max_running = 2});
  const std::size_t leaf = machine.AddQueue({.max_running_per_user = 1}, parent);
  machine.Add({.queue = leaf});
  machine.Add({.queue = leaf});
  machine.Add({.queue = machine.AddQueue({}, parent)});
  machine.Add({.queue = leaf, .user = 1});
  EXPECT_THAT(machine.Deal(), ElementsAre(4, 0, 4, 0));
  EXPECT_THAT(machine.Why(1), HasSubstr("its user is at the limit of 1 running in queue q2"));
  EXPECT_THAT(machine.Why(3), HasSubstr("queue q1 is at its limit of 2 running"));
}

TEST(SchedulerTest, OneUsersJobsLeaveRoomForAnothers) {
  Simulation machine({3, 100});
  machine.AddQueue();
  for (int i = 0; i < 4; ++i) machine.Add({.queue = 1, .memory_bytes = 25, .spared_bytes = 25});
  EXPECT_THAT(machine.Deal(), ElementsAre(1, 1, 1, 0));
  EXPECT_THAT(machine.Why(3), HasSubstr("kept for other queues and users"));
  machine.Add({.queue = 1, .user = 1, .memory_bytes = 25, .spared_bytes = 25});
  EXPECT_THAT(machine.Deal(), ElementsAre(1, 1, 0, 0, 1));
}

TEST(SchedulerTest, AStreamOfSmallJobsDoesNotStarveALargeOne) {
  for (const Claim& large :
       {Claim{.queue = 2, .memory_bytes = 100}, Claim{.queue = 1, .least_cores = 8}}) {
    Simulation machine({8, 100});
    machine.AddQueue();
    machine.AddQueue();
    const Claim small{.queue = 1, .most_cores = 1, .memory_bytes = 10};
    for (int i = 0; i < 4; ++i) machine.Add(small);
    machine.Deal();
    const std::int64_t id = machine.Add(large).id;
    const auto has_started = [&] {
      return std::ranges::find(machine.claims, id, &Claim::id)->is_running;
    };
    // Each second, the oldest small one ends and another comes.
    for (; !has_started() && machine.now < 1000 * kSecond; machine.now += kSecond) {
      machine.claims.erase(std::ranges::find(machine.claims, true, &Claim::is_running));
      machine.Add(small);
      machine.Deal();
    }
    EXPECT_GT(machine.now, machine.tree.reserve_after);
    EXPECT_LT(machine.now, machine.tree.reserve_after + 6 * kSecond);
    EXPECT_THAT(machine.Why(machine.claims.size() - 1),
                ::testing::Not(HasSubstr("about to start")));
  }
}

TEST(SchedulerTest, JobsGiveUpMemoryOnlyIfConfiguredAndAfterTheGracePeriod) {
  Simulation machine({8, 100});
  machine.AddQueue();
  machine.AddQueue();
  for (int i = 0; i < 4; ++i) machine.Add({.queue = 1, .memory_bytes = 25});
  machine.Deal();
  machine.Add({.queue = 2, .memory_bytes = 40});
  const auto victims = [&] {
    machine.Deal();
    return machine.verdicts | std::views::transform(&Verdict::gives_way) |
           std::ranges::to<std::vector>();
  };
  machine.now = 100 * kSecond;
  EXPECT_THAT(victims(), Each(false));
  EXPECT_THAT(machine.Why(4), HasSubstr("it needs 40 B of memory"));
  machine.tree.queues[2].preempt_after = 200 * kSecond;
  EXPECT_THAT(victims(), Each(false));
  machine.now = 201 * kSecond;
  EXPECT_THAT(victims(), ElementsAre(false, false, true, true, false));

  // No more are chosen while those end, and they do not take the memory back.
  machine.claims[2].is_giving_way = machine.claims[3].is_giving_way = true;
  EXPECT_THAT(victims(), Each(false));
  for (const std::size_t job : {2, 3}) {
    machine.claims[job] = {.id = machine.claims[job].id,
                           .queue = 1,
                           .submitted = machine.now,
                           .memory_bytes = 25,
                           .has_given_way = true};
    EXPECT_THAT(victims(), Each(false));
  }
  EXPECT_THAT(machine.RunningByQueue(), ElementsAre(2, 1));

  // A queue gets nothing beyond its share that way.
  machine.Add({.queue = 2, .memory_bytes = 20});
  machine.now += 1000 * kSecond;
  EXPECT_THAT(victims(), Each(false));
}

void ExpectWithinLimits(const Simulation& machine) {
  std::vector<Resources> used(machine.tree.queues.size());
  Amounts jobs(used.size());
  for (std::size_t job = 0; job < machine.claims.size(); ++job) {
    const Claim& claim = machine.claims[job];
    ASSERT_LE(machine.verdicts[job].cores, claim.most_cores);
    if (!claim.is_running) continue;
    for (const std::size_t queue : machine.tree.PathOf(claim.queue)) {
      used[queue].cores += machine.verdicts[job].cores;
      used[queue].memory_bytes += claim.memory_bytes;
      ++jobs[queue];
    }
  }
  for (std::size_t queue = 0; queue < used.size(); ++queue) {
    ASSERT_LE(used[queue].cores, machine.tree.queues[queue].max.cores);
    ASSERT_LE(used[queue].memory_bytes, machine.tree.queues[queue].max.memory_bytes);
    ASSERT_LE(jobs[queue], machine.tree.queues[queue].max_running);
  }
  ASSERT_TRUE(machine.claims.empty() || used[0].cores > 0) << "jobs wait on an idle machine";
}

TEST(SchedulerTest, RandomLoadsKeepToEveryLimitAndAllGetTheirTurn) {
  test::Random random;
  for (int round = 0; round < 60; ++round) {
    SCOPED_TRACE(round);
    const auto up_to = [&](std::int64_t most) {
      return std::uniform_int_distribution<std::int64_t>(1, most)(random);
    };
    const auto any_policy = [&] { return static_cast<Policy>(up_to(4) - 1); };
    Simulation machine({up_to(16), 100}, any_policy());
    for (std::int64_t count = up_to(6); count > 0; --count) {
      machine.AddQueue({.policy = any_policy(),
                        .weight = static_cast<double>(up_to(4) - 1),
                        .min = {up_to(3) - 1},
                        .max = {up_to(20), 20 + up_to(100)},
                        .max_running = up_to(8),
                        .max_running_per_user = up_to(5)},
                       static_cast<std::size_t>(up_to(std::ssize(machine.tree.queues)) - 1));
    }
    for (int step = 0; step < 40 || !machine.claims.empty(); ++step, machine.now += 3 * kSecond) {
      ASSERT_LT(step, 1000);
      const auto queue = static_cast<std::size_t>(up_to(std::ssize(machine.tree.queues) - 1));
      if (step < 40 && machine.tree.queues[queue].children.empty()) {
        const Resources ceiling = machine.tree.CeilingOf(queue);
        const std::int64_t least = up_to(2) == 1 ? 1 : up_to(ceiling.cores);
        machine.Add({.queue = queue,
                     .user = static_cast<uid_t>(up_to(3)),
                     .priority = static_cast<int>(up_to(2)),
                     .least_cores = least,
                     .most_cores = least == 1 ? ceiling.cores : least,
                     .memory_bytes = up_to(ceiling.memory_bytes)});
      }
      machine.Deal();
      ASSERT_NO_FATAL_FAILURE(ExpectWithinLimits(machine));
      std::erase_if(machine.claims,
                    [&](const Claim& claim) { return claim.is_running && up_to(4) == 1; });
    }
  }
}

TEST(CpuTableTest, JobsHaveCpusOfTheirOwnAndKeepThemWhenTheyShrink) {
  CpuTable table(history::CpuSet("11110000"));
  Simulation machine({4, 1});
  machine.AddQueue();
  const auto assign = [&] {
    machine.Deal();
    std::vector<std::string> sets;
    for (const auto& [id, cpus] : table.Assign(4, machine.claims, machine.verdicts))
      sets.push_back(cpus.to_string().substr(cpus.size() - 8));
    return sets;
  };
  machine.Add({.queue = 1});
  EXPECT_THAT(assign(), ElementsAre("11110000"));
  machine.Add({.queue = 1});
  EXPECT_THAT(assign(), ElementsAre("00110000", "11000000"));
  machine.claims.erase(machine.claims.begin());
  machine.Add({.queue = 1, .most_cores = 1});
  EXPECT_THAT(assign(), ElementsAre("11010000", "00100000"));
}

}  // namespace
}  // namespace spillway::server
