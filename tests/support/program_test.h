// Runs the real program as a user does: from a shell, in an empty directory.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "scratch_directory.h"

namespace spillway::test {

struct Outcome {
  int exit_code = -1;  // Unless a signal ended the shell, or the program that it executed.
  int signal = 0;
  std::string out;
  std::string err;
};

// A bash script that has `spillway` on its path and no input. A pipeline fails if any part does.
class Shell {
 public:
  Shell(const std::string& directory, const std::string& script) {
    std::array<std::string, 7> words = {
        "bash",
        "-c",
        R"(set -o pipefail; export PATH=$1:$PATH LC_ALL=C; cd "$2"; exec </dev/null >"$3/out" 2>"$3/err")"
        "\n" +
            script,
        "bash",
        std::filesystem::path(SPILLWAY_PROGRAM).parent_path(),
        directory,
        streams_.path()};
    std::array<char*, 8> argv{};
    std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });

    // The test's own runner may be ignoring signals, as under nohup.
    sigset_t all_signals;
    sigfillset(&all_signals);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all_signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    const int error = posix_spawnp(&process_, "bash", nullptr, &attributes, argv.data(), environ);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) throw std::system_error(error, std::generic_category(), "starting bash");
  }
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;
  ~Shell() {
    if (process_ == 0) return;
    Send(SIGKILL);
    waitpid(process_, nullptr, 0);
  }

  void Send(int signal_number) const { kill(process_, signal_number); }

  Outcome Wait() {
    int status = 0;
    waitpid(std::exchange(process_, 0), &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1,
            WIFSIGNALED(status) ? WTERMSIG(status) : 0, streams_.Read("out"), streams_.Read("err")};
  }

 private:
  ScratchDirectory streams_;
  pid_t process_ = 0;
};

// Makes a few kilobytes take many splits, spills and merge passes.
inline const std::string kCramped =
    " -j 3 --split-size 3K --sort-mb 0.004 --spill always --sort-factor 3 ";

inline std::vector<std::string> Split(const std::string& text, char terminator = '\n') {
  std::vector<std::string> pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, terminator);) pieces.push_back(piece);
  return pieces;
}

class ProgramTest : public ::testing::Test {
 protected:
  Outcome Try(const std::string& script) const { return Shell(files_.path(), script).Wait(); }

  // The standard output of a script that must succeed, with nothing on standard error.
  std::string Output(const std::string& script) const {
    Outcome outcome = Try(script);
    EXPECT_EQ(outcome.exit_code, 0) << script;
    EXPECT_EQ(outcome.err, "") << script;
    return std::move(outcome.out);
  }

  // The script must say why it fails in one line, and leave the same names in the directory.
  void ExpectFailure(const std::string& script, int exit_code, const std::string& cause) const {
    SCOPED_TRACE(script);
    const std::vector<std::string> names = files_.List();
    const Outcome outcome = Try(script);
    EXPECT_EQ(outcome.exit_code, exit_code);
    EXPECT_THAT(outcome.err, ::testing::StartsWith("spillway"));
    EXPECT_THAT(outcome.err, ::testing::HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    EXPECT_EQ(files_.List(), names);
  }

  // The contents of a finished output directory's parts, in order.
  std::vector<std::string> Parts(const std::string& directory) const {
    EXPECT_EQ(files_.Read(directory + "/_SUCCESS"), "");
    std::vector<std::string> parts;
    for (const std::string& name : files_.List(directory)) {
      if (name != "_SUCCESS") parts.push_back(files_.Read(directory + "/" + name));
    }
    return parts;
  }

  ScratchDirectory files_;
};

}  // namespace spillway::test
