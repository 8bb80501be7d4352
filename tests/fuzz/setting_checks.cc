// The values of flags, Hadoop's configuration, and the messages between tune and a trial.
#include <cerrno>
#include <cstdlib>
#include <string>

#include <fmt/core.h>

#include "program/hadoop_configuration.h"
#include "program/job_flags.h"
#include "program/trial/protocol.h"
#include "regex.h"
#include "targets.h"

namespace spillway::fuzz {
namespace {

using detail::FlagValue;

// The input is a byte for the flag, and its value.
void CheckFlagValue(std::string_view input) {
  const detail::JobFlag& flag = detail::JobFlags()[TakeByte(input) % detail::JobFlags().size()];
  const FlagValue value(flag.names, input);
  Command command;
  const std::string refusal = Refusal([&] { flag.set(command, value); });
  Require(refusal.empty() || refusal.starts_with(flag.names), "a refusal names the flag");

  static records::Regex whole(R"(^[ \t\r\n]*-?\d+[ \t\r\n]*\z)");
  const std::string text(input);
  errno = 0;
  const std::int64_t expected = std::strtoll(text.c_str(), nullptr, 10);
  const bool is_whole = errno == 0 && whole.Search(text) == records::Regex::Outcome::kMatch;
  const auto read_whole = [&] {
    Require(value.Whole<std::int64_t>() == expected, "strtoll agrees");
  };
  Require(Refusal(read_whole).empty() == is_whole, "just whole numbers are taken for them");

  static records::Regex size(R"((?i)^([1-9]\d{0,5}) ?(?:([kmgt])(?:i?b)?|b)?\z)");
  if (size.Search(text) != records::Regex::Outcome::kMatch) return;
  const std::size_t power =
      size.Group(2).empty() ? 0 : std::string_view("kKmMgGtT").find(size.Group(2)) / 2 + 1;
  Require(value.Size() == static_cast<std::uint64_t>(expected) << 10 * power,
          "sizes are in powers of 1024");
}

// The names and values that come of it, or the refusal.
Strings Configured(const Strings& files, const Strings& definitions) {
  Strings outcome;
  outcome.push_back(Refusal([&] {
    Command command;
    Settings& settings = command.options.settings;
    detail::LoadHadoopConfiguration(files, definitions, settings);
    for (const std::string& name : settings.Unread())
      outcome.push_back(fmt::format("{}={}", name, *settings.Find(name)));
    command.options.like_hadoop = true;
    detail::ApplyHadoopKeys(command);
  }));
  return outcome;
}

void CheckConfigurationFile(std::string_view input) {
  const MemoryFile file(input);
  RequireSame(Configured({file.path(), file.path()}, {}), Configured({file.path()}, {}),
              "a file that is given twice says no more than once");
}

// The input is lines for -D.
void CheckDefinitions(std::string_view input) {
  const Strings definitions = Pieces(input, '\n');
  const Strings outcome = Configured({}, definitions);
  const auto escaped = [](std::string_view text) {
    std::string xml;
    for (const char byte : text)
      xml += byte > 0 ? fmt::format("&#{};", int{byte}) : std::string(1, byte);
    return xml;
  };
  std::string xml = "<configuration>";
  for (const std::string& definition : definitions) {
    // A file has no empty values, no NULs, and no spaces in its names.
    static records::Regex fits_a_file(R"(^([^=\s\0]+)=([^\0]+)\z)");
    if (fits_a_file.Search(definition) != records::Regex::Outcome::kMatch) return;
    xml += fmt::format("<property><name>{}</name><value>{}</value></property>",
                       escaped(fits_a_file.Group(1)), escaped(fits_a_file.Group(2)));
  }
  const MemoryFile file(xml + "</configuration>");
  RequireSame(Configured({file.path()}, {}), outcome, "a file says what the same definitions do");
}

template <auto kUnpack>
void CheckMessage(std::string_view input) {
  std::string packed;
  if (!Refusal([&] { packed = detail::Pack(kUnpack(input)); }).empty()) return;
  Require(detail::Pack(kUnpack(packed)) == packed, "a message reads back");
  packed.pop_back();
  Require(!Refusal([&] { kUnpack(packed); }).empty(), "a message that is cut short is refused");
}

}  // namespace

Checks SettingChecks() {
  detail::TrialReport report;
  report.stats.counters = {{"A.B", 1}, {"C", -2}};
  report.output.of_lines.emplace();
  report.inputs = {"in"};
  return {
      {CheckFlagValue,
       {"\x03 12 ",
        "\x04"
        "256MiB",
        "\x06"
        "1.5e2",
        "\x0B"
        "LZ4",
        "\x0F-9223372036854775808"}},
      {CheckConfigurationFile,
       {R"(<?xml version="1.0"?><configuration><property><name>io.sort.mb</name><value>1<!-- -->0</value>
<final>true</final></property><property name="a" value="${io.sort.mb}&amp;"/></configuration>)"}},
      {CheckDefinitions,
       {"a=${b}${env.NO_SUCH_NAME:-2}${c\nb=1\nmapred.reduce.tasks=${a}", "a=${a}x",
        "dfs.blocksize=64m\nmapreduce.reduce.memory.mb=-1\nmapred.local.dir=/a,/"
        "b\nmapred.compress.map.output=true"}},
      {CheckMessage<detail::UnpackRequest>,
       {detail::Pack(
           detail::TrialRequest{.flags = {{"--threads", "2"}}, .result_files = {"out"}})}},
      {CheckMessage<detail::UnpackReport>, {detail::Pack(report)}},
  };
}

}  // namespace spillway::fuzz
