// A workflow as the engine runs it, whichever kind of file it came from.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "history/entry.h"
#include "output_directory.h"
#include "template.h"

namespace spillway::workflow {

using history::Words;

inline constexpr std::size_t kMaxNodes = 10'000;  // With those of sub-workflows.
inline constexpr int kMaxWidth = 1000;

// Its own ${...} are evaluated when it is used.
struct Parameter {
  std::string text = {};
  Place place = {};
};
using Parameters = std::map<std::string, Parameter>;

struct Definition;

// A parameter's text, and the definition in whose terms it is written.
struct ParameterOrigin {
  Template text;
  const Definition* definition;
  const Definition* passed_to = nullptr;  // If it is in a sub-workflow's <configuration>.
};

// Every workflow has these, whoever starts it.
inline constexpr const char* kScheduledTime = "scheduledTime";
inline constexpr const char* kScheduledDate = "scheduledDate";

struct FileOperation {
  enum class Kind : std::uint8_t { kDelete, kMkdir, kMove, kChmod, kTouchz };
  enum class Reach : std::uint8_t { kItself, kChildren, kDescendants };

  Kind kind = Kind::kDelete;
  Template path = {};
  Template operand = {};  // A move's target, or the permissions.
  Reach reach = Reach::kItself;
};

struct Job {
  Template program = {};              // A Spillway command, or the path of a program.
  bool is_foreign = false;            // Even if it is named like a Spillway command.
  std::vector<Template> inputs = {};  // Each may be a list.
  std::optional<Template> output = {};
  std::vector<Template> arguments = {};
  std::vector<Template> environment = {};   // As NAME=VALUE.
  std::vector<Template> needed_files = {};  // As PATH or PATH#NAME.
  bool captures_output = false;
};

struct Retries {
  int most = 0;
  std::chrono::nanoseconds interval = {};
  bool is_exponential = false;
};

// Throws Error(kUsage).
int RetryCountOf(const detail::FlagValue& value);

struct Node {
  enum class Kind : std::uint8_t {
    kStart,
    kEnd,
    kKill,
    kDecision,
    kFork,
    kJoin,
    // The actions.
    kJob,
    kFiles,
    kSubWorkflow
  };

  bool is_action() const { return kind >= Kind::kJob; }

  const Definition* owner = nullptr;
  Kind kind = Kind::kJob;
  std::string name = {};  // Like all names of nodes, with its owner's prefix.
  std::string type = {};  // For people.
  Place place = {};
  // Where a job list's job has neither, its chain ends.
  Words successors = {};
  std::string on_error = {};

  std::vector<Template> conditions = {};       // For each of a decision's successors but the last.
  Template message = {};                       // A kill node's.
  std::vector<FileOperation> operations = {};  // An fs action's, or those that prepare a job.
  Job job = {};
  std::unique_ptr<Definition> sub_workflow = {};
  Retries retries = {};

  // What CheckGraph finds.
  std::size_t joined_paths = 0;
  int width = 1;  // Within its owner, it has one such part of the machine.
  bool may_reach_end = false;

  Words Targets() const;
};

// The absolute path by which the history knows a definition. If the file is a link, it stays one.
std::filesystem::path SourcePathOf(const std::filesystem::path& file);

// Nodes point to it, so it stays where it is made.
struct Definition {
  Definition(const std::filesystem::path& path, const Definition* calling, std::string node_prefix);
  Definition() = default;
  Definition(const Definition&) = delete;
  Definition& operator=(const Definition&) = delete;

  std::filesystem::path directory() const { return source.parent_path(); }
  // The action that runs this sub-workflow.
  std::string action_name() const { return prefix.substr(0, prefix.size() - 1); }
  const Definition& top() const { return caller != nullptr ? caller->top() : *this; }

  // Gives the node its owner and prefix. Throws Error(kUsage) if its name is taken.
  void Add(Node node);
  // Also among those of sub-workflows. Null if there is none.
  const Node* Find(const std::string& node_name) const;
  std::optional<ParameterOrigin> FindParameter(const std::string& parameter_name) const;
  // In the order of the files, with a sub-workflow's after the action that runs it.
  std::vector<const Node*> AllNodes() const;

  std::filesystem::path file;  // As the user named it.
  std::filesystem::path source;
  std::string text;
  std::string name;
  bool is_job_list = false;
  Parameters parameters;

  // For a sub-workflow.
  const Definition* caller = nullptr;
  std::string prefix;                                 // Like "sub/".
  std::map<std::string, Template> passed_parameters;  // In the caller's terms.
  bool inherits_parameters = false;

  std::vector<Node> nodes;
  std::map<std::string, std::size_t> positions;
  std::vector<std::size_t> order;  // From CheckGraph: each node comes before its targets.

  // The first node of each chain, and how many chains may run at once.
  Words chains;
  std::size_t concurrency = kMaxNodes;
  bool may_overlap_itself = false;
  ExistingOutput existing_output = ExistingOutput::kKeep;
  std::string start_time;  // HH:MM, if it has one.
  std::optional<Template> log_directory;
};

}  // namespace spillway::workflow

// As workflow.xml calls them.
template <>
inline constexpr auto spillway::detail::kNames<spillway::workflow::FileOperation::Kind> =
    std::to_array<std::string_view>({"delete", "mkdir", "move", "chmod", "touchz"});
