// Framings that vary by file, and framings with quotes.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/framing.h>

#include "io/source_test.h"
#include "support/assertions.h"
#include "support/compressors.h"
#include "support/fifo.h"

namespace spillway {
namespace {

using namespace std::string_literals;
using test::Fails;
using test::Same;

// Records end with a line feed outside quotes. Any quote ends quotes, but as in CSV only one at the
// start of a field opens them, so that the two starting states need not lead to opposite ends.
class Quoted : public Framing {
 public:
  std::size_t WholeRecords(std::string_view bytes) const override {
    const std::vector<std::size_t> ends = Scan(bytes, false).first;
    return ends.empty() ? 0 : ends.back();
  }
  bool IsSplittable() const override { return true; }
  std::optional<std::size_t> NextRecord(std::string_view bytes, std::uint64_t) const override {
    const std::size_t at = bytes.find('\n');
    return at == std::string_view::npos ? std::nullopt : std::optional(at + 1);
  }
  bool HasQuotes() const override { return true; }
  bool EndsInQuotes(std::string_view stretch, bool starts_in_quotes) const override {
    return Scan(stretch, starts_in_quotes).second;
  }
  std::optional<std::size_t> RecordAfterQuotes(std::string_view bytes) const override {
    searched_bytes += bytes.size();
    const std::vector<std::size_t> ends = Scan(bytes, true).first;
    return ends.empty() ? std::nullopt : std::optional(ends.front());
  }

  // Where records end, and whether quotes are open at the last byte.
  static std::pair<std::vector<std::size_t>, bool> Scan(std::string_view bytes, bool in_quotes) {
    std::vector<std::size_t> ends;
    for (std::size_t at = 0; at < bytes.size(); ++at) {
      const bool starts_field = at == 0 || bytes[at - 1] == ',' || bytes[at - 1] == '\n';
      if (bytes[at] == '"') in_quotes = !in_quotes && starts_field;
      if (bytes[at] == '\n' && !in_quotes) ends.push_back(at + 1);
    }
    return {ends, in_quotes};
  }

  mutable std::atomic<std::uint64_t> searched_bytes = 0;
};

// The first line of each file is its header.
class Headed final : public Quoted {
 public:
  Headed() = default;
  Headed(std::string of_file, std::uint64_t first) : file(std::move(of_file)), first_(first) {}

  bool VariesByFile() const override { return true; }
  FramingPtr ForFile(const FileStart& start) const override {
    EXPECT_TRUE(start.is_whole || start.bytes.size() >= kStartBytes);
    const auto header_bytes = NextRecord(start.bytes, 0);
    if (!header_bytes) return nullptr;
    const std::scoped_lock lock(mutex);
    starts.push_back(start);
    return std::make_shared<Headed>(start.name, start.offset + *header_bytes);
  }
  std::uint64_t first_record_offset() const override { return first_; }
  void Inspect(const Block& block) const override {
    EXPECT_EQ(block.framing, this);
    EXPECT_EQ(block.file, file);
  }

  std::string file;
  mutable std::mutex mutex;
  mutable std::vector<FileStart> starts;

 private:
  std::uint64_t first_ = 0;
};

class Framings : public test::SourceTest {
 protected:
  // The blocks must tile `text` from `first` on, and meet only where a serial scan ends a record.
  void ExpectWholeRecords(const Files& files, const FramingPtr& framing, const std::string& text,
                          std::size_t first = 0) {
    SCOPED_TRACE("split " + std::to_string(settings_.split_bytes) + " of " +
                 ::testing::PrintToString(text.substr(0, 100)));
    const std::vector<std::size_t> ends = Quoted::Scan(text.substr(first), false).first;
    std::size_t at = first;
    for (const SeenBlock& block : ReadBlocks(files, framing)) {
      ASSERT_EQ(block.offset, at);
      ASSERT_TRUE(at == first || std::ranges::binary_search(ends, at - first)) << at;
      ASSERT_TRUE(Same(block.bytes, text.substr(at, block.bytes.size())));
      ASSERT_FALSE(block.is_cut_short);
      at += block.bytes.size();
    }
    EXPECT_EQ(at, text.size());
  }

  // A plain file, a pipe, and a compressed file.
  template <class Check>
  void ForEachKindOfFile(const std::string& text, Check check) {
    check(scratch_.Write("plain", text));
    check(test::FedFifo(text).path());
    check(scratch_.Write("packed", test::Through("gzip -1", text)));
  }

  const std::shared_ptr<Quoted> quoted_ = std::make_shared<Quoted>();
  const std::shared_ptr<Headed> headed_ = std::make_shared<Headed>();
};

TEST_F(Framings, QuotedRecordsAreTheSameAtEverySplitSize) {
  for (int round = 0; round < 60; ++round) {
    retries_ = round % 2 == 0;
    const std::string text = random_.TextUpTo(40, "a,\"\"\n\n");
    const std::string path = scratch_.Write("input", text);
    const std::string with_header = "\0\0\0head\n"s + text;
    const std::string headed_path = scratch_.Write("headed", with_header);
    for (settings_.split_bytes = 1; settings_.split_bytes <= 24; ++settings_.split_bytes) {
      settings_.block_bytes = 1 + round % 7;
      ExpectWholeRecords(path, quoted_, text);
      ExpectWholeRecords(headed_path, headed_, with_header, 8);
    }
    ExpectWholeRecords(test::FedFifo(text).path(), quoted_, text);
  }
}

TEST_F(Framings, LongQuotedFieldsSpanManySplits) {
  std::string text = "head\n";
  for (int record = 0; record < 12; ++record) text += "a,\"" + Lines(record * 9'000) + "\",b\n";
  for (const std::uint64_t split_bytes : {700, 5'000, 70'000, 10'000'000}) {
    settings_.split_bytes = split_bytes;
    ForEachKindOfFile(text, [&](const Files& file) { ExpectWholeRecords(file, headed_, text, 5); });
  }
}

TEST_F(Framings, QuotesThatAreOpenAtTheLimitCutTheRecordShort) {
  settings_.max_record_bytes = 20'000;
  const std::string sound = Lines(30'000);
  for (const std::string& rest : {Lines(400'000), std::string(400'000, 'x')}) {
    const std::string text = sound + '"' + rest;
    for (const std::uint64_t split_bytes : {5'000, 50'000, 1'000'000}) {
      settings_.split_bytes = split_bytes;
      for (const std::string& stored : {text, test::Through("gzip -1", text)}) {
        quoted_->searched_bytes = 0;
        const std::vector<SeenBlock> blocks = ReadBlocks(scratch_.Write("input", stored), quoted_);
        EXPECT_EQ(std::ranges::count(blocks, true, &SeenBlock::is_cut_short), 1);
        EXPECT_TRUE(blocks.back().is_cut_short);
        EXPECT_EQ(blocks.back().offset, sound.size());
        // The smallest splits each search their own bytes and Framing::kMaxDelimiterBytes more.
        EXPECT_LT(quoted_->searched_bytes, 6 * text.size());
      }
    }
  }
}

TEST_F(Framings, ALongRecordWithoutOpenQuotesIsTooLarge) {
  settings_.max_record_bytes = 20'000;
  const std::string path =
      scratch_.Write("input", "a\n" + std::string(90'000, 'x') + Lines(90'000));
  EXPECT_TRUE(Fails(ErrorCode::kLimit, "record at byte 2", [&] { ReadText(path, quoted_); }));
}

TEST_F(Framings, ASplitThatWaitsForAnEarlierOneCanBeCancelled) {
  const auto source = detail::MakeFileSource(scratch_.Write("input", Lines(100'000)), quoted_);
  settings_.check_cancelled = [checks = 0]() mutable {
    if (++checks > 10) throw Error(ErrorCode::kCancelled, "enough");
  };
  source->Plan(settings_);
  ByteBuffer scratch;
  const auto never_read = source->Next(scratch);
  Block block;
  EXPECT_TRUE(
      Fails(ErrorCode::kCancelled, "enough", [&] { source->Next(scratch)->NextBlock(block); }));
}

TEST_F(Framings, EachFileWithMoreThanNulsIsAskedAboutOnce) {
  const std::string large = Lines(400'000);
  const test::FedFifo fifo("piped\nb\n");
  const Files files = {scratch_.Write("0", "small\na\n"),
                       scratch_.Write("1", ""),
                       scratch_.Write("2", std::string(100'000, '\0')),
                       fifo.path(),
                       scratch_.Write("4", "large\n" + large),
                       scratch_.Write("5", test::Through("zstd", "packed\nc\n")),
                       scratch_.Write("6", "header alone\n")};
  EXPECT_TRUE(Same(ReadText(files, headed_), "a\nb\n" + large + "c\n"));
  std::vector<std::uint64_t> numbers;
  for (const FileStart& start : headed_->starts) {
    numbers.push_back(start.number);
    EXPECT_EQ(start.name, files.paths.at(start.number));
    EXPECT_GT(start.modified_seconds, 0);
  }
  std::ranges::sort(numbers);
  EXPECT_EQ(numbers, (std::vector<std::uint64_t>{0, 3, 4, 5, 6}));
}

TEST_F(Framings, LeadingNulsPastTheRecordLimitArePassedOver) {
  constexpr std::size_t kNuls = 3'000'001;
  const std::string text = std::string(kNuls, '\0') + "head\n" + Lines(100'000);
  for (const std::uint64_t split_bytes : {30'000, 10'000'000}) {
    settings_.split_bytes = split_bytes;
    ForEachKindOfFile(text, [&](const Files& file) {
      ExpectWholeRecords(file, headed_, text, kNuls + 5);
      EXPECT_EQ(headed_->starts.back().offset, kNuls);
    });
  }
}

TEST_F(Framings, ALongHeaderIsShownWholeUpToTheLimit) {
  const std::string text = std::string(200'000, 'h') + "\na\n";
  ForEachKindOfFile(text, [&](const Files& file) { EXPECT_EQ(ReadText(file, headed_), "a\n"); });
  settings_.max_record_bytes = 100'000;
  EXPECT_TRUE(Fails(ErrorCode::kLimit, "record at byte 0 of " + scratch_ / "plain",
                    [&] { ReadText(scratch_ / "plain", headed_); }));
}

TEST_F(Framings, AQuotedFileThatShrinksCanBePassedOver) {
  const std::string text = Lines(400'000);
  const std::string path = scratch_.Write("input", text);
  on_block_ = [&](const Block&) { std::filesystem::resize_file(path, 200'000); };
  EXPECT_EQ(ReadText(KeepGoing(path), quoted_).find('\0'), std::string::npos);
  EXPECT_EQ(damaged_.size(), 1);
}

}  // namespace
}  // namespace spillway
