// Turns a job into a program with the common flags, a progress display and exit codes. Unlike the
// rest of the library, this prints and handles signals.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <spillway/files.h>
#include <spillway/options.h>
#include <spillway/outputs.h>
#include <spillway/run.h>
#include <spillway/sink.h>
#include <spillway/stats.h>
#include <spillway/text.h>

namespace spillway {

// A flag of the program's own, such as {"-u,--unique", "Drop repeated lines", &unique}.
struct Flag {
  std::string names;
  std::string help;
  // A function is called for each occurrence, in the order of the command line across all such
  // flags. One without a parameter makes a switch. It may throw Error(kUsage).
  std::variant<bool*, std::int64_t*, std::uint64_t*, std::string*, std::vector<std::string>*,
               std::function<void()>, std::function<void(std::string_view)>>
      value;
  std::string value_name = {};  // For --help. By default N or TEXT.
  bool required = false;
  std::string group = "Options";  // Its heading in --help.
};

struct Program {
  std::string name = {};  // By default, as it was started.
  std::string description = {};
  std::string examples = {};  // Command lines, one per line, for --help.
  std::vector<Flag> flags = {};
  Options defaults = {};
  bool reads_input = true;
  // Chooses the names of the files in --output-dir, given the settings.
  std::function<PartNames(const Settings&)> part_names = {};
};

// What the command line asked for.
struct Command {
  Files input;
  SinkPtr sink;
  TextFormat text_format;
  Options options;
  // Whether the output is standard output, and that is a terminal.
  bool prints_to_terminal = false;

  // Adds a line to print on standard error if the command writes a result. Any thread may call it.
  std::function<void(std::string_view)> warn = {};
  // Says that the result lacks some of the input. Any thread may call it, before the sink commits.
  // The exit code is then 3 and a directory gets no _SUCCESS, but an output file that is one of
  // the inputs stays as it was, and the command fails.
  std::function<void()> mark_incomplete = {};
  // These name what else the command reads and writes; call them before it does. They throw
  // Error(kUsage) if a further output would overwrite an input or another output.
  std::function<void(const Files&)> add_input = {};
  std::function<void(const std::string& path)> add_output = {};
  // Does what add_output does, and returns the file's sink, or standard output's for "-". Only
  // this kind of further output can be replaced under `spillway tune`, which refuses the other.
  std::function<SinkPtr(const std::string& path)> further_output = {};
  // Has `step` called just before the sink commits, which it prevents by throwing. A further output
  // that is committed there is never older than the main one.
  std::function<void(std::function<void()> step)> before_commit = {};

  FormattedOutput<TextFormat> TextOutput() const { return Formatted(sink, text_format); }
};

// The old names of settings that Main replaces, each with its new name.
std::span<const std::pair<std::string_view, std::string_view>> RenamedSettings();

// Parses the command line, calls `run`, and returns the exit code: 0 for success, 1 for failure,
// 2 for wrong usage and 3 for an incomplete result. After SIGINT, SIGTERM or SIGHUP it cleans up
// and dies by that signal. It never returns under `spillway tune`, and on Spark only at the end.
int Main(const Program& program, int argc, char** argv,
         const std::function<Stats(const Command&)>& run);

// The same for a job that reads lines and writes text.
template <class J>
int Main(const J& job, int argc, char** argv, const Program& program = {})
  requires requires { typename J::OutputKey; }
{
  return Main(program, argc, argv, [&](const Command& command) {
    return Run(job, Read(command.input), command.TextOutput(), command.options);
  });
}

}  // namespace spillway
