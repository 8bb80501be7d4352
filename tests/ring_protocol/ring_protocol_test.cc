// The real collector and ring on a few records, in every order in which the owner and its helpers
// can take their steps.
#include <algorithm>
#include <cstddef>
#include <iostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <spillway/error.h>

#include "collector.h"
#include "run_merger.h"
#include "scheduled_atomic.h"
#include "schedules.h"
#include "support/long_tests.h"
#include "support/packed_records.h"

namespace spillway::test {
namespace {

using ::testing::StartsWith;

// A script has a letter for each thing that the owner does, and seals at its end.
constexpr char kSmall = 's';     // Adds a record of a quarter of the ring.
constexpr char kLarge = 'l';     // Of more than a third, so that the ring's end is skipped.
constexpr char kTooLarge = 'x';  // That the ring cannot hold.
constexpr char kPoison = 'p';    // A small one, whose region cannot be sorted.
constexpr char kSeal = '|';
constexpr char kDiscard = '-';

const Options kHalves{.threads = 1, .ring_bytes = 256, .spill_percent = 0.5};

// Keys tie if their first bytes do, so the order of the records shows.
std::string KeyFor(char action, std::size_t index) {
  std::string key = {action == kPoison ? kPoison : "ab"[index % 2], static_cast<char>('z' - index)};
  key.resize(action == kTooLarge ? 300 : action == kLarge ? 70 : 44, '.');
  return key;
}

int CompareFirstBytes(const void*, std::string_view a, std::string_view b) {
  if (!schedule::IsOwner()) schedule::Step("sort");
  if (a[0] == kPoison || b[0] == kPoison) throw std::runtime_error("poison");
  return a[0] - b[0];
}

// Returns the keys that must be in the runs.
std::vector<std::string> Play(std::string_view script, detail::Collector& collector) {
  std::vector<std::string> keys;
  std::size_t sealed = 0;
  detail::Counters counters;
  for (std::size_t index = 0; index < script.size(); ++index) {
    if (script[index] == kSeal) {
      collector.Seal();
      sealed = keys.size();
    } else if (script[index] == kDiscard) {
      collector.Discard();
      keys.resize(sealed);
    } else {
      PackedRecords packed;
      packed.Add(keys.emplace_back(KeyFor(script[index], index)));
      collector.Add(packed.bytes(), counters);
    }
  }
  collector.Seal();
  std::ranges::stable_sort(keys, {}, [](const std::string& key) { return key[0]; });
  return keys;
}

std::vector<std::string> MergedKeys(detail::JobState& job) {
  const std::vector<detail::StoredRun> stored = job.runs.TakeAll();
  const auto runs = ListRuns(stored);
  const detail::Slice whole;
  detail::RunMerger merger(job, 4096, nullptr);
  merger.Open(runs, whole);
  std::vector<std::string> keys;
  for (auto batch = merger.NextBatch(); !batch.empty(); batch = merger.NextBatch()) {
    for (const detail::Record& record : batch) keys.emplace_back(record.key());
  }
  return keys;
}

void RunOnce(std::string_view script, const Options& options) {
  detail::Session session(options);
  detail::JobState job({.order = {.compare = CompareFirstBytes}}, session, {});
  detail::Collector collector(job, 0, [&] {
    schedule::OfferHelper([&] {
      try {
        collector.SortPublished();
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the owner must hear of it anyway.
      }
    });
  });
  std::vector<std::string> expected;
  bool has_failed = false;
  const bool has_ended = schedule::RunThreads([&] {
    try {
      expected = Play(script, collector);
    } catch (const Error&) {
      has_failed = true;
    }
  });
  if (!has_ended) return;
  if (has_failed != (script.contains(kPoison))) {
    schedule::Fail(has_failed ? "the owner failed" : "the owner missed a failure");
  } else if (!has_failed && MergedKeys(job) != expected) {
    schedule::Fail("the runs have the wrong records");
  }
}

std::string FirstFailure(std::string script, const Options& options = kHalves) {
  // Each record multiplies the states by up to ten.
  if (LongTests()) script += kSmall;
  const schedule::Outcome outcome = schedule::Explore([&] { RunOnce(script, options); });
  std::cout << script << ": " << outcome.states << " states, " << outcome.runs << " runs\n";
  return outcome.failure;
}

TEST(RingProtocol, EveryRecordIsSortedOnceWhoeverTakesItsRegion) {
  EXPECT_EQ(FirstFailure("ssssss"), "");
}

TEST(RingProtocol, RegionsMayWrapAndRecordsMayNotFit) {
  EXPECT_EQ(FirstFailure("lslls"), "");
  EXPECT_EQ(FirstFailure("sssxs"), "");
}

TEST(RingProtocol, ARingMayBePublishedOnlyWhenFull) {
  Options options = kHalves;
  options.spill_percent = 1;
  EXPECT_EQ(FirstFailure("sssslsssss", options), "");
}

TEST(RingProtocol, ADiscardedAttemptLeavesNothing) {
  Options options = kHalves;
  options.isolate_tasks = true;
  EXPECT_EQ(FirstFailure("s|sss-ss", options), "");
}

TEST(RingProtocol, HadoopsPlanOffersRegionsToo) {
  Options options = kHalves;
  options.like_hadoop = true;
  EXPECT_EQ(FirstFailure("sssssss", options), "");
}

TEST(RingProtocol, TheOwnerHearsOfAFailedSort) { EXPECT_EQ(FirstFailure("sssps"), ""); }

TEST(RingProtocol, PlantedErrorsAreCaught) {
  const std::pair<PlantedError, std::string> errors[] = {
      {PlantedError::kTakingIsNotAtomic, "the runs have the wrong records"},
      {PlantedError::kOwnerNeverTakesBack, "a thread spins"},
      {PlantedError::kOwnerReclaimsEarly, "two threads hold a region"},
      {PlantedError::kReleaseWakesNobody, "the owner waits"},
  };
  for (const auto& [error, failure] : errors) {
    planted_error = error;
    EXPECT_THAT(FirstFailure("ssssss"), StartsWith(failure));
  }
  planted_error = PlantedError::kNone;
}

}  // namespace
}  // namespace spillway::test
