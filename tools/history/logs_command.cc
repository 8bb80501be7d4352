#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <tuple>

#include <fmt/core.h>

#include "commands.h"
#include "entry_json.h"
#include "printable.h"
#include "program/command_line.h"
#include "records/record_flags.h"
#include "records/terminal_sinks.h"

namespace spillway::history {
namespace {

// The entry itself, and then a workflow's steps in the order in which they first came.
std::vector<Entry> WithSteps(Service& service, Id id) {
  std::vector<Entry> entries = {service.Inspect(id).entry};
  const std::vector<Entry> steps = service.List({.parents = {id}, .limit = -1});
  entries.insert(entries.end(), steps.rbegin(), steps.rend());
  return entries;
}

class StandardErrorSink final : public Sink {
 public:
  void Write(Part, std::string_view, std::string_view bytes) override {
    std::fwrite(bytes.data(), 1, bytes.size(), stderr);
  }
};

class LogPrinter {
 public:
  explicit LogPrinter(Service& service) : service_(service) {
    if (isatty(STDOUT_FILENO) != 0) out_ = jobs::PrintableSink(out_);
    if (isatty(STDERR_FILENO) != 0) err_ = jobs::PrintableSink(err_);
    out_->Open(false, 1);
  }

  // Whatever it has not printed before.
  void Print(const Entry& entry, int attempt, bool has_heading) {
    for (const Log log : {Log::kErr, Log::kOut}) {
      std::uint64_t& offset = offsets_[{entry.id, attempt, log}];
      for (std::string bytes;
           !(bytes = service_.ReadLog(entry.id, attempt, log, offset)).empty();) {
        if (has_heading &&
            std::exchange(last_, {entry.id, attempt}) != std::pair(entry.id, attempt)) {
          err_->Write({}, "",
                      fmt::format("==> {} (job {}, attempt {}) <==\n",
                                  detail::Printable(entry.name), entry.id, attempt));
        }
        (log == Log::kOut ? out_ : err_)->Write({}, "", bytes);
        offset += bytes.size();
      }
    }
  }

  void Finish() {
    err_->Commit();
    out_->Commit();
  }

 private:
  Service& service_;
  SinkPtr out_ = StandardOutput();
  SinkPtr err_ = std::make_shared<StandardErrorSink>();
  std::map<std::tuple<Id, int, Log>, std::uint64_t> offsets_;
  std::pair<Id, int> last_;
};

Json LogsJson(Service& service, Id id, int chosen_attempt) {
  Json list = Json::array();
  for (const Entry& entry : WithSteps(service, id)) {
    for (int attempt = 1; attempt <= entry.attempts; ++attempt) {
      if (chosen_attempt != 0 && attempt != chosen_attempt) continue;
      list.push_back({{"id", entry.id},
                      {"name", entry.name},
                      {"attempt", attempt},
                      {"stdout", WholeLog(service, entry.id, attempt, Log::kOut)},
                      {"stderr", WholeLog(service, entry.id, attempt, Log::kErr)}});
    }
  }
  return list;
}

}  // namespace

std::string WholeLog(Service& service, Id id, int attempt, Log log) {
  constexpr std::size_t kMaxBytes = 256 << 20;
  std::string whole;
  for (std::string bytes; !(bytes = service.ReadLog(id, attempt, log, whole.size())).empty();) {
    whole += bytes;
    if (whole.size() > kMaxBytes) {
      throw Error(
          ErrorCode::kLimit,
          fmt::format("the log of {} is over 256 MiB; 'spillway logs {}' prints it", id, id));
    }
  }
  return whole;
}

void PrintLogs(Service& service, Id id, int chosen_attempt, bool follows) {
  LogPrinter printer(service);
  for (;; service.Await({id}, 200)) {
    const std::vector<Entry> entries = WithSteps(service, id);
    const Entry& asked = entries.front();
    const bool is_workflow = asked.kind == Kind::kWorkflow;
    if (chosen_attempt > asked.attempts && !is_workflow) {
      jobs::ThrowUsage(fmt::format("job {} has had no attempt {}", id, chosen_attempt));
    }
    for (const Entry& entry : entries) {
      for (int attempt = 1; attempt <= entry.attempts; ++attempt) {
        // What a job's last attempt prints may be its result, and stands alone.
        const bool is_usual = is_workflow || attempt == entry.attempts;
        if (chosen_attempt != 0 ? attempt == chosen_attempt : is_usual) {
          printer.Print(entry, attempt, entry.id != id);
        }
      }
    }
    if (!follows || HasEnded(asked.state)) return printer.Finish();
  }
}

int LogsMain(int argc, char** argv) {
  int attempt = 0;
  bool follows = false;
  bool as_json = false;
  const tools::ToolCommand command{
      .name = "spillway logs",
      .operands = "ID|NAME",
      .description =
          "Prints what a job wrote to its standard output and error, each to the same stream.\n"
          "For a workflow, it prints that of every attempt of every step.",
      .examples = "spillway logs 42 > result.tsv\nspillway logs -f nightly",
      .flags = {
          tools::SwitchFlag("-f,--follow", "Go on until it has ended", follows),
          {{"Options", "--attempt", "N", "This attempt, from 1, instead of a job's last"},
           [&](std::string_view text) { attempt = detail::FlagValue("--attempt", text).Whole(1); }},
          JsonFlag(as_json)}};
  return tools::RunToolCommand(command, argc, argv, [&](const Words& operands) {
    const auto service = OpenService(Home::FromEnvironment());
    const Id id = FindOnly(*service, operands);
    if (as_json) {
      if (follows) AwaitAll(*service, {id});
      detail::Print(JsonText(LogsJson(*service, id, attempt)));
    } else {
      PrintLogs(*service, id, attempt, follows);
    }
    return 0;
  });
}

}  // namespace spillway::history
