// The expected numbers are worked out from Hadoop's rules. bench/compare-hadoop checks the rules.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include <gtest/gtest.h>
#include <spillway/error.h>

#include "plain_jobs.h"
#include "support/compressors.h"
#include "support/fifo.h"
#include "support/scratch_directory.h"

namespace spillway::test {
namespace {

// Seven bytes each, as Text with a length of one byte, so a pair takes 32 of Hadoop's buffer.
Pairs PairsOf32Bytes(std::size_t count) {
  Random random;
  Pairs pairs(count);
  for (auto& pair : pairs) pair = {random.Text(7), random.Text(7)};
  return pairs;
}

constexpr std::int64_t kPerSpill = 16;

// Spills after every kPerSpill of those pairs, and maps them all in one task.
Options SmallBuffer(int factor) {
  return {.ring_bytes = 1024, .spill_percent = 0.5, .sort_factor = factor, .like_hadoop = true};
}

Stats Sorted(std::size_t pairs, const Options& options) {
  const Pairs input = PairsOf32Bytes(pairs);
  Pairs output;
  Stats stats = SortPairs(input, output, options);
  EXPECT_EQ(output, StablySorted(input));
  return stats;
}

std::int64_t Spilled(const Stats& stats) { return stats.counters.at("SPILLED_RECORDS"); }

TEST(HadoopPlan, UnsetOptionsTakeHadoopsDefaults) {
  const Options settings = Sorted(1, {.like_hadoop = true}).settings;
  EXPECT_EQ(settings.ring_bytes, 100 << 20);
  EXPECT_EQ(settings.sort_factor, 10);
  EXPECT_EQ(settings.split_bytes, 32 << 20);
  EXPECT_EQ(settings.spill, Spill::kAlways);
}

TEST(HadoopPlan, TheBufferSpillsAtItsSoftLimit) {
  const Options options{.ring_bytes = 1 << 20, .spill_percent = 0.5, .like_hadoop = true};
  const Stats one = Sorted(16'384, options);
  EXPECT_EQ(one.spills, 1);
  EXPECT_EQ(Spilled(one), 2 * 16'384);  // Written by the task, and read by the reducer.
  const Stats two = Sorted(16'385, options);
  EXPECT_EQ(two.spills, 2);
  EXPECT_EQ(Spilled(two), 3 * 16'385);
}

TEST(HadoopPlan, BelowOneHalfEveryOtherSpillTakesTheRestOfTheBuffer) {
  Options options = SmallBuffer(10);
  options.spill_percent = 0.25;
  EXPECT_EQ(Sorted(8 + 24 + 8, options).spills, 3);
  EXPECT_EQ(Sorted(8 + 24 + 8 + 1, options).spills, 4);
}

TEST(HadoopPlan, AFullBufferOfEmptyRecordsIsOneSpill) {
  const Pairs input(1024 / 18 + 1);
  Pairs output;
  Options options = SmallBuffer(10);
  options.spill_percent = 1;
  EXPECT_EQ(SortPairs(input, output, options).spills, 1);
  EXPECT_EQ(output, input);
}

TEST(HadoopPlan, ATaskMergesItsSpillsInPassesUnderTheFactor) {
  struct Case {
    std::int64_t spills, passes, spills_merged_early;
  };
  for (const Case one :
       {Case{10, 1, 0}, Case{14, 2, 5}, Case{21, 3, 3 + 10}, Case{40, 5, 4 + 10 + 10 + 10}}) {
    SCOPED_TRACE(one.spills);
    const Stats stats = Sorted(one.spills * kPerSpill, SmallBuffer(10));
    EXPECT_EQ(stats.spills, one.spills);
    EXPECT_EQ(stats.merge_passes, one.passes + 1);
    EXPECT_EQ(Spilled(stats), (3 * one.spills + one.spills_merged_early) * kPerSpill);
  }
}

class HadoopPlanOnFiles : public ::testing::Test {
 protected:
  static Stats Count(const std::string& path, const Options& options) {
    return CountWords(path, std::make_shared<PartsSink>(), options);
  }

  // With its count, the word takes 32 bytes of the buffer.
  static std::string Lines(std::int64_t count) {
    std::string text;
    for (; count > 0; --count) text += "seventh\n";
    return text;
  }

  static std::int64_t Tasks(const std::string& path) {
    return Count(path, {.split_bytes = 800, .like_hadoop = true})
        .counters.at("TOTAL_LAUNCHED_MAPS");
  }

  ScratchDirectory scratch_;
};

TEST_F(HadoopPlanOnFiles, ATasksLastMergeCombinesFromThreeSpills) {
  const auto reduced = [&](std::int64_t spills, const Options& options) {
    return Count(scratch_.Write("in", Lines(spills * kPerSpill)), options)
        .counters.at("REDUCE_INPUT_RECORDS");
  };
  Options options = SmallBuffer(2);
  EXPECT_EQ(reduced(2, options), 2);
  EXPECT_EQ(reduced(3, options), 1);
  options.hadoop_min_spills_to_combine = 5;
  EXPECT_EQ(reduced(4, options), 4);
  options.combines_in_map = false;
  EXPECT_EQ(reduced(5, options), 5 * kPerSpill);
}

TEST_F(HadoopPlanOnFiles, TheFactorBindsAReducerOnlyWhenItsHeapIsShort) {
  for (const char* name : {"a", "b", "c", "d"}) scratch_.Write(name, Lines(1));
  Options options = SmallBuffer(3);
  EXPECT_EQ(Spilled(Count(scratch_.path(), options)), 2 * 4);
  // Each of the four outputs is now a file, so two are merged to leave three.
  options.hadoop_reducer_heap_bytes = 10;
  EXPECT_EQ(Spilled(Count(scratch_.path(), options)), 2 * 4 + 2);
}

TEST_F(HadoopPlanOnFiles, TheLastSplitMayBeATenthLarger) {
  EXPECT_EQ(Tasks(scratch_.Write("in", Lines(110))), 1);
  EXPECT_EQ(Tasks(scratch_.Write("in", Lines(111))), 2);
  EXPECT_EQ(Tasks(scratch_.Write("in", Lines(310))), 3);
  EXPECT_EQ(Tasks(scratch_.Write("in", Lines(311))), 4);
}

TEST_F(HadoopPlanOnFiles, SmallAndCompressedFilesAreOneTaskEach) {
  Random random;
  scratch_.Write("a", Lines(1));
  scratch_.Write("b", Lines(1));
  scratch_.Write("empty", "");
  scratch_.Write("c", Lines(1));
  scratch_.Write("d.gz", Through("gzip", RandomLines(random, 5000)));
  EXPECT_EQ(Tasks(scratch_.path()), 5);  // Hadoop gives an empty file a split too.
}

TEST_F(HadoopPlanOnFiles, APipeIsRefused) {
  EXPECT_THROW(Tasks(MakeFifo(scratch_ / "fifo")), Error);
}

}  // namespace
}  // namespace spillway::test
