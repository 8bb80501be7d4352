#include <fcntl.h>
#include <unistd.h>

#include <string>
#include <thread>

#include <gtest/gtest.h>
#include <spillway/files.h>
#include <spillway/scratch_file.h>

#include "file.h"
#include "io/source_test.h"
#include "support/assertions.h"
#include "support/compressors.h"
#include "support/fifo.h"
#include "support/replaced_system.h"

namespace spillway {
namespace {

using test::Same;
using Sampling = test::SourceTest;

TEST_F(Sampling, TheFirstFileWithMoreThanNulsIsSampled) {
  Files files = {scratch_.Write("0", ""), scratch_.Write("1", std::string(100'000, '\0'))};
  EXPECT_EQ(SampleStart(files, 10).bytes, "");
  files.paths.push_back(scratch_.Write("2", test::Through("xz", std::string(5, '\0') + "a\nb\n")));
  const FileStart start = SampleStart(files, 10);
  EXPECT_EQ(start.name, files.paths[2]);
  EXPECT_EQ(start.number, 2);
  EXPECT_EQ(start.offset, 5);
  EXPECT_EQ(start.bytes, "a\nb\n");
  EXPECT_TRUE(start.is_whole);
}

TEST_F(Sampling, AnyNumberOfBlankFilesIsPassed) {
  for (int file = 100; file < 300; ++file) scratch_.Write(std::to_string(file), "\n");
  scratch_.Write("last", "a\n");
  Files files = scratch_.path();
  EXPECT_EQ(SampleStart(files, 10).bytes, "a\n");
  EXPECT_EQ(SampleStart(files, 10).number, 200);
}

TEST_F(Sampling, AJobStillSeesEveryByteOfAPipe) {
  const std::string lines = Lines(900'000);
  const std::string text = std::string(100'000, '\0') + lines;
  for (const std::string& stored : {text, test::Through("gzip -1", text)}) {
    const test::FedFifo fifo(stored);
    Files files = fifo.path();
    const Files earlier_copy = files;
    for (const std::size_t bytes : {10, 200'000, 100}) {
      const FileStart start = SampleStart(files, bytes);
      EXPECT_GE(start.bytes.size(), bytes);
      EXPECT_TRUE(lines.starts_with(start.bytes));
      EXPECT_FALSE(start.is_whole);
    }
    EXPECT_FALSE(Summarize(files).can_reread);
    EXPECT_TRUE(Same(ReadText(earlier_copy), text));
  }
}

TEST_F(Sampling, APipeThatEndedWithinTheSampleIsNotOpenedAgain) {
  const test::FedFifo fifo("a\n");
  Files files = fifo.path();
  EXPECT_TRUE(SampleStart(files, 100).is_whole);
  EXPECT_EQ(ReadText(files), "a\n");
}

TEST_F(Sampling, RedirectedStandardInputLosesNothing) {
  const std::string text = Lines(100'000);
  const auto file = detail::File::Open(scratch_.Write("input", text), O_RDONLY);
  const test::Redirection redirection(STDIN_FILENO, file.descriptor());
  for (const off_t start : {0, 1000}) {
    lseek(STDIN_FILENO, start, SEEK_SET);
    Files files = {"-"};
    EXPECT_EQ(SampleStart(files, 10).bytes, text.substr(start, 10));
    EXPECT_FALSE(Summarize(files).can_reread);
    EXPECT_TRUE(Same(ReadText(files), text.substr(start)));
  }
}

TEST_F(Sampling, ADamagedFileIsReportedOnce) {
  Files files = {scratch_.Write("cut", "\x1f\x8b\x08"), scratch_.Write("sound", "a\n")};
  EXPECT_TRUE(test::Fails(ErrorCode::kBadInput, "cut", [&] { SampleStart(files, 10); }));
  files = KeepGoing(files);
  EXPECT_EQ(SampleStart(files, 10).bytes, "a\n");
  EXPECT_EQ(ReadText(files), "a\n");
  EXPECT_EQ(damaged_.size(), 1);
}

TEST_F(Sampling, RegularFilesCanBeReread) {
  scratch_.Write("empty", "");
  scratch_.Write("text", Lines(9999));
  const FilesSummary summary = Summarize(scratch_.path());
  EXPECT_EQ(summary.bytes, 10'000);
  EXPECT_EQ(summary.count, 2);
  EXPECT_TRUE(summary.can_reread);
}

TEST(ScratchFile, GivesBackWhatManyThreadsAppendAndLeavesNoName) {
  const test::ScratchDirectory directory;
  ScratchFile file(directory.path());
  const auto append_and_read = [&](char letter) {
    for (std::size_t bytes = 0; bytes < 200; ++bytes) {
      const std::string written(bytes, letter);
      std::string read(bytes, '?');
      file.Read(file.Append(written), read);
      EXPECT_EQ(read, written);
    }
  };
  {
    const std::jthread other(append_and_read, 'a');
    append_and_read('b');
  }
  EXPECT_EQ(file.Append(""), 199 * 200);
  EXPECT_TRUE(directory.List().empty());
}

TEST(ScratchFile, IsCreatedOnFirstUse) {
  ScratchFile file("/no/such/directory");
  EXPECT_TRUE(test::Fails(ErrorCode::kIo, "/no/such/directory", [&] { file.Append("a"); }));
}

}  // namespace
}  // namespace spillway
