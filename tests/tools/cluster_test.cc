// The steps of a distributed command, started by a few lines of shell in place of Spark.
#include <cstddef>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "program_test.h"

namespace spillway::test {
namespace {

using ::testing::HasSubstr;

// `distributed ARGUMENT...` stands for `spillway ARGUMENT...`. The first map task runs twice, and
// each reduce task is given its runs backwards. Functions named after_plan, after_maps and
// after_reduces may interfere.
const std::string kStarter = R"sh(
after_plan() { :; }; after_maps() { :; }; after_reduces() { :; }
step() {
  SPILLWAY_STEP_1=$1 SPILLWAY_STEP_TASK=$2 SPILLWAY_STEP_ATTEMPT=$3 SPILLWAY_STEP_SIZE=${size-20K} \
    SPILLWAY_STEP_SHARED_DIR=$work SPILLWAY_STEP_LOCAL_DIR=$work/$1.$2.$3 \
    SPILLWAY_STEP_CORES=$((1 + $2 % 2)) spillway "${arguments[@]}"
}
tasks() {
  local task
  for ((task = 0; task < $2; ++task)); do
    mkdir -p "$work/$1.$task.$3"
    if [[ $1 == reduce ]]; then
      cat $(ls -r "$work"/map.*.7/$task) >"$work/reduce.$task.$3/runs"
    fi
    step "$1" $task "$3" || return
    if [[ $1 == scan ]]; then cat "$work/scan.$task.$3/quotes" >>"$work/quotes"; fi
  done
}
distributed() {
  arguments=("$@") work=$(realpath ../work)
  rm -rf "$work" && mkdir "$work" && step plan 0 0 || return
  read -r scans maps reduces <"$work/tasks"
  after_plan && tasks scan $scans 0 && tasks map 1 3 && tasks map $maps 7 &&
    after_maps && tasks reduce $reduces 7 && after_reduces || return
  printf '7 %.0s' $(seq $((reduces > 0 ? reduces : maps))) >"$work/attempts"
  step finish 0 0
}
)sh";

class ClusterTest : public ProgramTest {
 protected:
  struct TaskCounts {
    int scans, maps, reduces;
  };

  ClusterTest() {
    std::string log, table = "id,shop,note,amount\n";
    for (int line = 0; line < 1500; ++line) {
      log += line % 211 == 210
                 ? "no request\n"
                 : fmt::format(
                       R"(10.0.{}.{} - - [01/Sep/2026:10:{:02}:00 +0000] "GET /{} HTTP/1.1" )"
                       "{} {} \"-\" \"agent\"\n",
                       Below(3), Below(200), Below(60), Below(300), 200 + Below(3), Below(999));
      // Most line ends are inside quotes, and what follows them looks like a record.
      std::string note;
      for (std::size_t lines = Below(line % 500 == 7 ? 4000 : 9); lines > 0; --lines) {
        note += "1,decoy,,5\n";
      }
      table += fmt::format("{},shop{},\"{}x\",{}\n", line, Below(40), note,
                           line % 400 == 9 ? "many" : std::to_string(Below(100)));
    }
    files_.Write("in/access.log", log);
    files_.Write("table.csv", table);
  }

  std::size_t Below(std::size_t limit) { return random_() % limit; }

  Outcome TryDistributed(const std::string& arguments, const std::string& prelude = "") const {
    return Try(kStarter + prelude + "\nrm -rf there; mkdir there; cd there; distributed " +
               arguments);
  }

  // Compares the exit codes, the messages, every file and the counters that do not depend on a
  // plan.
  TaskCounts ExpectAsLocal(const std::string& command, int exit_code = 0,
                           const std::string& prelude = "") const {
    SCOPED_TRACE(command);
    const Outcome here =
        Try("rm -rf here; mkdir here; cd here; spillway " + command + " --stats ../here.json");
    const Outcome there = TryDistributed(command + " --stats ../there.json", prelude);
    EXPECT_EQ(here.exit_code, exit_code) << here.err;
    EXPECT_EQ(there.exit_code, exit_code);
    EXPECT_EQ(there.err, here.err);
    EXPECT_EQ(Output("diff -r here there | head -n 20"), "");
    if (exit_code != 0 && exit_code != 3) return {};
    EXPECT_NE(files_.List("there"), std::vector<std::string>());
    EXPECT_EQ(ExactCounters("there.json", command), ExactCounters("here.json", command));
    const std::vector<std::string> counts = Split(files_.Read("work/tasks"), ' ');
    return {std::stoi(counts.at(0)), std::stoi(counts.at(1)), std::stoi(counts.at(2))};
  }

  void ExpectRefusal(const std::string& command, int exit_code, const std::string& cause,
                     const std::string& prelude = "") const {
    SCOPED_TRACE(command);
    const Outcome outcome = TryDistributed(command, prelude);
    EXPECT_EQ(outcome.exit_code, exit_code);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(files_.List("there"), std::vector<std::string>());
  }

 private:
  std::map<std::string, long> ExactCounters(const std::string& stats,
                                            const std::string& command) const {
    auto counters =
        nlohmann::json::parse(files_.Read(stats))["counters"].get<std::map<std::string, long>>();
    const bool regroups = command.contains("--top") || command.contains("--distinct") ||
                          command.contains("--percentile");
    std::erase_if(counters, [&](const auto& counter) {
      const std::string& name = counter.first;
      if (name.contains('.')) return false;
      return regroups || !(name == "MAP_INPUT_RECORDS" || name == "MAP_OUTPUT_RECORDS" ||
                           name == "REDUCE_INPUT_GROUPS" || name == "REDUCE_OUTPUT_RECORDS" ||
                           name == "BYTES_READ" || name == "BYTES_WRITTEN");
    });
    return counters;
  }

  std::minstd_rand random_{1};
};

TEST_F(ClusterTest, SortsAcrossSeveralMapAndReduceTasks) {
  const TaskCounts tasks = ExpectAsLocal("sort -o out ../in");
  EXPECT_GT(tasks.maps, 4);
  EXPECT_GT(tasks.reduces, 3);
  EXPECT_EQ(files_.Read("there/out"), Output("sort in/access.log"));
}

TEST_F(ClusterTest, KeepsTiesInInputOrder) {
  ExpectAsLocal("sort -s -k 7,7 -o out ../in ../table.csv" + kCramped + "--spill-codec lz4");
  EXPECT_EQ(files_.Read("there/out"), Output("sort -s -k 7,7 in/access.log table.csv"));
  ExpectAsLocal("sort -u -k 9,9 -o out ../in");
}

TEST_F(ClusterTest, WritesTheSameParts) {
  ExpectAsLocal("wordcount --output-dir out --reducers 3 ../in");
  ExpectAsLocal("sort --output-dir out --reducers 4 --partitioner range ../in");
  ExpectAsLocal("agg --by ip --output-dir out --reducers 2 --format combined ../in", 3);
}

TEST_F(ClusterTest, CompressesTheOutput) {
  EXPECT_EQ(TryDistributed("sort -o out.gz ../in").exit_code, 0);
  EXPECT_EQ(Output("gzip -dc there/out.gz"), Output("sort in/access.log"));
}

TEST_F(ClusterTest, AggregatesAndAccountsForEveryRecord) {
  Output("gzip -k in/access.log; head -n 30 in/access.log >in/small.log; touch in/empty.log");
  for (const char* flags :
       {"--by ip --count --sum bytes --first path --last path --rejects rejects",
        "--by path --top 7",
        "--by status --distinct ip --percentile bytes:50,99 --order status:desc",
        "--percentile bytes:50", "--count --where 'status>999'"}) {
    ExpectAsLocal(fmt::format("agg --format combined {} -o out ../in", flags), 3, "size=40K");
  }
  ExpectAsLocal("sessions --format combined --by ip --gap 5m --max-rejects 1% -o out ../in");
}

TEST_F(ClusterTest, FollowsQuotesFromShareToShare) {
  const TaskCounts tasks =
      ExpectAsLocal("agg --format csv --by shop --sum amount --rejects rejects -o out ../table.csv",
                    3, "size=9K");
  EXPECT_GT(tasks.scans, 9);
  EXPECT_THAT(files_.Read("there/out"), ::testing::Not(HasSubstr("decoy")));
  ExpectAsLocal("filter --format csv -o out ../table.csv ../table.csv", 0, "size=70K");
  Output(R"(echo '9,shop,"open' >>table.csv)");
  ExpectAsLocal("agg --format csv --by shop -o out ../table.csv", 1, "size=50K");
}

TEST_F(ClusterTest, LoadsLookupsInEveryTaskAndCountsThemOnce) {
  files_.Write("names.csv", "status,name\n200,fine\n201,made\n202,too,wide\n");
  ExpectAsLocal("agg --format combined --lookup ../names.csv:status --by name -o out ../in", 3);
}

TEST_F(ClusterTest, AFieldNeedBeInOnlyOneShare) {
  Output(R"(printf '{"a":%s}\n' {1..9000} >a.jsonl; echo '{"a":1,"b":2}' >>a.jsonl)");
  ExpectAsLocal("agg --format jsonl --by b -o out ../a.jsonl");
  ExpectAsLocal("agg --format jsonl --by c -o out ../a.jsonl", 2);
}

TEST_F(ClusterTest, PassesOverDamagedFilesOnlyIfAsked) {
  Output("gzip <in/access.log >whole.gz; head -c 9000 whole.gz >in/cut.gz");
  ExpectAsLocal("wordcount -o out ../in", 1);
  ExpectAsLocal("wordcount --keep-going -o out ../in ../missing", 3);
}

TEST_F(ClusterTest, MappersAndReducersWithStateSeeWhatTheyDoLocally) {
  files_.Write("count.sh", "echo reporter:counter:Own,TASKS,1 >&2; wc -l\n");
  const TaskCounts tasks = ExpectAsLocal(
      "streaming -input ../in -output out -mapper 'sh ../count.sh' -reducer 'cat -n' "
      "-numReduceTasks 2 --split-size 7K -j 3");
  EXPECT_EQ(tasks.reduces, 2);
}

TEST_F(ClusterTest, RunsProgramsOnThePublicApi) {
  Output("cp " SPILLWAY_SAMPLES "/*.tsv .; spillway example teragen --rows 900 -o rows");
  for (const char* example : {"secondary-sort -o out ../items.tsv",
                              "reduce-join --products ../products.tsv -o out ../orders.tsv",
                              "map-join --products ../products.tsv -o out ../orders.tsv"}) {
    const std::string command = fmt::format("example {}", example);
    EXPECT_GT(ExpectAsLocal(command, 0, "size=40").maps, 1) << example;
  }
  ExpectAsLocal("example flow-regions --output-dir out ../traffic.tsv", 0, "size=200");
  ExpectAsLocal("example clean-log -o out ../in");
  EXPECT_GT(ExpectAsLocal("example terasort --output-dir out --reducers 3 ../rows").reduces, 1);
}

TEST_F(ClusterTest, ReadsEmptyInput) {
  files_.Write("empty", "");
  ExpectAsLocal("wordcount -o out ../empty");
  ExpectAsLocal("agg --format combined --count -o out ../empty");
}

TEST_F(ClusterTest, ReadsAGrowingFileToItsPlannedSize) {
  ExpectAsLocal("wordcount -o out ../in", 0, "after_plan() { echo more >>../in/access.log; }");
}

TEST_F(ClusterTest, FailsRatherThanTrustWhatWentWrongBetweenSteps) {
  const std::string sort = "sort -o out ../in";
  ExpectRefusal(sort, 1, "one run from each map task", R"(after_maps() { rm "$work/map.1.7/0"; })");
  ExpectRefusal(sort, 1, "one run from each map task",
                R"(after_maps() { cat "$work/map.0.3/1" >>"$work/map.0.7/1"; })");
  ExpectRefusal(sort, 1, "merged different attempts",
                R"(after_maps() { cp "$work/map.0.3/1" "$work/map.0.7/1"; })");
  const std::string flip =
      R"(flip() { printf '\377' | dd of="$1" seek=99 bs=1 conv=notrunc status=none; };)";
  ExpectRefusal(sort, 1, "runs is damaged", flip + R"(after_maps() { flip "$work/map.2.7/1"; })");
  ExpectRefusal(sort, 1, "reduce-1.7 is damaged",
                flip + R"(after_reduces() { flip "$work/reduce-1.7"; })");
  ExpectRefusal(sort, 1, "reduce-1.7 is damaged",
                R"(after_reduces() { truncate -s -1 "$work/reduce-1.7"; })");
  ExpectRefusal(sort, 1, "was replaced",
                "after_plan() { cp ../table.csv ../new; mv ../new ../in/access.log; }");
}

TEST_F(ClusterTest, RefusesWhatCannotBeDistributed) {
  ExpectRefusal("wordcount ../in", 2, "standard output cannot be distributed");
  ExpectRefusal("wordcount -o out", 2, "standard input cannot be distributed");
  ExpectRefusal("agg -o out <(cat ../in/access.log)", 2, "only regular files");
  ExpectRefusal("wordcount -o out --report r.html ../in", 2, "--report cannot be distributed");
  ExpectRefusal("wordcount -o out --like-hadoop ../in", 2, "--like-hadoop cannot be distributed");
  ExpectRefusal("sort -c -o out ../in", 2, "a job that does not write the output");
  ExpectRefusal("join --format csv --on id -o out ../table.csv ../table.csv", 2,
                "a job that does not write the output");
  ExpectRefusal("streaming -input ../in -output out -outputformat SequenceFileOutputFormat", 2,
                "as a SequenceFile's does");
  ExpectRefusal("wordcount -o missing/out ../in", 1, "missing/out", "after_plan() { exit 9; }");
}

}  // namespace
}  // namespace spillway::test
