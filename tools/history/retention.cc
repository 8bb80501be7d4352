#include "retention.h"

#include <limits>

#include <spillway/instant.h>

#include "records/record_flags.h"

namespace spillway::history {

std::int64_t RetentionIn(const std::filesystem::path& path,
                         const std::vector<IniSection>& sections) {
  std::int64_t nanoseconds = ParseDuration("30d");
  for (const IniSection& section : sections) {
    if (section.kind != "history") continue;
    for (const IniSetting& setting : section.settings) {
      AtLine(path, setting.line, [&] {
        if (setting.key != "keep-for") {
          jobs::ThrowUsage("[history] has no key " + setting.key + ", only keep-for");
        }
        nanoseconds = setting.text == "ever" || setting.text == "forever"
                          ? std::numeric_limits<std::int64_t>::max()
                          : ParseDuration(setting.text);
      });
    }
  }
  return nanoseconds;
}

}  // namespace spillway::history
