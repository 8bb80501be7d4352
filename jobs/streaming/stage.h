#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <spillway/main.h>

#include "hadoop_flags.h"
#include "job_conf.h"
#include "workplace.h"

namespace spillway::jobs::streaming {

using TextPair = std::pair<std::string_view, std::string_view>;

enum class Role : std::uint8_t { kMapper, kCombiner, kReducer };

// How records become a command's lines, and its lines records.
struct LineProtocol {
  LineProtocol(Role role, const HadoopFlags& flags, const JobConf& conf);

  // With too few separators, the line is the key.
  TextPair Cut(std::string_view line) const {
    std::size_t end = reads_keys_only ? line.npos : line.find(output_separator);
    for (std::int64_t field = 1; field < key_fields && end != line.npos; ++field) {
      end = line.find(output_separator, end + output_separator.size());
    }
    if (end == line.npos) return {line, ""};
    return {line.substr(0, end), line.substr(end + output_separator.size())};
  }

  std::string input_separator, output_separator;
  std::int64_t key_fields;
  bool writes_keys = true;
  bool writes_values;
  bool reads_keys_only;
};

// A mapper, combiner or reducer. It refers to the workplace.
struct Stage {
  Stage(Role of_role, const HadoopFlags& flags, const JobConf& conf, const Workplace& in_workplace,
        const Command& command);

  bool is_identity() const { return words.empty(); }
  std::string_view role_name() const;

  Role role;
  std::string text;  // As it was given.
  std::vector<std::string> words;
  LineProtocol protocol;
  const Workplace& workplace;

  std::chrono::milliseconds timeout;  // Zero for none.
  bool fails_on_exit_code;
  std::string reporter_prefix;
  bool is_verbose;
  // Passes on only the first warning.
  std::function<void(std::string_view)> warn_once;
};

bool IsAggregate(std::string_view reducer);

}  // namespace spillway::jobs::streaming
