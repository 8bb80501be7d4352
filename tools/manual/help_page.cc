#include "help_page.h"

#include <algorithm>
#include <iterator>
#include <sstream>
#include <utility>

namespace spillway::manual {
namespace {

// `line` is without its indent.
Item ItemIn(const std::string& line) {
  const std::size_t gap = line.find("  ");
  Item item;
  if (gap != line.npos) item.help = line.substr(line.find_first_not_of(' ', gap));
  std::istringstream words(line.substr(0, gap));
  std::string name;
  for (; words >> name && name.ends_with(','); item.names.push_back(name)) name.pop_back();
  item.names.push_back(name);
  std::getline(words >> std::ws, item.value);
  return item;
}

void AddLine(std::vector<Item>& items, const std::string& line) {
  if (!line.starts_with("   ")) return items.push_back(ItemIn(line.substr(2)));
  std::string& help = items.at(items.size() - 1).help;
  help += (help.empty() ? "" : " ") + line.substr(line.find_first_not_of(' '));
}

}  // namespace

std::vector<std::string> Item::choices() const {
  std::vector<std::string> words;
  if (!value.contains('|') || value.front() < 'a') return words;
  std::istringstream list(value);
  for (std::string word; std::getline(list, word, '|');) words.push_back(word);
  return words;
}

HelpPage::HelpPage(std::string command_words, std::string_view help)
    : command(std::move(command_words)) {
  std::istringstream lines{std::string(help)};
  std::getline(lines >> usage >> std::ws, usage);
  std::string heading;
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with(':') && !line.starts_with(' ') && lines.peek() == ' ') {
      heading = line.substr(0, line.size() - 1);
    } else if (heading.empty()) {
      if (!line.empty()) description += line + '\n';
    } else if (!line.starts_with("  ")) {
      continue;
    } else if (heading == "Examples") {
      examples.push_back(line.substr(2));
    } else if (heading == "Commands") {
      AddLine(commands, line);
    } else {
      if (groups.empty() || groups.back().heading != heading) groups.push_back({heading});
      AddLine(groups.back().items, line);
    }
  }
}

std::vector<Item> HelpPage::Flags() const {
  std::vector<Item> flags;
  for (const ItemGroup& group : groups)
    std::ranges::copy_if(group.items, std::back_inserter(flags), &Item::is_flag);
  return flags;
}

std::string Escaped(std::string_view text, std::string_view special, std::string_view escape) {
  std::string escaped;
  for (const char letter : text) {
    if (special.contains(letter)) escaped += escape;
    escaped += letter;
  }
  return escaped;
}

}  // namespace spillway::manual
