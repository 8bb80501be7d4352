#include "step_plan.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <span>

#include "common/programs.h"
#include "file_operations.h"
#include "jobs.h"
#include "streaming/hadoop_flags.h"

namespace spillway::workflow {
namespace {

namespace fs = std::filesystem;
namespace streaming = jobs::streaming;

constexpr auto kShells =
    std::to_array<std::string_view>({"sh", "bash", "dash", "ash", "ksh", "zsh", "csh", "tcsh"});
constexpr auto kCommandFlags =
    std::to_array<std::string_view>({"-mapper", "-combiner", "-reducer"});
constexpr auto kOutputFlags =
    std::to_array<std::string_view>({"-o", "--output", "--output-dir", "-output"});

Words Rendered(std::span<const Template> texts, const Scope& scope) {
  Words words;
  for (const Template& text : texts) words.push_back(scope.Render(text).text);
  return words;
}

// Refuses the likes of: sh -c 'echo ${x}'.
void RequireNoParameterInScript(std::span<const Template> command, const Scope& scope) {
  const Words words = Rendered(command, scope);
  bool is_among_options = false;
  bool has_script = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (!is_among_options) {
      is_among_options = std::ranges::contains(kShells, fs::path(word).filename().native());
      has_script = false;
    } else if (command[i].skeleton.starts_with('-') || command[i].skeleton.starts_with('+')) {
      has_script |= !word.starts_with("--") && word.contains('c');
      // As in -o pipefail.
      if (word.ends_with('o') || word.ends_with('O')) ++i;
    } else if (has_script && !command[i].expressions.empty()) {
      command[i].place.Refuse(
          "a shell would run what ${{...}} gives; pass it after the script, as in sh -c 'echo "
          "\"$1\"' sh ${{x}}, or write \\${{ for the shell's own variable");
    } else {
      is_among_options = false;
    }
  }
}

// A mapper's command, quoted so that streaming keeps each parameter inside its word.
std::string StreamingCommand(const Template& command, const Scope& scope) {
  // What stands alone is the whole command, which may have parameters of its own.
  if (command.skeleton == std::string{Template::kSlot}) {
    std::string whole = scope.Render(command).text;
    const Expression& only = command.expressions.front();
    if (only.kind != Expression::Kind::kParameter) return whole;
    const ParameterOrigin origin = scope.definition.FindParameter(only.name).value();
    return StreamingCommand(origin.text, {*origin.definition, scope.run});
  }
  const std::vector<Template> words = command.SplitIntoWords();
  RequireNoParameterInScript(words, scope);
  if (command.expressions.empty()) return command.skeleton;
  std::string text;
  for (const std::string& word : Rendered(words, scope)) {
    text += text.empty() ? "'" : " '";
    for (const char& letter : word) {
      text += letter == '\'' ? R"('"'"')" : std::string_view(&letter, 1);
    }
    text += '\'';
  }
  return text;
}

// Refuses the likes of ${out}/errors where out is empty.
void RequireFirstName(const Template& path, const Rendering& rendering) {
  if (rendering.gap.empty() || !path.skeleton.starts_with(std::string{Template::kSlot, '/'}))
    return;
  const std::string_view after = std::string_view(path.skeleton).substr(1);
  if (!rendering.text.starts_with(after.substr(0, after.find(Template::kSlot)))) return;
  ThrowUsage("the output {} is refused, as {} is empty or unset", Excerpt(rendering.text),
             rendering.gap);
}

// Nothing unless it begins as one of Spillway's does.
Words OwnCommand(const std::string& text) {
  Words words = {std::string(tools::kMainProgram)};
  for (std::string_view rest = text; !rest.empty();) {
    std::string word(records::TakeUntil(rest, ' '));
    std::ranges::transform(word, word.begin(), records::LowerCase);
    if (!word.empty() && word != tools::kMainProgram) words.push_back(word);
  }
  if (words.size() == 1 || !tools::IsJobCommand(words[1])) return {};
  const bool is_example = words[1] == "example";
  if (words.size() != (is_example ? 3 : 2)) {
    ThrowUsage("the job is {}: give a command alone, like agg or example flow", Excerpt(text));
  }
  if (is_example && !std::ranges::contains(jobs::Examples(), words[2], &jobs::BundledJob::name)) {
    ThrowUsage("there is no example {} (see spillway example --help)", words[2]);
  }
  return words;
}

std::string ProgramPath(const std::string& name, const Scope& scope, bool is_foreign) {
  if (name == tools::kMainProgram && is_foreign) return name;
  const fs::path beside = scope.PathOf(name);
  if (tools::IsProgram(beside)) return beside;
  if (fs::is_regular_file(beside)) ThrowUsage("{} is not executable; chmod +x it", beside.string());
  const std::string on_path = !name.contains('/') ? tools::FindOnPath(name) : "";
  if (!on_path.empty()) return fs::absolute(on_path);
  ThrowUsage("{} is {}a program in {} or on the PATH", Excerpt(name),
             is_foreign ? "not " : "neither a Spillway job, such as agg or sort, nor ",
             scope.definition.directory().string());
}

}  // namespace

fs::path BeforeWildcards(const fs::path& pattern) {
  const std::size_t wildcard = pattern.native().find_first_of("*?[");
  return wildcard == std::string::npos
             ? pattern
             : fs::path(pattern.native().substr(0, wildcard)).parent_path();
}

bool WouldRead(const fs::path& input, const fs::path& output) {
  if (IsWithin(input, output)) return true;
  auto pattern = input.begin();
  for (const fs::path& name : output / "part-r-00000") {
    if (pattern == input.end()) {
      // A job skips these inside a directory.
      if (name.native().starts_with('_') || name.native().starts_with('.')) return false;
    } else if (const fs::path& part = *pattern++;
               part != name && fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) != 0) {
      return false;
    }
  }
  return pattern == input.end();
}

StepPlan::StepPlan(const Job& job, const Scope& scope) {
  FindProgram(job, scope);
  AddPaths(job, scope);
  AddArguments(job, scope);
  AddVariables(job, scope);
}

void StepPlan::FindProgram(const Job& job, const Scope& scope) {
  Rendering program = scope.Render(job.program);
  // Nothing is copied: the job runs in the definition's directory.
  for (const Template& needed : job.needed_files) {
    const Rendering given = scope.Render(needed);
    needed.place.Blame([&] {
      const std::size_t mark = given.text.rfind('#');
      const fs::path path = scope.PathOf(given.text.substr(0, mark));
      const fs::path seen = scope.PathOf(mark != given.text.npos ? given.text.substr(mark + 1)
                                                                 : path.filename().string());
      if (seen == scope.PathOf(program.text)) {
        program = {path, program.is_known && given.is_known};
      } else if (seen != path && given.is_known) {
        ThrowUsage("<shell> runs in {} and copies no <file> there; pass the path as an argument",
                   scope.definition.directory().string());
      }
    });
  }
  if (!program.is_known) return;
  job.program.place.Blame([&] {
    if (!job.is_foreign) program_ = OwnCommand(program.text);
    if (program_.empty()) program_ = {ProgramPath(program.text, scope, job.is_foreign)};
  });
}

void StepPlan::AddPaths(const Job& job, const Scope& scope) {
  if (job.output) {
    const Rendering output = scope.Render(*job.output);
    job.output->place.Blame([&] {
      RequireLastName(*job.output, output);
      RequireFirstName(*job.output, output);
      const fs::path path = scope.PathOf(output.text);
      if (IsWithin(scope.definition.source, path)) {
        ThrowUsage("the output {} would hold the workflow itself", Excerpt(output.text));
      }
      if (output.is_known) output_ = path;
    });
  }
  for (const Template& input : job.inputs) {
    const Rendering list = scope.Render(input);
    input.place.Blame([&] {
      const Words uris = streaming::CommaSeparated(list.text);
      if (uris.empty()) ThrowUsage("the input is empty");
      for (const std::string& untrimmed : uris) {
        const std::string_view uri = records::Trimmed(untrimmed);
        inputs_.push_back(streaming::LocalPath(uri));
        const fs::path path = scope.PathOf(uri);
        if (list.is_known) known_inputs_.push_back(path);
        if (output_ && list.is_known && WouldRead(path, *output_)) {
          ThrowUsage("the input {} overlaps the output {}, so the next run would read this one's",
                     path.string(), output_->string());
        }
      }
    });
  }
}

void StepPlan::AddArguments(const Job& job, const Scope& scope) {
  std::vector<Template> command = {job.program};
  command.append_range(job.arguments);
  RequireNoParameterInScript(command, scope);
  // <exec>spillway</exec> may run streaming too.
  const bool is_own = !program_.empty() && program_.front() == tools::kMainProgram;
  for (const Template& argument : job.arguments) {
    const bool is_command =
        is_own && !arguments_.empty() && std::ranges::contains(kCommandFlags, arguments_.back());
    arguments_.push_back(is_command ? StreamingCommand(argument, scope)
                                    : scope.Render(argument).text);
    const std::string flag = argument.skeleton.substr(0, argument.skeleton.find('='));
    if (job.output && std::ranges::contains(kOutputFlags, flag)) {
      argument.place.Refuse("the job has an output already, so it cannot take {}", flag);
    }
  }
}

void StepPlan::AddVariables(const Job& job, const Scope& scope) {
  const Template time = Template::OfParameter(kScheduledTime, job.program.place);
  variables_ = {"SPILLWAY_SCHEDULED_TIME=" + scope.Render(time).text};
  for (const Template& given : job.environment) {
    const Rendering variable = scope.Render(given);
    const std::size_t equals = variable.text.find('=');
    if (variable.is_known && (equals == 0 || equals == variable.text.npos)) {
      given.place.Refuse("<env-var> takes NAME=VALUE, not {}", Excerpt(variable.text));
    }
    // As in Oozie, PATH=$PATH:more adds to a variable.
    const std::string name = variable.text.substr(0, equals);
    const std::size_t itself = variable.text.find('$' + name);
    std::string& text = variables_.emplace_back(variable.text);
    if (itself == text.npos || !given.skeleton.contains('$' + name)) continue;
    const char after = text[itself + 1 + name.size()];
    if (std::isalnum(static_cast<unsigned char>(after)) != 0 || after == '_') continue;
    const char* const inherited = std::getenv(name.c_str());
    text.replace(itself, 1 + name.size(), inherited != nullptr ? inherited : "");
  }
}

Words StepPlan::Command(const fs::path& directory) const {
  Words command = program_;
  if (output_) {
    command.insert(command.end(), {is_streaming() ? "-output" : "--output-dir", directory});
  }
  for (const std::string& input : inputs_) {
    if (is_streaming()) command.emplace_back("-input");
    command.push_back(input);
  }
  command.append_range(arguments_);
  return command;
}

history::Surroundings StepPlan::Surroundings() const {
  history::Surroundings surroundings = history::Surroundings::OfThisProcess();
  for (const std::string& variable : variables_) {
    const std::string start = variable.substr(0, variable.find('=') + 1);
    std::erase_if(surroundings.environment,
                  [&](const std::string& inherited) { return inherited.starts_with(start); });
    surroundings.environment.push_back(variable);
  }
  return surroundings;
}

}  // namespace spillway::workflow
