#include "functions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <utility>

#include "evaluation.h"
#include "history/display.h"

namespace spillway::workflow {
namespace {

namespace fs = std::filesystem;
using Arguments = std::span<const Value>;

// Spillway's counters of Hadoop's own have no group.
constexpr std::string_view kHadoopGroups = "org.apache.hadoop.";

constexpr auto kTextConstants = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"RECORDS", "org.apache.hadoop.mapreduce.TaskCounter"},
    {"MAP_IN", "MAP_INPUT_RECORDS"},
    {"MAP_OUT", "MAP_OUTPUT_RECORDS"},
    {"REDUCE_IN", "REDUCE_INPUT_RECORDS"},
    {"REDUCE_OUT", "REDUCE_OUTPUT_RECORDS"},
    {"GROUPS", "REDUCE_INPUT_GROUPS"},
});
constexpr auto kSizeConstants = std::to_array<std::string_view>({"KB", "MB", "GB", "TB", "PB"});

const NodeRecord& RecordNamed(const Evaluation& evaluation, const Value& name) {
  // It is "" if wf:lastErrorNode() finds none.
  static const NodeRecord nothing;
  if (name.is_empty()) return nothing;
  const Definition& definition = evaluation.definition();
  const std::string full_name = definition.prefix + name.AsText();
  if (definition.Find(full_name) == nullptr) ThrowUsage("there is no node {}", name.AsText());
  return evaluation.run()[full_name];
}

Value WithoutPrefix(const Evaluation& evaluation, const std::string& node_name) {
  return Value::OfText(node_name.empty() ? ""
                                         : node_name.substr(evaluation.definition().prefix.size()));
}

Value LastErrorNode(Evaluation& evaluation, Arguments) {
  const RunRecord& run = evaluation.run();
  NodeRecord last;
  for (const Node& node : evaluation.definition().nodes) {
    const NodeRecord& record = run[node.name];
    if (record.state == NodeState::kError && record.ended >= last.ended) last = record;
  }
  return WithoutPrefix(evaluation, last.name);
}

Value ActionData(Evaluation& evaluation, Arguments arguments) {
  const history::Properties& data = RecordNamed(evaluation, arguments[0]).data;
  return Value::OfMap(
      [data](const std::string& key) {
        return data.contains(key) ? Value::OfText(data.at(key)) : Value();
      },
      data.empty());
}

Value CountersOf(Evaluation& evaluation, Arguments arguments) {
  const history::Id job = RecordNamed(evaluation, arguments[0]).job;
  if (job == 0) return {};
  const auto counters = evaluation.run().service().Inspect(job).details.counters;
  const auto group_named = [counters](const std::string& group) {
    const std::string prefix = group.starts_with(kHadoopGroups) ? "" : group + '.';
    const auto counter_named = [counters, prefix](const std::string& name) {
      const auto found = counters.find(prefix + name);
      return Value::OfNumber(found != counters.end() ? found->second : 0);
    };
    return Value::OfMap(counter_named, false);
  };
  return Value::OfMap(group_named, counters.empty());
}

// Files come and go as the workflow runs.
fs::path PathWhenRunning(const Evaluation& evaluation, const Value& uri) {
  fs::path path = Scope{evaluation.definition()}.PathOf(uri.AsText());
  evaluation.run();
  return path;
}

Value FileSize(Evaluation& evaluation, Arguments arguments) {
  const fs::path path = PathWhenRunning(evaluation, arguments[0]);
  return Value::OfNumber(fs::is_regular_file(path) ? static_cast<Value::Number>(fs::file_size(path))
                                                   : -1);
}

Value DirectorySize(Evaluation& evaluation, Arguments arguments) {
  const fs::path path = PathWhenRunning(evaluation, arguments[0]);
  if (!fs::is_directory(path)) return Value::OfNumber(-1);
  Value::Number bytes = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (entry.is_regular_file()) bytes += entry.file_size();
  }
  return Value::OfNumber(bytes);
}

Value Concatenation(Evaluation&, Arguments arguments) {
  return Value::OfText(arguments[0].AsText() + arguments[1].AsText());
}

Value Timestamp(Evaluation& evaluation, Arguments) {
  evaluation.run();
  const Instant now = history::Now();
  return Value::OfText(history::IsoText(TimeZone(), now - now % kNanosPerSecond));
}

template <std::string NodeRecord::* kField>
Value FieldOfNode(Evaluation& evaluation, Arguments arguments) {
  return Value::OfText(RecordNamed(evaluation, arguments[0]).*kField);
}

constexpr auto kFunctions = std::to_array<Function>({
    {"wf:id", 0, [](Evaluation& e, Arguments) { return Value::OfNumber(e.run().entry().id); }},
    {"wf:name", 0, [](Evaluation& e, Arguments) { return Value::OfText(e.definition().name); }},
    {"wf:appPath", 0,
     [](Evaluation& e, Arguments) { return Value::OfText(e.definition().directory()); }},
    {"wf:user", 0, [](Evaluation& e, Arguments) { return Value::OfText(e.run().entry().user); }},
    {"wf:run", 0,
     [](Evaluation& e, Arguments) { return Value::OfNumber(e.run().entry().attempts - 1); }},
    {"wf:conf", 1,
     [](Evaluation& e, Arguments a) {
       return Value::OfText(e.FindParameter(a[0].AsText()).value_or(""));
     }},
    {"wf:lastErrorNode", 0, LastErrorNode},
    {"wf:errorCode", 1, FieldOfNode<&NodeRecord::error_code>},
    {"wf:errorMessage", 1, FieldOfNode<&NodeRecord::error_message>},
    {"wf:transition", 1,
     [](Evaluation& e, Arguments a) { return WithoutPrefix(e, RecordNamed(e, a[0]).transition); }},
    {"wf:actionData", 1, ActionData},
    {"hadoop:counters", 1, CountersOf},
    {"fs:exists", 1,
     [](Evaluation& e, Arguments a) {
       return Value::OfTruth(fs::exists(PathWhenRunning(e, a[0])));
     }},
    {"fs:isDir", 1,
     [](Evaluation& e, Arguments a) {
       return Value::OfTruth(fs::is_directory(PathWhenRunning(e, a[0])));
     }},
    {"fs:fileSize", 1, FileSize},
    {"fs:dirSize", 1, DirectorySize},
    {"concat", 2, Concatenation},
    {"trim", 1,
     [](Evaluation&, Arguments a) {
       return Value::OfText(std::string(detail::FlagValue("", a[0].AsText()).Trimmed()));
     }},
    {"firstNotNull", 2, [](Evaluation&, Arguments a) { return a[a[0].is_null() ? 1 : 0]; }},
    {"timestamp", 0, Timestamp},
});

}  // namespace

const Function& FunctionNamed(std::string_view name) {
  const auto* const found = std::ranges::find(kFunctions, name, &Function::name);
  if (found != kFunctions.end()) return *found;
  std::string names;
  for (const Function& function : kFunctions) names += fmt::format(" {}", function.name);
  ThrowUsage("there is no function {}, only these:{}", name, names);
}

std::optional<Value> ConstantNamed(std::string_view name) {
  if (name == "null") return Value();
  if (name == "true" || name == "false") return Value::OfTruth(name == "true");
  for (const auto& [constant, text] : kTextConstants) {
    if (name == constant) return Value::OfText(std::string(text));
  }
  const auto* const size = std::ranges::find(kSizeConstants, name);
  if (size == kSizeConstants.end()) return std::nullopt;
  return Value::OfNumber(std::ldexp(1024.0, 10 * static_cast<int>(size - kSizeConstants.begin())));
}

}  // namespace spillway::workflow
