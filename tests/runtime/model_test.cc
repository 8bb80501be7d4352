// Mappers, combiners and reducers in each of their forms.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/spillway.h>

#include "plain_jobs.h"
#include "support/assertions.h"
#include "support/scratch_directory.h"
#include "variations.h"

namespace spillway::test {
namespace {

using WordEmitter = Emitter<std::string_view, std::int64_t>;

void EmitWords(std::string_view line, WordEmitter& emit) {
  for (const std::string_view word : Words(line)) emit(word, 1);
}

constexpr auto kSum = [](const auto& key, auto& values, auto& emit) {
  std::int64_t sum = 0;
  for (const std::int64_t value : values) sum += value;
  emit(key, sum);
};

auto MapWords() { return Map<std::string_view, std::int64_t>(EmitWords); }

class Model : public ::testing::Test {
 protected:
  template <class Job, class Input>
  static void ExpectAlways(const Job& job, const Input& input, const Collected<Job>& expected) {
    ForEachVariation(
        [&](const Options& options) { EXPECT_TRUE(Same(Collect(job, input, options), expected)); });
  }

  Random random_;
  const std::string text_ = RandomLines(random_, 1500);
  const std::vector<std::string> lines_ = LinesOf(text_);
  const Counts counts_ = ExpectedCounts(text_);
};

TEST_F(Model, AReducerGivesTheSameResultWithAnyKindOfCombiner) {
  const auto add_to = [](std::int64_t& total, std::int64_t more) { total += more; };
  ExpectAlways(MapWords().Reduce(kSum), lines_, counts_);
  ExpectAlways(MapWords().Combine(add_to).Reduce(kSum), lines_, counts_);
  ExpectAlways(MapWords().Combine(kSum), lines_, counts_);
  const auto counters =
      spillway::Run(MapWords().Combine(kSum), lines_, std::make_shared<PartsSink>(), {.threads = 1})
          .counters;
  EXPECT_EQ(counters.at("COMBINE_INPUT_RECORDS"), counters.at("MAP_OUTPUT_RECORDS"));
  EXPECT_EQ(counters.at("COMBINE_OUTPUT_RECORDS"), counters.at("REDUCE_INPUT_RECORDS"));
  EXPECT_LT(counters.at("REDUCE_INPUT_RECORDS"), counters.at("MAP_OUTPUT_RECORDS"));
}

TEST_F(Model, ACombinersValuesMayVaryInSize) {
  const Pairs input = RandomPairs(random_, 3000, 2);
  const auto merge = [](std::string all, const std::string& more) {
    std::ranges::sort(all += more);
    return all;
  };
  std::map<std::string, std::string> expected;
  Pairs digits;
  for (const auto& [key, value] : input) {
    expected[key] =
        merge(expected[key], digits.emplace_back(key, value.substr(value.size() - 1)).second);
  }
  ExpectAlways(Map<std::string_view, std::string_view>().Combine(merge), digits,
               {expected.begin(), expected.end()});
}

TEST_F(Model, ACombinerMustKeepKeysInOrder) {
  const auto job = MapWords().Combine([](std::string_view word, auto&, auto& emit) {
    emit(std::string(word.rbegin(), word.rend()), 1);
  });
  EXPECT_TRUE(Fails(ErrorCode::kUsage, "must emit the key", [&] { Collect(job, lines_); }));
}

TEST_F(Model, AReducerMayLeaveValuesUnreadAndEmitOtherTypes) {
  const auto first_two = [](std::string_view key, auto& values, auto& emit) {
    int taken = 0;
    for (const std::string_view value : values) {
      emit(value, key.size());
      if (++taken == 2) break;
    }
  };
  const auto job =
      Map<std::string_view, std::string_view>().Reduce<std::string, std::size_t>(first_two);
  const Pairs input = RandomPairs(random_, 3000, 2);
  Collected<decltype(job)> expected;
  std::map<std::string, int> seen;
  for (const auto& [key, value] : StablySorted(input)) {
    if (++seen[key] <= 2) expected.emplace_back(value, key.size());
  }
  ForEachVariation([&](const Options& options) {
    Collected<decltype(job)> output;
    const Stats stats = spillway::Run(job, input, Into(output), options);
    EXPECT_TRUE(Same(output, expected));
    EXPECT_EQ(stats.counters.at("REDUCE_INPUT_RECORDS"), input.size());
    EXPECT_EQ(stats.counters.at("REDUCE_OUTPUT_RECORDS"), expected.size());
  });
}

// Emits nothing until its task ends.
class TallyingMapper {
 public:
  void Setup(WordEmitter& emit) {
    EXPECT_TRUE(tally_.empty());
    tasks_ = &emit.context().Counter("mapper", "tasks");
  }
  void operator()(std::string_view line, WordEmitter&) {
    for (const std::string_view word : Words(line)) ++tally_[std::string(word)];
  }
  void Cleanup(WordEmitter& emit) {
    for (const auto& [word, count] : tally_) emit(word, count);
    ++*tasks_;
  }

 private:
  std::map<std::string, std::int64_t> tally_;
  std::int64_t* tasks_ = nullptr;
};

// Puts its partition's number before the keys, and their total after.
class FramingReducer {
 public:
  static void Setup(WordEmitter& emit) { emit("partition", emit.context().partition()); }
  void operator()(std::string_view word, Values<std::string_view, std::int64_t>& values,
                  WordEmitter& emit) {
    kSum(word, values, emit);
    ++keys_;
  }
  void Cleanup(WordEmitter& emit) const { emit("keys", keys_); }

 private:
  std::int64_t keys_ = 0;
};

TEST_F(Model, ClassesGetSetupAndCleanupOncePerTask) {
  // The third partition stays empty.
  const auto by_length = [](std::string_view word, int) { return word.size() % 2; };
  const auto job = Map<std::string_view, std::int64_t>(TallyingMapper())
                       .PartitionBy(by_length)
                       .Reduce(FramingReducer());
  Counts expected;
  for (const std::size_t partition : {0, 1, 2}) {
    expected.emplace_back("partition", partition);
    const std::size_t before = expected.size();
    for (const auto& count : counts_) {
      if (by_length(count.first, 3) == partition) expected.push_back(count);
    }
    expected.emplace_back("keys", expected.size() - before);
  }
  ForEachVariation([&](Options options) {
    options.reducers = 3;
    Counts output;
    const Stats stats = spillway::Run(job, lines_, Into(output), options);
    EXPECT_TRUE(Same(output, expected));
    EXPECT_EQ(stats.counters.at("mapper.tasks"), stats.counters.at("TOTAL_LAUNCHED_MAPS"));
  });
}

TEST_F(Model, AMutableLambdaReducesItsWholePartitionInOrder) {
  const auto rank = [next = 0](std::string_view word, auto&, auto& emit) mutable {
    emit(word, next++);
  };
  Counts expected = counts_;
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i].second = i;
  ExpectAlways(MapWords().Reduce(rank), lines_, expected);
}

TEST_F(Model, AMapOnlyJobKeepsInputOrder) {
  Counts expected;
  for (const std::string& line : lines_) {
    for (const std::string_view word : Words(line)) expected.emplace_back(word, 1);
  }
  ExpectAlways(MapWords().MapOnly(), lines_, expected);
}

TEST_F(Model, UserCountersAddUpOverBothSides) {
  const auto job = Map<std::string_view>([](std::string_view line, auto& emit) {
                     ++emit.context().Counter("length", std::to_string(line.size()));
                     emit(line.substr(0, 1));
                   }).Reduce([](std::string_view, auto&, auto& emit) {
    --emit.context().Counter("reducer", "debt");
  });
  std::map<std::string, std::int64_t> expected;
  std::set<std::string> keys;
  for (const std::string& line : lines_) {
    ++expected["length." + std::to_string(line.size())];
    expected["reducer.debt"] -= keys.insert(line.substr(0, 1)).second ? 1 : 0;
  }
  ForEachVariation([&](const Options& options) {
    const Stats stats = spillway::Run(job, lines_, std::make_shared<PartsSink>(), options);
    for (const auto& [name, value] : expected) EXPECT_EQ(stats.counters.at(name), value) << name;
  });

  std::vector<std::string> all_lengths(10'001);
  for (std::size_t i = 0; i < all_lengths.size(); ++i) all_lengths[i].resize(i);
  EXPECT_TRUE(
      Fails(ErrorCode::kLimit, "limit of 10000 counters", [&] { Collect(job, all_lengths); }));
}

TEST_F(Model, SideDataIsLoadedOnceWithTheSettingsAtHand) {
  std::atomic<int> loads = 0;
  const SideData wanted([&](const Context& context) {
    ++loads;
    return std::string(context.Setting("word")) += context.Setting("unset", "b");
  });
  const auto job = Map<std::string_view, std::int64_t>([wanted](std::string_view line, auto& emit) {
                     for (const std::string_view word : Words(line)) {
                       if (word == wanted.Get(emit.context())) emit(word, 1);
                     }
                   }).Combine(std::plus{});
  Options options = TinySizes(8);
  options.settings = {{"word", "a"}, {"mistyped", "x"}};
  EXPECT_EQ(Collect(job, lines_, options),
            Counts{*std::ranges::find(counts_, "ab", &Counts::value_type::first)});
  EXPECT_EQ(loads, 1);
  EXPECT_EQ(options.settings.Unread(), std::vector<std::string>{"mistyped"});
}

TEST_F(Model, AChainFeedsEachJobsOutputToTheNext) {
  const auto count = MapWords().Combine(std::plus{});
  const auto rank = Map<Descending<std::int64_t>, std::string_view>(
      [](const auto& counted, auto& emit) { emit(counted.second, counted.first); });
  const auto swap_back = Map<std::string, std::int64_t>([](const auto& ranked, auto& emit) {
                           emit(ranked.second, ranked.first);
                         }).MapOnly();
  Counts expected = counts_;
  std::ranges::stable_sort(expected, std::greater(), &Counts::value_type::second);
  ExpectAlways(count.Then(rank).Then(swap_back), lines_, expected);
  ExpectAlways(
      MapWords().MapOnly().Then(
          Map<std::string_view, std::int64_t>().Combine(std::plus{}).Then(rank.Then(swap_back))),
      lines_, expected);
}

TEST_F(Model, AFailureEarlyInAChainLeavesNoOutput) {
  const ScratchDirectory scratch;
  const auto fail = [](std::string_view, auto&, auto&) { throw std::runtime_error("no"); };
  const auto chain = MapWords().Reduce(fail).Then(Map<std::string_view, std::int64_t>());
  EXPECT_TRUE(Fails(ErrorCode::kUserCode, R"(reducing key "a": no)", [&] {
    spillway::Run(chain, std::vector<std::string>{"a"}, OutputDirectory(scratch / "out"));
  }));
  EXPECT_TRUE(scratch.List().empty());
}

}  // namespace
}  // namespace spillway::test
