#include "job_conf.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <vector>

#include <fmt/core.h>
#include <spillway/main.h>

#include "java_classes.h"

namespace spillway::jobs::streaming {
namespace {

using Renaming = std::pair<std::string_view, std::string_view>;

// Besides those that Main knows.
constexpr auto kRenamings = std::to_array<Renaming>({
    {"key.value.separator.in.input.line",
     "mapreduce.input.keyvaluelinerecordreader.key.value.separator"},
    {"map.input.file", "mapreduce.map.input.file"},
    {"map.input.start", "mapreduce.map.input.start"},
    {"map.output.key.field.separator", "mapreduce.map.output.key.field.separator"},
    {"mapred.input.dir", "mapreduce.input.fileinputformat.inputdir"},
    {"mapred.job.id", "mapreduce.job.id"},
    {"mapred.job.name", "mapreduce.job.name"},
    {"mapred.line.input.format.linespermap", "mapreduce.input.lineinputformat.linespermap"},
    {"mapred.map.tasks", "mapreduce.job.maps"},
    {"mapred.output.compress", "mapreduce.output.fileoutputformat.compress"},
    {"mapred.output.compression.codec", "mapreduce.output.fileoutputformat.compress.codec"},
    {"mapred.output.compression.type", "mapreduce.output.fileoutputformat.compress.type"},
    {"mapred.output.dir", "mapreduce.output.fileoutputformat.outputdir"},
    {"mapred.output.key.comparator.class", "mapreduce.job.output.key.comparator.class"},
    {"mapred.output.value.groupfn.class", "mapreduce.job.output.group.comparator.class"},
    {"mapred.reduce.max.attempts", "mapreduce.reduce.maxattempts"},
    {"mapred.task.id", "mapreduce.task.attempt.id"},
    {"mapred.task.is.map", "mapreduce.task.ismap"},
    {"mapred.task.partition", "mapreduce.task.partition"},
    {"mapred.task.timeout", "mapreduce.task.timeout"},
    {"mapred.text.key.comparator.options", "mapreduce.partition.keycomparator.options"},
    {"mapred.text.key.partitioner.options", "mapreduce.partition.keypartitioner.options"},
    {"mapred.tip.id", "mapreduce.task.id"},
});

std::string VariableName(std::string_view name) {
  std::string variable(name);
  std::ranges::replace_if(
      variable, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return variable;
}

}  // namespace

JobConf::JobConf(const Settings& settings) {
  for (const std::string& name : settings.Names()) values_[name] = settings.Find(name).value_or("");
  for (const auto& [old_name, new_name] : kRenamings) {
    if (const auto old = values_.extract(std::string(old_name)))
      values_.emplace(new_name, old.mapped());
  }
}

std::string JobConf::Text(std::string_view name, std::string_view fallback) const {
  const auto found = values_.find(name);
  return found != values_.end() ? found->second : std::string(fallback);
}

std::string JobConf::Word(std::string_view name, std::string_view fallback) const {
  constexpr std::string_view kBlanks = " \t\r\n";
  std::string word = Text(name, fallback);
  return word.erase(word.find_last_not_of(kBlanks) + 1).erase(0, word.find_first_not_of(kBlanks));
}

std::int64_t JobConf::Whole(std::string_view name, std::int64_t fallback,
                            std::int64_t least) const {
  if (!Has(name)) return fallback;
  const std::string digits = Word(name);
  const char* const end = digits.data() + digits.size();
  std::int64_t number = 0;
  const auto read = std::from_chars(digits.data(), end, number);
  if (read.ec == std::errc() && read.ptr == end && number >= least) return number;
  ThrowUsage(fmt::format("{} takes a whole number from {} up, not \"{}\"", name, least, digits));
}

bool JobConf::Boolean(std::string_view name, bool fallback) const {
  std::string word = Word(name, fallback ? "true" : "false");
  std::ranges::transform(word, word.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  if (word == "true" || word == "false") return word == "true";
  ThrowUsage(fmt::format("{} takes true or false, not \"{}\"", name, Text(name)));
}

void JobConf::ExportTo(Variables& variables) const {
  for (const auto& [name, value] : values_) variables[VariableName(name)] = value;
  for (const auto renamings : {std::span<const Renaming>(kRenamings), RenamedSettings()}) {
    for (const auto& [old_name, new_name] : renamings) {
      if (Has(new_name)) variables[VariableName(old_name)] = Text(new_name);
    }
  }
}

}  // namespace spillway::jobs::streaming
