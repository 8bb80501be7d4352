// What happens when the job's own code throws: reports, retries and skipped records.
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/spillway.h>

#include "plain_jobs.h"
#include "support/assertions.h"
#include "support/fifo.h"
#include "support/scratch_directory.h"
#include "variations.h"

namespace spillway::test {
namespace {

using WordEmitter = Emitter<std::string_view, std::int64_t>;
using Hook = std::function<void(std::string_view, WordEmitter&)>;

struct Trouble {
  int number;
};

// Word count, calling hooks after each line's and each word's work is done.
struct HookedMapper {
  Hook after_line = [](std::string_view, WordEmitter&) {};
  Hook cleanup = after_line;

  void operator()(std::string_view line, WordEmitter& emit) const {
    for (const std::string_view word : Words(line)) emit(word, 1);
    ++emit.context().Counter("mapper", "lines");
    emit.context().Write("lines", line);
    after_line(line, emit);
  }
  void Cleanup(WordEmitter& emit) const { cleanup("", emit); }
};

struct HookedReducer {
  const char* group;
  Hook after_word = [](std::string_view, WordEmitter&) {};

  void operator()(std::string_view word, Values<std::string_view, std::int64_t>& values,
                  WordEmitter& emit) const {
    std::int64_t sum = 0;
    for (const std::int64_t value : values) {
      sum += value;
      ++emit.context().Counter(group, "values");
    }
    emit(word, sum);
    after_word(word, emit);
  }
};

void ThrowAtBad(std::string_view text, WordEmitter&) {
  if (text.starts_with("bad")) throw std::out_of_range("too bad");
}

class Recovery : public ::testing::Test {
 protected:
  template <class Job>
  Stats RunOn(const Job& job, const std::string& path, const Options& options) {
    std::filesystem::remove_all(scratch_ / "out");
    return spillway::Run(job, Read(path), OutputDirectory(scratch_ / "out"), options);
  }

  Stats Count(const std::string& path, const Options& options) {
    return RunOn(Map<std::string_view, std::int64_t>(mapper_).Combine(std::plus{}).Reduce(reducer_),
                 path, options);
  }

  Stats CountWithLateCombiner(const std::string& path, const Options& options) {
    return RunOn(Map<std::string_view, std::int64_t>(mapper_).Combine(combiner_).Reduce(reducer_),
                 path, options);
  }

  // The output and the counters are as if the input had been `text_`, and nothing had thrown.
  void ExpectUndisturbed(const Stats& stats) const {
    const Counts counts = ExpectedCounts(text_);
    std::int64_t words = 0;
    for (const auto& [word, count] : counts) words += count;
    EXPECT_TRUE(Same(scratch_.Read("out/part-r-00000"), AsText(counts)));
    EXPECT_TRUE(Same(scratch_.Read("out/lines-m-00000"), text_));
    const auto& counters = stats.counters;
    EXPECT_EQ(counters.at("mapper.lines"), kLines);
    EXPECT_EQ(counters.at("MAP_INPUT_RECORDS"), kLines);
    EXPECT_EQ(counters.at("MAP_OUTPUT_RECORDS"), words);
    EXPECT_EQ(counters.at("COMBINE_INPUT_RECORDS") - counters.at("COMBINE_OUTPUT_RECORDS"),
              words - counters.at("REDUCE_INPUT_RECORDS"));
    // Hadoop's counter includes what our reduce side combines first.
    if (stats.settings.like_hadoop) return;
    EXPECT_EQ(counters.at("reducer.values"), counters.at("REDUCE_INPUT_RECORDS"));
    EXPECT_EQ(counters.at("REDUCE_OUTPUT_RECORDS"), counts.size());
  }

  // `text_` with a bad line before every hundredth, some of which emit more than a buffer holds.
  std::string WriteWithBadLines() {
    std::string text;
    int number = 0;
    for (const std::string& line : LinesOf(text_)) {
      if (number % 100 == 0)
        text += "bad " + random_.Text(number % 1000 == 0 ? 20'000 : 10, "ab ") + '\n';
      text += line + '\n';
      ++number;
    }
    return scratch_.Write("input", text);
  }

  static constexpr int kLines = 3000;

  Random random_;
  ScratchDirectory scratch_;
  const std::string text_ = RandomLines(random_, kLines);
  const std::string input_ = scratch_.Write("input", text_);
  HookedMapper mapper_;
  HookedReducer combiner_{"combiner"};
  HookedReducer reducer_{"reducer"};
};

TEST_F(Recovery, AMappersExceptionComesBackWithItsPlaceAndLeavesNothing) {
  scratch_.Write("input", text_ + "bad\n" + text_);
  mapper_.after_line = ThrowAtBad;
  ForEachVariation([&](Options options) {
    options.temp_dir = scratch_.path();
    const Error error = ErrorFrom([&] { Count(input_, options); });
    EXPECT_EQ(error.code(), ErrorCode::kUserCode);
    EXPECT_EQ(error.what(),
              "mapping " + input_ + " at byte " + std::to_string(text_.size()) + ": too bad");
    EXPECT_EQ(error.position().value().file, input_);
    EXPECT_EQ(error.position().value().offset, text_.size());
    EXPECT_THROW(std::rethrow_exception(error.cause()), std::out_of_range);
    EXPECT_EQ(scratch_.List(), std::vector<std::string>{"input"});
  });
}

TEST_F(Recovery, LaterStepsNameTheKeyAndCleanupNamesNoRecord) {
  scratch_.Write("input", text_ + "bad\n");
  reducer_.after_word = ThrowAtBad;
  EXPECT_TRUE(Fails(ErrorCode::kUserCode, R"(reducing key "bad": too bad)",
                    [&] { Count(input_, TinySizes(4)); }));
  combiner_.after_word = ThrowAtBad;
  EXPECT_TRUE(Fails(ErrorCode::kUserCode, R"(combining key "bad": too bad)",
                    [&] { CountWithLateCombiner(input_, TinySizes(4)); }));
  mapper_.cleanup = [](std::string_view, WordEmitter&) { throw Trouble{7}; };
  const Error error = ErrorFrom([&] { Count(input_, {.max_skipped_records = 100}); });
  EXPECT_STREQ(error.what(), "mapping: an exception of unknown type");
  EXPECT_FALSE(error.position());
  EXPECT_THROW(std::rethrow_exception(error.cause()), Trouble);
}

TEST_F(Recovery, AFailedAttemptsRecordsAndCountersNeverCount) {
  mapper_.after_line = [](std::string_view line, WordEmitter& emit) {
    if (emit.context().attempt() == 1 && line.size() > 30) throw Trouble{1};
  };
  mapper_.cleanup = reducer_.after_word = [](std::string_view, WordEmitter& emit) {
    if (emit.context().attempt() == 3) return;
    emit("from a failed attempt", 1);
    throw Trouble{2};
  };
  ForEachVariation([&](Options options) {
    options.max_attempts = 3;
    const Stats stats = Count(options.like_hadoop ? input_ : FedFifo(text_).path(), options);
    ExpectUndisturbed(stats);
    EXPECT_EQ(3 * stats.counters.at("NUM_FAILED_MAPS"),
              2 * stats.counters.at("TOTAL_LAUNCHED_MAPS"));
    EXPECT_GE(stats.counters.at("NUM_FAILED_REDUCES"), 2);

    const Stats late = CountWithLateCombiner(input_, options);
    ExpectUndisturbed(late);
    // Otherwise the combiner sees a value never, or several times.
    if (!options.combines_in_map || options.like_hadoop) return;
    EXPECT_EQ(late.counters.at("combiner.values"), late.counters.at("MAP_OUTPUT_RECORDS"));
  });
}

TEST_F(Recovery, AMapOnlyJobWritesOnlySuccessfulAttempts) {
  mapper_.cleanup = [](std::string_view, WordEmitter& emit) {
    if (emit.context().attempt() > 1) return;
    emit(std::string(1 << 20, 'x'), 1);
    emit(std::string(1 << 20, 'x'), 1);
    throw Trouble{1};
  };
  Counts words;
  for (const std::string_view word : Words(text_)) words.emplace_back(word, 1);
  for (const Spill spill : {Spill::kAuto, Spill::kAlways}) {
    RunOn(Map<std::string_view, std::int64_t>(mapper_).MapOnly(), input_,
          {.threads = 3, .split_bytes = 9000, .spill = spill, .max_attempts = 2});
    EXPECT_TRUE(Same(scratch_.Read("out/part-m-00000"), AsText(words)));
    EXPECT_TRUE(Same(scratch_.Read("out/lines-m-00000"), text_));
  }
}

TEST_F(Recovery, TheLastAttemptsFailureEndsTheJob) {
  std::atomic<int> attempts = 0;
  mapper_.after_line = [&](std::string_view line, WordEmitter& emit) {
    ++attempts;
    ThrowAtBad(line, emit);
  };
  EXPECT_TRUE(Fails(ErrorCode::kUserCode, "at byte 0 (attempt 4): too bad",
                    [&] { Count(scratch_.Write("input", "bad\n"), {.max_attempts = 4}); }));
  EXPECT_EQ(attempts, 4);
}

TEST_F(Recovery, SkippedRecordsLeaveNoTraceUpToTheLimit) {
  const std::string path = WriteWithBadLines();
  mapper_.after_line = ThrowAtBad;
  ForEachVariation([&](Options options) {
    options.max_skipped_records = 30;
    const Stats stats = Count(path, options);
    ExpectUndisturbed(stats);
    EXPECT_EQ(stats.counters.at("MAP_SKIPPED_RECORDS"), 30);
    options.max_skipped_records = 29;
    EXPECT_TRUE(Fails(ErrorCode::kUserCode, "(more than 29 bad records): too bad",
                      [&] { Count(path, options); }));
  });
}

TEST_F(Recovery, ARetryDoesNotUseUpTheSkipLimitAgain) {
  const std::string path = WriteWithBadLines();
  mapper_.after_line = ThrowAtBad;
  mapper_.cleanup = [](std::string_view, WordEmitter& emit) {
    if (emit.context().attempt() == 1) throw Trouble{1};
  };
  ForEachVariation([&](Options options) {
    options.max_attempts = 2;
    options.max_skipped_records = 30;
    ExpectUndisturbed(Count(path, options));
    options.max_skipped_records = 29;
    EXPECT_TRUE(Fails(ErrorCode::kUserCode, "bad records", [&] { Count(path, options); }));
  });
}

TEST_F(Recovery, TheEnginesOwnFailureCannotBeCaughtSkippedOrRetried) {
  std::atomic<int> caught = 0;
  mapper_.after_line = [&](std::string_view, WordEmitter& emit) {
    try {
      emit(std::string(9 << 20, 'x'), 1);
    } catch (const Error&) {
      ++caught;
    }
  };
  const Options options{
      .memory_bytes = kLeastMemoryBytes, .max_attempts = 3, .max_skipped_records = 5};
  EXPECT_TRUE(Fails(ErrorCode::kLimit, "record size limit",
                    [&] { Count(scratch_.Write("input", "line\n"), options); }));
  EXPECT_EQ(caught, 1);
}

}  // namespace
}  // namespace spillway::test
