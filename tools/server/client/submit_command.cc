#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <iterator>
#include <optional>
#include <string>

#include <fmt/core.h>

#include "client_commands.h"
#include "common/programs.h"
#include "history/commands.h"
#include "history/remote_service.h"
#include "program/command_line.h"
#include "program/exit_code.h"
#include "records/record_flags.h"
#include "server/overview.h"
#include "shipping.h"
#include "workflow/workflow_command.h"

namespace spillway::server {
namespace {

namespace fs = std::filesystem;
using detail::FlagValue;
using history::Id;
using history::RemoteService;
using history::Submission;
using history::Words;
using jobs::ThrowUsage;

// With "spillway" first if it is ours.
Words CommandOf(Words job) {
  const std::string ours(tools::kMainProgram);
  if (!job.empty() && job.front() == ours) job.erase(job.begin());
  if (job.empty()) ThrowUsage("give a job after --, as in: spillway submit -- wordcount books/");
  const fs::path first = job.front();
  if (tools::IsJobCommand(job.front()) || first == "tune" || first == "workflow") {
    job.insert(job.begin(), ours);
  } else if (first.has_parent_path() ? tools::IsProgram(first)
                                     : !tools::FindOnPath(first).empty()) {
    return job;
  } else if (fs::is_directory(first) || first.extension() == ".xml" ||
             first.extension() == ".joblist") {
    job.insert(job.begin(), {ours, "workflow", "run"});
  } else if (fs::exists(first)) {
    ThrowUsage(tools::IsProgram(first)
                   ? fmt::format("{0} is not on the PATH; write ./{0}", job.front())
                   : job.front() + " is not executable");
  } else {
    ThrowUsage(fmt::format("\"{}\" is not a Spillway job, a program or a workflow", job.front()));
  }
  return job;
}

Id SubmitJob(RemoteService& server, Submission& submission, const Words& files) {
  history::Entry& entry = submission.entry;
  if (entry.name.empty()) {
    entry.name =
        fs::path(entry.command[entry.command.front() == tools::kMainProgram ? 1 : 0]).filename();
  }
  const Shipping shipping(entry.command, files);
  if (shipping.sources().empty()) return server.Call("submit", submission);

  const FileCachePlace place = server.Call("file_cache");
  FileCache cache(place.directory, place.max_bytes);
  const fs::path folder = cache.Snapshot(submission.token, shipping.sources());
  cache.Evict([&](const Words& tokens) -> Words { return server.Call("unfinished", tokens); });
  entry.command = shipping.CommandFor(folder);
  Words& environment = submission.surroundings.environment;
  std::erase_if(environment, [](const std::string& variable) {
    return variable.starts_with("SPILLWAY_FILES=");
  });
  environment.push_back("SPILLWAY_FILES=" + folder.string());
  return server.Call("submit", submission);
}

Id ResumeWorkflow(RemoteService& server, const Words& arguments, const Submission& submission) {
  const history::Entry& asked = submission.entry;
  if (asked.cores != 0 || asked.memory_bytes != 0 || asked.priority != 0 ||
      !(asked.queue + asked.name + asked.view_acl + asked.kill_acl).empty()) {
    ThrowUsage("a resumed workflow keeps its queue, name, limits and ACLs, so only --wait applies");
  }
  const auto [id, has_work_left, settings] = workflow::ResumptionOf(server, arguments);
  if (has_work_left) server.Call("resume", id, settings, submission.token);
  return id;
}

Id SubmitWorkflow(RemoteService& server, const Submission& submission, const Words& files) {
  if (!files.empty())
    ThrowUsage("--files is for a single job; a workflow's files stay in its folder");
  const Words& command = submission.entry.command;
  const std::string verb = command.size() > 2 ? command[2] : "";
  if (verb != "run" && verb != "resume")
    ThrowUsage("the server takes 'workflow run' or 'workflow resume'");
  const Words arguments(command.begin() + 3, command.end());
  if (verb == "resume") return ResumeWorkflow(server, arguments, submission);
  return server.Call("submit_workflow", submission, workflow::OutlineOf(arguments));
}

}  // namespace

int SubmitMain(int argc, char** argv) {
  Submission submission;
  history::Entry& entry = submission.entry;
  Words files;
  bool waits = false;
  const tools::ToolCommand command{
      .name = "spillway submit",
      .operands = "-- JOB...",
      .description =
          "Hands a job to the server and prints its id. JOB is a Spillway command, a program or\n"
          "a workflow. It runs as you, in this directory and with this environment.",
      .examples =
          "spillway submit -- agg --format combined --by status logs/ -o status.tsv\n"
          "spillway submit --queue etl --name nightly -- workflow run pipeline.joblist\n"
          "spillway submit --wait --files report.py -- python3 report.py",
      .flags =
          {tools::TextFlag("-q,--queue", "QUEUE",
                           "Default: the one with your name, or else default", entry.queue),
           tools::TextFlag("-n,--name", "NAME", "What to call it", entry.name),
           tools::SwitchFlag("-w,--wait", "Wait for its end, and exit with 0 only if it succeeded",
                             waits),
           {{"Options", "--cores", "N",
             "Start only with this many, and take no more (default: a share that grows and "
             "shrinks)"},
            [&](std::string_view text) { entry.cores = FlagValue("--cores", text).Whole(1); }},
           {{"Options", "--memory", "SIZE",
             "Its budget (default: its own --memory, or the queue's job-memory)"},
            [&](std::string_view text) {
              entry.memory_bytes = FlagValue("--memory", text).Size();
            }},
           {{"Options", "--priority", "N", "Higher ones start first within a queue (default 0)"},
            [&](std::string_view text) {
              entry.priority = FlagValue("--priority", text).Whole<int>();
            }},
           {{"Options", "--files", "PATHS",
             "Snapshot these now, each PATH[#NAME], into $SPILLWAY_FILES. Arguments that name one "
             "then name its snapshot"},
            [&](std::string_view list) {
              std::ranges::move(jobs::SplitList(list), std::back_inserter(files));
            }},
           tools::TextFlag("--view-acl", "ACL",
                           "Who else may see it and its logs, as USER,USER,@GROUP", entry.view_acl),
           tools::TextFlag("--kill-acl", "ACL", "Who else may see and kill it", entry.kill_acl)},
      .wraps_job = true};
  return tools::RunToolCommand(command, argc, argv, [&](const Words& operands) {
    entry.command = CommandOf(operands);
    entry.directory = fs::current_path();
    submission.surroundings = history::Surroundings::OfThisProcess();
    RemoteService server(history::Home::FromEnvironment());
    const bool is_workflow =
        entry.command[0] == tools::kMainProgram && entry.command[1] == "workflow";
    const Id id = is_workflow ? SubmitWorkflow(server, submission, files)
                              : SubmitJob(server, submission, files);
    detail::Print(fmt::format("{}\n", id));
    return waits ? history::ReportOutcomes(command.name, history::AwaitAll(server, {id})) : 0;
  });
}

int OutlineMain(int, char**) {
  return detail::ExitCodeOf("spillway", [] {
    const history::Properties properties = history::Json::from_msgpack(stdin);
    detail::Print(history::JsonText(workflow::OutlineOfApplication(properties)));
    return 0;
  });
}

}  // namespace spillway::server
