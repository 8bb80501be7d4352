// What a command's --help says, which it writes from its flag definitions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spillway::manual {

// A flag, an operand or a command.
struct Item {
  std::vector<std::string> names;
  std::string value;  // Empty for a switch.
  std::string help;

  bool is_flag() const { return names.front().starts_with('-'); }
  // The words that its value can be, if it lists them.
  std::vector<std::string> choices() const;
  bool operator==(const Item&) const = default;
};

struct ItemGroup {
  std::string heading;
  std::vector<Item> items = {};

  bool operator==(const ItemGroup&) const = default;
};

struct HelpPage {
  HelpPage(std::string command_words, std::string_view help);

  std::vector<Item> Flags() const;
  bool wraps_job() const { return usage.contains("-- JOB"); }

  std::string command;  // Like "spillway workflow run".
  std::string usage;
  std::string description;
  std::vector<std::string> examples;
  std::vector<Item> commands;
  std::vector<ItemGroup> groups;
};

// The program's own comes first in each of these.
std::string ManPage(const std::vector<HelpPage>& pages, std::string_view version);
std::string BashCompletion(const std::vector<HelpPage>& pages);
std::string ZshCompletion(const std::vector<HelpPage>& pages);
std::string FishCompletion(const std::vector<HelpPage>& pages);

// Puts `escape` before each of the `special` letters.
std::string Escaped(std::string_view text, std::string_view special,
                    std::string_view escape = "\\");

}  // namespace spillway::manual
