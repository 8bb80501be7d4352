#include "pipeline_settings.h"

#include <chrono>

namespace spillway::workflow {
namespace {

bool IsFifo(std::string_view mode) {
  if (records::EqualIgnoringCase(mode, "FIFO")) return true;
  if (records::EqualIgnoringCase(mode, "FAIR")) return false;
  ThrowUsage("mode takes FIFO or FAIR, not {}", Excerpt(mode));
}

std::string TimeOfDay(std::string_view text) {
  std::string_view rest = text;
  const auto hours = records::WholeNumber<unsigned>(records::TakeUntil(rest, ':'));
  const std::string_view minute_digits = records::TakeUntil(rest, ':');
  const auto minutes = records::WholeNumber<unsigned>(minute_digits);
  if (!hours || *hours > 23 || !minutes || *minutes > 59 || minute_digits.size() != 2 ||
      !(rest.empty() || rest == "00")) {
    ThrowUsage("start-time takes a time of day from 00:00 to 23:59, not {}", Excerpt(text));
  }
  return fmt::format("{:02}:{:02}", *hours, *minutes);
}

struct PipelineSettings {
  void Apply(const history::IniSetting& setting) {
    const std::string& key = setting.key;
    if (setting.text.empty()) ThrowUsage("{} has no value", key);
    if (key == "name") {
      definition.name = setting.text;
    } else if (key == "mode") {
      is_fifo = IsFifo(setting.text);
    } else if (key == "concurrency") {
      definition.concurrency = static_cast<std::size_t>(setting.value().Whole(1));
    } else if (key == "retries") {
      retries.most = RetryCountOf(setting.value());
    } else if (key == "retry-interval") {
      retries.interval = std::chrono::nanoseconds(ParseDuration(setting.text));
    } else if (key == "start-time") {
      definition.start_time = TimeOfDay(setting.text);
    } else if (key == "existing-output") {
      definition.existing_output = setting.value().Choice<ExistingOutput>();
    } else {
      ThrowUsage(
          "there is no key {}, only name, mode, concurrency, retries, retry-interval, start-time, "
          "existing-output and log-directory",
          key);
    }
  }

  Definition& definition;
  bool is_fifo = false;
  Retries retries = {.interval = std::chrono::seconds(10)};
};

}  // namespace

Retries ReadPipelineSettings(Definition& definition) {
  namespace fs = std::filesystem;
  const fs::path stem = definition.source.stem();
  definition.name = stem == "pipeline" ? definition.directory().filename() : stem;
  fs::path path = fs::path(definition.file).replace_extension(".ini");
  if (!exists(path)) path.replace_filename("pipeline.ini");
  PipelineSettings settings{definition};
  if (!exists(path)) return settings.retries;

  for (const history::IniSection& section : history::ReadIniFile(path)) {
    if ((!section.kind.empty() && section.kind != "pipeline") || !section.name.empty()) {
      Place{path, section.line}.Refuse("the only section is [pipeline]");
    }
    for (const history::IniSetting& setting : section.settings) {
      const Place place{path, setting.line};
      if (setting.key == "log-directory") {
        definition.log_directory = Template::Parse(setting.text, place);
      } else {
        place.Blame([&] { settings.Apply(setting); });
      }
    }
  }
  if (settings.is_fifo) definition.concurrency = 1;
  return settings.retries;
}

}  // namespace spillway::workflow
