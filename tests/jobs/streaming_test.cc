// What a Hadoop Streaming command line means.
#include <string>
#include <vector>

#include "assertions.h"
#include "program_test.h"
#include "random.h"

namespace spillway::test {
namespace {

using ::testing::HasSubstr;

class Streaming : public ProgramTest {
 protected:
  using Texts = std::vector<std::string>;

  std::string Through(const std::string& input, const std::string& flags) {
    files_.Write("in", input);
    return Output("spillway streaming -input in " + flags);
  }

  Texts PartsAfter(const std::string& input, const std::string& flags) {
    Output("rm -rf out");
    Through(input, "-output out " + flags);
    return Parts("out");
  }

  const std::string comparator_ =
      " -D mapred.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"
      " -D map.output.key.field.separator=. -D mapred.text.key.comparator.options=";
  const std::string partitioner_ =
      " -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner -D "
      "map.output.key.field.separator=. ";
};

TEST_F(Streaming, WordCountAgreesWithAPipeline) {
  Random random;
  files_.Write("in", random.Text(30'000, "abcd  \n") + "\n");
  files_.Write("map", "awk '{ for (i = 1; i <= NF; i++) print $i \"\\t1\" }'");
  files_.Write("sum",
               "awk '$1 != key { if (n) print key \"\\t\" n; key = $1; n = 0 } { n += $2 }"
               " END { print key \"\\t\" n }'");
  const std::string expected = Output("sh map <in | sort | sh sum");
  for (const std::string& flags :
       {std::string(), kCramped, " -combiner sum --sort-mb 0.05" + std::string()}) {
    EXPECT_TRUE(Same(
        Output("spillway streaming -files map,sum -input in -mapper map -reducer ./sum" + flags),
        expected));
  }
}

TEST_F(Streaming, PartsHaveHadoopsNamesAndKeys) {
  const Texts parts = PartsAfter("hello\nhadoop\t1\n", "-mapper cat -numReduceTasks 10");
  ASSERT_EQ(parts.size(), 10);
  EXPECT_EQ(files_.Read("out/part-00003"), "hello\t\n");
  EXPECT_EQ(files_.Read("out/part-00008"), "hadoop\t1\n");
  PartsAfter("hello\n", "-D mapred.reduce.tasks=10 -lazyOutput");
  EXPECT_EQ(files_.List("out"), (Texts{"_SUCCESS", "part-00003"}));
  ExpectFailure("spillway streaming -input in -output out", 1, "already exists");
}

TEST_F(Streaming, WithoutReducersTheOrderStays) {
  EXPECT_EQ(PartsAfter("b\na\tx\n", "-mapper cat -reducer NONE"), Texts{"b\t\na\tx\n"});
  EXPECT_EQ(files_.List("out").back(), "part-00000");
  EXPECT_EQ(Through("b\na\n", "-mapper cat -numReduceTasks 0 -io keyonlytext"), "b\na\n");
}

TEST_F(Streaming, SeparatorsAndLineEndsAreHadoops) {
  EXPECT_EQ(Through("b::2::x::y\r\na::1\rc",
                    "-mapper cat -D stream.map.output.field.separator=:: -D "
                    "stream.num.map.output.key.fields=2"),
            "a::1\t\nb::2\tx::y\nc\t\n");
  EXPECT_EQ(Through("k\tv w\n",
                    "-reducer cat -D stream.reduce.input.field.separator== -D "
                    "'stream.reduce.output.field.separator= ' "
                    "-jobconf mapred.textoutputformat.separator=,"),
            "k=v,w\n");
  EXPECT_EQ(Through("x\n", R"(-mapper "printf 'b\r\na\rc'")"), "a\t\nb\t\nc\t\n");
}

TEST_F(Streaming, CommandsRunWithoutAShell) {
  EXPECT_EQ(Through("x\n", R"(-mapper 'printf [%s] $HOME "a  b" ; *' -reducer NONE)"),
            "[$HOME][a  b][;][*]\t\n");
  ExpectFailure(R"(spillway streaming -input in -mapper "cat 'a")", 2, "a quote does not close");
}

TEST_F(Streaming, EachInputFormatGivesItsKeys) {
  const std::string cat =
      " -mapper cat -reducer NONE -D stream.map.input.field.separator=: -io text";
  EXPECT_EQ(Through("a,b\nc\n",
                    "-inputformat org.apache.hadoop.mapred.KeyValueTextInputFormat -D "
                    "key.value.separator.in.input.line=," +
                        cat),
            "a:b\t\nc:\t\n");
  EXPECT_EQ(Through("ab\nc\n", "-D stream.map.input.ignoreKey=false" + cat), "0:ab\t\n3:c\t\n");
  EXPECT_EQ(Through("a--b--", "-D textinputformat.record.delimiter=--" + cat), "a\t\nb\t\n");
  EXPECT_EQ(Through("a\nb\nc\n",
                    "-inputformat NLineInputFormat -D mapred.line.input.format.linespermap=2 "
                    "-mapper 'wc -l' -reducer NONE"),
            "2\t\n1\t\n");
}

TEST_F(Streaming, EachFileHasItsOwnMappersAndACompressedOneHasOne) {
  Output("mkdir d; seq 3 >d/a; seq 5 >d/b; seq 9 >d/_c; seq 1000000 | gzip -1 >d/z.gz");
  EXPECT_EQ(Output("spillway streaming -input 'file:d/{a,_c},d/b' -input d/z.gz -mapper 'wc -l' "
                   "-reducer NONE"),
            "3\t\n5\t\n1000000\t\n");
  EXPECT_EQ(
      Output(
          "spillway streaming -input d/a d/b -inputformat CombineTextInputFormat -mapper 'wc -l'"),
      "8\t\n");
  EXPECT_EQ(
      Output("spillway streaming -input d/b -D mapred.map.tasks=2 -mapper 'wc -l' -reducer NONE"),
      "3\t\n2\t\n");
}

TEST_F(Streaming, SettingsAndTheTaskAreInTheEnvironment) {
  const std::string found =
      Through("x\n",
              "-D my.own-key=1 -D mapred.job.name=n -cmdenv A=b=c -numReduceTasks 1 -mapper env "
              R"(-reducer 'sh -c "cat; echo $mapreduce_task_ismap $mapred_task_id"')");
  for (const std::string& line :
       Texts{"my_own_key=1", "mapreduce_job_name=n", "mapred_job_name=n", "A=b=c",
             "mapred_reduce_tasks=1", "mapreduce_task_ismap=true", "mapreduce_task_partition=0",
             "map_input_start=0", "mapreduce_map_input_file=file:" + files_ / "in",
             "map_input_file=file:" + files_ / "in"}) {
    EXPECT_THAT('\n' + found, HasSubstr('\n' + line + "\t\n"));
  }
  EXPECT_THAT(found, ::testing::ContainsRegex("false attempt_local[0-9]+_[0-9]+_r_000000_0"));
}

TEST_F(Streaming, KeyFieldsOrderAndGroup) {
  const std::string input = "a.10\t1\nb.9\t2\nc\t3\nd.-1.5\t4\ne.9\t5\n";
  EXPECT_EQ(Through(input, comparator_ + "'-k2,2nr -k1,1r'"),
            "a.10\t1\ne.9\t5\nb.9\t2\nd.-1.5\t4\nc\t3\n");
  EXPECT_EQ(Through(input, comparator_ + "'-k 2,2' -reducer cat"),
            "c\t3\nd.-1.5\t4\na.10\t1\nb.9\t2\nb.9\t5\n");
  EXPECT_EQ(Through("9\n10\n", comparator_ + "-nr -combiner cat"), "10\t\n9\t\n");
  EXPECT_EQ(Through("az\nby\n", comparator_ + "-k1.2,1.2"), "by\t\naz\t\n");
  ExpectFailure("spillway streaming -input in" + comparator_ + "-k1f", 2, "key-field options");
}

TEST_F(Streaming, KeyFieldsPartition) {
  // From 0, "a" hashes to 97 and "b" to 98.
  for (const std::string option :
       {"-D num.key.fields.for.partition=1", "-D mapred.text.key.partitioner.options=-k1,1"}) {
    EXPECT_EQ(PartsAfter("b.2\na.2\nb.1\n", "-numReduceTasks 2" + partitioner_ + option),
              (Texts{"b.1\t\nb.2\t\n", "a.2\t\n"}));
  }
  // Without options it is Java's hash of the string, which for this letter is 233.
  EXPECT_EQ(PartsAfter("\xC3\xA9\n", "-numReduceTasks 5" + partitioner_)[3], "\xC3\xA9\t\n");
}

TEST_F(Streaming, AggregateHasEveryType) {
  std::string input;
  for (const std::string value : {"3", "-20", "3", "100"}) {
    for (const std::string type :
         {"LongValueSum:s", "LongValueMax:x", "LongValueMin:n", "DoubleValueSum:d",
          "StringValueMax:X", "StringValueMin:N", "UniqValueCount:u:v"}) {
      input.append(type).append("\t").append(value) += '\n';
    }
  }
  input += "ValueHistogram:h\ta\nValueHistogram:h\tb\t2\nValueHistogram:h\tb\n";
  for (const std::string& flags : {std::string(), kCramped}) {
    EXPECT_EQ(Through(input, "-mapper cat -reducer aggregate" + flags),
              "d\t86.0\nx\t100\nn\t-20\ns\t86\nX\t3\nN\t-20\nu:v\t3\nh\t2\t1\t3\t3\t2.0\t1.0\n");
  }
  const auto expect_failure = [&](const std::string& lines, const std::string& cause) {
    files_.Write("in", lines);
    ExpectFailure("spillway streaming -input in -mapper cat -reducer aggregate", 1, cause);
  };
  expect_failure("Sum:a\t1\n", "Sum:a");
  expect_failure("LongValueSum:a\t1.5\n", "1.5");
  expect_failure("LongValueSum:a\t9223372036854775807\nLongValueSum:a\t1\n", "does not fit");
}

TEST_F(Streaming, CompressedAndSequenceOutputFeedsTheNextJob) {
  const std::string compress =
      " -numReduceTasks 2 -D mapred.output.compress=true -D "
      "mapred.output.compression.codec=org.apache.hadoop.io.compress.";
  PartsAfter("a\t1\n", compress + "GzipCodec");
  EXPECT_EQ(Output("zcat out/part-00000.gz out/part-00001.gz"), "a\t1\n");
  PartsAfter("a\t1\n", compress + "SnappyCodec");
  EXPECT_EQ(Output("spillway streaming -input out/part-0000?.snappy"), "a\t1\n");
  PartsAfter("a\t1\nb\n", compress +
                              "DefaultCodec -D mapred.output.compression.type=BLOCK -outputformat "
                              "SequenceFileOutputFormat");
  EXPECT_EQ(Output("head -c 3 out/part-00001; spillway streaming -input out -inputformat "
                   "SequenceFileAsTextInputFormat -mapper cat"),
            "SEQa\t1\nb\t\n");
}

TEST_F(Streaming, WhatIsNotHereIsRefusedByName) {
  files_.Write("in", "a\n");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"-mapper com.example.Mine", "com.example.Mine is a Java class"},
      {"-reducer org.apache.hadoop.mapred.lib.LongSumReducer", "LongSumReducer is a Java class"},
      {"-partitioner a.Bc", "a.Bc is a Java class"},
      {"-inputformat a.Bc", "a.Bc is a Java class"},
      {"-outputformat a.Bc", "a.Bc is a Java class"},
      {"-inputreader StreamXmlRecord,begin=x", "StreamXmlRecord is a Java class"},
      {"-D mapreduce.job.output.key.comparator.class=a.Bc", "a.Bc is a Java class"},
      {"-D mapred.output.compress=true -D mapred.output.compression.codec=a.Lzo", "a.Lzo"},
      {"-io typedbytes", "typedbytes"},
      {"-mapper no-such-program", "no-such-program"},
      {"-mapper ./in", "not executable"},
      {"-input hdfs://host/logs", "not a local path"},
      {"-conf hdfs:/site.xml", "not a local path"},
      {"-D mapreduce.job.reduce.class=a.Bc", "a.Bc is a Java class"},
      {"-files in, in2", "\"in2\" belongs to no flag"},
      {"-outputs x", "no flag -outputs"},
      {"-D mapred.task.timeout=soon", "whole number"},
      {"-cmdenv A", "NAME=VALUE"},
      {"-mapper", "needs COMMAND"}};
  for (const auto& [flags, cause] : cases)
    ExpectFailure("spillway streaming -input in -output out " + flags, 2, cause);
  EXPECT_EQ(Through("b\na\n",
                    "-mapper org.apache.hadoop.mapred.lib.IdentityMapper -reducer "
                    "org.apache.hadoop.mapred.lib.IdentityReducer"),
            "a\t\nb\t\n");
}

}  // namespace
}  // namespace spillway::test
