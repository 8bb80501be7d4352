#include "job_list.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

#include "pipeline_settings.h"

namespace spillway::workflow {
namespace {

constexpr std::size_t kNumberDigits = 5;
constexpr std::size_t kChainDigits = 2;
constexpr auto kFieldNames = std::to_array<std::string_view>({"number", "job", "input", "output"});

// As in a shell, a # begins one where it begins a word, outside quotes.
std::string_view WithoutComment(std::string_view line) {
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (quote == 0 && line[i] == '#' && (i == 0 || records::IsBlank(line[i - 1]))) {
      return line.substr(0, i);
    }
    if (quote == 0 ? line[i] == '\'' || line[i] == '"' : line[i] == quote) {
      quote = quote == 0 ? line[i] : '\0';
    }
  }
  return line;
}

std::string_view TakeField(std::string_view& line, std::string_view name, const Place& place) {
  if (line.empty()) {
    place.Refuse(
        "the {} is missing: a line has a number, a job, an input, an output and any "
        "arguments, with a tab, not spaces, between them",
        name);
  }
  const std::string_view field = records::Trimmed(records::TakeUntil(line, '\t'));
  if (field.empty()) {
    place.Refuse("the {} is empty: put one tab between fields, and - for no input or output", name);
  }
  if (field.contains(" -") && !field.starts_with('"') && !field.starts_with('\'')) {
    place.Refuse("the {} is {}: a tab, not a space, comes between fields; quote such a path", name,
                 Excerpt(field));
  }
  if (field.starts_with('-') && field != "-") {
    place.Refuse("the {} is {}: a tab is missing before it, or a - for no input or output", name,
                 Excerpt(field));
  }
  return history::Unquoted(field);
}

Node JobOn(std::string_view line, const Place& place) {
  std::array<std::string_view, kFieldNames.size()> fields;
  if (!line.contains('\t')) {
    place.Refuse(
        "this line has no tab: tabs, not spaces, come between number, job, input, output "
        "and arguments, and a comment begins with #");
  }
  for (std::size_t i = 0; i < fields.size(); ++i) {
    fields[i] = TakeField(line, kFieldNames[i], place);
    if (i == 0 &&
        (fields[0].size() != kNumberDigits || !std::ranges::all_of(fields[0], records::IsDigit))) {
      place.Refuse("a line begins with five digits and a tab, like 01001, not with {}",
                   Excerpt(fields[0]));
    }
  }
  const auto [number, program, input, output] = fields;
  Node node{.name = std::string(number),
            .type = std::string(program),
            .place = place,
            .job = {.program = Template::Parse(program, place)}};
  if (input != "-") node.job.inputs = {Template::Parse(input, place)};
  if (output != "-") node.job.output = Template::Parse(output, place);
  // Further tabs separate arguments too.
  while (!line.empty()) {
    const Template arguments = Template::Parse(records::TakeUntil(line, '\t'), place);
    for (Template& word : arguments.SplitIntoWords()) node.job.arguments.push_back(std::move(word));
  }
  return node;
}

// By their numbers in the file, up to one more than there may be.
std::map<int, std::string_view> JobLines(std::string_view text) {
  std::map<int, std::string_view> lines;
  for (int number = 1; !text.empty() && lines.size() <= kMaxNodes; ++number) {
    const std::string_view line = records::Trimmed(WithoutComment(records::TakeUntil(text, '\n')));
    if (!line.empty()) lines[number] = line;
  }
  return lines;
}

}  // namespace

std::string ChainOf(const Node& job) { return job.name.substr(0, kChainDigits); }

void ReadJobList(Definition& definition) {
  const Retries retries = ReadPipelineSettings(definition);
  std::vector<Node> nodes;
  for (const auto& [number, line] : JobLines(definition.text))
    nodes.push_back(JobOn(line, {definition.file, number}));
  if (nodes.empty()) Place{definition.file}.Refuse("it has no jobs");

  std::ranges::stable_sort(nodes, {}, &Node::name);
  bool begins_chain = true;
  for (auto node = nodes.begin(); node != nodes.end(); ++node) {
    if (begins_chain) definition.chains.push_back(node->name);
    const auto next = node + 1;
    begins_chain = next == nodes.end() || ChainOf(*next) != ChainOf(*node);
    if (!begins_chain) node->successors = {next->name};
    node->retries = retries;
    definition.Add(std::move(*node));
  }
}

void RequireDoneLinesUnchanged(const Definition& definition, const history::Status& earlier) {
  if (!definition.is_job_list) return;
  const auto lines = JobLines(definition.text);
  const auto old_lines =
      JobLines(earlier.details.definition) | std::views::values | std::ranges::to<std::set>();
  for (const history::Node& record : earlier.nodes) {
    // One that was running may have succeeded since.
    const bool may_be_done =
        record.state == history::NodeState::kOk || record.state == history::NodeState::kRunning;
    const Node* const node = definition.Find(record.name);
    if (!may_be_done || node == nullptr || old_lines.contains(lines.at(node->place.line))) continue;
    node->place.Refuse(
        "{} was another line when it ran, so this one would be skipped; put it back, or start "
        "afresh with run",
        node->name);
  }
}

}  // namespace spillway::workflow
