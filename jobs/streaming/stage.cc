#include "stage.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cctype>
#include <memory>

#include <fmt/core.h>

#include "java_classes.h"

namespace spillway::jobs::streaming {
namespace {

// A week is as good as for ever, and cannot overflow a clock.
constexpr std::int64_t kMaxTimeoutMilliseconds = std::int64_t{7} * 24 * 3600 * 1000;

// Combiners have the reducers' settings.
std::string_view SideOf(Role role) { return role == Role::kMapper ? "map" : "reduce"; }

bool IsKeyOnly(Role role, std::string_view direction, const HadoopFlags& flags,
               const JobConf& conf) {
  const std::string kind = conf.Word(fmt::format("stream.{}.{}", SideOf(role), direction),
                                     flags.io.empty() ? "text" : flags.io);
  if (kind == "text" || kind == "keyonlytext") return kind != "text";
  ThrowUsage(fmt::format("commands can read and write text or keyonlytext, but not {}", kind));
}

// Like com.example.WordMapper.
bool LooksLikeClass(std::string_view name) {
  const auto is_in_name = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '_' || letter == '$';
  };
  const std::size_t dot = name.rfind('.');
  return dot != name.npos && name.size() > dot + 2 &&
         std::isupper(static_cast<unsigned char>(name[dot + 1])) != 0 &&
         std::ranges::all_of(name, is_in_name);
}

}  // namespace

LineProtocol::LineProtocol(Role role, const HadoopFlags& flags, const JobConf& conf)
    : input_separator(
          conf.Text(fmt::format("stream.{}.input.field.separator", SideOf(role)), "\t")),
      output_separator(
          conf.Text(fmt::format("stream.{}.output.field.separator", SideOf(role)), "\t")),
      key_fields(conf.Whole(fmt::format("stream.num.{}.output.key.fields", SideOf(role)), 1, 1)),
      writes_values(!IsKeyOnly(role, "input", flags, conf)),
      reads_keys_only(IsKeyOnly(role, "output", flags, conf) || output_separator.empty()) {
  if (role != Role::kMapper) return;
  const bool reads_text =
      flags.input_format.empty() || IsClass(flags.input_format, "TextInputFormat");
  writes_keys = !conf.Boolean("stream.map.input.ignoreKey", reads_text);
  writes_values |= !writes_keys;
}

Stage::Stage(Role of_role, const HadoopFlags& flags, const JobConf& conf,
             const Workplace& in_workplace, const Command& command)
    : role(of_role),
      text(role == Role::kMapper     ? flags.mapper
           : role == Role::kCombiner ? flags.combiner
                                     : flags.reducer),
      protocol(role, flags, conf),
      workplace(in_workplace),
      timeout(std::min(conf.Whole("mapreduce.task.timeout", 600'000, 0), kMaxTimeoutMilliseconds)),
      fails_on_exit_code(conf.Boolean("stream.non.zero.exit.is.failure", true)),
      reporter_prefix(conf.Text("stream.stderr.reporter.prefix", "reporter:")),
      is_verbose(flags.is_verbose),
      warn_once([warn = command.warn,
                 has_warned = std::make_shared<std::atomic<bool>>()](std::string_view line) {
        if (!has_warned->exchange(true)) warn(line);
      }) {
  if (text.empty() || IsClass(text, role == Role::kMapper ? "IdentityMapper" : "IdentityReducer"))
    return;
  words = CommandWords(text);
  const std::string program = words.empty() ? "" : workplace.FindProgram(words[0]);
  if (program.empty() && LooksLikeClass(text)) RefuseClass(role_name(), text);
  if (program.empty()) {
    ThrowUsage(
        fmt::format("the {} \"{}\" is not a program here, among the shipped files or on the PATH",
                    role_name(), words.empty() ? text : words[0]));
  }
  words[0] = program;
}

std::string_view Stage::role_name() const {
  constexpr std::array<std::string_view, 3> kNames = {"mapper", "combiner", "reducer"};
  return kNames.at(static_cast<std::size_t>(role));
}

bool IsAggregate(std::string_view reducer) {
  return reducer == "aggregate" || IsClass(reducer, "ValueAggregatorReducer");
}

}  // namespace spillway::jobs::streaming
