#include <map>
#include <string>

#include <nlohmann/json.hpp>

#include "program_test.h"

namespace spillway::test {
namespace {

using nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class Flags : public ProgramTest {
 protected:
  Flags() { files_.Write("text", "b a\nb\n"); }

  json Stats(const std::string& arguments) const {
    return json::parse(Output("rm -rf out; spillway " + arguments + " --output-dir out --stats -"));
  }

  json Settings(const std::string& flags) const {
    return Stats("wordcount text " + flags).at("settings");
  }

  void WriteConfiguration(const std::string& name, const std::string& properties) const {
    files_.Write(name,
                 "<?xml version=\"1.0\"?>\n<configuration>" + properties + "</configuration>");
  }

  static std::string Property(const std::string& name, const std::string& value,
                              const std::string& more = "") {
    return "<property><name>" + name + "</name><value>" + value + "</value>" + more + "</property>";
  }
};

TEST_F(Flags, EveryCommandHasTidyHelpWithExamples) {
  std::vector<std::string> commands = {"agg",  "filter",    "join", "sessions",
                                       "peek", "wordcount", "sort"};
  for (const std::string& line : Split(Output("spillway example --help"))) {
    if (line.starts_with("  ")) commands.push_back("example " + Split(line.substr(2), ' ')[0]);
  }
  EXPECT_EQ(commands.size(), 17);
  for (const std::string& command : commands) {
    const std::string help = Output("spillway " + command + " --help");
    EXPECT_THAT(help, StartsWith("Usage: spillway " + command));
    EXPECT_THAT(help, HasSubstr("\n\nExamples:\n  spillway "));
    EXPECT_THAT(help, HasSubstr("\n  -o, --output FILE  "));
    EXPECT_THAT(help, Not(HasSubstr("\n\n\n")));
    for (const std::string& line : Split(help)) {
      EXPECT_TRUE(line.size() <= 80 || line.starts_with("  spillway")) << line;
    }
  }
}

TEST_F(Flags, HelpAndVersionHaveTheirUsualSpellings) {
  EXPECT_THAT(Output("spillway --version"), StartsWith("spillway "));
  EXPECT_THAT(Output("spillway -h"), HasSubstr("wordcount"));
  EXPECT_EQ(Output("spillway help sort"), Output("spillway sort -h"));
  EXPECT_EQ(Output("spillway help example teragen"), Output("spillway example teragen --help"));
  EXPECT_EQ(Try("spillway").exit_code, 2);
  ExpectFailure("spillway count", 2, "no command \"count\"");
  ExpectFailure("spillway example count", 2, "no command \"count\"");
}

TEST_F(Flags, LikeHadoopSizesSplitsByHadoopsKeys) {
  const auto split_bytes = [&](const std::string& flags) {
    return Settings("--like-hadoop " + flags).at("split_bytes");
  };
  EXPECT_EQ(split_bytes(""), 32 << 20);
  EXPECT_EQ(split_bytes("-D mapred.max.split.size=64M"), 32 << 20);
  EXPECT_EQ(split_bytes("-D mapred.max.split.size=64M -D dfs.blocksize=128m"), 64 << 20);
  EXPECT_EQ(split_bytes("-D fs.local.block.size=1000 -D mapred.min.split.size=2000"), 2000);
  EXPECT_EQ(split_bytes("--split-size 256M -D dfs.blocksize=128m"), 256 << 20);
  EXPECT_EQ(Settings("--like-hadoop").at("partitioner"), "hadoop");
  EXPECT_EQ(Settings("--like-hadoop --partitioner hash").at("partitioner"), "hash");
}

TEST_F(Flags, TheCombinerCanBeLeftToTheReduceSide) {
  const auto spilled = [&](const std::string& combiner) {
    return Stats("wordcount text --spill always --combiner " + combiner)
        .at("counters")
        .at("SPILLED_RECORDS");
  };
  EXPECT_EQ(spilled("on"), 2 * 2);
  EXPECT_EQ(spilled("off"), 2 * 3);
  EXPECT_EQ(Output("spillway wordcount --combiner off text"), "a\t1\nb\t2\n");
}

TEST_F(Flags, InputsAreFilesDirectoriesAndGlobs) {
  for (const std::string name : {"in/a.c", "in/b.h", "in/sub/c.c", "in/.hidden", "in/_SUCCESS",
                                 "in/d,e.txt", "-dash", "[x,y]", "sort"}) {
    files_.Write(name, name);
  }
  EXPECT_EQ(Output("spillway sort in 'in/*.c'"), "in/a.c\nin/b.h\nin/d,e.txt\nin/sub/c.c\n");
  EXPECT_EQ(Output("spillway sort --include '*.c,*.h' --exclude 'a*' in"), "in/b.h\nin/sub/c.c\n");
  EXPECT_EQ(Output("spillway sort --include 'd[,]*' in --include '*.h'"), "in/b.h\nin/d,e.txt\n");
  EXPECT_EQ(Output("spillway sort '[x,y]' sort -- -dash"), "-dash\n[x,y]\nsort\n");
  EXPECT_EQ(Output("spillway sort <(echo b) <(echo a)"), "a\nb\n");
}

TEST_F(Flags, EachReachesTheEngine) {
  EXPECT_EQ(Settings("--threads 3 --memory 1.5G --temp-dir . --reducers 2 --partitioner hadoop "
                     "--sort-mb 2 --spill-percent 0.5 --sort-factor 7 --split-size 64k "
                     "--spill always --spill-codec zstd --read pread --max-attempts 2 "
                     "--max-skipped 5"),
            json::parse(R"({"threads": 3, "memory_bytes": 1610612736, "temp_dir": ".",
                "reducers": 2, "partitioner": "hadoop", "sort_mb": 2, "spill_percent": 0.5,
                "sort_factor": 7, "split_bytes": 65536, "spill": "always", "spill_codec": "zstd",
                "combiner": "on", "like_hadoop": false, "read": "pread", "max_attempts": 2, "max_skipped": 5})"));
  EXPECT_EQ(Settings("-j1 -j 2").at("threads"), 2);
  EXPECT_EQ(Settings("--memory=64MiB").at("memory_bytes"), 64 << 20);
  EXPECT_EQ(Output("spillway wordcount --separator ', ' text"), "a, 1\nb, 2\n");
  EXPECT_EQ(Output("spillway wordcount --separator '' -o - text"), "a1\nb2\n");
}

TEST_F(Flags, EveryPartitionerWritesEveryKeyOnce) {
  const std::string expected = Output("seq 500 >numbers; spillway wordcount numbers");
  for (const std::string partitioner : {"hash", "range", "hadoop"}) {
    Stats("wordcount numbers --reducers 3 --partitioner " + partitioner);
    EXPECT_THAT(files_.List("out"),
                ElementsAre("_SUCCESS", "part-r-00000", "part-r-00001", "part-r-00002"));
    EXPECT_THAT(Parts("out"), ::testing::Each(::testing::Ne("")));
    EXPECT_EQ(Output("sort --merge out/part-*"), expected) << partitioner;
  }
}

TEST_F(Flags, HadoopsPartitionerPlacesKeysAsHadoopDoes) {
  files_.Write("text", "a hello hadoop é");
  Stats("wordcount text --reducers 10 --partitioner hadoop");
  EXPECT_THAT(Parts("out"),
              ElementsAre("", "é\t1\n", "", "hello\t1\n", "", "", "", "", "a\t1\nhadoop\t1\n", ""));
}

TEST_F(Flags, StatsHaveTimesSpillsAndCounters) {
  const json counters = Stats("wordcount text").at("counters");
  for (const auto& [name, value] : std::map<std::string, int>{{"MAP_INPUT_RECORDS", 2},
                                                              {"MAP_OUTPUT_RECORDS", 3},
                                                              {"REDUCE_INPUT_GROUPS", 2},
                                                              {"REDUCE_OUTPUT_RECORDS", 2},
                                                              {"SPILLED_RECORDS", 0},
                                                              {"BYTES_READ", 6},
                                                              {"BYTES_WRITTEN", 8}}) {
    EXPECT_EQ(counters.at(name), value) << name;
  }

  Output("seq 9000 | spillway sort -o sorted --stats stats.json" + kCramped);
  const json stats = json::parse(files_.Read("stats.json"));
  for (const char* name :
       {"total_seconds", "peak_memory_bytes", "runs", "spills", "spilled_bytes"}) {
    EXPECT_GT(stats.at(name).get<double>(), 0) << name;
  }
  EXPECT_GT(stats.at("merge_passes"), 1);
  for (const char* phase : {"map", "merge", "reduce", "commit"}) {
    EXPECT_TRUE(stats.at("phase_seconds").at(phase).is_number()) << phase;
  }
}

TEST_F(Flags, HadoopsKeysAndTheirOldNamesEqualTheFlags) {
  struct Key {
    std::string name, old_name, value, flag;
  };
  const std::string fixed = "--memory 1G ";
  for (const Key& key : std::vector<Key>{
           {"task.io.sort.mb", "io.sort.mb", "3", "--sort-mb"},
           {"task.io.sort.factor", "io.sort.factor", "4", "--sort-factor"},
           {"map.sort.spill.percent", "io.sort.spill.percent", "0.25", "--spill-percent"},
           {"job.reduces", "mapred.reduce.tasks", "2", "--reducers"},
           {"map.maxattempts", "mapred.map.max.attempts", "4", "--max-attempts"},
           {"map.skip.maxrecords", "mapred.skip.map.max.skip.records", "6", "--max-skipped"},
           {"cluster.local.dir", "mapred.local.dir", ".", "--temp-dir"},
           {"input.fileinputformat.split.maxsize", "mapred.max.split.size", "99",
            "--split-size"}}) {
    const json expected = Settings(fixed + key.flag + " " + key.value);
    EXPECT_EQ(Settings(fixed + "-D mapreduce." + key.name + "=" + key.value), expected);
    EXPECT_EQ(Settings(fixed + "-D" + key.old_name + "=" + key.value), expected);
  }
  EXPECT_EQ(Settings("-D mapreduce.local.map.tasks.maximum=5").at("threads"), 5);
  EXPECT_EQ(Settings("-D mapred.compress.map.output=true").at("spill_codec"), "zstd");
  EXPECT_EQ(Settings("-D mapreduce.map.output.compress=TRUE -D mapred.map.output.compression.codec="
                     "org.apache.hadoop.io.compress.SnappyCodec")
                .at("spill_codec"),
            "lz4");
  EXPECT_EQ(Output("spillway wordcount -D mapred.textoutputformat.separator== text"), "a=1\nb=2\n");
}

TEST_F(Flags, AFlagBeatsADefinitionWhichBeatsAFile) {
  WriteConfiguration("a.xml", Property("io.sort.factor", "\n 3\n") +
                                  Property("io.sort.mb", "1", "<final>true</final>") +
                                  Property("mapreduce.job.reduces", "2"));
  WriteConfiguration("b.xml", Property("mapreduce.task.io.sort.factor", "1<!-- ten -->4") +
                                  Property("mapreduce.task.io.sort.mb", "2") +
                                  Property("mapreduce.job.reduces", ""));
  const json settings = Settings("--conf a.xml --conf b.xml");
  EXPECT_EQ(settings.at("sort_factor"), 14);
  EXPECT_EQ(settings.at("sort_mb"), 1);
  EXPECT_EQ(settings.at("reducers"), 2);
  EXPECT_EQ(Settings("-D io.sort.mb=5 --conf a.xml").at("sort_mb"), 5);
  EXPECT_EQ(Settings("--sort-mb 6 -D io.sort.mb=5 --conf a.xml").at("sort_mb"), 6);
}

TEST_F(Flags, ValuesExpandOtherKeysAndTheEnvironment) {
  WriteConfiguration("site.xml", Property("mapred.textoutputformat.separator",
                                          "${left}${env.MID}${env.UNSET:-3}${unknown}"));
  EXPECT_EQ(Output("echo a | MID=2 spillway wordcount --conf site.xml -D left=0"),
            "a023${unknown}1\n");
  ExpectFailure("spillway wordcount -D 'loop=${loop}'", 2, "loop needs more than 20 expansions");
}

TEST_F(Flags, IgnoredKeysAreNamed) {
  WriteConfiguration("site.xml", Property("dfs.replication", "3") + Property("io.sort.mb", "1"));
  const Outcome outcome = Try("spillway wordcount --conf site.xml -D io.srot.mb=1 text");
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(outcome.out, "a\t1\nb\t2\n");
  EXPECT_EQ(outcome.err, "spillway wordcount: ignored dfs.replication, io.srot.mb\n");
}

TEST_F(Flags, ABadConfigurationIsNamed) {
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"", "site.xml is not XML"},
           {"<configuration><property>", "site.xml is not XML"},
           {"<project/>", "site.xml has no <configuration>"},
           {"<configuration><include/></configuration>", "site.xml has <include>"},
           {"<configuration><property/></configuration>", "without a <name>"}}) {
    files_.Write("site.xml", text);
    ExpectFailure("spillway wordcount --conf site.xml", 2, cause);
  }
  ExpectFailure("spillway wordcount --conf missing.xml", 1, "missing.xml: No such file");
}

TEST_F(Flags, NonsenseIsWrongUsageAndLeavesTheOutputAlone) {
  files_.Write("out", "earlier");
  for (const auto& [flags, cause] : std::map<std::string, std::string>{
           {"--frobnicate", "there is no flag --frobnicate"},
           {"--threads", "--threads"},
           {"-j 0", "--threads takes a whole number from 1 up, not \"0\""},
           {"-j 2x", "--threads takes"},
           {"-j 99999999999", "--threads takes"},
           {"-j 99999", "threads must be from 1 to 4096"},
           {"--memory lots", "--memory takes a size"},
           {"--memory -1G", "--memory takes a size"},
           {"--memory ''", "--memory takes a size"},
           {"--memory 1M", "at least 48"},
           {"--memory 1e30", "at most"},
           {"--memory 48M --sort-mb 100", "sort buffer"},
           {"--sort-mb 0", "--sort-mb takes"},
           {"--sort-mb 4096", "sort buffer must be at most"},
           {"--spill-percent 80", "at most 1, not 80"},
           {"--spill-percent nan", "--spill-percent takes"},
           {"--sort-factor 1", "--sort-factor takes"},
           {"--split-size 0", "--split-size takes"},
           {"--spill never", "--spill takes one of auto, always"},
           {"--spill-codec gzip", "--spill-codec takes one of none, lz4, zstd"},
           {"--partitioner random", "--partitioner takes one of hash, range, hadoop"},
           {"--reducers 0", "reducer"},
           {"--reducers 2", "several reducers need --output-dir"},
           {"--output-dir parts", "excludes"},
           {"--temp-dir ''", "--temp-dir takes a directory"},
           {"--include '*.none'", "no file to read"},
           {"--stats text", "--stats would overwrite text"},
           {"--stats ./out", "--stats would overwrite out"},
           {"-D io.sort.mb", "-D takes key=value"},
           {"-D io.sort.mb=big", "io.sort.mb takes a number above 0, not \"big\""},
           {"-D mapreduce.map.output.compress=yes", "takes one of true, false"}}) {
    ExpectFailure("spillway wordcount text -o out " + flags, 2, cause);
  }
  EXPECT_EQ(files_.Read("out"), "earlier");
}

}  // namespace
}  // namespace spillway::test
