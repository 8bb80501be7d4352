#include "cluster_step.h"

#include <sys/prctl.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <utility>
#include <variant>

#include <spillway/error.h>

#include "flag_value.h"
#include "listing.h"
#include "pages.h"
#include "session.h"

namespace spillway::detail {

template <>
inline constexpr auto kNames<StepKind> =
    std::to_array<std::string_view>({"plan", "scan", "map", "reduce", "finish"});

namespace {

constexpr const char* kStepVariable = "SPILLWAY_STEP_1";
// Tasks share their machine, so none may take the usual half of its memory.
constexpr std::uint64_t kTaskBytesPerCore = 1024 * kMiB;

std::string TakeStepVariable(const char* name, const char* fallback = "") {
  const char* const value = std::getenv(name);
  std::string text = value != nullptr ? value : fallback;
  unsetenv(name);
  return text;
}

template <class Number>
Number TakeStepNumber(const char* name, Number least) {
  return FlagValue(name, TakeStepVariable(name, std::to_string(least).c_str())).Whole(least);
}

[[noreturn]] void ThrowNoOutputJob() {
  ThrowNotDistributable("this command", "its output is not written by one call of Run");
}

}  // namespace

class ClusterStep::WatchedSink final : public Sink {
 public:
  WatchedSink(ClusterStep& step, SinkPtr sink) : step_(step), sink_(std::move(sink)) {}

  void Open(bool from_map, std::uint32_t parts) override {
    sink_->Open(from_map, parts);
    step_.opener_ = std::this_thread::get_id();
  }
  bool KeepsPartsApart() const override { return sink_->KeepsPartsApart(); }
  SinkCompressor* compressor() override { return sink_->compressor(); }
  void Write(Part part, std::string_view name, std::string_view bytes) override {
    sink_->Write(part, name, bytes);
  }
  void Close(Part part) override { sink_->Close(part); }
  void Commit() override { sink_->Commit(); }
  void CommitIncomplete() override { sink_->CommitIncomplete(); }
  void Abort() noexcept override { sink_->Abort(); }

 private:
  ClusterStep& step_;
  SinkPtr sink_;
};

// Stands for an output that only the last step writes.
class ClusterStep::UnusedSink final : public Sink {
 public:
  UnusedSink(const ClusterStep& step, SinkPtr real, std::string path, bool is_main)
      : step_(step), real_(std::move(real)), path_(std::move(path)), is_main_(is_main) {}

  bool KeepsPartsApart() const override { return real_->KeepsPartsApart(); }

  // A mistake in the path should not wait for the last step. A FIFO's reader would see its end.
  void Open(bool from_map, std::uint32_t parts) override {
    std::error_code missing;
    if (step_.request_.kind != StepKind::kPlan || std::filesystem::is_fifo(path_, missing)) return;
    real_->Open(from_map, parts);
    real_->Abort();
  }

  void Write(Part, std::string_view, std::string_view) override {
    if (is_main_) ThrowNoOutputJob();
    if (step_.has_begun_) ThrowNotDistributable(path_, "the job's mapper or reducer writes it");
  }
  void Abort() noexcept override { real_->Abort(); }

 private:
  const ClusterStep& step_;
  SinkPtr real_;
  std::string path_;
  bool is_main_;
};

std::unique_ptr<ClusterStep> ClusterStep::FromEnvironment() {
  if (std::getenv(kStepVariable) == nullptr) return nullptr;
  return std::make_unique<ClusterStep>(StepRequest{
      .kind = FlagValue(kStepVariable, TakeStepVariable(kStepVariable)).Choice<StepKind>(),
      .shared_dir = TakeStepVariable("SPILLWAY_STEP_SHARED_DIR"),
      .task_bytes = FlagValue("--task-size", TakeStepVariable("SPILLWAY_STEP_SIZE", "1")).Size(),
      .task = TakeStepNumber<std::uint64_t>("SPILLWAY_STEP_TASK", 0),
      .attempt = TakeStepNumber<std::uint64_t>("SPILLWAY_STEP_ATTEMPT", 0),
      .cores = TakeStepNumber("SPILLWAY_STEP_CORES", 1),
      .local_dir = TakeStepVariable("SPILLWAY_STEP_LOCAL_DIR")});
}

ClusterStep::ClusterStep(StepRequest request) : request_(std::move(request)) {
  // Nobody would take up the result of a process whose starter was killed.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  of_process = this;
}

ClusterStep::~ClusterStep() { of_process = nullptr; }

SinkPtr ClusterStep::Unused(const SinkPtr& real, const std::string& path, bool is_main) {
  return std::make_shared<UnusedSink>(*this, real, path, is_main);
}

void ClusterStep::Prepare(Invocation& invocation) {
  Command& command = invocation.command;
  Options& options = command.options;
  if (invocation.writes_standard_output) {
    ThrowNotDistributable("standard output", "name the output with -o or --output-dir");
  }
  if (options.like_hadoop) ThrowNotDistributable("--like-hadoop", "it plans for one machine");
  for (Account& account : invocation.accounts) {
    if (account.kind->needs_profile) {
      ThrowNotDistributable(account.kind->flag, "it shows the threads of one process");
    }
    if (!is_last()) account.sink = Unused(account.sink, "", false);
  }
  if (!is_last()) command.sink = Unused(command.sink, invocation.output_file.value_or(""), true);
  command.sink = std::make_shared<WatchedSink>(*this, command.sink);
  if (is_last() || request_.kind == StepKind::kPlan) return;
  if (options.threads == 0) options.threads = request_.cores;
  if (options.memory_bytes == 0) options.memory_bytes = request_.cores * kTaskBytesPerCore;
}

Command ClusterStep::WithoutEffects(const Command& command) {
  Command quiet = command;
  quiet.warn = [this](std::string_view line) {
    const std::scoped_lock lock(mutex_);
    if (has_begun_) remarks_.warnings.emplace_back(line);
  };
  quiet.mark_incomplete = [this] {
    const std::scoped_lock lock(mutex_);
    remarks_.is_incomplete = true;
  };
  quiet.add_input = [&command](const Files& files) {
    RefusePipes(ListFiles(files));
    command.add_input(files);
  };
  quiet.add_output = [](const std::string& path) {
    ThrowNotDistributable(path, "every task would write it; get it from Command::further_output");
  };
  quiet.further_output = [this, &command](const std::string& path) {
    return Unused(command.further_output(path), path, false);
  };
  return quiet;
}

Stats ClusterStep::Run(const Command& command, const std::function<Stats(const Command&)>& run) {
  command_ = &command;
  if (is_last()) return run(command);
  // A reader of records would take the start of a pipe before its job is seen.
  if (request_.kind == StepKind::kPlan) RefusePipes(ListFiles(command.input));
  run(WithoutEffects(command));
  ThrowNoOutputJob();
}

// Such a job may keep what it reads in its own process, and every task would repeat it.
void ClusterStep::RefuseIfReadsInput(const StartedJob& job) const {
  const std::vector<std::string>& paths = command_->input.paths;
  for (const MapInput& input : job.inputs) {
    const auto* const spec = std::get_if<FileSpec>(&input.spec);
    if (spec != nullptr && std::ranges::find_first_of(paths, spec->files.paths) != paths.end()) {
      ThrowNotDistributable("this command",
                            "it reads its input in a job that does not write the output");
    }
  }
}

bool ClusterStep::TakeOver(const StartedJob& job) {
  if (has_begun_) return false;
  if (!job.session.writes_result) {
    RefuseIfReadsInput(job);
    return false;
  }
  const auto is_job = [](const MapInput& input) {
    return std::holds_alternative<UpstreamSpec>(input.spec);
  };
  if (std::ranges::any_of(job.inputs, is_job)) {
    if (job.inputs.size() == 1) return false;
    ThrowNotDistributable("this command", "a job has another's output beside other inputs");
  }
  has_begun_ = true;
  Perform(job);
  if (is_last()) return true;
  is_done_ = true;
  throw Error(ErrorCode::kCancelled, "the step is done");
}

void ClusterStep::Perform(const StartedJob& job) {
  switch (request_.kind) {
    case StepKind::kPlan:
      return RunPlanStep(job, request_);
    case StepKind::kScan:
      return RunScanStep(job, request_);
    case StepKind::kMap:
    case StepKind::kReduce:
      return PerformTask(job);
    case StepKind::kFinish:
      return RunFinishStep(job, request_, [this](const TaskRemarks& said) { Repeat(said); });
  }
}

void ClusterStep::PerformTask(const StartedJob& job) {
  TaskRecorder recorder(request_.ResultPath(request_.kind, request_.task, request_.attempt),
                        job.output);
  (request_.kind == StepKind::kMap ? RunMapStep : RunReduceStep)(job, request_, recorder);
  recorder.result.counters = job.session.counters.Export();
  recorder.result.remarks = remarks_;
  recorder.result.remarks.unread_settings = command_->options.settings.Unread();
  recorder.file.Close(recorder.result);
}

void ClusterStep::Repeat(const TaskRemarks& remarks) const {
  for (const std::string& warning : remarks.warnings) command_->warn(warning);
  if (remarks.is_incomplete) command_->mark_incomplete();
  const Settings& settings = command_->options.settings;
  for (const std::string& name : settings.Unread()) {
    // Asking for a setting keeps it from being reported as ignored.
    if (!std::ranges::binary_search(remarks.unread_settings, name)) settings.Find(name);
  }
}

}  // namespace spillway::detail
