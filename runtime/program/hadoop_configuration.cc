#include "hadoop_configuration.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <spillway/error.h>
#include <spillway/main.h>

#include "file.h"
#include "hadoop_properties.h"
#include "pages.h"
#include "printable.h"

namespace spillway::detail {
namespace {

constexpr std::size_t kMaxFileBytes = 16 * kMiB;
constexpr int kMaxExpansions = 20;

constexpr auto kNewNames = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"io.sort.mb", "mapreduce.task.io.sort.mb"},
    {"io.sort.factor", "mapreduce.task.io.sort.factor"},
    {"io.sort.spill.percent", "mapreduce.map.sort.spill.percent"},
    {"mapred.reduce.tasks", "mapreduce.job.reduces"},
    {"mapred.map.max.attempts", "mapreduce.map.maxattempts"},
    {"mapred.skip.map.max.skip.records", "mapreduce.map.skip.maxrecords"},
    {"mapred.local.dir", "mapreduce.cluster.local.dir"},
    {"mapred.max.split.size", "mapreduce.input.fileinputformat.split.maxsize"},
    {"mapred.min.split.size", "mapreduce.input.fileinputformat.split.minsize"},
    {"dfs.block.size", "dfs.blocksize"},
    {"min.num.spills.for.combine", "mapreduce.map.combine.minspills"},
    {"mapred.job.reduce.total.mem.bytes", "mapreduce.reduce.memory.totalbytes"},
    {"mapred.job.reduce.memory.mb", "mapreduce.reduce.memory.mb"},
    {"mapred.compress.map.output", "mapreduce.map.output.compress"},
    {"mapred.map.output.compression.codec", "mapreduce.map.output.compress.codec"},
    {"mapred.textoutputformat.separator", "mapreduce.output.textoutputformat.separator"},
});

std::string NewName(std::string_view name) {
  const auto found = std::ranges::find(kNewNames, name, [](auto& names) { return names.first; });
  return std::string(found == kNewNames.end() ? name : found->second);
}

std::string ReadWhole(const std::string& path) {
  const File file = File::Open(path, O_RDONLY);
  std::string text;
  std::array<char, 16 * kKiB> buffer;
  while (const std::size_t bytes = file.ReadSome(buffer)) {
    if (text.append(buffer.data(), bytes).size() <= kMaxFileBytes) continue;
    throw Error(ErrorCode::kUsage,
                fmt::format("{} is larger than a configuration may be, which is {}", path,
                            PrintableSize(kMaxFileBytes)));
  }
  return text;
}

class Configuration {
 public:
  void AddFile(const std::string& path) {
    for (HadoopProperty& property : ParseHadoopProperties(ReadWhole(path), path)) {
      const std::string name = NewName(property.name);
      if (final_.contains(name)) continue;
      if (!property.value.empty()) values_[name] = std::move(property.value);
      if (property.is_final) final_.insert(name);
    }
  }

  void AddDefinition(std::string_view definition) {
    const std::size_t equals = definition.find('=');
    if (equals == 0 || equals == std::string_view::npos) {
      throw Error(ErrorCode::kUsage, fmt::format("-D takes key=value, not \"{}\"", definition));
    }
    values_[NewName(definition.substr(0, equals))] = definition.substr(equals + 1);
  }

  void CopyTo(Settings& settings) {
    for (const auto& [name, value] : values_) settings.Set(name, Expanded(name, value));
    // A key that another one draws on is not an ignored key.
    for (const std::string& name : variables_) settings.Find(name);
  }

 private:
  std::optional<std::string> Variable(std::string_view name) {
    if (!name.starts_with("env.")) {
      const auto found = values_.find(variables_.emplace_back(NewName(name)));
      return found == values_.end() ? std::nullopt : std::optional(found->second);
    }
    name.remove_prefix(4);
    const std::size_t mark = name.find(":-");
    const char* const value = std::getenv(std::string(name.substr(0, mark)).c_str());
    if (mark != std::string_view::npos && (value == nullptr || *value == 0))
      return std::string(name.substr(mark + 2));
    return value == nullptr ? std::nullopt : std::optional<std::string>(value);
  }

  std::string Expanded(std::string_view name, std::string value) {
    int expansions = 0;
    for (std::size_t begin = value.find("${"); begin != std::string::npos;
         begin = value.find("${", begin)) {
      const std::size_t end = value.find('}', begin);
      if (end == std::string::npos) break;
      const auto replacement = Variable(std::string_view(value).substr(begin + 2, end - begin - 2));
      if (!replacement) {
        begin = end;
      } else if (++expansions > kMaxExpansions) {
        throw Error(ErrorCode::kUsage, fmt::format("{} needs more than {} expansions of ${{...}}",
                                                   name, kMaxExpansions));
      } else if ((expanded_bytes_ += replacement->size()) > kMaxFileBytes) {
        throw Error(ErrorCode::kUsage,
                    fmt::format("with {}, the expansions of ${{...}} come to more than {}", name,
                                PrintableSize(kMaxFileBytes)));
      } else {
        value.replace(begin, end + 1 - begin, *replacement);
      }
    }
    return value;
  }

  std::map<std::string, std::string, std::less<>> values_;
  std::set<std::string> final_;
  std::vector<std::string> variables_;
  std::size_t expanded_bytes_ = 0;
};

}  // namespace

void LoadHadoopConfiguration(std::span<const std::string> files,
                             std::span<const std::string> definitions, Settings& settings) {
  Configuration configuration;
  for (const std::string& path : files) configuration.AddFile(path);
  for (const std::string& definition : definitions) configuration.AddDefinition(definition);
  configuration.CopyTo(settings);
}

}  // namespace spillway::detail

std::span<const std::pair<std::string_view, std::string_view>> spillway::RenamedSettings() {
  return detail::kNewNames;
}
