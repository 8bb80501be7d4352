// Compressed input and output, and damaged files, as a user meets them.
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/compressors.h"
#include "support/program_test.h"

namespace spillway::test {
namespace {

using ::testing::ElementsAre;

class Streams : public ProgramTest {
 protected:
  void WriteDamagedLogs() const {
    Output("mkdir logs; echo a > logs/1; (echo b | gzip; echo c | gzip | head -c 11) > logs/2.gz");
  }
};

TEST_F(Streams, EachCompressionIsReadFromFilesAndPipes) {
  Output("seq 100000 > plain; sort plain > sorted");
  for (const std::string& command : kCompressors) {
    Output(command + " < plain > packed; spillway sort packed | cmp - sorted");
    Output("cat packed | spillway sort --memory 48M" + kCramped + "| cmp - sorted");
  }
}

TEST_F(Streams, ThousandsOfFilesNeedFewDescriptors) {
  const std::string member = Through("gzip", "word\n");
  for (int file = 0; file < 2000; ++file) files_.Write("logs/" + std::to_string(file), member);
  for (const std::string flags : {"", "--split-size 4 -j 8"}) {
    EXPECT_EQ(Output("ulimit -n 256; spillway wordcount logs " + flags), "word\t2000\n");
  }
}

TEST_F(Streams, OutputIsCompressedByItsName) {
  Output("seq 400000 > plain; sort plain > sorted");
  for (const std::string& flags : {std::string(), kCramped}) {
    Output("spillway sort plain -o out.gz " + flags + "&& gzip -dc out.gz | cmp - sorted");
    Output("spillway sort out.gz -o out.zst " + flags + "&& zstd -dc out.zst | cmp - sorted");
  }
  EXPECT_EQ(Output("spillway sort -o empty.gz && gzip -dc empty.gz"), "");
  for (const std::string name : {"out.bz2", "out.xz", "out.lz4"}) {
    ExpectFailure("spillway sort plain -o " + name, 2, "name it .gz or .zst");
  }
}

TEST_F(Streams, AWindowMustFitTheBudget) {
  Output("echo a | zstd --long=26 > wide.zst");
  ExpectFailure("spillway sort --memory 48M wide.zst", 1, "decompressing wide.zst takes 64");
  EXPECT_EQ(Output("spillway sort --memory 128M wide.zst"), "a\n");
  EXPECT_EQ(Output("cat wide.zst | spillway sort -j 2 --memory 256M"), "a\n");
}

TEST_F(Streams, ADamagedFileFailsTheJob) {
  WriteDamagedLogs();
  ExpectFailure("spillway sort logs -o out", 1, "logs/2.gz is damaged: its gzip data is truncated");
}

TEST_F(Streams, KeepGoingNamesADamagedFileAndExitsWithThree) {
  WriteDamagedLogs();
  const Outcome outcome = Try("spillway sort --keep-going logs");
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_EQ(outcome.out, "a\nb\n");
  EXPECT_THAT(Split(outcome.err), ElementsAre(::testing::HasSubstr("logs/2.gz is damaged")));
  EXPECT_EQ(Output("spillway sort --keep-going logs/1"), "a\n");

  EXPECT_EQ(Try("spillway sort --keep-going logs --output-dir parts").exit_code, 3);
  EXPECT_THAT(files_.List("parts"), ElementsAre("part-r-00000"));
}

TEST_F(Streams, AnIncompleteResultNeverReplacesAnInput) {
  WriteDamagedLogs();
  for (const std::string input : {"logs", "'logs/*'", "logs/2.gz - < logs/1"}) {
    const Outcome outcome = Try("spillway sort --keep-going -o logs/1 " + input);
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, ::testing::HasSubstr("does not replace its input logs/1"));
    EXPECT_EQ(files_.Read("logs/1"), "a\n");
  }
  EXPECT_EQ(Try("echo old > out; spillway sort --keep-going -o out logs").exit_code, 3);
  EXPECT_EQ(files_.Read("out"), "a\nb\n");
}

}  // namespace
}  // namespace spillway::test
