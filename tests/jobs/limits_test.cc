// Input that is endless, explosive or crafted. Each command has caps on its memory and its CPU time
// that are far above what it needs, and far below what it would take without its guard.
#include <cstdint>
#include <string>
#include <string_view>

#include "compressors.h"
#include "program_test.h"
#include "sanitizers.h"

namespace spillway::test {
namespace {

using ::testing::HasSubstr;

std::string Repeated(std::string_view piece, std::size_t count) {
  std::string text;
  while (count-- != 0) text += piece;
  return text;
}

class Limits : public ProgramTest {
 protected:
  // `feed` may be killed by SIGPIPE. Without one, the command reads the file "in".
  static std::string Capped(const std::string& command, const std::string& feed = "") {
    const std::string caps = kIsSanitized ? "ulimit -c 0 -t 100" : "ulimit -c 0 -t 20 -v 1500000";
    return caps + "; spillway " + command + " -j 2 --memory 48M " +
           (feed.empty() ? "in" : "< <(" + feed + " 2>/dev/null)");
  }

  void ExpectRejected(const std::string& command, const std::string& reason) const {
    const Outcome outcome = Try(Capped(command));
    EXPECT_EQ(outcome.exit_code, 3) << command;
    EXPECT_THAT(outcome.err, HasSubstr(reason));
    EXPECT_THAT(outcome.err, HasSubstr(" 1 rejected"));
  }

  const std::string too_large_ = "larger than the record size limit";
};

TEST_F(Limits, AnEndlessLineIsRefused) {
  files_.Write("in", std::string(20 << 20, 'a'));
  for (const std::string command :
       {"wordcount", "sort", "sort -n", "agg --format jsonl", "agg --format csv"}) {
    ExpectFailure(Capped(command), 1, too_large_);
    ExpectFailure(Capped(command, "tr '\\0' a </dev/zero"), 1, too_large_);
  }
  ExpectFailure(Capped("agg --format csv", "tr '\\0' , </dev/zero"), 1, "more than 1000000 fields");
  ExpectFailure(Capped("agg --format fields --record-start ^x", "yes a long line"), 1, too_large_);
}

TEST_F(Limits, ADeviceOfNulsIsRefused) {
  Output("ln -s /dev/zero in");
  ExpectFailure(Capped("wordcount"), 1, too_large_);
  ExpectFailure(Capped("agg"), 1, "in gives nothing but NULs");
  // In a pipe they may be what log rotation left.
  EXPECT_EQ(Output(Capped("agg", "head -c 30M /dev/zero; echo {}")), "count\n1\n");
}

TEST_F(Limits, AQuoteThatNeverClosesIsRefused) {
  ExpectFailure(Capped("agg --format csv", R"(printf 'a,b\n1,2\n3,"4\n'; yes 5,6)"), 1,
                "standard input:3: a quote opens here and does not close");
}

TEST_F(Limits, ADecompressionBombIsRefused) {
  for (const std::string& compressor : kCompressors) {
    // One line, longer than the cap on memory.
    files_.Write("in", Repeated(Through(compressor, std::string(4 << 20, 'a')), 400));
    ExpectFailure(Capped("wordcount"), 1, too_large_);
    ExpectFailure(Capped("agg --format logfmt"), 1, too_large_);
  }
}

TEST_F(Limits, ARowMayHaveAMillionFields) {
  const std::string widest = "x" + std::string(999'998, ',') + ",y\n";
  files_.Write("in", widest + ',' + widest + "x,z\n");
  const std::string command = "agg --format fields --delimiter , --by=1,-1 --no-header";
  ExpectRejected(command, "in:2: more than 1000000 fields");
  EXPECT_EQ(Try(Capped(command)).out, "x\ty\t1\nx\tz\t1\n");
  ExpectRejected(command + " --record-start .", "in:2: more than 1000000 fields");
  files_.Write("in", "x," + widest);
  ExpectFailure(Capped("agg --format csv"), 1, "the header of in has more than 1000000 fields");
}

TEST_F(Limits, PositionsReachBothEndsOfAnyNumberOfWords) {
  std::string line;
  for (int word = 1; word <= 300'000; ++word) line += std::to_string(word) + ' ';
  files_.Write("in", line);
  EXPECT_EQ(Output(Capped("filter --format fields --no-header --select=32767,-32768,-1")),
            "32767\t267233\t300000\n");
}

TEST_F(Limits, JsonHasLimitsOnNestingAndOnPaths) {
  const auto nested = [](std::size_t depth) {
    return Repeated("{\"a\":", depth) + '1' + std::string(depth, '}') + '\n';
  };
  files_.Write("in", nested(200) + nested(100'000));
  ExpectRejected("agg --format jsonl", "in:2: JSON is nested more than 200 deep");
  files_.Write("in", "{\"" + std::string(100'000, 'k') + "\":{" + Repeated("\"a\":1,", 100'000) +
                         "\"a\":1}}");
  ExpectFailure(Capped("agg --format jsonl"), 1, "the dotted paths of a JSON record take more");
}

TEST_F(Limits, ARunawayPatternCostsOnlyItsRecord) {
  const std::string filter = "agg --format fields --where '_line~";
  const std::string reason = "in:2: _line: the pattern backtracks too much";
  // At one place, a little at each of many, and without backtracking at each of many.
  files_.Write("in", "a\n" + std::string(60, 'a') + "!\n");
  ExpectRejected(filter + "^(a+)+$'", reason);
  files_.Write("in", "a\n" + Repeated(std::string(17, 'a') + '!', 50'000) + '\n');
  ExpectRejected(filter + "(a+)+$'", reason);
  files_.Write("in", "a\n" + std::string(2'000'000, 'a') + "!\n");
  ExpectRejected(filter + "(?=[^!]*+!!)a'", reason);
}

TEST_F(Limits, APatternThatIsSlowOnEveryLineIsRefused) {
  for (const std::size_t letters : {18, 60}) {
    ExpectFailure(
        Capped("agg --format 'regex:^(?<a>a+)+$'", "yes " + std::string(letters, 'a') + "b"), 1,
        "backtracks too much on this input");
  }
  files_.Write("in", "a\n" + std::string(60, 'a') + "!\n");
  ExpectFailure(Capped("agg --format fields --record-start '^(a+)+$'"), 1,
                "--record-start backtracks too much on the line \"aaa");
}

TEST_F(Limits, PatternsThatDoMuchHonestWorkStillMatch) {
  files_.Write("in",
               Repeated("some words ", 200'000) + "id=42\n" + std::string(14, 'a') + "! id=7\n");
  EXPECT_EQ(Output(Capped(R"(agg --format 'regex:^(?:(a+)+$|(?:[^=]|==)*+=(?<n>\d+))' --sum n)")),
            "sum_n\n49\n");
}

TEST_F(Limits, LongFieldsOfAnAccessLogTakeLinearTime) {
  files_.Write("in", Repeated("a ", 2'000'000) + "HTTP/1.1 200\n");
  EXPECT_EQ(Output(Capped("agg --format 'nginx:$request $status' --sum status")),
            "sum_status\n200\n");
  files_.Write("in", std::string(4'000'000, ':') + "80\n");
  EXPECT_EQ(Output(Capped("agg --format 'nginx:$remote_addr:$port' --sum port")), "sum_port\n80\n");
}

TEST_F(Limits, ArgumentsCannotExplode) {
  files_.Write("in", "2026-09-01\n");
  ExpectFailure(Capped("agg --format fields --by 1" + Repeated("/1s", 30'000)), 2,
                "more than 100 buckets");
  std::string xml =
      "<configuration><property name='big' value='" + std::string(1 << 20, 'x') + "'/>";
  for (int number = 0; number < 5000; ++number) {
    xml += "<property name='" + std::to_string(number) + "' value='${big}'/>";
  }
  files_.Write("conf.xml", xml + "</configuration>");
  ExpectFailure(Capped("wordcount --conf conf.xml"), 2, "come to more than 16.0 MiB");
}

// Under most seeds below 2^32, XXH3 multiplies the low halves of these two words by zero, and so
// only adds them up.
TEST_F(Limits, KeysCraftedToCollideDoNotSlowAJoin) {
  constexpr std::uint32_t kKeys = 150'000;
  std::string table;
  for (std::uint32_t number = 0; number < kKeys; ++number) {
    std::string key(248, 'k');
    key.replace(4, 4, "\x23\xA4\x4B\xBE").replace(132, 4, "\x84\x90\x97\xDB");
    for (std::uint32_t at = 0; at < 3; ++at) {
      const std::uint32_t digit = number >> 6 * at & 63;
      key[at] = static_cast<char>('@' + digit);
      key[128 + at] = static_cast<char>('@' + 63 - digit);
    }
    table += key + '\n';
  }
  files_.Write("in", table);
  EXPECT_EQ(
      Output("ulimit -c 0 -t 60; spillway join --format fields --on 1 --anti --no-header in in"),
      "");
}

}  // namespace
}  // namespace spillway::test
