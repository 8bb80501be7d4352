#include "job_list.h"

#include <algorithm>
#include <array>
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

}  // namespace

void ReadJobList(Definition& definition) {
  const Retries retries = ReadPipelineSettings(definition);
  std::vector<Node> nodes;
  Place place{definition.file};
  for (std::string_view rest = definition.text; !rest.empty() && nodes.size() <= kMaxNodes;) {
    ++place.line;
    const std::string_view line = records::Trimmed(WithoutComment(records::TakeUntil(rest, '\n')));
    if (!line.empty()) nodes.push_back(JobOn(line, place));
  }
  if (nodes.empty()) Place{definition.file}.Refuse("it has no jobs");

  std::ranges::stable_sort(nodes, {}, &Node::name);
  bool begins_chain = true;
  for (auto node = nodes.begin(); node != nodes.end(); ++node) {
    if (begins_chain) definition.chains.push_back(node->name);
    const auto next = node + 1;
    begins_chain =
        next == nodes.end() || !next->name.starts_with(node->name.substr(0, kChainDigits));
    if (!begins_chain) node->successors = {next->name};
    node->retries = retries;
    definition.Add(std::move(*node));
  }
}

}  // namespace spillway::workflow
