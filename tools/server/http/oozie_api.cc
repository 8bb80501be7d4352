// The calls of Oozie's REST interface that concern workflows.
#include <cctz/time_zone.h>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <optional>
#include <sstream>
#include <string>

#include <fmt/core.h>

#include "history/display.h"
#include "program/hadoop_properties.h"
#include "records/record_flags.h"
#include "routes.h"
#include "server/users_workflow.h"

namespace spillway::server {
namespace {

using detail::FlagValue;
using history::Entry;
using history::Json;
using history::Properties;
using history::Status;
using jobs::ThrowUsage;

constexpr std::int64_t kMaxListed = 10'000;

Reply JsonReply(const Json& json, int status = 200) {
  return {history::JsonText(json), "application/json; charset=utf-8", status};
}

Json OozieTime(Instant time) {
  if (time == 0) return nullptr;
  return cctz::format("%a, %d %b %Y %H:%M:%S GMT",
                      std::chrono::sys_seconds(std::chrono::seconds(time / kNanosPerSecond)),
                      cctz::utc_time_zone());
}

Json NullIfEmpty(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json WorkflowInfo(const Entry& entry, const std::vector<history::Node>& nodes = {}) {
  Json actions = Json::array();
  for (const history::Node& node : nodes) {
    // Oozie knows of a node only once it has been reached.
    if (node.state == history::NodeState::kPrep) continue;
    actions.push_back({{"id", fmt::format("{}@{}", entry.id, node.name)},
                       {"name", node.name},
                       {"type", node.type},
                       {"status", history::ShownState(node, entry)},
                       {"transition", NullIfEmpty(node.transition)},
                       {"errorCode", NullIfEmpty(node.error_code)},
                       {"errorMessage", NullIfEmpty(node.error_message)},
                       {"externalId", NullIfEmpty(node.job != 0 ? std::to_string(node.job) : "")},
                       {"retries", node.retries},
                       {"startTime", OozieTime(node.started)},
                       {"endTime", OozieTime(node.ended)}});
  }
  return {{"id", std::to_string(entry.id)},
          {"appName", entry.name},
          {"appPath", entry.source},
          {"user", entry.user},
          {"status", entry.state},
          {"createdTime", OozieTime(entry.submitted)},
          {"startTime", OozieTime(entry.started)},
          {"endTime", OozieTime(entry.ended)},
          {"run", std::max(entry.attempts - (entry.started != 0 ? 1 : 0), 0)},
          {"actions", actions}};
}

Properties ConfigurationIn(const Request& request, const Caller& caller) {
  Properties properties;
  for (const detail::HadoopProperty& property :
       detail::ParseHadoopProperties(request.body, "the request")) {
    properties[property.name] = property.value;
  }
  // Whatever name it claims, it is the token's user.
  properties["user.name"] = caller.name;
  return properties;
}

std::optional<std::string> Take(Properties& properties, const std::string& name) {
  auto node = properties.extract(name);
  return node ? std::optional(std::string(FlagValue(name, node.mapped()).Trimmed())) : std::nullopt;
}

Reply SubmitWorkflow(Desk& desk, const Request& request) {
  const std::string action = request.Parameter("action");
  if (!action.empty() && action != "start") ThrowUsage("a submission's action can only be start");
  Properties settings = ConfigurationIn(request, desk.caller());
  const history::Account account = history::Account::Of(desk.caller().uid);
  const history::Outline outline = ReadOutline(account, settings);
  history::Submission submission = WorkflowSubmission(account, outline.source);
  submission.entry.is_held = action.empty();
  submission.entry.queue = Take(settings, "spillway.queue").value_or("");
  return JsonReply({{"id", std::to_string(desk.SubmitWorkflow(submission, outline))}}, 201);
}

void RerunWorkflow(Desk& desk, history::Id id, const Request& request) {
  Properties settings = ConfigurationIn(request, desk.caller());
  const std::optional<std::string> failed = Take(settings, "oozie.wf.rerun.failnodes");
  const std::optional<std::string> listed = Take(settings, "oozie.wf.rerun.skip.nodes");
  if (failed.has_value() == listed.has_value()) {
    ThrowUsage("a rerun needs just one of oozie.wf.rerun.failnodes and oozie.wf.rerun.skip.nodes");
  }
  Take(settings, "oozie.wf.application.path");
  std::optional<history::Words> skipped;
  if (listed || !FlagValue("oozie.wf.rerun.failnodes", *failed).Boolean()) {
    std::string names = listed.value_or("");
    std::ranges::replace(names, ',', ' ');
    std::istringstream words(names);
    skipped.emplace(std::istream_iterator<std::string>(words),
                    std::istream_iterator<std::string>());
  }
  desk.Rerun(id, settings, skipped, history::RandomToken());
}

Reply ControlWorkflow(Desk& desk, history::Id id, const Request& request) {
  const std::string action = request.Parameter("action");
  if (action == "start") {
    desk.Release(id);
  } else if (action == "suspend" || action == "resume") {
    desk.SetSuspended(id, action == "suspend");
  } else if (action == "kill") {
    desk.Kill(id);
  } else if (action == "rerun") {
    RerunWorkflow(desk, id, request);
  } else {
    ThrowUsage("action is start, suspend, resume, kill or rerun");
  }
  return {};
}

std::string WorkflowLog(Desk& desk, const Entry& workflow) {
  constexpr std::size_t kMaxBytes = 16 << 20;
  constexpr std::size_t kTailBytes = 64 << 10;
  std::vector<Entry> entries = desk.List({.parents = {workflow.id}, .limit = -1});
  entries.push_back(workflow);
  std::string text;
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    if (text.size() > kMaxBytes) return text + "There is more; see 'spillway logs'.\n";
    text += fmt::format("== {}\n{}", history::OutcomeText(*entry),
                        desk.LogTail(*entry, history::Log::kErr, kTailBytes));
    if (!text.ends_with('\n')) text += '\n';
  }
  return text;
}

Reply ShowWorkflow(Desk& desk, const Status& status, const std::string& show) {
  if (show == "info") return JsonReply(WorkflowInfo(status.entry, status.nodes));
  if (show == "status") return JsonReply({{"status", status.entry.state}});
  if (show == "definition") return {status.details.definition};
  if (show == "log") return {WorkflowLog(desk, status.entry)};
  ThrowUsage("show is info, status, definition or log");
}

history::Filter FilterFrom(const std::string& terms) {
  history::Filter filter{.kinds = {history::Kind::kWorkflow}, .limit = -1};
  std::istringstream list(terms);
  for (std::string term; std::getline(list, term, ';');) {
    const std::size_t equals = term.find('=');
    const std::string name = equals != term.npos ? term.substr(0, equals) : "";
    const std::string value = term.substr(equals + 1);
    if (name == "name") {
      filter.names.push_back(value);
    } else if (name == "user") {
      filter.users.push_back(value);
    } else if (name == "status") {
      filter.states.push_back(FlagValue(name, value).Choice<history::State>());
    } else if (name == "id") {
      filter.ids.push_back(FlagValue(name, value).Whole<history::Id>(1));
    } else if (!term.empty()) {
      ThrowUsage(fmt::format("a filter's term is name=, user=, status= or id=, not \"{}\"", term));
    }
  }
  return filter;
}

Reply ListWorkflows(Desk& desk, const Request& request) {
  const auto offset = FlagValue("offset", request.Parameter("offset", "1")).Whole<std::int64_t>(1);
  const auto length =
      std::min(FlagValue("len", request.Parameter("len", "50")).Whole<std::int64_t>(0), kMaxListed);
  const std::vector<Entry> entries = desk.List(FilterFrom(request.Parameter("filter")));
  Json workflows = Json::array();
  for (std::int64_t at = offset - 1; at < std::ssize(entries) && std::ssize(workflows) < length;
       ++at) {
    workflows.push_back(WorkflowInfo(entries[static_cast<std::size_t>(at)]));
  }
  return JsonReply(
      {{"total", entries.size()}, {"offset", offset}, {"len", length}, {"workflows", workflows}});
}

}  // namespace

Reply AnswerOozie(Desk& desk, const Request& request) {
  const std::string& method = request.method;
  const std::string& path = request.path;
  if (path == "/oozie/versions" && method == "GET") return JsonReply({1, 2});
  const bool has_version = path.starts_with("/oozie/v1/") || path.starts_with("/oozie/v2/");
  const std::string resource =
      has_version ? path.substr(std::string_view("/oozie/v1/").size()) : "";
  if (resource == "jobs" && request.Parameter("jobtype", "wf") == "wf") {
    if (method == "POST") return SubmitWorkflow(desk, request);
    if (method == "GET") return ListWorkflows(desk, request);
  } else if (resource.starts_with("job/")) {
    const Status status = InspectById(desk, resource.substr(resource.find('/') + 1));
    if (status.entry.kind != history::Kind::kWorkflow)
      throw HttpFailure(404, "that is a job, not a workflow");
    if (method == "PUT") return ControlWorkflow(desk, status.entry.id, request);
    if (method == "GET") return ShowWorkflow(desk, status, request.Parameter("show", "info"));
  }
  throw HttpFailure(
      404, fmt::format("{} {} is not among the Oozie calls that this server has", method, path));
}

}  // namespace spillway::server
