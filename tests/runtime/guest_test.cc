// The library inside a host program: stopping, progress, other jobs, and the host's own oneTBB.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <latch>
#include <ranges>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/spillway.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_group.h>

#include "memory_budget.h"
#include "plain_jobs.h"
#include "support/assertions.h"
#include "support/fifo.h"
#include "support/scratch_directory.h"
#include "variations.h"

namespace spillway::test {
namespace {

// Calls `visit` from the mapper with each number below `count`.
void ForEachInAJob(std::int64_t count, const Options& options,
                   const std::function<void(std::int64_t)>& visit) {
  Collect(Map<int>([&](std::int64_t number, auto&) { visit(number); }),
          std::views::iota(std::int64_t{0}, count), options);
}

class Guest : public ::testing::Test {
 protected:
  void ExpectCounts(const Options& options) const {
    EXPECT_TRUE(Same(CountWordsInParts(input_, options).at(0), expected_));
  }

  Random random_;
  ScratchDirectory scratch_;
  const std::string text_ = RandomLines(random_, 2000);
  const std::string expected_ = AsText(ExpectedCounts(text_));
  const std::string input_ = scratch_.Write("input", text_);
  std::stop_source stop_;
};

TEST_F(Guest, AStopInAnyPhaseCancelsTheJobAndLeavesNothing) {
  for (const Phase phase : {Phase::kMap, Phase::kMerge, Phase::kReduce}) {
    stop_ = {};
    Options options = TinySizes(4);
    options.stop_token = stop_.get_token();
    options.on_progress = [&](const Progress& progress) {
      if (progress.phase == phase) stop_.request_stop();
    };
    EXPECT_TRUE(Fails(ErrorCode::kCancelled, "cancelled",
                      [&] { CountWords(input_, OutputDirectory(scratch_ / "out"), options); }));
    EXPECT_EQ(scratch_.List(), std::vector<std::string>{"input"});
  }
}

TEST_F(Guest, AStopEndsAMapperThatEmitsNothing) {
  EXPECT_TRUE(Fails(ErrorCode::kCancelled, "cancelled", [&] {
    ForEachInAJob(std::int64_t{1} << 50, {.stop_token = stop_.get_token()},
                  [&](std::int64_t) { stop_.request_stop(); });
  }));
}

TEST_F(Guest, AStopEndsTheWaitForASilentPipe) {
  const std::string fifo = MakeFifo(scratch_ / "fifo");
  std::ofstream writer;
  const std::jthread stopper([&] {
    // Opening returns once the job has opened the other end.
    writer.open(fifo);
    stop_.request_stop();
  });
  EXPECT_TRUE(Fails(ErrorCode::kCancelled, "cancelled",
                    [&] { CountWordsInParts(fifo, {.stop_token = stop_.get_token()}); }));
}

TEST_F(Guest, ProgressGoesThroughThePhasesInOrder) {
  std::vector<Progress> reports;
  Options options = TinySizes(4);
  options.on_progress = [&](const Progress& progress) { reports.push_back(progress); };
  ExpectCounts(options);
  ASSERT_GE(reports.size(), 3);
  EXPECT_EQ(reports.front().total_bytes, text_.size());
  EXPECT_EQ(reports.back().phase, Phase::kReduce);
  EXPECT_TRUE(std::ranges::is_sorted(reports, {}, [](const Progress& progress) {
    return std::pair(progress.phase, progress.done_bytes);
  }));
  for (const Progress& progress : reports) {
    EXPECT_LE(progress.done_bytes, progress.total_bytes);
    EXPECT_EQ(progress.writes_output, progress.phase == Phase::kReduce);
  }
}

TEST_F(Guest, ProgressIsReportedWhileAPhaseLastsAndMayThrow) {
  const auto give_up = [](const Progress& progress) {
    if (progress.done_bytes != 0) throw std::runtime_error("seen enough");
  };
  EXPECT_TRUE(Fails(ErrorCode::kUserCode, "seen enough", [&] {
    ForEachInAJob(std::int64_t{1} << 50, {.on_progress = give_up}, [](std::int64_t) {});
  }));
}

TEST_F(Guest, SeveralJobsRunAtOnceAndFailAlone) {
  const std::uint64_t free_bytes = detail::MemoryBudget::OfSize(0)->free_bytes();
  std::vector<std::jthread> threads;
  ForEachVariation([&](const Options& options) {
    threads.emplace_back([this, options] { ExpectCounts(options); });
    threads.emplace_back([options] {
      EXPECT_TRUE(Fails(ErrorCode::kUserCode, "element 500", [&] {
        ForEachInAJob(1000, options, [](std::int64_t number) {
          if (number == 500) throw std::runtime_error("no");
        });
      }));
    });
  });
  threads.clear();
  EXPECT_EQ(detail::MemoryBudget::OfSize(0)->free_bytes(), free_bytes);
}

TEST_F(Guest, AJobRunsInsideTheHostsTasksEvenCancelledOnes) {
  ForEachVariation([&](const Options& options) {
    tbb::parallel_for(0, 4, [&](int) { ExpectCounts(options); });
  });
  tbb::task_group group;
  group.run_and_wait([&] {
    group.cancel();
    ExpectCounts(TinySizes(2));
  });
}

TEST_F(Guest, AMapperMayRunTasksAndJobsOfItsOwn) {
  std::atomic<int> tasks = 0;
  ForEachInAJob(6, {.threads = 3, .split_bytes = 1}, [&](std::int64_t) {
    tbb::parallel_for(0, 100, [&](int) { ++tasks; });
    ExpectCounts(TinySizes(3));
  });
  EXPECT_EQ(tasks, 600);
}

TEST_F(Guest, AJobGetsTheThreadsItAsksForEvenBeyondTheCores) {
  constexpr int kThreads = 37;
  std::latch all_mapping(kThreads);
  std::atomic<int> met = 0;
  ForEachInAJob(kThreads, {.threads = kThreads, .memory_bytes = 1 << 30, .split_bytes = 1},
                [&](std::int64_t) {
                  all_mapping.arrive_and_wait();
                  ++met;
                });
  EXPECT_EQ(met, kThreads);
}

TEST_F(Guest, AJobOfOneThreadStaysOnTheCallers) {
  ForEachInAJob(1000, TinySizes(1), [caller = std::this_thread::get_id()](std::int64_t) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
  });
}

TEST_F(Guest, NothingIsPrintedWhateverTheHostsThreadLimit) {
  ::testing::internal::CaptureStderr();
  ExpectCounts(TinySizes(41));
  for (const std::size_t limit : {1, 3}) {
    const tbb::global_control control(tbb::global_control::max_allowed_parallelism, limit);
    ExpectCounts(TinySizes(43));
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST_F(Guest, TheHostsOwnBusErrorStillReachesItsHandler) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto fault_after_a_job = [&] {
    std::signal(SIGBUS, [](int) { _exit(42); });
    CountWordsInParts(scratch_.Write("large", std::string(1 << 20, '\n')), {});
    std::filesystem::remove_all(scratch_.path());
    const void* const past_the_end =
        mmap(nullptr, 1, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
    _exit(*static_cast<const char*>(past_the_end));
  };
  EXPECT_EXIT(fault_after_a_job(), ::testing::ExitedWithCode(42), "");
}

}  // namespace
}  // namespace spillway::test
