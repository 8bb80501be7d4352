#include <map>
#include <string>

#include "program_test.h"
#include "random.h"

namespace spillway::test {
namespace {

using namespace std::string_literals;
using WordCount = ProgramTest;
using Sort = ProgramTest;

std::string CountWords(const std::string& text) {
  std::map<std::string, int> counts;
  std::string word;
  for (const char letter : text + ' ') {
    if (!std::string_view(" \t\r\n\f").contains(letter)) {
      word += letter;
    } else if (!word.empty()) {
      ++counts[std::exchange(word, "")];
    }
  }
  std::string table;
  for (const auto& [each, count] : counts) table += each + '\t' + std::to_string(count) + '\n';
  return table;
}

TEST_F(WordCount, AgreesWithAPlainCount) {
  Random random;
  const std::string text = "a"s + random.Text(60'000, "aabc\0\v\x80\xFF  \t\r\n\f"s) +
                           std::string(5000, 'x') + " no-newline";
  files_.Write("text", text);
  for (const std::string& script :
       {"spillway wordcount text"s, "spillway wordcount -j 1 <text"s,
        "spillway wordcount -j 37 --split-size 1K --read pread text"s,
        "spillway wordcount --spill-codec lz4 text" + kCramped,
        "cat text | spillway wordcount --spill-codec zstd --memory 48M -" + kCramped}) {
    EXPECT_EQ(Output(script), CountWords(text)) << script;
  }
}

TEST_F(WordCount, NeverJoinsWordsAcrossFilesOrCountsAByteOrderMark) {
  files_.Write("a", "\xEF\xBB\xBFone two");
  files_.Write("b", "\xEF\xBB\xBFtwo  \r\n\r\none\r");
  EXPECT_EQ(Output("spillway wordcount a b"), "one\t2\ntwo\t2\n");
}

TEST_F(WordCount, PrintsNothingForNoWords) {
  EXPECT_EQ(Output("spillway wordcount"), "");
  EXPECT_EQ(Output("mkdir empty; : >nothing; echo | spillway wordcount empty nothing -"), "");
}

TEST_F(WordCount, RefusesUtf16) {
  files_.Write("wide", "\xFF\xFEh\0i\0"s);
  ExpectFailure("spillway wordcount wide", 1, "wide is UTF-16");
}

TEST_F(Sort, GivesTheBytesOfGnuSort) {
  Random random;
  files_.Write("a", "\xEF\xBB\xBF" + random.Text(20'000, "ab\0\r\n\n\xFF"s) + "no-newline");
  files_.Write("b", "");
  files_.Write("c", "a"s + random.Text(20'000, "a\0\1\n \x80"s) + std::string(9000, 'a') + '\n');
  for (const std::string flags : {"", "-u", "-r", "-z", "-ur", "-uz", "-rz", "-urz"}) {
    const std::string expected = Output("sort a b c a " + flags);
    EXPECT_EQ(Output("spillway sort a b c a " + flags), expected) << flags;
    EXPECT_EQ(Output("cat c | spillway sort a b - a " + flags + kCramped), expected) << flags;
  }
}

TEST_F(Sort, AgreesWithGnuSortOnTheSmallestInputs) {
  for (const std::string& text :
       {""s, "\n"s, "\n\n"s, "a"s, "\0"s, "\r"s, "b\r\na\r"s, "a\0\na"s}) {
    files_.Write("text", text);
    EXPECT_EQ(Output("spillway sort <text; spillway sort --unique --reverse text"),
              Output("sort <text; sort --unique --reverse text"));
  }
}

TEST_F(Sort, RangePartsFollowOneAnotherInEitherDirection) {
  Output("seq 5000 >numbers");
  for (const std::string flag : {"", "-r"}) {
    EXPECT_EQ(Output("spillway sort numbers --reducers 4 --partitioner range --output-dir parts" +
                     flag + " " + flag + " && cat parts" + flag + "/part-*"),
              Output("sort numbers " + flag));
    EXPECT_THAT(Parts("parts" + flag),
                ::testing::AllOf(::testing::SizeIs(4), ::testing::Each(::testing::Ne(""))));
  }
}

}  // namespace
}  // namespace spillway::test
