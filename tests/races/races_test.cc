// Work for ThreadSanitizer, on more threads than there are cores. Any report fails the test.
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <stop_token>
#include <thread>
#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/run.h>

#include "delays.h"
#include "differential/cases.h"
#include "differential/random_jobs.h"
#include "memory_budget.h"
#include "support/assertions.h"

namespace spillway::test {
namespace {

constexpr int kNumbers = 2000;
const auto kAllNumbers = std::views::iota(0, kNumbers);

// Calls `hook` with each number that it maps or reduces.
auto SortNumbers(const std::function<void(int)>& hook = [](int) {}) {
  return Map<int>([hook](int number, auto& emit) {
           hook(number);
           emit(number);
         })
      .Reduce([hook](int number, auto&, auto& emit) {
        hook(kNumbers + number);
        emit(number);
      });
}

// One split and many regions, so that the other threads take them.
const Options kSharedSorting{.threads = 8, .ring_bytes = 1024, .split_bytes = 1 << 20};

void OnThreads(int count, const std::function<void(int)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int number = 0; number < count; ++number) threads.emplace_back(work, number);
}

TEST(Races, RandomJobsHaveNone) { ForEachCase(250, 6000, CheckRandomJob); }

TEST(Races, JobsShareTheDefaultBudgetAndTheArenas) {
  ForEachCase(10, 300, [](Random& random) {
    OnThreads(4, [seed = random()](int thread) {
      Random own(seed + thread);
      CheckRandomJob(own);
    });
  });
}

TEST(Races, IdleThreadsSortWhatOneMaps) {
  ForEachCase(10, 300, [](Random& random) {
    Options options = kSharedSorting;
    options.spill = random.Pick({Spill::kAuto, Spill::kAlways});
    EXPECT_TRUE(std::ranges::equal(Collect(SortNumbers(), kAllNumbers, options) | std::views::keys,
                                   kAllNumbers));
  });
}

TEST(Races, ThreadsFeedOneAggregator) {
  ForEachCase(10, 300, [](Random& random) {
    Aggregator aggregator(SortNumbers(), RandomOptions(random, 8 * kNumbers));
    OnThreads(5, [&](int thread) {
      for (int first = thread * 100; first < kNumbers; first += 500) {
        aggregator.Add(std::views::iota(first, first + 100));
      }
    });
    EXPECT_TRUE(std::ranges::equal(aggregator.Finish() | std::views::keys, kAllNumbers));
  });
}

TEST(Races, AJobMayFailOrBeCancelledAtAnyMoment) {
  ForEachCase(40, 1000, [](Random& random) {
    std::stop_source stop;
    Options options = RandomOptions(random, 8 * kNumbers);
    options.stop_token = stop.get_token();
    std::uint64_t reports = 0;  // Calls come one at a time.
    options.on_progress = [&](const Progress&) { ++reports; };
    const bool fails = random.OneIn(2);
    const auto job = SortNumbers([&, last = random.Below(2 * kNumbers)](std::size_t number) {
      if (number != last) return;
      if (fails) throw std::runtime_error("planned");
      stop.request_stop();
    });
    EXPECT_TRUE(Fails(fails ? ErrorCode::kUserCode : ErrorCode::kCancelled, "",
                      [&] { Collect(job, kAllNumbers, options); }));
    EXPECT_GT(reports, 0);
  });
}

TEST(Races, TheBudgetLendsNoMoreThanItHas) {
  detail::MemoryBudget budget(kMinMemoryBytes);
  const std::uint64_t free_bytes = budget.free_bytes();
  std::atomic<std::uint64_t> lent_bytes = 0;
  OnThreads(16, [&](int thread) {
    Random random(Random::ChosenSeed() + thread);
    for (int round = 0; round < 2000; ++round) {
      const std::optional<detail::Lease> lease = budget.TryTake(random.Below(free_bytes / 2));
      if (!lease) continue;
      EXPECT_LE(lent_bytes += lease->bytes(), free_bytes);
      lent_bytes -= lease->bytes();
    }
  });
  EXPECT_EQ(budget.free_bytes(), free_bytes);
}

// These show that neither the delays nor oneTBB's own synchronisation hide a race.
class PlantedRace : public ::testing::Test {
 protected:
  PlantedRace() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  // Until two threads have surely overlapped.
  static void Repeat(const std::function<void()>& work) {
    for (int round = 0; round < 500; ++round) work();
  }
};

TEST_F(PlantedRace, InAMapperIsCaught) {
  int calls = 0;
  const auto job = SortNumbers([&](int) { ++calls; });
  EXPECT_DEATH(Repeat([&] { Collect(job, kAllNumbers, {.threads = 8, .split_bytes = 100}); }),
               "data race.*InAMapperIsCaught");
}

TEST_F(PlantedRace, InTheRingIsCaught) {
  EXPECT_DEATH(
      {
        RelaxAtomicStores();
        Repeat([] { Collect(SortNumbers(), kAllNumbers, kSharedSorting); });
      },
      "data race.*Collector::");
}

}  // namespace
}  // namespace spillway::test
