#include "help_text.h"

#include <algorithm>
#include <cstddef>
#include <vector>

#include <fmt/core.h>
#include <spillway/scan.h>

namespace spillway::detail {
namespace {

constexpr std::size_t kLineColumns = 80;
constexpr std::size_t kHelpColumn = 26;

std::string Replaced(std::string_view text, char from, std::string_view to) {
  std::string replaced;
  for (const char& letter : text) replaced += letter == from ? to : std::string_view(&letter, 1);
  return replaced;
}

std::string Synopsis(const HelpEntry& entry) {
  const std::string names = Replaced(entry.names, ',', ", ");
  return entry.value_name.empty() ? names : fmt::format("{} {}", names, entry.value_name);
}

std::string Lines(const HelpEntry& entry) {
  std::string lines;
  std::string line = "  " + Synopsis(entry);
  const auto end_line = [&] {
    lines += line + '\n';
    line.clear();
  };
  if (line.size() + 2 > kHelpColumn) end_line();
  for (const std::string_view word : Words(entry.help)) {
    if (line.size() + 1 + word.size() > kLineColumns) end_line();
    line.resize(std::max(line.size() + 1, kHelpColumn), ' ');
    line += word;
  }
  end_line();
  return lines;
}

}  // namespace

std::string HelpText(const Program& program, std::string_view name,
                     std::span<const HelpEntry> entries) {
  std::string text = fmt::format("Usage: {}", name);
  std::vector<std::string_view> groups;
  for (const HelpEntry& entry : entries) {
    if (entry.required) text += ' ' + Synopsis(entry);
    if (!std::ranges::contains(groups, entry.group)) groups.emplace_back(entry.group);
  }
  text += program.reads_input ? " [OPTIONS] [INPUT...]\n" : " [OPTIONS]\n";
  if (!program.description.empty()) text += fmt::format("\n{}\n", program.description);
  if (!program.examples.empty()) {
    text += fmt::format("\nExamples:\n  {}\n", Replaced(program.examples, '\n', "\n  "));
  }
  for (const std::string_view group : groups) {
    text += fmt::format("\n{}:\n", group);
    for (const HelpEntry& entry : entries) {
      if (entry.group == group) text += Lines(entry);
    }
  }
  return text;
}

}  // namespace spillway::detail
