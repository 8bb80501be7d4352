// GNU sort's flags, against GNU sort.
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

#include "assertions.h"
#include "long_tests.h"
#include "program_test.h"
#include "random.h"

namespace spillway::test {
namespace {

using namespace std::string_literals;

class SortFlags : public ProgramTest {
 protected:
  std::string Pick(std::initializer_list<std::string_view> choices) {
    return std::string(std::data(choices)[random_.Below(choices.size())]);
  }

  std::string Sometimes(std::size_t one_in, const std::string& text) {
    return random_.Below(one_in) == 0 ? text : "";
  }

  std::string Count(std::size_t least, std::size_t most) {
    return std::to_string(least + random_.Below(most - least + 1));
  }

  std::string Number() {
    std::string number = Pick({"", "", "", "-", "-", "+", " ", " -", "--"});
    number += Sometimes(20, std::string(123 + random_.Below(5), '1'));
    number += random_.TextUpTo(3, "00159");
    number += Sometimes(2, "." + random_.TextUpTo(3, "00159"));
    return number + Sometimes(8, Pick({"e3", ",000", "K", ".5"}));
  }

  // Short fields from few letters, so that many keys tie. Under -z, the roles of LF and NUL swap.
  std::string Lines(std::size_t count, char terminator) {
    const std::string letters = "aaAbB_~\1\t\v\r\xFF"s + (terminator == '\n' ? '\0' : '\n');
    std::string text;
    for (std::size_t line = 0; line < count; ++line) {
      for (std::size_t fields = random_.Below(5); fields > 0; --fields) {
        text += random_.Below(2) == 0 ? Number() : random_.TextUpTo(3, letters);
        text += Pick({" ", " ", "  ", "\t", ":", ":", ": ", ""});
      }
      text += terminator;
    }
    return text + Sometimes(2, "1 unended");
  }

  std::string Position(std::size_t least_character) {
    std::string position = Count(1, 3);
    position += Sometimes(3, "." + Count(least_character, 4));
    return position + Sometimes(2, Pick({"b", "n", "n", "r", "nr", "f", "br", "bn", "d", "i"}));
  }

  // A few of these make no sense, to either program.
  std::string Flags() {
    std::string flags;
    for (const char* flag : {" -u", " -r", " -n", " -s", " -b"}) flags += Sometimes(4, flag);
    for (const char* flag : {" -f", " -d", " -i"}) flags += Sometimes(12, flag);
    flags += Sometimes(2, Pick({" -t:", " -t :", " -t ' '", " -t '\\0'", " -t.", " -t $'\\xFF'"}));
    for (std::size_t keys = random_.Below(4); keys > 0; --keys) {
      flags += " -k" + Position(1);
      if (random_.Below(4) != 0) flags += "," + Position(0);
    }
    return flags;
  }

  void ExpectSameAsGnu(const std::string& arguments, const std::string& settings = "") {
    SCOPED_TRACE("sort " + arguments + settings);
    const Outcome theirs = Try("sort " + arguments);
    const Outcome ours = Try("spillway sort " + arguments + settings);
    EXPECT_EQ(ours.exit_code, theirs.exit_code) << ours.err;
    EXPECT_TRUE(Same(Split(ours.out), Split(theirs.out)));
    EXPECT_EQ(ours.out.size(), theirs.out.size());
    EXPECT_EQ(ours.err.empty(), theirs.err.empty());
    EXPECT_EQ(PlaceOfDisorder(ours.err), PlaceOfDisorder(theirs.err));
  }

  // Calls `check(flags, settings)` with new files a and b for each of many sets of flags.
  void ForRandomFlags(int rounds, const auto& check) {
    if (LongTests()) rounds *= 10;
    for (int round = 0; round < rounds && !HasFailure(); ++round) {
      const char terminator = round % 5 == 4 ? '\0' : '\n';
      files_.Write("a", Lines(600, terminator));
      files_.Write("b", Lines(300, terminator));
      check(Flags() + (terminator == '\0' ? " -z" : ""), round % 2 == 0 ? "" : kCramped);
    }
  }

  Random random_;

 private:
  static std::string PlaceOfDisorder(const std::string& message) {
    const std::size_t end = message.find(": disorder: ");
    const std::size_t begin = message.find("sort: ");
    return end == std::string::npos ? "" : message.substr(begin, end - begin);
  }
};

TEST_F(SortFlags, RandomKeysSortAsInGnuSort) {
  ForRandomFlags(200, [&](const std::string& flags, const std::string& settings) {
    ExpectSameAsGnu("a b" + flags, settings);
  });
}

TEST_F(SortFlags, SortedInputsMergeAsInGnuSort) {
  ForRandomFlags(40, [&](const std::string& flags, const std::string& settings) {
    Try("sort a -o a" + flags + "; sort b -o b" + flags);
    ExpectSameAsGnu("-m b a b" + flags, settings);
  });
}

TEST_F(SortFlags, MergingSortsInputsThatAreNotSorted) {
  EXPECT_EQ(Output("spillway sort -mn <(seq 5 -2 1) <(seq 2 2 4)"), "1\n2\n3\n4\n5\n");
}

TEST_F(SortFlags, ChecksFindTheSameLineAsGnuSort) {
  ForRandomFlags(40, [&](const std::string& flags, const std::string& settings) {
    Try("sort a -o a" + flags + "; cat a b >both");
    for (const char* check : {"-c a", "-cu a", "-c both", "-C both"}) {
      ExpectSameAsGnu(check + flags, settings);
    }
  });
}

TEST_F(SortFlags, ChecksSeeDisorderAtEverySeam) {
  for (int line = 2; line <= 24; ++line) {
    Output("seq 100 123 | sed '" + std::to_string(line) + "s/.*/099/' >numbers");
    ExpectSameAsGnu("-c numbers", " -j 3 --split-size 20");
  }
}

TEST_F(SortFlags, ChecksFollowTheFilesOfADirectory) {
  Output("mkdir parts; seq 1 5 >parts/a; seq 5 9 >parts/b; spillway sort -c parts");
  ExpectFailure("spillway sort -cu parts", 1, "parts/b:1: disorder: 5");
}

TEST_F(SortFlags, ChecksStopAtTheFirstDisorder) {
  ExpectFailure("spillway sort -cu < <(yes)", 1, ":2: disorder: y");
  EXPECT_EQ(Output("spillway sort -c"), "");
}

TEST_F(SortFlags, NumbersOfAnyLengthAreExact) {
  std::string text;
  for (const std::size_t digits : {17, 20, 40, 124, 125, 126, 127, 255, 256, 257, 70'000}) {
    for (const char* sign : {"", "-", "0.", "-.0", "000"}) {
      for (const char* end : {"2", "1", "1.0", "1.01"}) {
        text += sign + std::string(digits, '9') + end + '\n';
      }
    }
  }
  files_.Write("numbers", text + "0\n-0\n-.0\n\nx\n-\n.\n");
  for (const char* flags : {"-n", "-nr", "-nu", "-ns"}) ExpectSameAsGnu(flags + " numbers"s);
}

TEST_F(SortFlags, BareIntegersSortAmongTheirOtherSpellings) {
  std::string text;
  for (int line = 0; line < 3000; ++line) {
    text += Pick({"", "", "", "-", "-", " ", "\t-", "0", "-0"});
    text += Pick({"", "0", "1", "12", "255", "256", "65536", "99999999", "100000000",
                  "9999999999999999", "10000000000000000", "9999999999999999999",
                  "10000000000000000000", "18446744073709551616"});
    text += Pick({"", "", "", "", ".", ".0", ".5", " ", " x", "x"}) + '\n';
  }
  files_.Write("numbers", text);
  for (const char* flags :
       {"-n", "-nr", "-nb", "-k1n", "-k1,1nr", "-r -k1,1n", "-k1,1.2n", "-t2 -k1,1n"}) {
    ExpectSameAsGnu(flags + " numbers"s);
  }
}

TEST_F(SortFlags, TakesFlagsAsGnuSortSpellsThem) {
  files_.Write("a", Lines(200, '\n'));
  for (const char* flags : {"-nrk2", "-t- -k2", "-t - -k 2", "-t '[' -k2", "-t, -k2", "-t= -k2",
                            "-t: -t: -k2", "--field-separator=: --key=2,2n --stable", "-k3,1",
                            "-k 99999999999999999999999", "-k1.9999999999,2"}) {
    ExpectSameAsGnu(flags + " a"s);
  }
}

TEST_F(SortFlags, KeyRangesFollowOneAnother) {
  files_.Write("a", Lines(3000, '\n'));
  for (const char* flags : {"-k2,2nr", "-s -k2,2", "-u -k1.2"}) {
    ExpectSameAsGnu(flags + " a"s, " --reducers 4 --partitioner range");
  }
}

TEST_F(SortFlags, NamesWhatItCannotUse) {
  ExpectFailure("spillway sort -k0", 2, "fields are counted from 1");
  ExpectFailure("spillway sort -k1.0", 2, "characters are counted from 1");
  ExpectFailure("spillway sort -k1,", 2, "a number is missing");
  ExpectFailure("spillway sort -k1,2x", 2, "\"x\" is not part of a key");
  ExpectFailure("spillway sort -k1V", 2, "the modifier V is not supported");
  ExpectFailure("spillway sort -nd", 2, "-n cannot be combined");
  ExpectFailure("spillway sort -t ''", 2, "one byte");
  ExpectFailure("spillway sort -t ab", 2, "one byte");
  ExpectFailure("spillway sort -t a -t b", 2, "only one");
  ExpectFailure("spillway sort -cC", 2, "cannot be combined");
  ExpectFailure("spillway sort -c a b", 2, "one input");
}

}  // namespace
}  // namespace spillway::test
