// Files as people, Windows and spreadsheets save them give the clean file's result, or a message
// that names the cause.
#include <string>
#include <utility>
#include <vector>

#include "program_test.h"

namespace spillway::test {
namespace {

using ::testing::HasSubstr;

const std::string kSum = "spillway agg --by city --count --sum amount ";
const std::string kSums = "city\tcount\tsum_amount\nOslo\t1\t3\nRome\t2\t1252.5\n";

class SavedFilesTest : public ProgramTest {
 protected:
  std::string Read(const std::string& content, const std::string& command,
                   const std::string& name = "t.csv") {
    SCOPED_TRACE(content);
    files_.Write(name, content);
    return Output(command + " " + name);
  }

  void ExpectMessage(const std::string& content, const std::string& command, int exit_code,
                     const std::string& cause) {
    SCOPED_TRACE(content);
    files_.Write("t.csv", content);
    const Outcome outcome = Try(command + " t.csv");
    EXPECT_EQ(outcome.exit_code, exit_code);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
};

TEST_F(SavedFilesTest, TablesReadAsTheCleanOne) {
  for (const std::string content : {
           "city,amount\nRome,1250.5\nOslo,3\nRome,2\n",
           "\uFEFFcity,amount\r\nRome,1250.5\r\nOslo,3\r\nRome,2",
           "city,amount\rRome,1250.5\rOslo,3\rRome,2\r",
           "city;amount\nRome;1250.5\nOslo;3\nRome;2\n",
           "city\tamount\nRome\t1250.5\nOslo\t3\nRome\t2\n",
           "sep=|\r\ncity|amount\r\nRome|1250.5\r\nOslo|3\r\nRome|2\r\n",
           "\"City\",\"AMOUNT\"\n\"Rome\",\"1250.5\"\n\"Oslo\",\"3\"\n\"Rome\",\"2\"\n",
           "city, amount\nRome, 1250.5\nOslo, 3\nRome, 2\n",
           "city  ,amount\nRome  ,1250.5\nOslo  ,3\nRome  ,2\n",
           "city,amount,,\nRome,1250.5,,\n,,,\nOslo,3,,\n\nRome,2,,\n",
           "city,amount,\nRome,1250.5,a\nOslo,3,b\nRome,2,c\n",
           ",city,amount\n0,Rome,1250.5\n1,Oslo,3\n2,Rome,2\n",
           "city,amount\nRome,1250.5\ncity,amount\nOslo,3\nRome,2\n",
           "Sales report,\n,\ncity,amount\nRome,1250.5\nOslo,3\nRome,2\n",
           "Sales report\ncity;amount\nRome;1250.5\nOslo;3\nRome;2\n",
           "# Saved: May 1, 2026\n# By: sales\ncity,amount\nRome,1250.5\nOslo,3\nRome,2\n",
           "Account,17\nPeriod,May\n\nid,city,amount\n1,Rome,1250.5\n2,Oslo,3\n3,Rome,2\n",
       }) {
    EXPECT_EQ(Read(content, kSum), kSums) << content;
    EXPECT_EQ(Read(content, kSum, "t.tsv"), kSums) << content;
  }
}

TEST_F(SavedFilesTest, AHeaderIsNeverTakenForATitle) {
  ExpectMessage("a,b\n1,2,3\n4,5,6\n", "spillway agg", 3, "t.csv:2: 3 fields instead of 2");
  ExpectMessage("a\nx,y,z\np,q,r\n", "spillway agg", 2, "may be a title");
  EXPECT_EQ(Read("#tag,n\n#a,x\n#b,y\nc,z\n", "spillway agg"), "count\n3\n");
  const std::string names = "name\nBirch, Ann\nPine, Bo\n";
  ExpectMessage(names, "spillway agg", 2,
                "may be a title, or a header with too few names; give --header-line 2 or");
  EXPECT_EQ(Read(names, "spillway agg --header-line 1 --delimiter tab"), "count\n2\n");
  EXPECT_EQ(Read("Cities\ncity,land\nRome,IT\n", "spillway agg --header-line 2 --by land"),
            "land\tcount\nIT\t1\n");
  ExpectMessage(names, "spillway agg --header-line 9", 2, "ends before --header-line 9");
}

TEST_F(SavedFilesTest, OneColumnMayHaveOtherSeparators) {
  EXPECT_EQ(Read("tag list\na;b\nc;d\n", "spillway agg"), "count\n2\n");
  EXPECT_EQ(Read("tags\na,b,c\nd,e,f\n", "spillway agg", "t.tsv"), "count\n2\n");
  EXPECT_EQ(Read("sep=\nx\n", "spillway agg"), "count\n1\n");
}

TEST_F(SavedFilesTest, ARecordIsNeverTakenForAHeader) {
  const std::string records = "Rome,1250.5\nOslo,3\nRome,2\n";
  ExpectMessage(records, "spillway agg", 2, "t.csv:1: \"Rome,1250.5\" looks like a record");
  for (const std::string header : {"", "City,Amount\n"}) {
    EXPECT_EQ(Read(header + records, kSum + "--columns city,amount"), kSums);
  }
  EXPECT_EQ(Read("a,b\n" + records, kSum + "--columns city,amount --header-line 1"), kSums);
  EXPECT_EQ(Read("size,10\nS,3\n", "spillway agg --header-line 1 --sum 10"), "sum_10\n3\n");
  EXPECT_EQ(Read("city,2025,2026-01\nRome,3,4\n", "spillway agg --sum 2025"), "sum_2025\n3\n");
}

TEST_F(SavedFilesTest, OtherDoubtsAreNamed) {
  ExpectMessage("city;amount, EUR\nRome;1,5\nOslo;2,5\n", "spillway agg", 2,
                "give --delimiter comma or --delimiter semicolon");
  ExpectMessage("a,b\r1,2\r3,4\n", "spillway agg", 1, "some lines with CR and others with LF");
  ExpectMessage("id,city,amount\n1,Rome,2\nTotal,,2\n", kSum, 3, "t.csv:3: a row of totals");
  EXPECT_EQ(Read("firm,city,amount\nTotal,Paris,2\n", "spillway agg"), "count\n1\n");
  for (const std::string document : {"[{\"a\":1},\n{\"a\":2}]\n", "{\r\n  \"a\": 1\r\n}\r\n"}) {
    files_.Write("t.json", document);
    ExpectFailure("spillway agg t.json", 2, "is one JSON document");
  }
}

TEST_F(SavedFilesTest, DecimalNamesTheMark) {
  for (const std::string amount : {"1.250,50", "1 250,5", "1\u00A0250,5", "1250,5"}) {
    const std::string content = "city;amount\nRome;" + amount + "\nOslo;3\nRome;2\n";
    EXPECT_EQ(Read(content, kSum + "--decimal comma"), kSums);
    ExpectMessage(content, kSum, 3, "give --decimal point or --decimal comma");
    ExpectMessage(content, kSum + "--decimal point", 3, "is not a number with a decimal point");
  }
  EXPECT_EQ(Read("city,amount\nRome,\"1,253.5\"\nOslo,3\nRome,\u22121\n", kSum + "--decimal point"),
            kSums);

  const std::string doubtful = "city;amount\nRome;7.000\n";
  ExpectMessage(doubtful, kSum, 3, "may have a point between thousands");
  EXPECT_EQ(Read(doubtful, "spillway agg --sum amount --decimal comma"), "sum_amount\n7000\n");
  EXPECT_EQ(Read(doubtful, "spillway agg --sum amount --decimal point"), "sum_amount\n7\n");
}

TEST_F(SavedFilesTest, ANumberIsNeverComparedAsText) {
  for (const std::string limit : {"1,5", "1,000", "10k", "1.5MB"}) {
    ExpectMessage("amount\n7\n", "spillway agg --where 'amount>" + limit + "'", 2,
                  "takes a plain number");
  }
}

const std::string kPrintTime = "spillway filter --delimiter pipe --no-header --select t --time ";

TEST_F(SavedFilesTest, TimesWithOneMeaningAreRead) {
  for (const std::string time :
       {"2026/9/1 15:04", "1 September 2026 15:04", "1. Sep. 2026, 15:04",
        "September 1st, 2026 at 3:04 PM", "Sept. 1, 2026, 3:04\u202FPM", "20260901150400",
        "2026-09-01T17:04+02:00[Europe/Paris]",
        "Tue Sep 01 2026 17:04:00 GMT+0200 (Central European Summer Time)", "1788275040000"}) {
    EXPECT_EQ(Read("t\n" + time + "\n", kPrintTime + "t"), "2026-09-01T15:04:00Z\n") << time;
  }
}

TEST_F(SavedFilesTest, OtherTimesAreRejectedWithTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"01.09.26", "--time 'FIELD:%d.%m.%y'"},
      {"9/1/2026 3:04 PM", "--time 'FIELD:%d/%m/%Y %I:%M %p', or swap"},
      {"46266.5", "a spreadsheet's count of days"},
      {"2026-09-01 15:04 CST", "may mean several zones"},
      {"9999-12-31", "outside the years"},
      {"2026-02-30", "not a date in the calendar"},
      {"202609011504", "is not a time"},
      {"Sep 26", "is not a time"}};
  for (const auto& [time, cause] : cases)
    ExpectMessage("t\n" + time + "\n", kPrintTime + "t", 3, cause);
  EXPECT_EQ(Read("t\n9/1/2026 3:04 PM\n", kPrintTime + "'t:%m/%d/%Y %I:%M %p'"),
            "2026-09-01T15:04:00Z\n");
  EXPECT_EQ(Read("t\n2026-09-01 23:04 CST\n", kPrintTime + "'t:%F %H:%M CST' --tz +08:00"),
            "2026-09-01T23:04:00+08:00\n");
}

TEST_F(SavedFilesTest, JoinsAndLookupsReadEachFileItsOwnWay) {
  files_.Write("lands.txt", "\xEF\xBB\xBFLand code;City\r\nIT;Rome\r\n");
  files_.Write("lands.csv", "Lands;\r\n;\r\nLand code;City\r\nIT;Rome\r\n");
  const std::string sales = "city,amount\nRome,2\n";
  EXPECT_EQ(Read(sales, "spillway agg --lookup lands.txt:city --by 'land code' --no-header"),
            "IT\t1\n");
  EXPECT_EQ(Read(sales, "spillway join --on city --no-header lands.csv"), "IT\tRome\t2\n");
}

}  // namespace
}  // namespace spillway::test
