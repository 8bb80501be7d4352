// Jobs several times the size of the least budget, against the kernel's count of resident memory.
#include <cstdint>
#include <fstream>
#include <memory>
#include <ranges>
#include <string>

#include <gtest/gtest.h>
#include <spillway/spillway.h>

#include "machine.h"
#include "plain_jobs.h"
#include "support/sanitizers.h"
#include "support/scratch_directory.h"
#include "variations.h"

namespace spillway::test {
namespace {

class Budget : public ::testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    if (kIsSanitized) GTEST_SKIP() << "a sanitizer's own memory would count";
    if (!(std::ofstream("/proc/self/clear_refs") << "5" << std::flush)) {
      GTEST_SKIP() << "the peak of resident memory cannot be reset";
    }
    bytes_before_ = detail::PeakResidentBytes();
  }

  void ExpectWithinBudget(const Stats& stats) const {
    EXPECT_GT(stats.spills, 0);
    EXPECT_GT(stats.peak_memory_bytes, bytes_before_);
    EXPECT_LE(stats.peak_memory_bytes - bytes_before_, kLeastMemoryBytes);
  }

  const Options options_{.threads = GetParam(), .memory_bytes = kLeastMemoryBytes};
  std::uint64_t bytes_before_ = 0;
};
INSTANTIATE_TEST_SUITE_P(, Budget, ::testing::Values(1, 37));

TEST_P(Budget, OneKeysValuesStreamThroughAChain) {
  constexpr int kValues = 150'000;
  const std::string padding(1000, '.');
  using Value = std::pair<int, std::string_view>;
  const auto spread =
      Map<int, Value>([&](int number, auto& emit) { emit(0, {number, padding}); }).MapOnly();
  const auto count_in_order =
      Map<int, Value>().Reduce<int, int>([](int key, auto& values, auto& emit) {
        int next = 0;
        for (const Value& value : values) next += value.first == next ? 1 : 0;
        emit(key, next);
      });
  const auto sink = std::make_shared<PartsSink>();
  ExpectWithinBudget(
      spillway::Run(spread.Then(count_in_order), std::views::iota(0, kValues), sink, options_));
  EXPECT_EQ(sink->parts.at(0), "0\t150000\n");
}

TEST_P(Budget, MappedInputTheTableAndTheOutputAllCount) {
  constexpr int kWords = 1'200'000;
  const ScratchDirectory scratch;
  {
    std::ofstream input(scratch / "input");
    // Each word comes twice, which makes the table want to grow.
    for (int word = 0; word < 2 * kWords; ++word)
      input << word / 2 << "-and-enough-to-be-a-long-key\n";
  }
  const Stats stats = CountWords(scratch / "input", OutputFile(scratch / "out"), options_);
  ExpectWithinBudget(stats);
  EXPECT_EQ(stats.counters.at("REDUCE_OUTPUT_RECORDS"), kWords);
}

}  // namespace
}  // namespace spillway::test
