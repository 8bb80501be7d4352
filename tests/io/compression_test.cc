#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <spillway/sink.h>

#include "io/source_test.h"
#include "pages.h"
#include "support/assertions.h"
#include "support/compressors.h"
#include "support/fifo.h"
#include "support/replaced_system.h"

namespace spillway::detail {
namespace {

using namespace std::string_literals;
using test::Fails;
using test::Same;
using test::Through;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Every read gives a few bytes, as from a slow pipe.
class Trickle final : public test::ReplacedSystem {
 public:
  explicit Trickle(std::size_t most_bytes) : most_bytes_(most_bytes) {}
  ssize_t Read(int descriptor, char* to, std::size_t bytes, off_t offset) override {
    return SystemCalls::Read(descriptor, to, std::min(bytes, most_bytes_), offset);
  }

 private:
  std::size_t most_bytes_;
};

class EachCodec : public test::SourceTest, public ::testing::WithParamInterface<std::string> {
 protected:
  static std::string Packed(std::string_view text) { return Through(GetParam(), text); }
};

INSTANTIATE_TEST_SUITE_P(, EachCodec, ::testing::ValuesIn(test::kCompressors),
                         [](const auto& each) { return each.param; });

TEST_P(EachCodec, AllMembersAreReadPastPaddingAndEmptyOnes) {
  const std::string first = Lines(300'000) + "a line that spans ";
  const std::string second = "two members\n" + Lines(1000) + "no ending";
  const std::string stored = Packed(first) + Packed("") + std::string(300'001, '\0') +
                             Packed(second) + std::string(3, '\0');
  const std::string path = scratch_.Write("no extension", stored);
  for (const std::uint64_t split_bytes : {100, 30'000, 10'000'000}) {
    for (const std::size_t workers : {1, 3}) {
      settings_.split_bytes = split_bytes;
      settings_.workers = workers;
      EXPECT_TRUE(Same(ReadText(path), first + second));
      EXPECT_EQ(input_bytes_, stored.size());
      EXPECT_TRUE(Same(ReadText(test::FedFifo(stored).path()), first + second));
    }
  }
  EXPECT_EQ(ReadText(scratch_.Write("empty", Packed(""))), "");
}

TEST_P(EachCodec, InputAndOutputMayComeAFewBytesAtATime) {
  const std::string text = Lines(2000);
  // Given a file's name, gzip puts it in the header.
  const std::string member = Through(GetParam() + " -c " + scratch_.Write("named", text), "");
  for (const std::size_t bytes : {1, 2, 3, 7, 13}) {
    settings_.block_bytes = bytes;
    const test::FedFifo fifo(member + '\0' + member);
    const Trickle trickle(bytes);
    EXPECT_TRUE(Same(ReadText(fifo.path()), text + text));
  }
}

TEST_P(EachCodec, TruncationAnywhereIsAnErrorThatNamesTheFile) {
  const std::string member = Packed(Lines(300));
  const std::string stored = member + member;
  for (std::size_t bytes = GetParam() == "bzip2" ? 4 : 2; bytes < stored.size(); ++bytes) {
    if (bytes == member.size()) continue;
    const std::string path = scratch_.Write("cut", stored.substr(0, bytes));
    ASSERT_TRUE(Fails(ErrorCode::kBadInput, path + " is damaged", [&] { ReadText(path); }))
        << bytes;
  }
}

TEST_P(EachCodec, AnAlteredByteNeverGivesAWrongResult) {
  const std::string text = Lines(300);
  const std::string stored = Packed(text);
  for (std::size_t at = 10; at < stored.size(); ++at) {
    std::string altered = stored;
    altered[at] ^= 0x10;
    const std::string read = ReadText(KeepGoing(scratch_.Write("altered", altered)));
    ASSERT_TRUE(read == text || damaged_.size() == 1) << at;
  }
}

TEST_P(EachCodec, TrailingGarbageIsAnError) {
  const std::string path = scratch_.Write("input", Packed("a\n") + "\0\0b\n"s);
  EXPECT_TRUE(Fails(ErrorCode::kBadInput, "followed by something else", [&] { ReadText(path); }));
}

TEST_P(EachCodec, WholeRecordsBeforeDamageCountWhenGoingOn) {
  const std::string text = Lines(100'000);
  const std::string stored = Packed(text + "half a line") + Packed(Lines(1000)).substr(0, 11);
  for (const std::uint64_t split_bytes : {1000, 10'000'000}) {
    settings_.split_bytes = split_bytes;
    retries_ = true;
    const Files files = {scratch_.Write("cut", stored), scratch_.Write("sound", Packed("z\n"))};
    EXPECT_TRUE(Same(ReadText(KeepGoing(files)), text + "z\n"));
    EXPECT_THAT(damaged_, ElementsAre(HasSubstr("cut is damaged")));
  }
}

using Streams = test::SourceTest;

TEST_F(Streams, SkippableFramesArePassedOver) {
  const std::string skippable = "\x53\x2a\x4d\x18\x05\0\0\0other"s;
  for (const std::string command : {"zstd", "lz4"}) {
    const std::string frame = Through(command, "a\n");
    std::string stored = skippable;
    stored.append(frame).append(skippable).append(frame).append(skippable);
    EXPECT_EQ(ReadText(scratch_.Write("input", stored)), "a\na\n");
  }
}

TEST_F(Streams, AGzipMemberThatRefersBackTooFarAtItsEndIsCorrupt) {
  const std::string stored =
      "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff\xcb\xcf\x4b\x55\xc8\xc9\xcc\x4b\xe5\x4a\xcc\x4b\x51"
      "\x80\x71\x04\xff\x02\x01\x10\x00\x1d\x6b\x20\x76\x0a\x00\x3e\x37\xec\x58\x47\x01\x00\x00"s;
  EXPECT_TRUE(Fails(ErrorCode::kBadInput, "is corrupt",
                    [&] { ReadText(scratch_.Write("input", stored)); }));
}

TEST_F(Streams, ABadChecksumLosesNoRecordWhenGoingOn) {
  const std::string text = Lines(500'000);
  for (const auto& [command, from_end] : {std::pair("gzip", 6), {"zstd", 2}, {"lz4 -q -B4", 2}}) {
    std::string stored = Through(command, text);
    stored[stored.size() - from_end] ^= 1;
    EXPECT_TRUE(Same(ReadText(KeepGoing(scratch_.Write("input", stored))), text)) << command;
    EXPECT_EQ(damaged_.size(), 1);
  }
}

TEST_F(Streams, TextThatResemblesAMagicNumberIsText) {
  for (const std::string text : {"BZh", "BZh9 is a name\n", "(", "P*M", "PK"}) {
    EXPECT_EQ(ReadText(scratch_.Write("input.gz", text)), text);
  }
}

TEST_F(Streams, BinaryFormatsNeedTheNameToo) {
  const std::string stored = Through("gzip", "abcd");
  for (const FramingPtr& framing : {FixedLengthFraming(1), WholeFileFraming()}) {
    EXPECT_EQ(ReadText(scratch_.Write("input", stored), framing), stored);
    EXPECT_EQ(ReadText(scratch_.Write("input.gz", stored), framing), "abcd");
  }
}

TEST_F(Streams, MixedFilesKeepInputOrder) {
  std::string expected;
  for (int file = 100; file < 150; ++file) {
    const std::string text = Lines(file % 3 == 0 ? 100 : file * 500);
    scratch_.Write(std::to_string(file), file % 4 == 0 ? text : Through("gzip -1", text));
    expected += text;
  }
  for (const std::uint64_t split_bytes : {3000, 200'000}) {
    for (const std::uint64_t read_ahead_bytes : {0, 30'000, 10'000'000}) {
      settings_.split_bytes = split_bytes;
      settings_.read_ahead_bytes = read_ahead_bytes;
      settings_.in_input_order = read_ahead_bytes != 0;
      EXPECT_TRUE(Same(ReadText(scratch_.path()), expected));
    }
  }
}

TEST_F(Streams, TheLargestStreamStartsFirst) {
  const Files files = {scratch_.Write("plain", Lines(900'000)),
                       scratch_.Write("small", Through("gzip", Lines(100'000))),
                       scratch_.Write("large", Through("gzip", Lines(200'000)))};
  settings_.workers = 1;
  std::vector<std::string> order;
  on_block_ = [&](const Block& block) {
    if (block.offset == 0) order.emplace_back(block.file);
  };
  ReadText(files);
  EXPECT_THAT(order, ElementsAre(files.paths[2], files.paths[1], files.paths[0]));
}

TEST_F(Streams, PlanningOpensFewOfManySmallFiles) {
  struct Counting final : test::ReplacedSystem {
    int Open(const char* path, int flags, mode_t mode) override {
      ++opens;
      return SystemCalls::Open(path, flags, mode);
    }
    std::atomic<int> opens = 0;
  };
  for (int file = 0; file < 500; ++file) scratch_.Write(std::to_string(file), "a\n");
  const Counting system;
  const auto source = MakeFileSource(scratch_.path(), LineFraming());
  source->Plan(settings_);
  ByteBuffer scratch;
  while (source->Next(scratch)) continue;
  EXPECT_LT(system.opens, 50);
}

TEST_F(Streams, AFileThatShrinksIsAnError) {
  const std::string path = scratch_.Write("input", Through("gzip -1", Lines(2 * kMiB)));
  on_block_ = [&](const Block&) { std::filesystem::resize_file(path, 700'000); };
  EXPECT_TRUE(Fails(ErrorCode::kBadInput, "input shrank", [&] { ReadText(path); }));
}

TEST_F(Streams, WindowsAreCountedAndRefusedIfTooLarge) {
  std::atomic<std::int64_t> counted = 0;
  settings_.count_decoder_bytes = [&](std::int64_t change) { counted += change; };
  for (const std::string command : {"xz --lzma2=dict=32MiB,mf=hc3", "cat | zstd --long=25"}) {
    const std::string path = scratch_.Write("input", Through(command, Lines(100'000)));
    EXPECT_GT(MakeFileSource(path, LineFraming())->size().decoder_bytes, 32 * kMiB);
    settings_.max_decoder_bytes = 40 * kMiB;
    on_block_ = [&](const Block& block) { EXPECT_TRUE(block.offset != 0 || counted > 32 << 20); };
    ReadText(path);
    settings_.max_decoder_bytes = 30 * kMiB;
    EXPECT_TRUE(
        Fails(ErrorCode::kLimit, "decompressing " + path, [&] { ReadText(KeepGoing(path)); }));
    EXPECT_EQ(counted, 0);
  }
}

TEST_F(Streams, MissingAndUnreadableFilesCanBePassedOver) {
  struct Refusing final : test::ReplacedSystem {
    int Open(const char* path, int flags, mode_t mode) override {
      if (!std::string_view(path).ends_with("locked")) return SystemCalls::Open(path, flags, mode);
      errno = reason;
      return -1;
    }
    int reason = EACCES;
  };
  const std::vector<std::string> paths = {scratch_ / "missing",
                                          scratch_.Write("locked", Lines(100'000)),
                                          scratch_.Write("sound", "a\n")};
  Refusing system;
  EXPECT_EQ(ReadText(KeepGoing(paths)), "a\n");
  EXPECT_THAT(damaged_, ElementsAre(HasSubstr("missing"), HasSubstr("locked")));
  // That is no fault of the file's.
  system.reason = EMFILE;
  EXPECT_TRUE(Fails(ErrorCode::kIo, "locked", [&] { ReadText(KeepGoing(paths)); }));
}

TEST_F(Streams, ASinkTakesPlainAndCompressedPiecesInAnyMixture) {
  for (const auto& [name, command] : {std::pair("out.gz", "gzip -d"), {"out.zst", "zstd -d"}}) {
    const std::vector<std::string> pieces = {"header\n", Lines(3 * kMiB), Lines(kMiB), "end\n"};
    const SinkPtr sink = OutputFile(scratch_ / name);
    sink->Open(false, 1);
    sink->Commit();
    EXPECT_EQ(Through(command, scratch_.Read(name)), "");

    sink->Open(false, 1);
    sink->Write({}, "", pieces[0]);
    ByteBuffer compressed;
    sink->compressor()->Compress(pieces[1], compressed);
    sink->compressor()->WriteCompressed(compressed.view());
    sink->Write({}, "", pieces[2]);
    sink->Write({}, "", pieces[3]);
    sink->Commit();
    EXPECT_TRUE(
        Same(Through(command, scratch_.Read(name)), pieces[0] + pieces[1] + pieces[2] + pieces[3]));
  }
}

}  // namespace
}  // namespace spillway::detail
