// Whole jobs against plain code, over the settings and the data that strain each stage.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "pages.h"
#include "plain_jobs.h"
#include "support/assertions.h"
#include "support/fifo.h"
#include "support/scratch_directory.h"
#include "variations.h"

namespace spillway::test {
namespace {

using detail::kKiB;
using detail::kMiB;

Stats ExpectShuffles(const Pairs& input, const Options& options) {
  Pairs joined;
  JoinValues(input, joined, options);
  const Pairs joins = ExpectedJoins(input);
  EXPECT_TRUE(Same(joined, joins));
  Pairs sorted;
  Stats stats = SortPairs(input, sorted, options);
  EXPECT_TRUE(Same(sorted, StablySorted(input)));
  EXPECT_EQ(stats.counters.at("REDUCE_INPUT_GROUPS"), joins.size());
  return stats;
}

void ExpectAlwaysShuffles(const Pairs& input) {
  ForEachVariation([&](const Options& options) { ExpectShuffles(input, options); });
}

class Shuffle : public ::testing::Test {
 protected:
  void ExpectAlwaysCounts(const std::string& text) {
    const std::string path = scratch_.Write("input", text);
    const std::string expected = AsText(ExpectedCounts(text));
    ForEachVariation([&](const Options& options) {
      EXPECT_TRUE(Same(CountWordsInParts(path, options).at(0), expected));
      if (options.like_hadoop) return;  // Which takes no pipes.
      EXPECT_TRUE(Same(CountWordsInParts(FedFifo(text).path(), options).at(0), expected));
    });
  }

  // The parts, which must be the same under all settings, each sorted, and together complete.
  std::vector<std::string> Partition(const std::string& text, Partitioner kind, int reducers) {
    const std::string path = scratch_.Write("input", text);
    std::vector<std::string> parts =
        CountWordsInParts(path, {.reducers = reducers, .partitioner = kind});
    ForEachVariation([&](Options options) {
      options.reducers = reducers;
      options.partitioner = kind;
      EXPECT_TRUE(Same(CountWordsInParts(path, options), parts));
    });
    std::vector<std::string> all;
    for (const std::string& part : parts) {
      const std::vector<std::string> lines = LinesOf(part);
      EXPECT_TRUE(std::ranges::is_sorted(lines));
      all.append_range(lines);
    }
    if (kind != Partitioner::kRange) std::ranges::sort(all);
    EXPECT_TRUE(Same(all, LinesOf(AsText(ExpectedCounts(text)))));
    return parts;
  }

  Random random_;
  ScratchDirectory scratch_;
};

TEST_F(Shuffle, CountsWordsFromFilesAndPipes) { ExpectAlwaysCounts(RandomLines(random_, 4000)); }

TEST_F(Shuffle, CountsWordsThatAreLongOrAlikeOrAllTheSame) {
  std::string text;
  for (int line = 0; line < 300; ++line) {
    text += std::string(random_.Below(3) * 800, 'p') + random_.TextUpTo(2) + " hot hot\n";
  }
  const std::string giant = std::string(300 * kKiB, 'g') + '\n';
  ExpectAlwaysCounts(giant + text + giant);
}

TEST_F(Shuffle, CountsMoreWordsThanTheTableHolds) {
  std::string text;
  for (int line = 0; line < 300'000; ++line) text += random_.Text(19, "ab") + '\n';
  const std::string path = scratch_.Write("input", text);
  const std::string expected = AsText(ExpectedCounts(text));
  for (const std::uint64_t memory_bytes : {kLeastMemoryBytes, 20 * kLeastMemoryBytes}) {
    EXPECT_TRUE(Same(CountWordsInParts(path, {.threads = 3, .memory_bytes = memory_bytes}).at(0),
                     expected));
  }
}

TEST_F(Shuffle, EmptyInputGivesEmptyParts) {
  ExpectAlwaysShuffles({});
  ExpectAlwaysCounts("");
  for (const Partitioner kind : {Partitioner::kHash, Partitioner::kRange}) {
    EXPECT_EQ(Partition("\n\n", kind, 3), std::vector<std::string>(3));
  }
}

TEST_F(Shuffle, KeepsASingleRecord) { ExpectAlwaysShuffles({{"key", "value"}}); }

TEST_F(Shuffle, KeepsTiesInInputOrder) { ExpectAlwaysShuffles(RandomPairs(random_, 5000)); }

TEST_F(Shuffle, KeepsOneHotKeyInInputOrder) { ExpectAlwaysShuffles(RandomPairs(random_, 5000, 0)); }

TEST_F(Shuffle, KeepsRecordsOfNoBytes) { ExpectAlwaysShuffles(Pairs(3000)); }

TEST_F(Shuffle, TellsKeysApartAfterLongSharedPrefixes) {
  Pairs input = RandomPairs(random_, 600, 2);
  for (auto& [key, value] : input) key.insert(0, random_.Below(3) * 1000, '\0');
  ExpectAlwaysShuffles(input);
}

// Runs then overlap little, and most batches pass through the merge as they are.
TEST_F(Shuffle, TakesInputThatIsInOrderOrNearly) {
  Pairs input = RandomPairs(random_, 6000, 9);
  for (auto& [key, value] : input) key.insert(0, random_.Pick({"shared", "shared prefix"}));
  input = StablySorted(input);
  ExpectAlwaysShuffles(input);
  for (int moved = 0; moved < 20; ++moved) {
    std::swap(input[random_.Below(input.size())], input[random_.Below(input.size())]);
  }
  ExpectAlwaysShuffles(input);
}

TEST_F(Shuffle, TakesRecordsLargerThanARingOrABlock) {
  Pairs input = RandomPairs(random_, 1500, 2);
  for (int large = 0; large < 40; ++large) {
    auto& [key, value] = input[random_.Below(input.size())];
    (large % 2 == 0 ? key : value) += random_.Bytes(large < 4 ? 70'000 : random_.Below(9000));
  }
  ExpectAlwaysShuffles(input);
}

TEST_F(Shuffle, RecordsMayEndOnAnyByteOfTheRing) {
  Pairs input = RandomPairs(random_, 200, 40);
  // One of each size around the ring's own.
  for (std::size_t bytes = 215; bytes < 280; ++bytes) input[bytes - 200].second.resize(bytes);
  for (Options options{.threads = 2, .ring_bytes = 256}; options.ring_bytes < 300;
       ++options.ring_bytes) {
    SCOPED_TRACE(options.ring_bytes);
    ExpectShuffles(input, options);
  }
}

TEST_F(Shuffle, TakesAnySpillPercent) {
  const Pairs input = RandomPairs(random_, 5000);
  for (const double percent : {1.0, 0.25, 1.0 / 256}) {
    ExpectShuffles(input, {.threads = 3, .ring_bytes = 16 * kKiB, .spill_percent = percent});
  }
}

TEST_F(Shuffle, TakesTheLargestRing) {
  const Options options{.threads = 1, .memory_bytes = 5000 * kMiB, .ring_bytes = 2047 * kMiB};
  EXPECT_EQ(ExpectShuffles(RandomPairs(random_, 100), options).settings.ring_bytes,
            options.ring_bytes);
}

TEST_F(Shuffle, RunsAreGivenBackOnlyBehindTheMerge) {
  Pairs input = RandomPairs(random_, 20'000, 12);
  for (auto& pair : input) pair.second.resize(4000, '.');
  const Pairs expected = StablySorted(input);
  for (const Spill spill : {Spill::kAuto, Spill::kAlways}) {
    Pairs sorted;
    SortPairs(input, sorted,
              {.threads = 4,
               .reducers = 3,
               .partitioner = Partitioner::kRange,
               .ring_bytes = 128 * kMiB,
               .split_bytes = 64 * kMiB,
               .spill = spill});
    EXPECT_TRUE(sorted == expected);
  }
}

TEST_F(Shuffle, TheSortFactorSetsTheNumberOfMerges) {
  const Pairs input = RandomPairs(random_, 3000);
  for (const int factor : {2, 3, 10, 1000}) {
    Options options = TinySizes(2);
    options.sort_factor = factor;
    const Stats stats = ExpectShuffles(input, options);
    ASSERT_GT(stats.spills, 20);
    EXPECT_EQ(stats.merge_passes, std::ceil(static_cast<double>(stats.spills - 1) / (factor - 1)));
    EXPECT_EQ(stats.counters.at("SPILLED_RECORDS") == 2 * std::ssize(input),
              stats.merge_passes == 1);
  }
}

TEST_F(Shuffle, CodecsShrinkWhatIsSpilled) {
  const Pairs input(2000, {"key", std::string(100, 'v')});
  const auto spilled_bytes = [&](SpillCodec codec) {
    return ExpectShuffles(input, {.spill = Spill::kAlways, .spill_codec = codec}).spilled_bytes;
  };
  EXPECT_LT(spilled_bytes(SpillCodec::kLz4), spilled_bytes(SpillCodec::kNone) / 4);
  EXPECT_LT(spilled_bytes(SpillCodec::kZstd), spilled_bytes(SpillCodec::kNone) / 4);
}

TEST_F(Shuffle, SpillsOnlyOnceTheBudgetIsUsedUp) {
  Pairs input = RandomPairs(random_, 50'000);
  for (auto& [key, value] : input) value.resize(1000);
  const Pairs expected = StablySorted(input);
  for (const std::uint64_t memory_bytes : {kLeastMemoryBytes, 20 * kLeastMemoryBytes}) {
    Pairs sorted;
    const Stats stats = SortPairs(input, sorted, {.threads = 2, .memory_bytes = memory_bytes});
    EXPECT_TRUE(Same(sorted, expected));
    EXPECT_EQ(stats.spills != 0, memory_bytes == kLeastMemoryBytes);
  }
}

TEST_F(Shuffle, TheRecordLimitIsEightMebibytesAtLeastAndGrowsWithTheBudget) {
  const Options least{.memory_bytes = kLeastMemoryBytes};
  const std::string fits = std::string(8 * kMiB, 'x') + "\nword\n";
  EXPECT_TRUE(Same(CountWordsInParts(scratch_.Write("input", fits), least).at(0),
                   AsText(ExpectedCounts(fits))));

  const std::string large(9 * kMiB, 'x');
  const std::string path = scratch_.Write("input", "a\n" + large);
  EXPECT_TRUE(Fails(ErrorCode::kLimit,
                    "byte 2 of " + path + " is larger than the record size limit of 8.0 MiB",
                    [&] { CountWordsInParts(path, least); }));
  Pairs sorted;
  EXPECT_TRUE(Fails(ErrorCode::kLimit, "an emitted record",
                    [&] { SortPairs({{"", large}}, sorted, least); }));
  ExpectShuffles({{"", large}}, {.memory_bytes = 2 * kLeastMemoryBytes});
}

TEST_F(Shuffle, HashesAndRangesShareKeysOutEvenly) {
  const std::string text = RandomLines(random_, 4000);
  const std::size_t words = ExpectedCounts(text).size();
  for (const Partitioner kind : {Partitioner::kHash, Partitioner::kRange}) {
    for (const std::string& part : Partition(text, kind, 4)) {
      EXPECT_NEAR(LinesOf(part).size(), words / 4.0, words / 16.0);
    }
  }
}

TEST_F(Shuffle, RangesMayOutnumberTheKeys) {
  EXPECT_EQ(Partition("b a c a\n", Partitioner::kRange, 50).size(), 50);
}

TEST_F(Shuffle, HadoopsPartitionerPutsTextWhereHadoopDoes) {
  std::vector<std::string> expected(10);
  expected[1] = "é\t1\n";
  expected[3] = "hello\t2\n";
  expected[8] = "a\t1\nhadoop\t1\n";
  EXPECT_EQ(Partition("hello hadoop é a hello", Partitioner::kHadoop, 10), expected);
}

TEST_F(Shuffle, CountersAccountForEveryRecord) {
  const std::string text = RandomLines(random_, 2000);
  const std::string path = scratch_.Write("input", text);
  const Counts counts = ExpectedCounts(text);
  std::int64_t words = 0;
  std::int64_t emitted_bytes = 0;
  for (const auto& [word, count] : counts) {
    words += count;
    emitted_bytes += count * (std::ssize(word) + 8);
  }
  ForEachVariation([&](const Options& options) {
    const auto counters = CountWords(path, std::make_shared<PartsSink>(), options).counters;
    EXPECT_EQ(counters.at("BYTES_READ"), text.size());
    EXPECT_EQ(counters.at("MAP_INPUT_RECORDS"), 2000);
    EXPECT_EQ(counters.at("MAP_OUTPUT_RECORDS"), words);
    EXPECT_EQ(counters.at("MAP_OUTPUT_BYTES"), emitted_bytes);
    EXPECT_EQ(words - counters.at("COMBINE_INPUT_RECORDS") + counters.at("COMBINE_OUTPUT_RECORDS"),
              counters.at("REDUCE_INPUT_RECORDS"));
    EXPECT_EQ(counters.at("REDUCE_INPUT_GROUPS"), counts.size());
    EXPECT_EQ(counters.at("REDUCE_OUTPUT_RECORDS"), counts.size());
    EXPECT_EQ(counters.at("BYTES_WRITTEN"), AsText(counts).size());
  });
}

TEST_F(Shuffle, OptionsThatMakeNoSenseAreNamed) {
  const std::vector<std::pair<std::string, Options>> cases = {
      {"threads", {.threads = -1}},
      {"memory budget must be at least 48.0 MiB", {.memory_bytes = kMiB}},
      {"at least one reducer", {.reducers = 0}},
      {"reducers", {.reducers = -1}},
      {"sort buffer must be at most", {.ring_bytes = 2048 * kMiB}},
      {"sort buffer of 100.0 MiB", {.memory_bytes = kLeastMemoryBytes, .ring_bytes = 100 * kMiB}},
      {"spill percent", {.spill_percent = 0}},
      {"spill percent", {.spill_percent = NAN}},
      {"sort factor", {.sort_factor = 1}},
      {"run block size", {.run_block_bytes = 1}},
      {"attempts", {.max_attempts = 0}},
  };
  for (const auto& [words, options] : cases) {
    EXPECT_TRUE(Fails(ErrorCode::kUsage, words, [&] { CountWordsInParts({}, options); }));
  }
  EXPECT_TRUE(Fails(ErrorCode::kIo, "absent: No such file",
                    [&] { CountWordsInParts({}, {.temp_dir = scratch_ / "absent"}); }));
  EXPECT_TRUE(Fails(ErrorCode::kUsage, "null", [] { CountWords({}, nullptr, {}); }));
}

}  // namespace
}  // namespace spillway::test
