// What all record commands share: the stages, the output formats and the account of failures.
#include <string>

#include <nlohmann/json.hpp>

#include "random.h"
#include "record_test.h"
#include "terminal.h"

namespace spillway::test {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

using Stages = RecordTest;
using RecordOutput = RecordTest;

TEST_F(Stages, LetHasEachFunction) {
  const std::string cases[][3] = {{"regex(v,^/(\\w+),?)", "/api/x", "api"},
                                  {"regex(v,\\d{2,})", "a1b234", "234"},
                                  {"regex(v,z)", "abc", ""},
                                  {"substr(v,2,3)", "abcdef", "bcd"},
                                  {"substr(v,-2)", "abcdef", "ef"},
                                  {"substr(v,9)", "abc", ""},
                                  {"lower(v)", "AZ[\xC3\x89", "az[\xC3\x89"},
                                  {"upper(v)", "az{", "AZ{"},
                                  {"urldecode(v)", "a+%zz%2%41", "a+%zz%2A"},
                                  {"formdecode(v)", "a+%2B", "a +"},
                                  {"network(v,20)", "10.1.255.3, 1.1.1.1", "10.1.240.0/20"},
                                  {"network(v,24,32)", "2001:db8:1::1", "2001:db8::/32"},
                                  {"network(v,24)", "::ffff:10.1.2.3", "10.1.2.0/24"}};
  for (const auto& [function, value, result] : cases) {
    EXPECT_EQ(Rows("k\tv\n1\t" + value + "\n2\t\n",
                   "filter --format tsv --select k,x --let 'x=" + function + "'"),
              "1|" + result + "\n2|\n");
  }
  ExpectFailure("spillway agg --format tsv --let 'x=trim(v)' in", 2, "no function \"trim\"");
  ExpectFailure("spillway agg --format tsv --let 'x=regex(v,[)' in", 2, "is wrong at byte");
}

TEST_F(Stages, TheyRunInOneOrderWhateverThatOfTheFlags) {
  files_.Write("lands.csv", "code,land,k\nde,Germany,x\nfr,France,y\nde,Germany,x\n");
  const std::string input = "k,n\nDE-1,1\nFR-1,2\nde-2,4\nUS-1,8\n,16\n";
  ExpectRows(input,
             "agg --format csv --where land!=France --lookup lands.csv:k=code --let 'k=lower(k)' "
             "--let 'k=substr(k,1,2)' --by land,lookup.k --sum n",
             "||24\nGermany|x|5\n");
  files_.Write("lands.csv", "code,land\nde,Germany\nde,Denmark\n");
  ExpectFailure("spillway agg --format csv --lookup lands.csv:k=code --by land in", 1,
                "different rows for the key \"de\"");
}

TEST_F(Stages, ALookupHasItsOwnHeaderLine) {
  files_.Write("sizes.csv", "k,17,9.5\na,12,5.5\nb,43,8.5\n");
  const std::string command = "agg --format csv --lookup sizes.csv:k --sum 17";
  ExpectRows("k,v\nb,x\n", command + " --lookup-header-line 1", "43\n");
  ExpectFailure("spillway " + command + " in", 2, "--lookup-header-line");
}

TEST_F(Stages, WhereComparesTextsAndNumbersAndTreatsNullApart) {
  const std::string cases[][2] = {{"v=9", "a"},    {"v!=9", "bcd"}, {"v>9", "c"},
                                  {"v>=9", "abc"}, {"v<10", "ab"},  {"v <= 9", "ab"},
                                  {"v~^9", "ab"},  {"v!~^9", "cd"}, {"v=", "d"},
                                  {"v!=", "abc"},  {"k>b", "cd"},   {"_line~,1", "c"}};
  files_.Write("in.csv", "k,v\na,9\nb,9.0\nc,10\nd,\n");
  for (const auto& [condition, keys] : cases) {
    EXPECT_EQ(Output("spillway filter in.csv --select k --where '" + condition + "' | tr -d '\\n'"),
              'k' + keys)
        << condition;
  }
  for (const std::string condition : {"v", "=1", "v>", "v=>5", "v<>5"}) {
    ExpectFailure("spillway filter in.csv --where '" + condition + "'", 2, "--where takes");
  }
}

TEST_F(Stages, AValueIsJudgedOnlyWhereItIsUsed) {
  EXPECT_EQ(Rows("k,n\na,1\nb,many\n", "agg --format csv --sum n --where 'n>0' --where k=a"),
            "1\n");
  EXPECT_EQ(Rows(Hit("a", "never"), "agg --format combined --by status"), "200|1\n");
}

TEST_F(Stages, TimesWithoutAnOffsetAreInTheZone) {
  const std::string input =
      "n,at\n1,31/08/2026 23:59\n2,01/09/2026 00:00\n3,02/09/2026 00:00\n4,\n";
  ExpectRows(input,
             "filter --format csv --time 'at:%d/%m/%Y %H:%M' --tz Asia/Shanghai --since 2026-09-01 "
             "--until 2026-09-01T16:00Z --select n,at",
             "2|2026-09-01T00:00:00+08:00\n");
  EXPECT_THAT(Try("spillway sessions --format csv --time at in").err,
              HasSubstr("day or the month first"));
  ExpectFailure("spillway agg --format csv --tz Mars in", 2, "no time zone \"Mars\"");
  ExpectFailure("spillway agg --format csv --time at --since soon in", 2, "\"soon\"");
  ExpectFailure("spillway sessions --format csv in", 2, "--time FIELD");
}

TEST_F(RecordOutput, TsvAndJsonLinesGiveAnyBytesBack) {
  Random random;
  std::string csv = "a,b,id\n";
  for (int row = 0; row < 2000; ++row) {
    for (int column = 0; column < 2; ++column) {
      std::string cell = random.Below(20) == 0 ? "\xEF\xBB\xBF" : "";
      cell += random.Below(2) == 0 ? random.Bytes(1 + random.Below(6))
                                   : random.Text(3, "\t\n\r\\\" x\0"s);
      csv += '"';
      for (const char byte : cell) csv.append(byte == '"' ? 2 : 1, byte);
      csv += "\",";
    }
    csv += std::to_string(row) + '\n';
  }
  files_.Write("in.csv", csv);
  Output(
      "spillway filter in.csv -O jsonl >first; spillway filter first -O tsv |\n"
      "spillway filter --format tsv -O jsonl | cmp - first");
  const auto lines = Split(files_.Read("first"));
  EXPECT_EQ(lines.size(), 2000);
  EXPECT_TRUE(std::ranges::none_of(lines, [](auto& line) { return line.contains('\r'); }));
}

TEST_F(RecordOutput, ColumnsNamedAfterBuiltInFieldsCanBeReadBack) {
  Output("echo a=1 >in; spillway filter --format logfmt in --select _file,_line >out.tsv");
  EXPECT_EQ(Output("spillway filter out.tsv -O csv"), "_file,_line\nin,a=1\n");
  EXPECT_EQ(Output("spillway filter out.tsv"), "_file\t_line\nin\ta=1\n");
}

TEST_F(RecordOutput, ANullInTheOnlyColumnOfACsvIsARow) {
  EXPECT_EQ(Output("printf 'a=1\\nb=2\\n' | spillway filter --format logfmt --select a -O csv |\n"
                   "spillway agg --format csv --by a"),
            "a\tcount\n\t1\n1\t1\n");
}

TEST_F(RecordOutput, APipeIsSearchedForItsFieldsOnlyIfItIsShort) {
  EXPECT_EQ(Output("{ seq -f a=%.0f 50000; echo b=x; } | spillway filter --format logfmt -O csv |\n"
                   "sed -n '1,2p;$p'"),
            "a,b\n1,\n,x\n");
  ExpectFailure("spillway filter --format logfmt -O csv <(seq -f a=%0999.0f 9000)", 2, "--select");
}

TEST_F(RecordOutput, TwoBucketsOfOneFieldHaveDifferentNames) {
  EXPECT_EQ(Rows(Hit("a"), "agg --by time/1y,time/1d -O jsonl"),
            R"({"time/1y":"2026-01-01T00:00:00Z","time/1d":"2026-09-01T00:00:00Z","count":1})"
            "\n");
}

TEST_F(RecordOutput, JsonHasNumbersAndNulls) {
  EXPECT_EQ(Rows("k,n\n007,1.50\n,-\n", "agg --format csv --by k --sum n -O jsonl"),
            "{\"k\":null,\"sum_n\":null}\n{\"k\":\"007\",\"sum_n\":1.5}\n");
}

TEST_F(RecordOutput, CsvKeepsFormulasAsText) {
  const std::string input = "k\tv\n=1+1\t-5\n@a\t+1.5\n-x\ta,\"b\n =a\tx;=y\n";
  EXPECT_EQ(Rows(input, "filter --format tsv -O csv"),
            "'=1+1,-5\n'@a,+1.5\n'-x,\"a,\"\"b\"\n' =a,\"x;=y\"\n");
  EXPECT_EQ(Rows(input, "filter --format tsv -O csv --raw-csv --where v=-5"), "=1+1,-5\n");
}

TEST_F(RecordOutput, ATerminalGetsAlignedColumnsAndNoControlBytes) {
  files_.Write("in.csv", "k,n\n\x1B[2J,1\n\xE6\x97\xA5,1000000\n");
  const auto shown = [&](const std::string& command) {
    Terminal terminal;
    Output("spillway " + command + " in.csv >" + terminal.path());
    std::string screen = terminal.Screen();
    std::erase(screen, '\r');
    return screen;
  };
  EXPECT_EQ(shown("agg --by k --sum n"),
            "k          sum_n\n\\x1b[2J        1\n\xE6\x97\xA5       1000000\n");
  EXPECT_EQ(shown("filter --where n=1"), "k,n\n\\x1b[2J,1\n");
  EXPECT_EQ(shown("sort --by k --where n=1 -O tsv"), "k\tn\n\\x1b[2J\t1\n");
}

class Rejects : public RecordTest {
 protected:
  Rejects() {
    files_.Write("in.csv", "k,n,time\na,1,2026-09-01\nb\nc,2,2026-09-02\nd,3,2026-09-03\n");
  }
};

TEST_F(Rejects, EachIsNamedByFileAndLineAndEveryRecordIsCounted) {
  std::string rejects;
  std::vector<std::string> shown;
  for (const std::string name : {"1.csv", "2.csv"}) {
    std::string text = "Sales in May\n\nk,n\n";
    for (int row = 0; row < 400; ++row) {
      const std::string bad = "\"b\n\",x" + std::to_string(row);
      if (row % 100 == 99) {
        const std::string place = name + ':' + std::to_string(std::ranges::count(text, '\n') + 1) +
                                  ": n: \"x" + std::to_string(row) + "\" is not a number";
        rejects += place + '\t' + bad + '\n';
        shown.push_back("spillway agg: " + place);
      }
      text += row % 100 == 99 ? bad + "\r\n"
              : row % 4 == 0  ? "\n"
              : row % 4 == 1  ? "skip,x\n"
                              : "\"a\na\",1\n";
    }
    files_.Write(name, text);
  }
  shown.resize(5);
  shown.emplace_back("spillway agg: 8 rejected of 800 read (392 used, 200 filtered, 200 blank)");
  for (const std::string split : {"1M", "11", "300"}) {
    const Outcome outcome =
        Try("spillway agg --where k!=skip --sum n --rejects bad --stats stats 1.csv 2.csv "
            "--split-size " +
            split);
    EXPECT_EQ(outcome.exit_code, 3);
    EXPECT_EQ(outcome.out, "sum_n\n392\n");
    EXPECT_EQ(Split(outcome.err), shown);
    EXPECT_EQ(files_.Read("bad"), rejects);
    EXPECT_EQ(nlohmann::json::parse(files_.Read("stats"))["counters"]["Records.READ"], 800);
  }
}

TEST_F(Rejects, LinesAreCountedThroughJoinedRecordsAndArchives) {
  files_.Write("log", "#1\n more\n\n#2\n more\n#x\n more\n#4\n");
  for (const std::string input : {"log", "log --split-size 5", "<(gzip <log) --split-size 5"}) {
    EXPECT_THAT(
        Try("spillway agg --format 'regex:#(?<n>.)' --record-start '^#' --sum n " + input).err,
        HasSubstr(":6: n: \"x\" is not a number"));
  }
}

TEST_F(Rejects, EveryCommandWritesItsResultButNeverCallsItComplete) {
  const std::string input = files_.Read("in.csv");
  files_.Write("good.csv", "k,m\na,1\n");
  for (const std::string command :
       {"agg in.csv", "agg --by k --distinct n --top 1 in.csv", "filter in.csv",
        "sort --by k in.csv", "sessions in.csv", "join --on k in.csv good.csv",
        "join --on k good.csv in.csv", "join --format csv --on k in.csv <(cat good.csv)",
        "agg --lookup in.csv:k --by n good.csv"}) {
    SCOPED_TRACE(command);
    const Outcome outcome = Try("rm -rf parts; spillway " + command + " --output-dir parts");
    EXPECT_EQ(outcome.exit_code, 3);
    EXPECT_THAT(Split(outcome.err), ElementsAre(HasSubstr("in.csv:3: 1 field instead of 3"),
                                                HasSubstr(" 1 rejected of ")));
    EXPECT_THAT(files_.List("parts"), ElementsAre(::testing::StartsWith("part-")));
    EXPECT_EQ(Try("spillway " + command + " -o in.csv").exit_code, 1);
    EXPECT_EQ(files_.Read("in.csv"), input);
  }
}

TEST_F(Rejects, ALimitMakesThemAcceptable) {
  const std::pair<std::string, int> cases[] = {{"0", 3},     {"1", 0},  {"25%", 0},
                                               {"24.9%", 3}, {"-1", 2}, {"101%", 2}};
  for (const auto& [limit, exit_code] : cases) {
    EXPECT_EQ(Try("spillway agg in.csv --max-rejects=" + limit).exit_code, exit_code) << limit;
  }
  EXPECT_EQ(Try("spillway filter in.csv --max-rejects 1 --output-dir parts").exit_code, 0);
  EXPECT_EQ(Parts("parts").size(), 1);
}

TEST_F(Rejects, TheirFileReplacesNeitherAnInputNorTheOutput) {
  const std::string input = files_.Read("in.csv");
  EXPECT_EQ(Try("spillway agg in.csv --rejects in.csv").exit_code, 2);
  EXPECT_EQ(Try("spillway agg in.csv --rejects out -o out").exit_code, 2);
  EXPECT_EQ(files_.Read("in.csv"), input);
}

using RecordFailures = RecordTest;

TEST_F(RecordFailures, AQuoteThatNeverClosesIsNamedByItsLine) {
  std::string rows;
  for (int row = 0; row < 500; ++row) rows += "a,1\n";
  for (const std::string& tail : {rows, rows + "\"b\",2\n" + rows}) {
    files_.Write("in.csv", "k,n\n\"x\ny\",1\n" + rows + "c,\"open\n" + tail);
    for (const std::string input :
         {"in.csv", "in.csv --split-size 50", "<(cat in.csv) --split-size 50"}) {
      ExpectFailure("spillway agg --format csv -o out --rejects bad --max-rejects 100% " + input, 1,
                    ":504: a quote opens here");
    }
  }
  files_.Write("in.csv", "k,\"n\n" + rows);
  ExpectFailure("spillway agg --sum n in.csv", 1, "in.csv:1: a quote opens here");
}

TEST_F(RecordFailures, ATotalThatOverflowsIsAnError) {
  ExpectFailure("printf '1e30\\n1e-30\\n' | spillway agg --format fields --sum 1 -o out", 1,
                "overflows");
}

TEST_F(RecordFailures, AMistypedFieldIsAUsageErrorInEveryFlag) {
  files_.Write("in.csv", "k,time\n1,2026-09-01\n");
  files_.Write("in.jsonl", "{\"k\":1,\"time\":\"2026-09-01\"}\n");
  for (const std::string input : {"in.csv", "in.jsonl"}) {
    for (const std::string& command :
         std::vector<std::string>{"agg --by typo",
                                  "agg --by typo/1h",
                                  "agg --sum typo",
                                  "agg --min typo",
                                  "agg --percentile typo:50",
                                  "agg --distinct typo",
                                  "agg --last typo",
                                  "agg --top 1 --per typo",
                                  "agg --where typo!=1",
                                  "agg --let 'x=lower(typo)' --by x",
                                  "agg --time typo --since 2026-01-01",
                                  "filter --select typo",
                                  "sort --by typo:num",
                                  "sessions --by typo",
                                  "join --on typo=k " + input,
                                  "join --on k=typo " + input,
                                  "join --on k --select right.typo " + input,
                                  "join --on k --where typo=1 " + input,
                                  "agg --lookup " + input + ":typo=k --by lookup.time",
                                  "agg --lookup " + input + ":k=typo --by lookup.time"}) {
      ExpectFailure("spillway " + command + " -o out " + input, 2,
                    "no field \"typo\"; it has k, time");
    }
  }
  ExpectFailure("spillway agg --by k --order typo in.csv", 2, "not one of the columns: k, count");
  EXPECT_THAT(Output("spillway agg --by k --separator , in.csv 2>&1"),
              ::testing::HasSubstr("ignored --separator"));
}

TEST_F(RecordFailures, AMistypedFieldIsAUsageErrorInEveryFormat) {
  const std::string cases[][3] = {{"combined", Hit("a"), "ip, ident"},
                                  {"'nginx:$status $host'", "200 h\n", "status, host"},
                                  {"jsonl", "{\"a\":{\"b\":1}}\n", "a.b"},
                                  {"logfmt", "a=1\n", "a"},
                                  {"syslog", "Sep  1 10:00:00 h p: m\n", "time, host"},
                                  {"fields", "a b\n", "1, 2"},
                                  {"'regex:(?<a>.)'", "x\n", "a"}};
  for (const auto& [format, line, names] : cases) {
    // Too long for the sample to show that no record has it.
    std::string text;
    while (text.size() < 300'000) text += line;
    files_.Write("in", text);
    ExpectFailure("spillway filter in -o out --where 3=x --format " + format, 2,
                  "no field \"3\"; it has " + names);
  }
  ExpectFailure("spillway agg --format 'regex:(?<a>never)' in", 2, "matches no line");
}

}  // namespace
}  // namespace spillway::test
