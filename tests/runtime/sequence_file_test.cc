#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/sequence_file.h>
#include <spillway/spillway.h>

#include "sequence/serialized.h"
#include "support/assertions.h"
#include "support/random.h"
#include "support/scratch_directory.h"
#include "variations.h"

namespace spillway::test {
namespace {

using namespace std::string_literals;

class SequenceFiles : public ::testing::Test {
 protected:
  using Entries = std::vector<std::pair<std::string, std::int64_t>>;
  using Format = SequenceOutputFormat<std::string_view, std::int64_t>;

  static constexpr std::array kCodecs = {HadoopCodec::kDeflate, HadoopCodec::kGzip,
                                         HadoopCodec::kBzip2,   HadoopCodec::kSnappy,
                                         HadoopCodec::kLz4,     HadoopCodec::kZstd};

  Entries RandomEntries(std::size_t count) {
    Entries entries;
    while (entries.size() < count) {
      entries.emplace_back(random_.TextUpTo(random_.OneIn(20) ? 300 : 9),
                           static_cast<std::int64_t>(random_()) >> random_.Below(64));
    }
    return entries;
  }

  // Each split of the input makes a piece of its own.
  void Write(const Entries& entries, const Format::Layout& layout) const {
    spillway::Run(Map<std::string_view, std::int64_t>().MapOnly(), entries,
                  Formatted(OutputFile(path_), Format(layout)), {.split_bytes = 2000});
  }

  template <class K, class V>
  auto ReadAs(const Options& options = {}) const {
    return Collect(Map<K, V>().MapOnly(), Read(path_, SequenceInputFormat<K, V>()), options);
  }

  Random random_;
  ScratchDirectory scratch_;
  const std::string path_ = scratch_ / "file";
};

TEST_F(SequenceFiles, VariableLengthNumbersHaveHadoopsBytes) {
  const std::vector<std::pair<std::int64_t, std::string>> cases = {
      {127, "\x7F"},
      {-112, "\x90"},
      {128, "\x8F\x80"},
      {300, "\x8E\x01\x2C"},
      {-113, "\x87\x70"},
      {std::numeric_limits<std::int64_t>::min(), "\x80\x7F" + std::string(7, '\xFF')}};
  for (const auto& [number, bytes] : cases) {
    ByteBuffer out;
    detail::AppendVLong(out, number);
    EXPECT_EQ(out.view(), bytes);
    EXPECT_EQ(detail::Deserializer(bytes).VLong(), number);
  }
}

TEST_F(SequenceFiles, AFileThatIsSpelledOutByHandIsRead) {
  const std::string marker = "0123456789abcdef";
  WriteFile(
      path_,
      "SEQ\x06\x20org.apache.hadoop.io.IntWritable\x19org.apache.hadoop.io.Text\0\0\0\0\0\1\1k\1v"s +
          marker + "\0\0\0\7\0\0\0\4\xFF\xFF\xFF\xFE\2hi\xFF\xFF\xFF\xFF"s + marker +
          "\0\0\0\5\0\0\0\4\0\0\1\0\0"s);
  EXPECT_EQ((ReadAs<std::int64_t, std::string>()),
            (std::vector<std::pair<std::int64_t, std::string>>{{-2, "hi"}, {256, ""}}));
  EXPECT_TRUE(Fails(ErrorCode::kUsage, "has keys of org.apache.hadoop.io.IntWritable",
                    [&] { ReadAs<std::string, Nothing>(); }));
  EXPECT_TRUE(Fails(ErrorCode::kUserCode, "-2 does not fit", [&] { ReadAs<unsigned, Nothing>(); }));
}

TEST_F(SequenceFiles, EveryLayoutReadsBackHoweverItIsSplit) {
  const Entries entries = RandomEntries(300);
  const auto check = [&](const Format::Layout& layout) {
    Write(entries, layout);
    for (const std::uint64_t split_bytes : {0, 37, 1000}) {
      EXPECT_TRUE(Same(ReadAs<std::string, std::int64_t>({.split_bytes = split_bytes}), entries));
    }
  };
  check({.key_type = WritableType::kBytes, .value_type = WritableType::kVLong});
  for (const HadoopCodec codec : kCodecs) {
    SCOPED_TRACE(ClassName(codec));
    check({SequenceCompression::kRecord, codec});
    check({SequenceCompression::kBlock, codec});
  }
}

TEST_F(SequenceFiles, PartsOfAnyJobAreFilesOfTheirOwn) {
  Entries entries = RandomEntries(2000);
  std::ranges::sort(entries);
  int run = 0;
  ForEachVariation([&](Options options) {
    options.reducers = 3;
    const std::string parts = scratch_ / std::to_string(++run);
    const auto job = Map<std::string_view, std::int64_t>().PartitionBy(
        [](std::string_view key, int) { return key.size() < 5 ? 0 : 2; });
    spillway::Run(
        job, entries,
        Formatted(OutputDirectory(parts), Format({SequenceCompression::kBlock, HadoopCodec::kLz4})),
        options);
    options.reducers = 1;
    EXPECT_TRUE(
        Same(Collect(Map<std::string, std::int64_t>(),
                     Read(parts, SequenceInputFormat<std::string, std::int64_t>()), options),
             entries));
  });
}

TEST_F(SequenceFiles, EachWritableHasJavasText) {
  using enum WritableType;
  std::string texts;
  for (const WritableType type : {kNull, kBoolean, kByte, kShort, kInt, kLong, kVInt, kVLong,
                                  kFloat, kDouble, kText, kBytes}) {
    ByteBuffer bytes, text;
    detail::AppendSerialized(bytes, {type, -7, 0.1, "\n\xFF"});
    AppendWritableText(
        text,
        detail::Deserialized(type, bytes.view()).value_or(Writable{kText, 0, 0, "unreadable"}));
    texts += std::string(text.view()) + '|';
  }
  EXPECT_EQ(texts, "|true|-7|-7|-7|-7|-7|-7|0.1|0.1|\n\xFF|0a ff|");
}

TEST_F(SequenceFiles, OneInsideAnotherIsJustAValue) {
  Write(RandomEntries(200), {});
  const Entries outer(20, {ReadFile(path_), 1});
  Write(outer, {.key_type = WritableType::kBytes});
  EXPECT_TRUE(Same(ReadAs<std::string, std::int64_t>({.split_bytes = 500}), outer));
}

TEST_F(SequenceFiles, AFileThatIsCutGivesWholeRecordsOrAnError) {
  const Entries entries = {{"one", 1}, {"two", 2}};
  for (const auto compression :
       {SequenceCompression::kNone, SequenceCompression::kRecord, SequenceCompression::kBlock}) {
    Write(entries, {compression});
    const std::string whole = ReadFile(path_);
    int accepted = 0;
    for (std::size_t bytes = 1; bytes < whole.size(); ++bytes) {
      WriteFile(path_, whole.substr(0, bytes));
      try {
        const Entries found = ReadAs<std::string, std::int64_t>();
        EXPECT_TRUE(found.empty() || found == Entries{entries[0]});
        ++accepted;
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), ErrorCode::kBadInput) << error.what();
      }
    }
    // After the header, the sync and the first record.
    EXPECT_EQ(accepted, compression == SequenceCompression::kBlock ? 2 : 3);
  }
}

TEST_F(SequenceFiles, WhatCannotBeReadOrWrittenIsNamed) {
  const auto read = [&] { ReadAs<Nothing, Nothing>({.memory_bytes = kLeastMemoryBytes}); };
  const auto with_replaced = [&](const std::string& old_bytes, const std::string& new_bytes) {
    Write({{"key", 1}}, {SequenceCompression::kBlock});
    std::string bytes = ReadFile(path_);
    WriteFile(path_, bytes.replace(bytes.rfind(old_bytes), old_bytes.size(), new_bytes));
    return read;
  };
  EXPECT_TRUE(Fails(ErrorCode::kUsage, "org.apache.hadoop.io.Tent", with_replaced("Text", "Tent")));
  EXPECT_TRUE(Fails(ErrorCode::kUsage, "UnknownCodec", with_replaced("Default", "Unknown")));
  EXPECT_TRUE(Fails(ErrorCode::kBadInput, "is not a SequenceFile", with_replaced("SEQ", "abc")));
  EXPECT_TRUE(Fails(ErrorCode::kBadInput, "is corrupt", with_replaced("\x78", "\x77")));
  Write({{std::string(9 << 20, 'a'), 1}}, {SequenceCompression::kBlock});
  EXPECT_TRUE(Fails(ErrorCode::kLimit, "record size limit", read));

  EXPECT_TRUE(Fails(ErrorCode::kLimit, "300 does not fit",
                    [&] { Write({{"", 300}}, {.value_type = WritableType::kByte}); }));
  EXPECT_TRUE(
      Fails(ErrorCode::kUsage, "same kinds", [&] { Write({}, {.key_type = WritableType::kInt}); }));
}

TEST_F(SequenceFiles, TextInHadoopsCodecsIsReadByItsName) {
  const std::string text = random_.Text(300'000, "ab\n") + '\n';
  for (const HadoopCodec codec : kCodecs) {
    ByteBuffer bytes;
    for (const std::string& member : {""s, text, "end\n"s}) Compress(codec, member, bytes);
    const std::string name = "text" + std::string(Extension(codec));
    std::string found;
    const auto read = [&] {
      spillway::Run(
          Map<std::string_view>([](std::string_view line, auto& emit) { emit(line); }).MapOnly(),
          Read(scratch_ / name),
          Callback([&](std::string_view line, Nothing) { found.append(line) += '\n'; }));
    };
    scratch_.Write(name, bytes.view());
    read();
    EXPECT_TRUE(Same(found, text + "end\n")) << name;
    scratch_.Write(name, bytes.view().substr(0, bytes.size() - 1));
    EXPECT_TRUE(Fails(ErrorCode::kBadInput, "is truncated", read)) << name;
  }
}

}  // namespace
}  // namespace spillway::test
