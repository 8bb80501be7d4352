#include "command_line.h"

#include <cstdio>
#include <filesystem>
#include <system_error>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <spillway/error.h>

#include "hadoop_configuration.h"
#include "job_flags.h"

namespace spillway::detail {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

bool IsSameFile(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  if (fs::exists(a, missing))
    return fs::is_regular_file(a, missing) && fs::equivalent(a, b, missing);
  return fs::absolute(a, missing).lexically_normal() == fs::absolute(b, missing).lexically_normal();
}

SinkPtr FileSink(const std::string& path) {
  if (path.empty()) throw Error(ErrorCode::kUsage, "an output file has no name");
  return path == "-" ? StandardOutput() : OutputFile(path);
}

// Cuts at commas, apart from those inside a glob's brackets.
Strings SplitGlobs(const Strings& lists) {
  Strings globs;
  for (const std::string& list : lists) {
    globs.emplace_back();
    bool in_brackets = false;
    for (const char letter : list) {
      in_brackets = letter == '[' || (in_brackets && letter != ']');
      if (letter == ',' && !in_brackets) {
        globs.emplace_back();
      } else {
        globs.back() += letter;
      }
    }
  }
  return globs;
}

class Parser {
 public:
  Parser(const Program& program, const std::string& name)
      : program_(program), app_(program.description, name), flag_values_(JobFlags().size()) {
    app_.footer(program.examples);
    app_.get_formatter()->column_width(34);
    app_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    for (const Flag& flag : program.flags)
      std::visit([&](auto* value) { AddOwn(flag, *value); }, flag.value);

    if (program.reads_input) {
      AddList("INPUT", input_.paths, "",
              "Files, directories or globs; none, or -, for standard input")
          ->allow_extra_args();
      AddList("--include", input_.include, "GLOB", "Read only the files that match")
          ->group("Input");
      AddList("--exclude", input_.exclude, "GLOB", "Leave out the files that match")
          ->group("Input");
    }
    auto* const file =
        Add("-o,--output", output_, "FILE", "Replace this file (default standard output)");
    Add("--output-dir", output_dir_, "DIR", "Create this directory of part files")
        ->group("Output")
        ->excludes(file->group("Output"));
    for (std::size_t i = 0; i < flag_values_.size(); ++i) {
      const JobFlag& flag = JobFlags()[i];
      Add(flag.names, flag_values_[i], flag.value_name, flag.help)->group(std::string(flag.group));
    }
    AddList("-D", definitions_, "KEY=VALUE",
            "A setting by its Hadoop name, or one of the job's own")
        ->group("Settings");
    AddList("--conf", configurations_, "FILE.xml", "Settings from a Hadoop configuration file")
        ->group("Settings");
    Add("--stats", stats_, "FILE", "Write settings, times and counters as JSON")->group("Output");
  }

  std::optional<Invocation> Parse(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
      std::fputs(app_.help().c_str(), stdout);
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      throw Error(ErrorCode::kUsage, std::string(error.what()) + " (see --help)");
    }
    Command command;
    command.sink = output_dir_ ? OutputDirectory(*output_dir_) : FileSink(output_.value_or("-"));
    command.options = program_.defaults;
    command.input.paths = input_.paths;
    if (program_.reads_input && input_.paths.empty()) command.input.paths = {"-"};
    command.input.include = SplitGlobs(input_.include);
    command.input.exclude = SplitGlobs(input_.exclude);
    SetOptions(command);
    ProtectFromStats();
    return Invocation{std::move(command), !output_dir_ && output_.value_or("-") == "-",
                      stats_ ? FileSink(*stats_) : nullptr};
  }

 private:
  template <class Value>
  CLI::Option* Add(std::string_view names, Value& value, std::string_view value_name,
                   std::string_view help) {
    // An option of CLI11's own would take an empty value for an absent one.
    const auto set = [&value](const std::string& text) { value = text; };
    return app_.add_option_function<std::string>(std::string(names), set, std::string(help))
        ->option_text(std::string(value_name));
  }

  CLI::Option* AddList(const std::string& names, Strings& values, const std::string& value_name,
                       const std::string& help) {
    // CLI11 would take "[a,b]" apart, and that is a glob.
    const auto keep = [&values](const CLI::results_t& texts) {
      values = texts;
      return true;
    };
    return app_.add_option(names, keep, help)->take_all()->option_text(value_name + " ...");
  }

  template <class Value>
  void AddOwn(const Flag& flag, Value& value) {
    if constexpr (std::is_same_v<Value, bool>) {
      app_.add_flag(flag.names, value, flag.help);
    } else if constexpr (std::is_same_v<Value, Strings>) {
      AddList(flag.names, value, "TEXT", flag.help)->required(flag.required);
    } else {
      app_.add_option(flag.names, value, flag.help)->required(flag.required);
    }
  }

  void SetOptions(Command& command) const {
    Options& options = command.options;
    LoadHadoopConfiguration(configurations_, definitions_, options.settings);
    ApplyHadoopKeys(command);
    for (std::size_t i = 0; i < flag_values_.size(); ++i) {
      const JobFlag& flag = JobFlags()[i];
      if (flag_values_[i])
        Apply(flag, flag.names.substr(flag.names.find("--")), *flag_values_[i], command);
    }
    const bool has_more_parts =
        options.reducers > 1 && options.reducers != program_.defaults.reducers;
    if (has_more_parts && !output_dir_ && options.partitioner != Partitioner::kRange) {
      throw Error(ErrorCode::kUsage,
                  "several reducers need --output-dir; a single output already uses every core");
    }
  }

  void ProtectFromStats() const {
    if (!stats_) return;
    Strings others = input_.paths;
    if (output_) others.push_back(*output_);
    for (const std::string& other : others) {
      if (IsSameFile(*stats_, other))
        throw Error(ErrorCode::kUsage, "--stats would overwrite " + other);
    }
  }

  const Program& program_;
  CLI::App app_;
  Files input_;
  std::optional<std::string> output_, output_dir_, stats_;
  std::vector<std::optional<std::string>> flag_values_;
  Strings definitions_, configurations_;
};

}  // namespace

std::optional<Invocation> ParseCommandLine(const Program& program, const std::string& name,
                                           int argc, char** argv) {
  return Parser(program, name).Parse(argc, argv);
}

}  // namespace spillway::detail
