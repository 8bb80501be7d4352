// Where a command wraps a job, the words after -- are completed as a command of their own.
#include <algorithm>

#include <fmt/format.h>

#include "help_page.h"
#include "printable.h"

namespace spillway::manual {
namespace {

using detail::ShellWord;

std::vector<std::string> AllNames(const std::vector<Item>& items) {
  std::vector<std::string> names;
  for (const Item& item : items) names.append_range(item.names);
  return names;
}

std::string ZshFunction(std::string command) {
  std::ranges::replace(command, ' ', '_');
  return '_' + command;
}

std::string ZshSpecification(const Item& flag, const std::string& name) {
  const char* joint = name.starts_with("--") ? "=" : "";
  std::string specification =
      fmt::format("*{}{}[{}]", name, flag.value.empty() ? "" : joint, Escaped(flag.help, "\\[]:"));
  if (flag.value.empty()) return specification;
  const std::string choices = fmt::format("({})", fmt::join(flag.choices(), " "));
  return fmt::format("{}:{}:{}", specification, Escaped(flag.value, ":"),
                     flag.choices().empty() ? "_files" : choices);
}

std::string FishWord(std::string_view text) { return '\'' + Escaped(text, "\\'") + '\''; }

}  // namespace

std::string BashCompletion(const std::vector<HelpPage>& pages) {
  std::string steps, values, offers;
  for (const HelpPage& page : pages) {
    steps += fmt::format("      '{0}') command='{0}' ;;\n", page.command);
    if (page.wraps_job())
      steps += fmt::format("      '{} --') command=spillway ;;\n", page.command);
    for (const Item& flag : page.Flags()) {
      if (flag.choices().empty()) continue;
      for (const std::string& name : flag.names) {
        values += fmt::format("    '{} {}') words='{}' ;;\n", page.command, name,
                              fmt::join(flag.choices(), " "));
      }
    }
    offers +=
        fmt::format("    '{}:{}'*) words='{}' ;;\n", page.command, page.commands.empty() ? "-" : "",
                    fmt::join(AllNames(page.commands.empty() ? page.Flags() : page.commands), " "));
  }
  return fmt::format(R"(_spillway() {{
  local command=spillway words='' word current=${{COMP_WORDS[COMP_CWORD]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$command $word" in
{}    esac
  done
  case "$command:$current" in
{}  esac
  case "$command ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _spillway spillway
)",
                     steps, offers, values);
}

std::string ZshCompletion(const std::vector<HelpPage>& pages) {
  std::string script = "#compdef spillway\n";
  for (const HelpPage& page : pages) {
    const std::string function = ZshFunction(page.command);
    script += fmt::format("\n{}() {{\n", function);
    if (!page.commands.empty()) {
      script += "  local -a choices=(\n";
      for (const Item& command : page.commands)
        script += fmt::format("    {}\n", ShellWord(command.names.front() + ':' + command.help));
      script += fmt::format(
          "  )\n  (( CURRENT == 2 )) && {{ _describe command choices; return }}\n  shift words; (( "
          "CURRENT-- ))\n"
          "  if (( $+functions[{0}_$words[1]] )); then {0}_$words[1]; else _files; fi\n}}\n",
          function);
      continue;
    }
    if (page.wraps_job()) {
      script +=
          "  local dashes=$words[(i)--]\n  (( dashes < CURRENT )) && { shift $((dashes - 1)) "
          "words; "
          "(( CURRENT -= dashes - 1 )); _spillway || _files; return }\n";
    }
    script += "  _arguments -S : \\\n";
    for (const Item& flag : page.Flags()) {
      for (const std::string& name : flag.names)
        script += fmt::format("    {} \\\n", ShellWord(ZshSpecification(flag, name)));
    }
    script += "    '*:file:_files'\n}\n";
  }
  return script + "\n_spillway \"$@\"\n";
}

std::string FishCompletion(const std::vector<HelpPage>& pages) {
  std::string commands, wrappers, offers;
  for (const HelpPage& page : pages) {
    commands += ' ' + FishWord(page.command);
    if (page.wraps_job()) wrappers += ' ' + FishWord(page.command + " --");
    const std::string complete =
        fmt::format("complete -c spillway -n '__spillway_is {}'", page.command);
    for (const Item& command : page.commands) {
      offers += fmt::format("{} -f -a {} -d {}\n", complete, command.names.front(),
                            FishWord(command.help));
    }
    for (const Item& flag : page.Flags()) {
      offers += complete;
      for (const std::string& name : flag.names) {
        const bool is_long = name.starts_with("--");
        const char single_dash_kind = name.size() == 2 ? 's' : 'o';
        offers +=
            fmt::format(" -{} {}", is_long ? 'l' : single_dash_kind, name.substr(is_long ? 2 : 1));
      }
      if (!flag.value.empty()) offers += " -r";
      if (!flag.choices().empty())
        offers += fmt::format(" -f -a '{}'", fmt::join(flag.choices(), " "));
      offers += fmt::format(" -d {}\n", FishWord(flag.help));
    }
  }
  return fmt::format(R"(function __spillway_is
    set -l command spillway
    for word in (commandline -opc)[2..]
        contains -- "$command $word"{}; and set command "$command $word"
        contains -- "$command $word"{}; and set command spillway
    end
    test "$command" = "$argv"
end

{})",
                     commands, wrappers, offers);
}

}  // namespace spillway::manual
