#include "file_source.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/inputs.h>

#include "file.h"
#include "pages.h"
#include "support/assertions.h"
#include "support/fifo.h"
#include "support/random.h"
#include "support/replaced_system.h"
#include "support/scratch_directory.h"

namespace spillway::detail {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using test::Fails;
using test::Same;

// Each with its offset.
using Records = std::vector<std::pair<std::uint64_t, std::string>>;

// Where several endings match, the first in the list counts.
Records CutAt(const std::vector<std::string>& endings, std::string_view text) {
  Records records;
  std::size_t begin = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto ending = std::ranges::find_if(
        endings, [&](const std::string& mark) { return text.substr(at).starts_with(mark); });
    if (ending == endings.end()) {
      ++at;
      continue;
    }
    records.emplace_back(begin, text.substr(begin, at - begin));
    begin = at += ending->size();
  }
  if (begin < text.size()) records.emplace_back(begin, text.substr(begin));
  return records;
}

Records CutLines(std::string_view text) { return CutAt({"\r\n", "\n", "\r"}, text); }

class FileSource : public ::testing::Test {
 protected:
  // In the order of the splits' numbers.
  template <class Format = LineFormat>
  std::vector<Records> ReadSplits(const Files& files, const Format& format = {}) const {
    const auto source = MakeFileSource(files, format.framing());
    const std::uint64_t numbers = source->Plan(settings_);
    EXPECT_LE(numbers, settings_.number_count);
    std::map<std::uint64_t, Records> by_number;
    ByteBuffer scratch;
    while (const auto split = source->Next(scratch)) {
      EXPECT_LT(split->number() - settings_.first_number, numbers);
      EXPECT_FALSE(by_number.contains(split->number()));
      Records& records = by_number[split->number()];
      for (Block block; split->NextBlock(block);) {
        before_parsing_();
        format.Parse(block, [&](std::string_view record, std::uint64_t offset) {
          records.emplace_back(offset, record);
        });
      }
    }
    std::vector<Records> splits;
    splits.reserve(by_number.size());
    for (auto& [number, records] : by_number) splits.push_back(std::move(records));
    return splits;
  }

  template <class Format = LineFormat>
  Records ReadAll(const Files& files, const Format& format = {}) const {
    Records all;
    for (const Records& split : ReadSplits(files, format)) {
      all.append_range(split);
    }
    return all;
  }

  template <class Format>
  void ExpectAtEverySize(const std::string& text, const Format& format, const Records& expected) {
    SCOPED_TRACE(::testing::PrintToString(text));
    const std::string path = scratch_.Write("input", text);
    for (std::size_t split = 1; split <= text.size() + 1; ++split) {
      for (std::size_t block = 1; block <= split + 1; ++block) {
        settings_.split_bytes = split;
        settings_.block_bytes = block;
        ASSERT_EQ(ReadAll(path, format), expected) << "split " << split << ", block " << block;
      }
      ASSERT_EQ(ReadAll(test::FedFifo(text).path(), format), expected) << "piped by " << split;
    }
  }

  // Large enough to be mapped.
  std::string ManyLines() { return random_.Text(600 * kKiB, "abcdefghijklmnopqrstuvwxyz\n\r"); }

  test::Random random_;
  test::ScratchDirectory scratch_;
  SplitSettings settings_{.split_bytes = 100'000,
                          .block_bytes = 30'000,
                          .max_record_bytes = 50'000,
                          .first_number = 7,
                          .number_count = 1'000'000,
                          .check_cancelled = [] {}};
  std::function<void()> before_parsing_ = [] {};
};

TEST_F(FileSource, LinesDoNotDependOnSplitOrBlockSize) {
  ExpectAtEverySize("a\r\nb\rc\nd\r\n", LineFormat(), {{0, "a"}, {3, "b"}, {5, "c"}, {7, "d"}});
  ExpectAtEverySize("\r\r\n", LineFormat(), {{0, ""}, {1, ""}});
  ExpectAtEverySize("\nspans splits\nend", LineFormat(),
                    {{0, ""}, {1, "spans splits"}, {14, "end"}});
  ExpectAtEverySize("", LineFormat(), {});
  for (int round = 0; round < 30; ++round) {
    const std::string text = random_.TextUpTo(14, "a\0\r\n"s);
    ExpectAtEverySize(text, LineFormat(), CutLines(text));
  }
}

TEST_F(FileSource, AByteOrderMarkIsDroppedOnlyAtTheStart) {
  const std::string mark = "\xEF\xBB\xBF";
  ExpectAtEverySize(mark + "a\n" + mark + "b", LineFormat(), {{0, "a"}, {5, mark + "b"}});
  ExpectAtEverySize(mark, LineFormat(), {});
}

TEST_F(FileSource, DelimitersAreFoundAcrossBoundariesAndAfterPartialMatches) {
  ExpectAtEverySize("a\n\n\nb\n\nc", DelimitedFormat{"\n\n"}, {{0, "a"}, {3, "\nb"}, {7, "c"}});
  ExpectAtEverySize("xaaaby", DelimitedFormat{"aab"}, {{0, "xa"}, {5, "y"}});
  for (const std::string delimiter : {"a", "ab", "aa", "aab", "aba"}) {
    for (int round = 0; round < 8; ++round) {
      const std::string text = random_.TextUpTo(14, "aab");
      ExpectAtEverySize(text, DelimitedFormat{delimiter}, CutAt({delimiter}, text));
    }
  }
}

TEST_F(FileSource, FixedLengthRecordsMustBeWhole) {
  ExpectAtEverySize("ab\ncdefg\r", FixedLengthFormat{3}, {{0, "ab\n"}, {3, "cde"}, {6, "fg\r"}});
  const std::string path = scratch_.Write("partial", "abcdefgh");
  for (settings_.split_bytes = 1; settings_.split_bytes < 10; ++settings_.split_bytes) {
    EXPECT_TRUE(Fails(ErrorCode::kBadInput, "partial ends with 2 bytes of a 3-byte record",
                      [&] { ReadAll(path, FixedLengthFormat{3}); }));
  }
}

TEST_F(FileSource, FormatsThatCannotWorkAreRefused) {
  EXPECT_TRUE(Fails(ErrorCode::kUsage, "delimiter", [] { DelimitedFraming(""); }));
  EXPECT_TRUE(Fails(ErrorCode::kUsage, "record length", [] { FixedLengthFraming(0); }));
}

TEST_F(FileSource, EachSplitHoldsTheLinesAskedFor) {
  const std::string path = scratch_.Write("input", "\na\r\nb\rc\nd");
  const std::vector<Records> expected = {{{0, ""}, {1, "a"}}, {{4, "b"}, {6, "c"}}, {{8, "d"}}};
  for (settings_.block_bytes = 1; settings_.block_bytes < 12; ++settings_.block_bytes) {
    EXPECT_EQ(ReadSplits(path, LineFormat{.lines_per_split = 2}), expected);
  }
  EXPECT_EQ(ReadSplits(path, LineFormat{.lines_per_split = 1}).size(), 5);
}

TEST_F(FileSource, ALongFileAmongManyShortOnesDoesNotRunOutOfSplitNumbers) {
  for (int file = 0; file < 50; ++file) scratch_.Write(std::to_string(file), "line\n");
  scratch_.Write("25", std::string(500, '\n'));
  settings_.number_count = 1000;
  EXPECT_EQ(ReadSplits(scratch_.path(), LineFormat{.lines_per_split = 1}).size(), 549);
  settings_.number_count = 500;
  EXPECT_TRUE(Fails(ErrorCode::kLimit, "too many splits",
                    [&] { ReadSplits(scratch_.path(), LineFormat{.lines_per_split = 1}); }));
}

TEST_F(FileSource, SplitsGrowIfThereWouldBeTooMany) {
  const std::string text = random_.Text(5000, "abc\n");
  settings_.split_bytes = 1;
  settings_.number_count = 100;
  EXPECT_TRUE(Same(ReadAll(scratch_.Write("input", text)), CutLines(text)));
}

TEST_F(FileSource, SmallFilesShareASplitButNoRecord) {
  Records expected;
  for (int file = 100; file < 200; ++file) {
    scratch_.Write(std::to_string(file), std::to_string(file));
    expected.emplace_back(0, std::to_string(file));
  }
  EXPECT_EQ(ReadAll(scratch_.path()), expected);
  EXPECT_LE(ReadSplits(scratch_.path()).size(), 5);
}

TEST_F(FileSource, SplitsAreNumberedInInputOrderWhateverTheirKind) {
  const std::vector<std::string> texts = {"small\n", ManyLines(), ManyLines(), "", "last"};
  Records expected;
  for (const std::string& text : texts) {
    std::ranges::move(CutLines(text), std::back_inserter(expected));
  }
  for (const ReadMethod method : {ReadMethod::kMmap, ReadMethod::kPread}) {
    settings_.method = method;
    const test::FedFifo fifo(texts[1]);
    EXPECT_TRUE(
        Same(ReadAll({scratch_.Write("0", texts[0]), fifo.path(), scratch_.Write("2", texts[2]),
                      scratch_.Write("3", texts[3]), scratch_.Write("4", texts[4])}),
             expected));
  }
}

TEST_F(FileSource, OffsetsPassFourGibibytes) {
  constexpr std::uint64_t kRecordBytes = 1000;
  constexpr std::uint64_t kFileBytes = 5'000'000'000 + kRecordBytes;
  const std::string path = scratch_.Write("sparse", "x");
  fs::resize_file(path, kFileBytes);
  settings_.split_bytes = 2'500'000'000;
  const auto source = MakeFileSource(path, FixedLengthFraming(kRecordBytes));
  ASSERT_EQ(source->Plan(settings_), 3);
  ByteBuffer scratch;
  for (std::uint64_t offset = 0; offset < kFileBytes; offset += settings_.split_bytes) {
    Block block;
    ASSERT_TRUE(source->Next(scratch)->NextBlock(block));
    EXPECT_EQ(block.offset, offset);
  }
}

TEST_F(FileSource, StandardInputIsReadFromWhereItStandsAndUsedUp) {
  const std::string text = ManyLines();
  const File file = File::Open(scratch_.Write("input", text), O_RDONLY);
  const test::Redirection redirection(STDIN_FILENO, file.descriptor());
  for (const off_t start : {0, 1000}) {
    lseek(STDIN_FILENO, start, SEEK_SET);
    EXPECT_TRUE(Same(ReadAll({"-", "-"}), CutLines(text.substr(start))));
    EXPECT_EQ(lseek(STDIN_FILENO, 0, SEEK_CUR), text.size());
  }
}

TEST_F(FileSource, ARecordPastTheLimitIsNamed) {
  const std::string fits = "a\n" + std::string(settings_.max_record_bytes, 'x') + "\nb\n";
  const std::string too_long = "a\n" + std::string(2 * settings_.max_record_bytes, 'x') + "\nb\n";
  for (const std::uint64_t split_bytes : {1000, 70'000, 1'000'000}) {
    settings_.split_bytes = split_bytes;
    EXPECT_TRUE(Same(ReadAll(scratch_.Write("input", fits)), CutLines(fits)));
    const std::string path = scratch_.Write("input", too_long);
    for (const LineFormat format : {LineFormat(), LineFormat{.lines_per_split = 1}}) {
      EXPECT_TRUE(Fails(ErrorCode::kLimit, "the record at byte 2 of " + path,
                        [&] { ReadAll(path, format); }));
    }
  }
}

TEST_F(FileSource, TextThatIsNotPlainIsRefused) {
  for (const auto& [start, words] :
       std::map<std::string, std::string>{{"PK\x03\x04", "zip"}, {"\xff\xfe", "UTF-16"}}) {
    const std::string path = scratch_.Write("input", start + "rest\n");
    EXPECT_TRUE(Fails(ErrorCode::kBadInput, words, [&] { ReadAll(path); }));
  }
}

TEST_F(FileSource, AFileThatShrinksOrIsRewrittenIsAnError) {
  const std::string text = ManyLines();
  const std::string path = scratch_ / "input";
  const std::vector<std::function<void()>> changes = {
      [&] { fs::resize_file(path, 0); },
      [&] { fs::resize_file(path, text.size() / 2); },
      [&] { fs::resize_file(path, text.size() - 1); },
      [&] { test::WriteFile(path, "rotated\n" + text); },
  };
  for (const ReadMethod method : {ReadMethod::kMmap, ReadMethod::kPread}) {
    for (const LineFormat format : {LineFormat(), LineFormat{.lines_per_split = 100}}) {
      for (const auto& change : changes) {
        test::WriteFile(path, text);
        settings_.method = method;
        before_parsing_ = change;
        EXPECT_TRUE(Fails(ErrorCode::kBadInput, "input shrank or was rewritten",
                          [&] { ReadAll(path, format); }));
      }
    }
  }
}

TEST_F(FileSource, AFileReplacedBeforeItsTurnIsAnError) {
  const Files files = {scratch_.Write("first", "a\n"), scratch_.Write("second", "b\n")};
  before_parsing_ = [&] { fs::rename(scratch_.Write("new", "c\n"), scratch_ / "second"); };
  EXPECT_TRUE(Fails(ErrorCode::kBadInput, "second was replaced", [&] { ReadAll(files); }));
}

TEST_F(FileSource, AFileThatGrowsIsReadToItsFirstSize) {
  const std::string text = ManyLines();
  const std::string path = scratch_.Write("input", text);
  before_parsing_ = [&] { std::ofstream(path, std::ios::app) << "more\n"; };
  EXPECT_TRUE(Same(ReadAll(path), CutLines(text)));
}

TEST_F(FileSource, WaitingForAPipesWriterCanBeCancelled) {
  const std::string fifo = test::MakeFifo(scratch_ / "fifo");
  settings_.check_cancelled = [checks = 0]() mutable {
    if (++checks == 2) throw Error(ErrorCode::kCancelled, "enough");
  };
  EXPECT_TRUE(Fails(ErrorCode::kCancelled, "enough", [&] { ReadAll(fifo); }));
}

}  // namespace
}  // namespace spillway::detail
