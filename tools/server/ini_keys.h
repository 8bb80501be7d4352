#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <ranges>
#include <string_view>

#include <fmt/format.h>

#include "history/ini_file.h"
#include "records/record_flags.h"

namespace spillway::server {

using KeySetters = std::map<std::string_view, std::function<void(const detail::FlagValue&)>>;

// Gives each of the section's values to its key's setter, and refuses other keys.
inline void ApplyKeys(const std::filesystem::path& path, const history::IniSection& section,
                      const KeySetters& setters) {
  for (const history::IniSetting& setting : section.settings) {
    history::AtLine(path, setting.line, [&] {
      const auto setter = setters.find(setting.key);
      if (setter == setters.end()) {
        jobs::ThrowUsage(fmt::format("[{}] has no key {}, only {}", section.kind, setting.key,
                                     fmt::join(std::views::keys(setters), ", ")));
      }
      setter->second(setting.value());
    });
  }
}

}  // namespace spillway::server
