// What real logs and tables contain, and every format that reads them.
#include <string>

#include "record_test.h"

namespace spillway::test {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;

using RealLogs = RecordTest;
using Formats = RecordTest;

std::string Request(const std::string& rest) {
  return Hit("a", "01/Sep/2026:10:00:00 +0000", rest);
}

TEST_F(RealLogs, EscapesArePartOfTheirField) {
  ExpectRows(Request(R"("GET /a\" b HTTP/1.1" 200 1 "\x22" "x\\")") +
                 Request(R"("GET /\\" 404 2 "r\" \"" "\"")"),
             "filter --format combined --select url,status,bytes,referer,agent",
             R"(/a\" b|200|1|\x22|x\\)"
             "\n"
             R"(/\\|404|2|r\" \"|\")"
             "\n");
}

TEST_F(RealLogs, ARecordCountsWhateverItsRequest) {
  ExpectRows(Request(R"("-" 408 - "-" "-")") + Request(R"("" 400 0 "-" "-")") +
                 Request(R"("\x16\x03 \x01" 400 7 "-" "-")") +
                 Request(R"("GET /a b?c d HTTP/1.1" 200 1 "-" "-")") +
                 Request(R"("GET /old" 200 1 "-" "-")"),
             "filter --select status,bytes,method,path,query,protocol",
             "408|||||\n400|0||||\n400|7||||\n200|1|GET|/a b|c d|HTTP/1.1\n200|1|GET|/old||\n");
}

TEST_F(RealLogs, ShortLinesExtraFieldsAndSpacedUsersCount) {
  ExpectRows(Request(R"("-" 200 1 "-" "Mozilla/5.0 (cut)") +
                 Request(R"("-" 200 1 "-" "curl" "10.0.0.1" 0.003)") +
                 "::1 - ann lee [01/Sep/2026:10:00:00 +0000] \"-\" 200 1 \"-\" \"x\"\n",
             "filter --format combined --select ip,user,agent",
             "a||Mozilla/5.0 (cut\na||curl\n::1|ann lee|x\n");
}

TEST_F(RealLogs, AListOfAddressesIsOneField) {
  ExpectRows("2001:db8::1 10.0.0.1, 10.0.0.2 a:80, b:80 : c:80 200\n::1 - - 502\n",
             "filter --format 'nginx:$remote_addr $http_x_forwarded_for $upstream_addr $status' "
             "-O tsv",
             "2001:db8::1|10.0.0.1, 10.0.0.2|a:80, b:80 : c:80|200\n::1|||502\n");
}

TEST_F(RealLogs, LineEndsMarksAndBlankLinesChangeNothing) {
  const auto untidy = [](const std::string& first, const std::string& second) {
    return "\xEF\xBB\xBF" + first + "\r\n\r\n \t\n\n" + second;
  };
  const std::string hit = Hit("a").substr(0, Hit("a").size() - 1);
  const std::string cases[][3] = {{"--by agent", untidy(hit, hit), "curl"},
                                  {"--by k", untidy(R"({"k":"v"})", R"({"k":"v"})"), "v"},
                                  {"--format csv --by k", untidy("k,j\r\nv,1", "\"v\",\"2\""), "v"},
                                  {"--format tsv --by k", untidy("j\tk\r\n1\tv", "2\tv"), "v"},
                                  {"--format csv --by k", "j,k\r1,v\r2,v\r", "v"},
                                  {"--format logfmt --by k", untidy("k=v", "k=v"), "v"},
                                  {"--format fields --by 1", untidy("v", "v"), "v"},
                                  {"--format 'regex:^(?<k>.*)$' --by k", untidy("v", "v"), "v"}};
  for (const auto& [flags, input, key] : cases) {
    ExpectRows(input, "agg " + flags, key + "|2\n");
    EXPECT_EQ(Output("cp in copy; spillway agg --no-header in copy " + flags), key + "\t4\n");
  }
}

TEST_F(RealLogs, FieldsAreBytesAndUtf16IsRefusedByName) {
  ExpectRows(Request("\"-\" 200 1 \"-\" \"caf\xE9\xFF\""), "agg --by agent", "caf\xE9\xFF|1\n");
  ExpectRows("caf\xE9,b\n\xFF,1\n", "agg --format csv --by $'caf\\xe9'", "\xFF|1\n");
  files_.Write("marked.csv",
               "\xFF\xFE"
               "a\0,\0b\0\n\0"s);
  files_.Write("bare.csv", "a\0,\0b\0\n\0"s);
  ExpectFailure("spillway agg marked.csv", 1, "marked.csv is UTF-16");
  ExpectFailure("spillway agg --format csv in bare.csv", 1, "bare.csv is UTF-16");
}

TEST_F(RealLogs, RunsOfNulAreSkipped) {
  const std::string hole(1 << 20, '\0');
  ExpectRows(hole + Hit("a") + hole + Hit("b") + hole, "agg --by ip", "a|1\nb|1\n");
  ExpectRows(hole + "k,j\n1,2\n" + hole + "\"3\",4\n", "agg --format csv --sum k", "4\n");
  files_.Write("hit", Hit("a"));
  EXPECT_EQ(Output("cp hit big; truncate -s 40M big; cat hit >>big\n"
                   "spillway agg --memory 48M big; cat big | spillway agg --memory 48M"),
            "count\n2\ncount\n2\n");
}

TEST_F(RealLogs, ArchivesAreReadWholeOrNamed) {
  files_.Write("hit", Hit("a"));
  EXPECT_EQ(
      Output("mkdir logs; : >logs/0; { gzip <hit; gzip <hit; head -c 600 /dev/zero; } >logs/1\n"
             "{ zstd <hit; zstd <hit; } >logs/2; spillway agg logs; spillway agg <logs/1"),
      "count\n4\ncount\n2\n");
  Output("head -5000 < <(yes \"$(cat hit)\") >many; gzip <many >whole; head -c -9 whole >cut.gz");
  ExpectFailure("spillway agg logs cut.gz", 1, "cut.gz");
  Output("{ head -c -8 whole; printf 12345678; } >wrong.gz");
  ExpectFailure("spillway agg wrong.gz", 1, "wrong.gz");
}

TEST_F(RealLogs, SessionsFirstAndLastGoByInstantNotByName) {
  files_.Write("logs/log.1",
               Hit("c", "01/Sep/2026:12:20:00 +0200") + Hit("d", "01/Sep/2026:11:00:00 +0000"));
  files_.Write("logs/log.10", Hit("a", "01/Sep/2026:18:00:00 +0800"));
  files_.Write("logs/log.2", Hit("b", "01/Sep/2026:05:10:00 -0500"));
  Output("gzip logs/log.10 logs/log.2");
  EXPECT_EQ(Output("spillway agg --first ip --last ip --min time logs"),
            "first_ip\tlast_ip\tmin_time\na\td\t2026-09-01T10:00:00Z\n");
  EXPECT_EQ(Output("spillway sessions logs"),
            "start\tend\tduration\trecords\n"
            "2026-09-01T10:00:00Z\t2026-09-01T10:20:00Z\t1200\t3\n"
            "2026-09-01T11:00:00Z\t2026-09-01T11:00:00Z\t0\t1\n");
  EXPECT_EQ(Output("spillway sort --by time logs | cut -c1"), "a\nb\nc\nd\n");
}

TEST_F(RealLogs, BucketsFollowTheZoneThroughAChangeOfClocks) {
  const std::string log = Hit("a", "01/Nov/2026:01:30:00 -0500") +
                          Hit("a", "01/Nov/2026:01:30:00 -0400") +
                          Hit("a", "02/Nov/2026:04:59:59 +0000");
  ExpectRows(
      log, "agg --by time/1h --tz America/New_York",
      "2026-11-01T01:00:00-04:00|1\n2026-11-01T01:00:00-05:00|1\n2026-11-01T23:00:00-05:00|1\n");
  ExpectRows(log, "agg --by time/1d --tz America/New_York", "2026-11-01T00:00:00-04:00|3\n");
}

TEST_F(RealLogs, SyslogTakesItsYearFromEachFile) {
  files_.Write("new", "Dec 31 23:59:59 h p: a\nJan  1 00:00:01 h p: b\n");
  Output("gzip <new >old; touch -d 2026-01-02 new; touch -d 2020-01-02 old");
  for (const std::string split : {"9", "1M"}) {
    EXPECT_EQ(Output("spillway filter --select time new old --split-size " + split),
              "time\n2025-12-31T23:59:59Z\n2026-01-01T00:00:01Z\n"
              "2019-12-31T23:59:59Z\n2020-01-01T00:00:01Z\n");
  }
}

TEST_F(RealLogs, QuotedLineBreaksAreKept) {
  ExpectRows("id,note\r\n1,\"a\r\n2,b\n\"\"c\"\"\"\r\n3,5\" nail\r\n",
             "filter --format csv -O jsonl",
             R"({"id":"1","note":"a\r\n2,b\n\"c\""})"
             "\n"
             R"({"id":"3","note":"5\" nail"})"
             "\n");
}

TEST_F(RealLogs, EachTableIsReadByItsOwnHeader) {
  files_.Write("t/1.csv", "shop,total\na,1\n");
  files_.Write("t/2.csv", "total,note,shop\n2,,a\n");
  files_.Write("t/3.csv", "shop;total\na;4\n");
  files_.Write("t/4.csv", "Sales in May\n\nshop,total\na,8\n");
  files_.Write("t/5.csv", " Shop , TOTAL \na, 16\n");
  files_.Write("t/6.csv", "sep=|\r\nshop|total\r\na|32\r\n");
  files_.Write("t/7.csv", "shop\ttotal\na\t64\n\t\nshop\ttotal\n");
  files_.Write("t/8.csv", "shop,total\n");
  for (const std::string flags : {"", "--split-size 5", "--format tsv"}) {
    EXPECT_EQ(Output("spillway agg --by shop --sum total t " + flags), "shop\tsum_total\na\t127\n");
  }
  ExpectFailure("spillway filter t >/dev/null", 2, "other columns or separators");
  files_.Write("t/9.csv", "shop,amount\na,1\n");
  ExpectFailure("spillway agg --sum total t", 2,
                "9.csv has no field \"total\"; it has shop, amount");
}

TEST_F(RealLogs, AFirstFileOfBlankLinesDecidesNothing) {
  files_.Write("blank", "\xEF\xBB\xBF\r\n\n");
  files_.Write("log", Hit("a"));
  files_.Write("table", "k,v\na,1\n");
  EXPECT_EQ(Output("spillway agg --by ip blank log"), "ip\tcount\na\t1\n");
  EXPECT_EQ(Output("spillway filter --format csv blank table"), "k,v\na,1\n");
  EXPECT_EQ(Output("spillway filter --format csv -O tsv blank table"), "k\tv\na\t1\n");
}

TEST_F(RealLogs, ALateJsonKeyIsFoundAndABadLineCostsOnlyItself) {
  std::string lines;
  while (lines.size() < 300'000) lines += "{\"a\":1}\n";
  lines += R"({"l\u0061te":{"k":"\"\u00e9\""}})"
           "\n";
  ExpectRows(lines, "filter --where late.k~. --select late.k -O jsonl",
             "{\"late.k\":\"\\\"\xC3\xA9\\\"\"}\n");
  EXPECT_EQ(Output("spillway filter -O csv in | sed -n 1p"), "a,late.k\n");
  const Outcome outcome = Try(R"(printf '{"a":1}\n{"a":\n{"a":2}\n' | spillway agg --sum a)");
  EXPECT_EQ(outcome.out, "sum_a\n3\n");
  EXPECT_THAT(outcome.err, HasSubstr("standard input:2: not valid JSON"));
}

TEST_F(RealLogs, KeysStayDistinctAndTotalsExact) {
  ExpectRows(
      "{\"k\":12345678901234567890,\"n\":9007199254740993}\n"
      "{\"k\":12345678901234567891,\"n\":\"010\"}\n{\"k\":\"007\",\"n\":0.1}\n"
      "{\"k\":7,\"n\":2147483647}\n{\"k\":7,\"n\":1}\n{\"k\":\"007\",\"n\":0.2}\n",
      "agg --by k --sum n",
      "007|0.3\n12345678901234567890|9007199254740993\n12345678901234567891|10\n7|2147483648\n");
  EXPECT_EQ(Output("{ seq 1000000; echo 0.25; } | spillway agg --format fields --sum 1"),
            "sum_1\n500000500000.25\n");
}

TEST_F(RealLogs, ManyGroupsAndValuesSpillWithinTheBudget) {
  Output("seq 400000 >numbers");
  const std::string agg = "spillway agg --format fields --memory 48M --no-header numbers ";
  EXPECT_EQ(Output(agg + "--distinct 1 --percentile 1:50,99.9"), "400000\t200000\t399600\n");
  EXPECT_EQ(Output(agg + "--by 1 --max 1 --top 1"), "400000\t400000\n");
}

TEST_F(RealLogs, ThousandsOfFilesNeedFewDescriptors) {
  for (int file = 0; file < 2000; ++file)
    files_.Write("t/" + std::to_string(file) + ".csv", "k,n\na,1\n");
  EXPECT_EQ(Output("ulimit -n 256; spillway agg --sum n --distinct _file t"),
            "sum_n\tdistinct__file\n2000\t2000\n");
}

TEST_F(Formats, NginxFormatsCanBePastedWhole) {
  files_.Write("conf", R"(log_format main '$remote_addr - $remote_user [$time_local] "$request" '
                    '$status $body_bytes_sent rt=${request_time}s "$http_user_agent"';)");
  ExpectRows(Request(R"("GET /a?b HTTP/2.0" 200 5 rt=0.25s "x y")"),
             "filter --format \"nginx:$(cat conf)\" --select "
             "ip,time,path,bytes,request_time,http_user_agent",
             "a|2026-09-01T10:00:00Z|/a|5|0.25|x y\n");
  ExpectRows("1788256800.5\t/a?b\n", R"(filter --format 'nginx:$msec\t$request_uri' -O tsv)",
             "2026-09-01T10:00:00.5Z|/a?b|/a|b\n");
}

TEST_F(Formats, ApacheFormatsCanBePastedWhole) {
  files_.Write("conf", R"(LogFormat "%v:%p %h %t \"%r\" %>s %D \"%{X-Id}i\"" timed)");
  ExpectRows("site:443 ::1 [01/Sep/2026:10:00:00 +0200] \"GET / HTTP/1.1\" 200 15 \"q\"\n",
             "filter --format \"apache:$(cat conf)\" --select "
             "server_port,ip,time,request_time_us,http_x_id",
             "443|::1|2026-09-01T08:00:00Z|15|q\n");
  ExpectRows("01.09.2026 10:00:00 200\n", "filter --format 'apache:%{%d.%m.%Y %T}t %s' -O tsv",
             "2026-09-01T10:00:00Z|200\n");
  ExpectRows("04 May 2026 2026-05-05 200\n",
             "agg --format 'apache:%{%d %b %Y}t %{%F}t %s' --by time/1d,time_custom_2,status",
             "2026-05-04T00:00:00Z|2026-05-05|200|1\n");
  ExpectRows("1 2\n", "filter --format 'nginx:$Id $id' --select id,Id", "2|1\n");
  ExpectFailure("spillway agg --format 'apache:%h %Z' in", 2, "%Z");
  ExpectFailure("spillway agg --format \"nginx:$remote_addr $status\" in", 2, "single quotes");
}

TEST_F(Formats, SyslogHasThreeKindsOfLine) {
  ExpectRows(
      "Sep  1 2026 10:00:00 web sshd[12]: a: b\n2026-09-01T12:00:00.5+02:00 web last message\n"
      "<34>1 2026-09-01T10:00:00Z db su - ID47 [x a=\"\\]\"] failed\n",
      "filter --format syslog -O tsv",
      "2026-09-01T10:00:00Z|web|sshd|12|a: b|\n2026-09-01T10:00:00.5Z|web|||last message|\n"
      "2026-09-01T10:00:00Z|db|su||failed|34\n");
}

TEST_F(Formats, LogfmtHasQuotedEmptyAndBareKeys) {
  ExpectRows("a=1 msg=\"x \\\"y\\\" b=2\" url=/?q=1\nb= a=2 debug\n",
             "filter --format logfmt -O tsv", "1|x \"y\" b=2|/?q=1||\n2||||true\n");
}

TEST_F(Formats, FieldsCountFromEitherEnd) {
  ExpectRows("  a \t b c\nd\n", "filter --format fields --select 1,2,-1,-3", "a|b|c|a\nd||d|\n");
  ExpectRows("a::\"c\n:e\n", "filter --format fields --delimiter : --select 1,2,-1",
             "a||\"c\n|e|e\n");
  ExpectRows("a,1\nb,2\n", "agg --format csv --columns k,n --sum n", "3\n");
}

TEST_F(Formats, ARequestOrAnAddressMayShareItsQuotesWithOtherFields) {
  ExpectRows(
      "> \"GET /a HTTP/1.1 200\" \"::1:443\"\n",
      R"(filter --format 'nginx:> "$request $status" "$remote_addr:$port"' --select path,status,ip,port)",
      "/a|200|::1|443\n");
}

TEST_F(Formats, AnUnendedBlankLineAfterNulsCountsHoweverTheFileIsCut) {
  files_.Write("in", "a\n" + std::string(50, '\0') + ' ');
  for (const std::string way : {"in", "--split-size 9 < <(cat in)"}) {
    EXPECT_THAT(Output("spillway agg --format fields -o out --stats - " + way),
                ::testing::HasSubstr("\"Records.BLANK\": 1"));
  }
}

TEST_F(Formats, ALineThatARegexDoesNotMatchIsFiltered) {
  ExpectRows("start\ntime: 0.5 ok\ntime: 2\n",
             "agg --format 'regex:time: (?<s>[0-9.]+)' --count --max s", "2|2\n");
}

TEST_F(Formats, RecordStartJoinsContinuationLines) {
  const std::string log = "1:ERROR:x\r\n  at f\r\n\r\n  at g:9\r\n2:INFO:y\r\n3:ERROR:z\r\n  at h";
  ExpectRows(log, R"(filter --format 'regex:ERROR:(?<m>.*)' --record-start '^\d' -O jsonl)",
             R"({"m":"x\n  at f\n\n  at g:9"})"
             "\n"
             R"({"m":"z\n  at h"})"
             "\n");
  ExpectRows(log, R"(agg --format fields --delimiter : --record-start '^\d' --by 2)",
             "ERROR|2\nINFO|1\n");
  ExpectRows("{\n \"a\": 1\n}\n{\n \"a\": 2\n}\n",
             "agg --format jsonl --record-start '^\\{' --sum a", "3\n");
}

TEST_F(Formats, OnlyAnUnmistakableOneIsUsedUnasked) {
  const std::string cases[][2] = {{"combined", Hit("a") + "junk\n" + Hit("b")},
                                  {"common", Request(R"("GET / HTTP/1.0" 200 5)")},
                                  {"vhost_combined", "site:80 " + Hit("a")},
                                  {"jsonl", "{\"a\":1}\n"},
                                  {"syslog", "Sep  1 10:00:00 web cron[1]: x\n"},
                                  {"logfmt", "a=1 b=\"x y\"\n"}};
  for (const auto& [format, input] : cases) {
    files_.Write("in", input);
    EXPECT_EQ(Output("spillway peek in | sed -n 1p"), "--format " + format + '\n');
    Output("spillway agg --max-rejects 1 in 2>/dev/null");
  }
  ExpectFailure("printf 'a,b\\n1,2\\n' | spillway agg", 2, "try --format csv");
  ExpectFailure("echo some words | spillway agg", 2, "try --format fields");
  ExpectFailure("spillway agg --format xml in", 2, "there is no format \"xml\"");
}

TEST_F(Formats, PeekShowsFieldsRecordsAndRejects) {
  EXPECT_EQ(
      Output("printf 'k,name\\na,\\033x\\nb,y\\nc\\n' | gzip | spillway peek -n 1"),
      "--format csv\nfields: k, name\n\nk     a\nname  \\x1bx\n\n"
      "1 of the first 3 records would be rejected:\nstandard input:4: 1 field instead of 2\n");
  EXPECT_EQ(Output("spillway peek"), "The input is empty.\n");
}

}  // namespace
}  // namespace spillway::test
