// Each kind of input, and what the context says about a record's origin.
#include <cstdint>
#include <filesystem>
#include <forward_list>
#include <memory>
#include <ranges>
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

using Origins = std::vector<std::string>;

struct Describe {
  template <class Record>
  void operator()(const Record& record, Emitter<std::string, Nothing>& emit) const {
    const Context& context = emit.context();
    const std::string name = std::filesystem::path(context.file()).filename();
    emit(name + '@' + std::to_string(context.offset()) + '=' + ToText(record));
  }
};

template <class Input>
void ExpectReads(const Input& input, const Origins& expected) {
  ForEachVariation([&](const Options& options) {
    Origins origins;
    for (auto& [origin, nothing] :
         Collect(Map<std::string>(Describe()).MapOnly(), input, options)) {
      origins.push_back(std::move(origin));
    }
    EXPECT_TRUE(Same(origins, expected));
  });
}

// Each record is a length byte and that many more, so a file cannot be entered in the middle.
struct CountedFormat {
  using Record = std::string_view;

  class CountedFraming final : public Framing {
    std::size_t WholeRecords(std::string_view bytes) const override {
      std::size_t end = 0;
      while (end < bytes.size() && end + 1 + bytes[end] <= bytes.size()) end += 1 + bytes[end];
      return end;
    }
  };

  static FramingPtr framing() { return std::make_shared<CountedFraming>(); }

  static void Parse(const Block& block, auto&& map) {
    for (std::size_t at = 0; at < block.bytes.size(); at += 1 + block.bytes[at]) {
      map(block.bytes.substr(at + 1, block.bytes[at]), block.offset + at);
    }
  }
};

struct WholeFileFormat {
  using Record = std::size_t;
  static FramingPtr framing() { return WholeFileFraming(); }
  static void Parse(const Block& block, auto&& map) { map(block.bytes.size(), block.offset); }
};

class Input : public ::testing::Test {
 protected:
  Random random_;
  ScratchDirectory scratch_;
};

TEST_F(Input, LinesOfManyFilesComeInOrderWithTheirOrigins) {
  Origins expected;
  std::vector<std::filesystem::path> paths;
  for (int file = 10; file < 50; ++file) {
    const std::string text = RandomLines(random_, file % 10 == 5 ? 500 : file % 4);
    paths.emplace_back(scratch_.Write(std::to_string(file), text));
    std::size_t offset = 0;
    for (const std::string& line : LinesOf(text)) {
      expected.push_back(std::to_string(file) + '@' + std::to_string(offset) + '=' + line);
      offset += line.size() + 1;
    }
  }
  ExpectReads(Read(scratch_.path()), expected);
  ExpectReads(Read(scratch_ / "[1-4]?"), expected);
  ExpectReads(Read(paths, LineFormat{.lines_per_split = 7}), expected);
}

TEST_F(Input, TheBundledFormatsCutTheSameBytesTheirOwnWay) {
  const std::string path = scratch_.Write("f", "a:b:c\r\nd\n:");
  ExpectReads(Read(path, KeyValueFormat{':'}), {"f@0=a\tb:c", "f@7=d\t", "f@9=\t"});
  ExpectReads(Read(path, DelimitedFormat{"\r\n"}), {"f@0=a:b:c", "f@7=d\n:"});
  ExpectReads(Read(path, FixedLengthFormat{5}), {"f@0=a:b:c", "f@5=\r\nd\n:"});
}

TEST_F(Input, FormatsOfTheUsersOwnWork) {
  std::string bytes;
  Origins expected;
  for (int i = 0; i < 2000; ++i) {
    const std::string record = random_.TextUpTo(20);
    expected.push_back("f@" + std::to_string(bytes.size()) + '=' + record);
    bytes += static_cast<char>(record.size()) + record;
  }
  const std::string path = scratch_.Write("f", bytes);
  ExpectReads(Read(path, CountedFormat()), expected);
  ExpectReads(Read({path, scratch_.Write("g", "a\nb")}, WholeFileFormat()),
              {"f@0=" + std::to_string(bytes.size()), "g@0=3"});
}

TEST_F(Input, AnyRangeComesInOrderWithItsIndexes) {
  const auto numbers = std::views::iota(0, 6000);
  auto evens = numbers | std::views::filter([](int number) { return number % 2 == 0; });
  Origins expected;
  for (const int even : evens)
    expected.push_back('@' + std::to_string(even / 2) + '=' + std::to_string(even));
  ExpectReads(evens, expected);
  ExpectReads(std::forward_list(evens.begin(), evens.end()), expected);
  ExpectReads(
      std::views::iota(std::uint64_t{0}, std::uint64_t{3000}) |
          std::views::transform([](std::uint64_t half) { return std::to_string(2 * half); }),
      expected);
  ExpectReads(std::vector{true, false}, {"@0=true", "@1=false"});
}

TEST_F(Input, AFewLongStringsAreStillSharedOut) {
  Pairs sorted;
  const Stats stats =
      SortPairs(Pairs(16, {"key", std::string(100'000, 'v')}), sorted, {.threads = 4});
  EXPECT_EQ(stats.counters.at("TOTAL_LAUNCHED_MAPS"), 16);
}

TEST_F(Input, SeveralInputsEachHaveAMapperAndKeepTheirOrder) {
  const Pairs first = RandomPairs(random_, 1000, 1);
  const std::string text = RandomLines(random_, 1000);
  const std::vector<int> last = {1, 2};
  const auto inputs =
      Inputs(first,
             WithMapper(Read(scratch_.Write("f", text)),
                        [](std::string_view line, auto& emit) { emit(line.substr(0, 1), line); }),
             WithMapper(last, [](int number, auto& emit) { emit("a", std::to_string(number)); }));
  Pairs all = first;
  for (const std::string& line : LinesOf(text)) all.emplace_back(line.substr(0, 1), line);
  all.insert(all.end(), {{"a", "1"}, {"a", "2"}});
  ForEachVariation([&](const Options& options) {
    EXPECT_TRUE(Same(Collect(Map<std::string, std::string>(), inputs, options), StablySorted(all)));
  });
}

TEST_F(Input, AFileTruncatedUnderTheMapperIsBlamedForWhatFollows) {
  const std::string path = scratch_ / "log";
  const auto job = Map<std::string_view>([&](std::string_view line, auto& emit) {
    if (emit.context().offset() == 0) std::filesystem::resize_file(path, 10'000);
    if (line.starts_with('\0')) throw std::runtime_error("not text");
    emit(line);
  });
  const std::string text = RandomLines(random_, 40'000);
  for (Options options : {Options(), Options{.threads = 8, .max_attempts = 2},
                          Options{.max_skipped_records = 1'000'000}}) {
    for (const ReadMethod method : {ReadMethod::kMmap, ReadMethod::kPread}) {
      options.read = method;
      WriteFile(path, text);
      EXPECT_TRUE(
          Fails(ErrorCode::kBadInput, "log shrank", [&] { Collect(job, Read(path), options); }));
    }
  }
}

}  // namespace
}  // namespace spillway::test
