#include "command_line.h"

#include <unistd.h>

#include <algorithm>
#include <concepts>
#include <functional>
#include <map>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <spillway/error.h>

#include "hadoop_configuration.h"
#include "help_text.h"
#include "job_flags.h"
#include "overwrite_guard.h"

namespace spillway::detail {
namespace {

using Strings = std::vector<std::string>;

std::optional<std::string> NamedFile(const std::optional<std::string>& path) {
  return path == "-" ? std::nullopt : path;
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

[[noreturn]] void ThrowUsage(const std::string& message) {
  throw Error(ErrorCode::kUsage, message + " (see --help)");
}

std::string_view LongName(std::string_view names) { return names.substr(names.rfind(',') + 1); }

class Parser {
 public:
  Parser(const Program& program, const std::string& name)
      : program_(program),
        name_(name),
        account_paths_(AccountKinds().size()),
        flag_values_(JobFlags().size()) {
    app_.allow_extras();
    app_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    for (const Flag& flag : program.flags) {
      std::visit([&](const auto& value) { AddOwn(flag, value); }, flag.value);
    }
    help_.push_back({"Options", "-h,--help", "", "Print this help"});

    if (program.reads_input) {
      help_.push_back(
          {"Input", "INPUT", "", "Files, directories or globs; none, or -, for standard input"});
      AddList({"Input", "--include", "GLOBS", "Read only the files that match"}, input_.include);
      AddList({"Input", "--exclude", "GLOBS", "Leave out the files that match"}, input_.exclude);
      AddSwitch(
          {"Input", "--keep-going", "", "Pass over damaged or unreadable files, and exit with 3"},
          keeps_going_);
    }
    auto* const file = AddText(
        {"Output", "-o,--output", "FILE", "Replace this file (default standard output)"}, output_);
    AddText({"Output", "--output-dir", "DIR", "Create this directory of part files"}, output_dir_)
        ->excludes(file);
    for (std::size_t i = 0; i < flag_values_.size(); ++i) {
      const JobFlag& flag = JobFlags()[i];
      AddText({flag.group, flag.names, flag.value_name, flag.help}, flag_values_[i]);
    }
    AddSwitch({"Tuning", "--like-hadoop", "", "Follow Hadoop's defaults and physical plan"},
              like_hadoop_);
    for (std::size_t i = 0; i < account_paths_.size(); ++i) {
      const AccountKind& kind = AccountKinds()[i];
      AddText({"Output", kind.flag, kind.value_name, kind.help}, account_paths_[i]);
    }
    AddList({"Settings", "-D", "KEY=VALUE", "A setting by its Hadoop name, or the job's own"},
            definitions_);
    AddList({"Settings", "--conf", "FILE.xml", "Settings from a Hadoop configuration file"},
            configurations_);
  }

  std::optional<Invocation> Parse(int argc, char** argv) {
    const std::span arguments(argv, static_cast<std::size_t>(argc));
    const auto dashes = std::ranges::find(arguments, std::string_view("--"));
    try {
      app_.parse(static_cast<int>(dashes - arguments.begin()), argv);
    } catch (const CLI::CallForHelp&) {
      Print(HelpText(program_, name_, help_));
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      ThrowUsage(error.what());
    }
    TakePaths({dashes == arguments.end() ? dashes : dashes + 1, arguments.end()});
    CallFlagFunctions();
    Command command;
    command.options = program_.defaults;
    command.input.paths = input_.paths;
    if (program_.reads_input && input_.paths.empty()) command.input.paths = {"-"};
    command.input.include = SplitGlobs(input_.include);
    command.input.exclude = SplitGlobs(input_.exclude);
    SetOptions(command);
    const PartNames names =
        program_.part_names ? program_.part_names(command.options.settings) : PartNames();
    command.sink =
        output_dir_ ? OutputDirectory(*output_dir_, names) : FileSink(output_.value_or("-"));
    const bool writes_standard_output = !output_dir_ && !NamedFile(output_);
    command.prints_to_terminal = writes_standard_output && isatty(STDOUT_FILENO) != 0;
    Invocation invocation{.command = std::move(command),
                          .writes_standard_output = writes_standard_output,
                          .keeps_going = keeps_going_,
                          .arguments = {argv + std::min(argc, 1), argv + argc},
                          .output_file = NamedFile(output_),
                          .output_directory = output_dir_,
                          .named_paths = NamedPaths()};
    AddAccounts(invocation);
    return invocation;
  }

 private:
  struct FlagFunction {
    std::function<void(std::string_view)> call;
    std::size_t calls = 0;
  };

  // CLI11's own conversions would take an empty value for an absent one, 010 for octal, and the
  // glob "[a,b]" for a list.
  CLI::Option* Add(const HelpEntry& entry, const std::function<void(const Strings&)>& set) {
    help_.push_back(entry);
    const auto callback = [set](const CLI::results_t& texts) {
      set(texts);
      return true;
    };
    return app_.add_option(std::string(entry.names), callback)->required(entry.required);
  }

  template <class Text>
  CLI::Option* AddText(const HelpEntry& entry, Text& value) {
    return Add(entry, [&value](const Strings& texts) { value = texts.back(); });
  }

  CLI::Option* AddList(const HelpEntry& entry, Strings& values) {
    return Add(entry, [&values](const Strings& texts) { values = texts; })->take_all();
  }

  void AddSwitch(const HelpEntry& entry, bool& value) {
    help_.push_back(entry);
    app_.add_flag(std::string(entry.names), value)->disable_flag_override();
  }

  static HelpEntry EntryFor(const Flag& flag, std::string_view usual_value_name) {
    return {flag.group, flag.names, flag.value_name.empty() ? usual_value_name : flag.value_name,
            flag.help, flag.required};
  }

  void AddOwn(const Flag& flag, bool* value) { AddSwitch(EntryFor(flag, ""), *value); }
  void AddOwn(const Flag& flag, Strings* values) { AddList(EntryFor(flag, "TEXT"), *values); }
  void AddOwn(const Flag& flag, std::string* value) { AddText(EntryFor(flag, "TEXT"), *value); }
  template <std::integral Number>
  void AddOwn(const Flag& flag, Number* value) {
    Add(EntryFor(flag, "N"), [&flag, value](const Strings& texts) {
      *value = FlagValue(LongName(flag.names), texts.back()).Whole<Number>();
    });
  }
  void AddOwn(const Flag& flag, const std::function<void()>& call) {
    help_.push_back(EntryFor(flag, ""));
    const CLI::Option* option = app_.add_flag(flag.names)->disable_flag_override();
    functions_[option].call = [&call](std::string_view) { call(); };
  }
  void AddOwn(const Flag& flag, const std::function<void(std::string_view)>& call) {
    functions_[Add(EntryFor(flag, "TEXT"), [](const Strings&) {})].call = call;
  }

  // CLI11's own callbacks run flag by flag.
  void CallFlagFunctions() {
    for (const CLI::Option* option : app_.parse_order()) {
      const auto found = functions_.find(option);
      if (found == functions_.end()) continue;
      FlagFunction& function = found->second;
      function.call(option->results().at(function.calls++));
    }
  }

  void TakePaths(std::span<char* const> after_dashes) {
    Strings& paths = input_.paths = app_.remaining();
    for (const std::string& path : paths) {
      if (path.starts_with('-') && path != "-") ThrowUsage("there is no flag " + path);
    }
    paths.append_range(after_dashes);
    if (!program_.reads_input && !paths.empty()) {
      ThrowUsage("there is no input to read, but \"" + paths.front() + "\" was given");
    }
  }

  void SetOptions(Command& command) const {
    Options& options = command.options;
    if (like_hadoop_) options.like_hadoop = true;
    LoadHadoopConfiguration(configurations_, definitions_, options.settings);
    ApplyHadoopKeys(command);
    for (std::size_t i = 0; i < flag_values_.size(); ++i) {
      const JobFlag& flag = JobFlags()[i];
      if (flag_values_[i]) flag.set(command, {LongName(flag.names), *flag_values_[i]});
    }
    if (!output_dir_ && NeedsOutputDirectory(options, program_.defaults.reducers)) {
      throw Error(ErrorCode::kUsage,
                  "several reducers need --output-dir; a single output already uses every core");
    }
  }

  void AddAccounts(Invocation& invocation) const {
    Strings& taken = invocation.named_paths;
    for (std::size_t i = 0; i < account_paths_.size(); ++i) {
      const AccountKind& kind = AccountKinds()[i];
      const std::optional<std::string>& path = account_paths_[i];
      if (!path) continue;
      invocation.accounts.push_back({&kind, FileSink(*path)});
      if (kind.needs_profile) invocation.command.options.profile = true;
      if (!NamedFile(path)) continue;
      for (const std::string& other : taken) {
        if (IsSameFile(*path, other))
          throw Error(ErrorCode::kUsage, std::string(kind.flag) + " would overwrite " + other);
      }
      taken.push_back(*path);
      invocation.account_files.push_back(*path);
    }
  }

  // Whatever else on the command line may name a file.
  Strings NamedPaths() const {
    Strings paths = input_.paths;
    paths.append_range(configurations_);
    if (output_) paths.push_back(*output_);
    for (const Flag& flag : program_.flags) {
      if (const auto* text = std::get_if<std::string*>(&flag.value)) paths.push_back(**text);
    }
    return paths;
  }

  const Program& program_;
  const std::string& name_;
  CLI::App app_;
  std::vector<HelpEntry> help_;
  std::map<const CLI::Option*, FlagFunction> functions_;
  Files input_;
  bool keeps_going_ = false;
  bool like_hadoop_ = false;
  std::optional<std::string> output_, output_dir_;
  std::vector<std::optional<std::string>> account_paths_, flag_values_;
  Strings definitions_, configurations_;
};

}  // namespace

void Print(std::string_view text) {
  const SinkPtr out = StandardOutput();
  out->Open(false, 1);
  out->Write({}, "", text);
  out->Commit();
}

SinkPtr FileSink(const std::string& path) {
  if (path.empty()) throw Error(ErrorCode::kUsage, "an output file has no name");
  return path == "-" ? StandardOutput() : OutputFile(path);
}

std::optional<Invocation> ParseCommandLine(const Program& program, const std::string& name,
                                           int argc, char** argv) {
  return Parser(program, name).Parse(argc, argv);
}

}  // namespace spillway::detail
