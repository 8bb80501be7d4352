// INI files, as inih reads them, with the line of every setting for messages.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "program/flag_value.h"

namespace spillway::history {

struct IniSetting {
  std::string key;   // In lower case, with dashes for underscores and blanks.
  std::string text;  // Without any quotes around it.
  int line = 0;

  detail::FlagValue value() const { return {key, text}; }
};

struct IniSection {
  // [queue etl] has the kind "queue", in lower case, and the name "etl". Both are empty for the
  // settings before the first heading.
  std::string kind;
  std::string name;
  int line = 0;
  std::vector<IniSetting> settings = {};
};

// Throws Error(kUsage) with the file and line for bad syntax, and for a repeated key or section.
std::vector<IniSection> ReadIniFile(const std::filesystem::path& path);

// Throws Error(kUsage). A line of 0 stands for the whole file.
[[noreturn]] void ThrowAtLine(const std::filesystem::path& path, int line, std::string_view why);
// Runs `step`, and puts the file and line before any Error(kUsage) that it throws.
void AtLine(const std::filesystem::path& path, int line, const std::function<void()>& step);

// Without any quotes around it.
std::string_view Unquoted(std::string_view text);

// The whole of a small file that people write, with LF for any line end and no byte-order mark.
// Throws Error if it is larger than 16 MiB, or is not text.
std::string ReadDefinitionFile(const std::filesystem::path& path);

}  // namespace spillway::history
