#include <algorithm>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/spillway.h>
#include <tbb/parallel_for.h>

#include "plain_jobs.h"
#include "support/assertions.h"
#include "support/fifo.h"
#include "support/scratch_directory.h"
#include "variations.h"

namespace spillway::test {
namespace {

using Lines = std::vector<std::string>;

auto Count() {
  return Map<std::string_view, std::int64_t>([](std::string_view line, auto& emit) {
           if (line == "bad") throw std::runtime_error("a bad line");
           for (const std::string_view word : Words(line)) emit(word, 1);
         })
      .Combine(std::plus{});
}

auto SortingJob() { return Map<std::string_view, std::string_view>(); }

class Aggregating : public ::testing::Test {
 protected:
  static constexpr int kBatches = 40;

  Lines Batch(int number) const {
    const std::size_t size = lines_.size() / kBatches;
    return {&lines_[number * size], &lines_[number * size] + size};
  }

  Random random_;
  const std::string text_ = RandomLines(random_, 4000);
  const Lines lines_ = LinesOf(text_);
};

TEST_F(Aggregating, TakesBatchesFromManyThreadsAndSpills) {
  ForEachVariation([&](const Options& options) {
    Aggregator aggregator(Count(), options);
    std::vector<std::jthread> threads(8);
    for (int thread = 0; thread < 8; ++thread) {
      threads[thread] = std::jthread([&, thread] {
        for (int batch = thread; batch < kBatches; batch += 8) aggregator.Add(Batch(batch));
      });
    }
    threads.clear();
    Counts counts;
    const Stats stats = aggregator.Finish(Into(counts));
    EXPECT_TRUE(Same(counts, ExpectedCounts(text_)));
    EXPECT_EQ(stats.counters.at("MAP_INPUT_RECORDS"), lines_.size());
    EXPECT_EQ(stats.spills != 0, options.spill == Spill::kAlways);
  });
}

TEST_F(Aggregating, TakesBatchesFromTheHostsTasks) {
  ForEachVariation([&](const Options& options) {
    Aggregator aggregator(Count(), options);
    tbb::parallel_for(0, kBatches, [&](int batch) { aggregator.Add(Batch(batch)); });
    EXPECT_TRUE(Same(aggregator.Finish(), ExpectedCounts(text_)));
  });
}

TEST_F(Aggregating, KeepsTiesInTheOrderOfTheCalls) {
  const Pairs input = RandomPairs(random_, 4000, 1);
  ForEachVariation([&](const Options& options) {
    Aggregator aggregator(SortingJob(), options);
    for (std::span rest(input); !rest.empty();) {
      const std::span batch = rest.first(std::min(rest.size(), random_.Below(300)));
      aggregator.Add(batch);
      rest = rest.subspan(batch.size());
    }
    EXPECT_TRUE(Same(aggregator.Finish(), StablySorted(input)));
  });
}

TEST_F(Aggregating, SpillsWhatTheBudgetCannotHold) {
  Aggregator aggregator(SortingJob(), {.threads = 2, .memory_bytes = kLeastMemoryBytes});
  for (int batch = 600; batch > 0; --batch) {
    aggregator.Add(Pairs(100, {std::string(batch, 'k'), std::string(700, 'v')}));
  }
  std::size_t records = 0;
  const Stats stats = aggregator.Finish(Callback(
      [&](std::string_view key, std::string_view) { EXPECT_EQ(key.size(), records++ / 100 + 1); }));
  EXPECT_EQ(records, 60'000);
  EXPECT_GT(stats.spills, 0);
}

TEST_F(Aggregating, TakesAnyInputWritesAnyOutputAndMayBeMoved) {
  const ScratchDirectory scratch;
  Aggregator first(Count(), {.reducers = 2, .partitioner = Partitioner::kRange});
  first.Add(Read(FedFifo(text_).path()));
  auto second = std::move(first);
  second.Add(Inputs(lines_, Read(scratch.Write("input", text_))));
  second.Finish(OutputDirectory(scratch / "out"));
  EXPECT_TRUE(Same(scratch.Read("out/part-r-00000") + scratch.Read("out/part-r-00001"),
                   AsText(ExpectedCounts(text_ + text_ + text_))));
}

TEST_F(Aggregating, FinishesOnceEvenWithNothingAdded) {
  Aggregator aggregator(Count());
  EXPECT_EQ(aggregator.Finish(), Counts());
  EXPECT_TRUE(Fails(ErrorCode::kUsage, "already finished", [&] { aggregator.Add(lines_); }));
  EXPECT_TRUE(Fails(ErrorCode::kUsage, "already finished", [&] { aggregator.Finish(); }));
  EXPECT_TRUE(Fails(ErrorCode::kUsage, "map-only", [] { Aggregator(SortingJob().MapOnly()); }));
}

TEST_F(Aggregating, AfterAFailureEveryCallThrowsIt) {
  Aggregator aggregator(Count(), TinySizes(2));
  aggregator.Add(lines_);
  const std::string_view message = "mapping element 1: a bad line";
  EXPECT_TRUE(Fails(ErrorCode::kUserCode, message, [&] { aggregator.Add(Lines{"good", "bad"}); }));
  EXPECT_TRUE(Fails(ErrorCode::kUserCode, message, [&] { aggregator.Add(lines_); }));
  EXPECT_TRUE(Fails(ErrorCode::kUserCode, message, [&] { aggregator.Finish(); }));
}

TEST_F(Aggregating, MayBeReplacedHalfWay) {
  Aggregator aggregator(Count(), TinySizes(2));
  aggregator.Add(lines_);
  aggregator = Aggregator(Count());
  aggregator.Add(Lines{"a a"});
  EXPECT_EQ(aggregator.Finish(), (Counts{{"a", 2}}));
}

}  // namespace
}  // namespace spillway::test
