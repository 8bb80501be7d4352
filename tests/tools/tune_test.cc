// `spillway tune` as a user runs it.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <string>

#include <nlohmann/json.hpp>

#include "browser_test.h"
#include "file.h"
#include "program_test.h"
#include "terminal.h"
#include "tune/page_cache.h"

namespace spillway::test {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Not;
using ::testing::StartsWith;
using Json = nlohmann::json;

const std::string kOwnProgram = " " SPILLWAY_TUNED_PROGRAM " ";

class Tune : public ProgramTest {
 protected:
  Tune() { Output("seq 5000 | rev >in; mkdir tmp"); }

  Json Results() const { return Json::parse(files_.Read("r.json")); }

  // Runs each setting once.
  Json Sweep(const std::string& arguments) const {
    Output("TMPDIR=tmp spillway tune --repeats 1 --json r.json " + arguments);
    EXPECT_THAT(files_.List("tmp"), IsEmpty());
    return Results();
  }

  static std::vector<std::string> Column(const Json& results, const std::string& field) {
    std::vector<std::string> cells;
    for (const Json& row : results["settings"]) {
      cells.push_back(row[field].is_string() ? row[field].get<std::string>() : row[field].dump());
    }
    return cells;
  }
};

TEST_F(Tune, ASweepCountsWhatTheJobItselfDoes) {
  const Json results =
      Sweep("--sort-mb 1,0.01,1.0 --sort-factor 2,100 --csv r.csv -- sort -j 1 in");
  EXPECT_THAT(Column(results, "flags"),
              ElementsAre("", "--sort-mb 0.01 --sort-factor 2 --spill always",
                          "--sort-mb 0.01 --sort-factor 100 --spill always",
                          "--sort-mb 1 --sort-factor 2 --spill always",
                          "--sort-mb 1 --sort-factor 100 --spill always"));
  for (const Json& row : results["settings"]) {
    const Json stats = Json::parse(
        Output("spillway sort -j 1 in -o /dev/null --stats - " + row["flags"].get<std::string>()));
    for (const char* field : {"spills", "spilled_bytes", "merge_passes"}) {
      EXPECT_EQ(row[field], stats[field]) << field << row["flags"];
    }
    EXPECT_GT(row["median_seconds"], 0);
    EXPECT_GT(row["peak_memory_bytes"], 1 << 20);
  }
  EXPECT_GT(results["settings"][1]["merge_passes"], 5);
  EXPECT_EQ(results["same_output"], true);
  EXPECT_EQ(
      Output("spillway filter --format csv --select merge_passes --no-header r.csv | tail -1"),
      "1\n");
}

TEST_F(Tune, ASweptValueWinsOverTheJobsOwn) {
  for (const std::string own : {"--sort-mb 0.01", "-D io.sort.mb=0.01"}) {
    const Json results = Sweep("--sort-mb 1 -- sort -j 1 --spill always " + own + " -- in");
    EXPECT_GT(results["settings"][0]["spills"], 5);
    EXPECT_EQ(results["settings"][1]["spills"], 1);
  }
}

TEST_F(Tune, TheJobsOwnOutputsStayAsTheyWere) {
  Output("printf 'a,b\\n1,2\\nbad\\n' >table; echo old >old; mkdir parts; cp in in.copy");
  for (const std::string job :
       {"sort -oold in --stats s --trace t", "sort --output=in in", "sort in -o new.gz",
        "wordcount in --output-dir parts", "wordcount in --output-dir new/parts",
        "filter --format csv --rejects old table", "example teragen --rows 10 -o new"}) {
    SCOPED_TRACE(job);
    EXPECT_THAT(Column(Sweep("-j 1,2 -- " + job), "failure"), ElementsAre("null", "null", "null"));
    EXPECT_THAT(files_.List(),
                ElementsAre("in", "in.copy", "old", "parts", "r.json", "table", "tmp"));
    EXPECT_EQ(Output("cmp in in.copy; cat old; ls -A parts"), "old\n");
  }
}

TEST_F(Tune, RejectedRecordsAreAResult) {
  files_.Write("table", "a,b\n1,2\nbad\n");
  EXPECT_THAT(Sweep("-j 1 -- agg --format csv --sum b table")["notes"].dump(),
              HasSubstr("exits with 3"));
}

TEST_F(Tune, AReportAfterTheJobsNameIsSaidToBeDropped) {
  EXPECT_THAT(Sweep("-j 1 -- sort in --report page")["notes"].dump(), HasSubstr("not written"));
  EXPECT_THAT(Sweep("-j 1 -- sort in")["notes"].dump(), Not(HasSubstr("not written")));
}

TEST_F(Tune, AJobThatSortsNothingHasNoBufferToShow) {
  const Json settings = Sweep("--sort-mb 1 -- filter --format fields in")["settings"];
  EXPECT_EQ(settings[0]["values"].dump(), R"({"sort_mb":null})");
  EXPECT_EQ(settings[1]["values"].dump(), R"({"sort_mb":1})");
}

TEST_F(Tune, OutputIsTheSameHoweverItIsCut) {
  Output("seq 100000 >many; spillway example teragen --rows 500 -o rows; (echo n; cat in) >table");
  for (const std::string arguments :
       {"--reducers 1,3 -- wordcount in", "--reducers 1,3 -- agg --format csv --by n table",
        "--reducers 1,3 -- example terasort --output-dir d rows",
        "-j 1,3 --sort-mb 0.1,4 -- sort many -o out.zst"}) {
    const Json results = Sweep(arguments);
    EXPECT_EQ(results["same_output"], true) << arguments;
    EXPECT_THAT(results["warnings"], IsEmpty()) << arguments;
  }
}

TEST_F(Tune, ResultsNeverOverwriteTheJobsFiles) {
  Output(
      "mkdir logs parts; cp in logs/a; cp in side; echo '<configuration/>' >conf; ln -s in link");
  for (const std::string arguments :
       {"--json link -- sort in", "--csv logs/a -- sort logs", "--report out -- sort in -o ./out",
        "--json s -- sort in --stats s", "--json conf -- sort in --conf conf",
        "--json parts/part-r-00000 -- sort in --output-dir parts",
        "--json r -- filter --format fields --rejects r in",
        "--json side -- filter --format fields --lookup side:1 in",
        "--json r --csv r -- sort in"}) {
    ExpectFailure("spillway tune -j 1 " + arguments, 2, "would");
  }
  EXPECT_EQ(Output("cmp in side; cmp in logs/a; cat conf; ls -A parts"), "<configuration/>\n");
  ExpectFailure("spillway tune --json missing/r -- sort in", 1, "missing/r: No such file");
}

TEST_F(Tune, MistakesAreNamedAtOnce) {
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"--sort-mb 4,x -- sort in", "--sort-mb takes a number above 0, not \"x\""},
           {"--sort-mb 4,,8 -- sort in", "empty item"},
           {"--spill-percent 0.5,80 -- sort in", "at most 1, not 80"},
           {"-j $(seq -s, 40) --reducers $(seq -s, 40) -- sort in", "1600 settings"},
           {"--repeats 0 -- sort in", "--repeats"},
           {"--time-budget soon -- sort in", "not a length of time"},
           {"--memory 1G -- sort in", "there is no flag --memory"},
           {"--output out -- sort in", "there is no flag --output;"},
           {"--time=1 -- sort in", "there is no flag --time=1;"},
           {"--sort-mb", "--sort-mb needs a value"},
           {"--sort-mb 4", "name the job"},
           {"--json - --csv - -- sort in", "only one of"},
           {"-- srot in", "nor one of agg"},
           {"-- sort --bad in", "spillway sort: there is no flag --bad"},
           {"-- sort --help", "without running a job"},
           {"-- sort", "cannot be read again"},
           {"-- sort <(cat in)", "cannot be read again"},
           {"-- filter --format fields --lookup=-:1 in", "cannot be read again"},
           {"-- spillway tune -- sort in", "tune is not a job"}}) {
    ExpectFailure("spillway tune " + arguments, 2, cause);
  }
  ExpectFailure(R"(spillway tune --json r -- sort $'no\e[2J')", 1, R"(matches no\x1b[2J)");
}

TEST_F(Tune, AProgramThatIsNotBuiltOnMainIsNeverStarted) {
  ExpectFailure("spillway tune -- touch new", 2, "not built on this version of spillway::Main");
}

TEST_F(Tune, AMalformedRequestIsRefused) {
  files_.Write("request", "\1\xFF\xFF\xFF\x7F");
  ExpectFailure("SPILLWAY_TRIAL_1=7 spillway wordcount request 7<request", 1, "is malformed");
}

TEST_F(Tune, AUsersProgramChangesNoFile) {
  EXPECT_EQ(Sweep("-j 1 --" + kOwnProgram + "-o out in")["same_output"], true);
  // It removes its input once Main has returned.
  EXPECT_THAT(files_.List(), ElementsAre("in", "r.json", "tmp"));
  ExpectFailure("spillway tune --" + kOwnProgram + "--log log in", 2, "a trial would write log");
}

TEST_F(Tune, OtherOutputIsLoudAndACrashIsRecorded) {
  const Outcome outcome = Try("ulimit -c 0; spillway tune -j 1,2,3,5 --repeats 1 --json r.json --" +
                              kOwnProgram + "in");
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out, HasSubstr("THE OUTPUT DIFFERS with --threads 2."));
  EXPECT_THAT(outcome.out, HasSubstr("Failed with --threads 3: the job died by signal 6"));
  EXPECT_THAT(Column(Results(), "verdict"),
              ElementsAre("as given", "too few runs", "OUTPUT DIFFERS", "failed", "too few runs"));
}

TEST_F(Tune, CtrlCStopsTheJobAndKeepsTheResults) {
  Terminal terminal;
  Shell shell(files_.path(), "TMPDIR=tmp exec spillway tune -j 1,4 --json r.json --" + kOwnProgram +
                                 "in 2>" + terminal.path());
  Output("until [ -s hanging ]; do sleep 0.01; done");
  EXPECT_THAT(terminal.Screen(), HasSubstr("sweep  run 3 of 15"));
  shell.Send(SIGINT);
  const Outcome outcome = shell.Wait();
  EXPECT_EQ(outcome.signal, SIGINT);
  EXPECT_THAT(outcome.out, HasSubstr("Interrupted"));
  EXPECT_THAT(terminal.Screen(), EndsWith("\r\033[K"));
  EXPECT_THAT(Column(Results(), "verdict"), ElementsAre("as given", "too few runs", "not run"));
  EXPECT_NE(kill(std::stoi(files_.Read("hanging")), 0), 0);
  EXPECT_THAT(files_.List("tmp"), IsEmpty());
}

TEST_F(Tune, TheBudgetStopsARunThatWouldNeverEnd) {
  EXPECT_EQ(Sweep("-j 4 --time-budget 300ms --" + kOwnProgram + "in")["ending"], "out of time");
}

TEST_F(Tune, RowsForProgramsHaveStandardOutputToThemselves) {
  const Outcome rows = Try("spillway tune -j 1 --repeats 1 -O tsv -- sort in");
  EXPECT_THAT(Split(rows.out), ElementsAre(StartsWith("threads\tverdict\ttimed_runs\t"),
                                           HasSubstr("as given"), StartsWith("1\t")));
  EXPECT_THAT(rows.err, HasSubstr("Recommendation:"));
  EXPECT_TRUE(Json::accept(Try("spillway tune -j 1 --repeats 1 --json - -- sort in").out));
}

TEST_F(Tune, LikeHadoopItsXmlGivesTheRecommendedSetting) {
  for (const std::string job : {"--like-hadoop -- sort", "-- sort --like-hadoop"}) {
    const Json advice =
        Sweep("--sort-mb 0.01,1,2 --sort-factor 3 " + job + " --spill always in")["recommendation"];
    EXPECT_EQ(advice["flags"], "--sort-mb 1 --sort-factor 3");
    files_.Write("conf", advice["hadoop_xml"].get<std::string>());
    const Json settings =
        Json::parse(Output("spillway sort in -o /dev/null --conf conf --stats -"))["settings"];
    EXPECT_EQ(settings["sort_mb"], 1);
    EXPECT_EQ(settings["sort_factor"], 3);
  }
}

TEST_F(Tune, AColdCacheEvictsTheJobsInputsAlone) {
  const auto is_cached = [&](const std::string& name) {
    const detail::File file = detail::File::Open(files_ / name, O_RDONLY);
    void* const page = mmap(nullptr, 1, PROT_READ, MAP_SHARED, file.descriptor(), 0);
    unsigned char state = 0;
    EXPECT_EQ(mincore(page, 1, &state), 0);
    munmap(page, 1);
    return (state & 1) != 0;
  };
  if (!tune::EvictFromCache(files_ / "in") || is_cached("in")) GTEST_SKIP() << "files stay cached";
  files_.Write("logs/read", "a\n");
  files_.Write("logs/excluded", "a\n");
  // This program lists its input but never reads it back in.
  Sweep("--cold-cache -j 1 --" + kOwnProgram + "--exclude excluded logs");
  EXPECT_FALSE(is_cached("logs/read"));
  EXPECT_TRUE(is_cached("logs/excluded"));
}

using TuneBrowserTest = BrowserTest;

TEST_F(TuneBrowserTest, ThePageHasItsChartsAndNamesStayText) {
  files_.Write(kHostileText, "b\na\n");
  Output("ulimit -c 0; spillway tune --sort-mb 1,2 -j 1,3,5 --repeats 1 --report .page.html --" +
         kOwnProgram + "*");
  const std::string dom = Load(".page.html");
  ExpectHostileTextStayedText(dom);
  EXPECT_THAT(Tags(dom), IsSupersetOf({"svg", "rect", "circle", "path", "table"}));
  EXPECT_THAT(dom, HasSubstr("--sort-mb 2 --threads 3: failed"));
  EXPECT_THAT(dom, Not(HasSubstr("nan%")));
}

}  // namespace
}  // namespace spillway::test
