#include <cstdint>
#include <memory>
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

using Names = std::vector<std::string>;

auto Sort() { return Map<std::string_view, std::string_view>(); }

// Notes each call, and a row of writes as one.
class NotingSink final : public Sink {
 public:
  Names calls;
  bool fails_to_write = false;

 private:
  void Open(bool, std::uint32_t parts) override { Note("open " + std::to_string(parts)); }
  void Write(Part part, std::string_view, std::string_view) override {
    if (fails_to_write) throw std::runtime_error("no room");
    Note("write " + std::to_string(part.partition));
  }
  void Close(Part part) override { calls.push_back("close " + std::to_string(part.partition)); }
  void Commit() override { calls.emplace_back("commit"); }
  void Abort() noexcept override { calls.emplace_back("abort"); }

  void Note(const std::string& call) {
    if (calls.empty() || calls.back() != call) calls.push_back(call);
  }
};

class Output : public ::testing::Test {
 protected:
  // A path that is not in use yet.
  std::string Fresh() { return scratch_ / (last_ += 'x'); }
  std::string ReadPart(const std::string& name) const { return scratch_.Read(last_ + '/' + name); }

  Random random_;
  ScratchDirectory scratch_;
  std::string last_;
  const Pairs input_ = RandomPairs(random_, 3000);
};

TEST_F(Output, PartFilesHoldWhatEachReducerWrote) {
  const std::string path = scratch_.Write("input", RandomLines(random_, 2000));
  ForEachVariation([&](Options options) {
    options.reducers = 3;
    CountWords(path, OutputDirectory(Fresh()), options);
    EXPECT_EQ(scratch_.List(last_),
              (Names{"_SUCCESS", "part-r-00000", "part-r-00001", "part-r-00002"}));
    EXPECT_TRUE(
        Same(Names{ReadPart("part-r-00000"), ReadPart("part-r-00001"), ReadPart("part-r-00002")},
             CountWordsInParts(path, options)));
  });
}

TEST_F(Output, AMapOnlyJobWritesOnePartEvenOfNothing) {
  spillway::Run(Sort().MapOnly(), Pairs{{"b", "1"}, {"a", ""}}, OutputDirectory(Fresh()),
                {.reducers = 0});
  EXPECT_EQ(ReadPart("part-m-00000"), "b\t1\na\t\n");
  spillway::Run(Sort().MapOnly(), Pairs(), OutputDirectory(Fresh()), {.reducers = 4});
  EXPECT_EQ(scratch_.List(last_), (Names{"_SUCCESS", "part-m-00000"}));
}

TEST_F(Output, NamedOutputsKeepTheOrderOfEitherSide) {
  const std::string padding(40, '.');
  const auto job = Map<std::string_view, std::string_view>([&](const auto& pair, auto& emit) {
                     emit.context().Write("seen", pair.second, padding);
                     emit(pair.first, pair.second);
                   }).PartitionBy([](std::string_view, int) {
                       return 1;
                     }).Reduce([](std::string_view key, auto& values, auto& emit) {
    for (const std::string_view value : values) emit.context().Write("values", value);
    emit.context().NamedOutput("keys").Append(key);
  });
  std::string seen;
  for (const auto& [key, value] : input_) seen += value + '\t' + padding + '\n';
  std::string values;
  for (const auto& [key, value] : StablySorted(input_)) values += value + '\n';
  std::string keys;
  for (const auto& [key, joined] : ExpectedJoins(input_)) keys += key;
  ForEachVariation([&](Options options) {
    options.reducers = 2;
    const Stats stats = spillway::Run(job, input_, OutputDirectory(Fresh()), options);
    EXPECT_EQ(scratch_.List(last_), (Names{"_SUCCESS", "keys-r-00001", "part-r-00000",
                                           "part-r-00001", "seen-m-00000", "values-r-00001"}));
    EXPECT_TRUE(Same(ReadPart("seen-m-00000"), seen));
    EXPECT_TRUE(Same(ReadPart("values-r-00001"), values));
    EXPECT_TRUE(Same(ReadPart("keys-r-00001"), keys));
    EXPECT_EQ(stats.counters.at("REDUCE_OUTPUT_RECORDS"), 0);
  });
}

TEST_F(Output, ANamedOutputNeedsAPlainNameAndADirectory) {
  const auto job =
      Map<int>([](const std::string& name, auto& emit) { emit.context().Write(name, "text"); });
  for (const char* name : {"", "part", "../up", "two words"}) {
    EXPECT_TRUE(Fails(ErrorCode::kUsage, "letters and digits",
                      [&] { spillway::Run(job, Names{name}, OutputDirectory(Fresh())); }));
  }
  EXPECT_TRUE(Fails(ErrorCode::kUsage, "needs an output directory",
                    [&] { spillway::Run(job, Names{"fine"}, OutputFile(Fresh())); }));
  EXPECT_EQ(scratch_.List(), Names());
}

TEST_F(Output, ACallbackAndAFormatSeeEveryRecordInOrder) {
  const auto value_then_key = [](std::string_view key, std::string_view value, ByteBuffer& out) {
    out.Append(value);
    out.Append(key);
  };
  const Pairs sorted = StablySorted(input_);
  std::string formatted;
  for (const auto& [key, value] : sorted) formatted += value + key;
  ForEachVariation([&](const Options& options) {
    Pairs seen;
    spillway::Run(Sort(), input_, Callback([&](std::string_view key, std::string_view value) {
                    seen.emplace_back(key, value);
                  }),
                  options);
    EXPECT_TRUE(Same(seen, sorted));
    spillway::Run(Sort(), input_, Formatted(OutputFile(scratch_ / "out"), value_then_key), options);
    EXPECT_TRUE(Same(scratch_.Read("out"), formatted));
  });
}

TEST_F(Output, AVectorIsAppendedToOrLeftAsItWas) {
  Pairs records = {{"old", "record"}};
  SortPairs({{"b", "1"}, {"a", "2"}}, records, {});
  const Pairs expected = {{"old", "record"}, {"a", "2"}, {"b", "1"}};
  EXPECT_EQ(records, expected);
  const auto fail_late = [](std::string_view key, auto&, auto& emit) {
    if (key.starts_with('\xFF')) throw std::runtime_error("late");
    emit(key, std::string(2000, 'v'));
  };
  EXPECT_TRUE(Fails(ErrorCode::kUserCode, "late", [&] {
    spillway::Run(Sort().Reduce(fail_late), input_, Into(records), TinySizes(2));
  }));
  EXPECT_EQ(records, expected);
}

TEST_F(Output, ASinkOfTheUsersOwnIsCalledPartAfterPart) {
  ForEachVariation([&](Options options) {
    options.reducers = 2;
    const auto sink = std::make_shared<NotingSink>();
    spillway::Run(Sort(), input_, sink, options);
    EXPECT_EQ(std::exchange(sink->calls, {}),
              (Names{"open 2", "write 0", "close 0", "write 1", "close 1", "commit"}));
    sink->fails_to_write = true;
    EXPECT_TRUE(Fails(ErrorCode::kUserCode, "no room",
                      [&] { spillway::Run(Sort(), input_, sink, options); }));
    EXPECT_EQ(sink->calls, (Names{"open 2", "abort"}));
  });
}

TEST_F(Output, FarMoreThanTheBudgetHoldsStillComesInOrder) {
  const std::string padding(20'000, '.');
  const auto job = Map<std::string_view, std::string_view>([&](const auto& pair, auto& emit) {
                     emit(pair.second, padding);
                   }).MapOnly();
  for (const bool isolate_tasks : {false, true}) {
    std::size_t next = 0;
    const auto check = [&](std::string_view key, std::string_view value) {
      EXPECT_TRUE(key == std::to_string(next++) && value == padding);
    };
    spillway::Run(
        job, input_, Callback(check),
        {.threads = 4, .memory_bytes = kLeastMemoryBytes, .isolate_tasks = isolate_tasks});
    EXPECT_EQ(next, input_.size());
  }
}

}  // namespace
}  // namespace spillway::test
