// What Main and the output side offer to commands of one's own.
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <spillway/spillway.h>

#include "support/compressors.h"
#include "support/scratch_directory.h"

namespace spillway {
namespace {

using ::testing::ElementsAre;

struct TitledLines {
  static std::string header() { return "title\n"; }
  void operator()(std::string_view line, Nothing, ByteBuffer& out) const {
    out.Append(line);
    out.Append('\n');
  }
};

class OwnCommand : public ::testing::Test {
 protected:
  static int RunMain(std::vector<std::string> words, const Program& program,
                     const std::function<void(const Command&)>& run) {
    words.insert(words.begin(), "test");
    std::vector<char*> argv;
    argv.reserve(words.size());
    for (std::string& word : words) argv.push_back(word.data());
    return Main(program, static_cast<int>(argv.size()), argv.data(), [&](const Command& command) {
      run(command);
      return Stats();
    });
  }

  static auto Sorting() {
    return Map<std::string_view>([](std::string_view line, auto& emit) { emit(line); });
  }

  test::ScratchDirectory files_;
};

TEST_F(OwnCommand, FlagFunctionsAreCalledInCommandLineOrder) {
  std::vector<std::string> calls;
  const Program program{
      .flags = {{"-c,--count", "", [&] { calls.emplace_back("count"); }},
                {"--sum", "", [&](std::string_view field) { calls.emplace_back(field); }}}};
  EXPECT_EQ(RunMain({"--count", "--sum", "a", "input", "-c", "--sum=-3", "--sum", "-2", "--sum",
                     "[a,b]", "--sum", "", "--count"},
                    program,
                    [](const Command& command) {
                      EXPECT_THAT(command.input.paths, ElementsAre("input"));
                    }),
            0);
  EXPECT_THAT(calls, ElementsAre("count", "a", "count", "-3", "-2", "[a,b]", "", "count"));
}

TEST_F(OwnCommand, AFurtherOutputOverwritesNothingElse) {
  const std::string log = files_.Write("logs/a", "a\n");
  const std::string lookup = files_.Write("lookup", "b\n");
  const auto with_output = [&](const std::string& path) {
    return RunMain({files_ / "logs", "-o", files_ / "out"}, {}, [&](const Command& command) {
      command.add_output(path);
      command.add_input(lookup);
    });
  };
  EXPECT_EQ(with_output(files_ / "rejects"), 0);
  for (const std::string& path : {log, lookup, files_ / "logs/../out"}) {
    EXPECT_EQ(with_output(path), 2) << path;
  }
}

TEST_F(OwnCommand, AnIncompleteResultDoesNotReplaceAFurtherInput) {
  const std::string lookup = files_.Write("lookup", "old\n");
  EXPECT_EQ(RunMain({files_.Write("log", "a\n"), "-o", lookup}, {},
                    [&](const Command& command) {
                      command.add_input(lookup);
                      command.mark_incomplete();
                      spillway::Run(Sorting(), Read(command.input), command.sink);
                    }),
            1);
  EXPECT_EQ(files_.Read("lookup"), "old\n");
}

TEST_F(OwnCommand, AHeaderBeginsEachPartOnce) {
  const auto write = [&](const std::vector<std::string>& lines, SinkPtr sink) {
    spillway::Run(
        Sorting().PartitionBy([](std::string_view line, int) { return line == "b" ? 2 : 1; }),
        lines, Formatted(std::move(sink), TitledLines()), {.reducers = 3});
  };
  write({"b", "a"}, OutputDirectory(files_ / "parts"));
  EXPECT_EQ(files_.Read("parts/part-r-00000"), "title\n");
  EXPECT_EQ(files_.Read("parts/part-r-00002"), "title\nb\n");
  write({"b", "a"}, OutputFile(files_ / "out.gz"));
  EXPECT_EQ(test::Through("gzip -d", files_.Read("out.gz")), "title\na\nb\n");
  write({}, OutputFile(files_ / "out"));
  EXPECT_EQ(files_.Read("out"), "title\n");
}

TEST_F(OwnCommand, AMapOnlyJobHasAHeaderButItsNamedOutputsHaveNone) {
  const auto job = Map<std::string_view>([](std::string_view line, auto& emit) {
                     emit.context().Write("side", line);
                   }).MapOnly();
  for (const std::vector<std::string>& lines : {std::vector<std::string>{}, {"a"}}) {
    const std::string name = std::to_string(lines.size());
    spillway::Run(job, lines, Formatted(OutputDirectory(files_ / name), TitledLines()));
    EXPECT_EQ(files_.Read(name + "/part-m-00000"), "title\n");
  }
  EXPECT_EQ(files_.Read("1/side-m-00000"), "a\n");
}

TEST_F(OwnCommand, AMapOnlyJobKeepsTheOrderOfCompressedInputs) {
  std::string expected;
  for (const std::string name : {"a/1", "a/2", "a/3", "b/1", "b/2"}) {
    const std::string text = test::Through("seq -f " + name + "-%g 30000", "");
    files_.Write(name, test::Through("gzip -1", text));
    expected += text;
  }
  spillway::Run(Sorting().MapOnly(), Inputs(Read(files_ / "a"), Read(files_ / "b")),
                OutputFile(files_ / "out"), {.threads = 4, .split_bytes = 10'000});
  EXPECT_TRUE(files_.Read("out") == expected);
}

}  // namespace
}  // namespace spillway
