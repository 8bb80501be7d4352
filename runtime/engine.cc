// The life of a job: open the output, map, merge and reduce, commit.
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <spillway/detail/engine.h>
#include <spillway/error.h>

#include "distribution.h"
#include "job_state.h"
#include "map_side.h"
#include "reduce_side.h"
#include "session.h"
#include "sources.h"

namespace spillway::detail {
namespace {

// Commits the sink if `fill` succeeds, and otherwise aborts it.
void WriteOutput(Session& session, bool map_only, Sink* sink, const std::function<void()>& fill) {
  if (sink == nullptr) throw Error(ErrorCode::kUsage, "the output's sink is null");
  try {
    session.Guard([&] {
      sink->Open(map_only, map_only ? 1 : static_cast<std::uint32_t>(session.options.reducers));
      fill();
      session.cancellation.Check();
      const Doing committing(Activity::kCommit);
      session.Time(&Stats::commit_seconds, [&] { sink->Commit(); });
    });
  } catch (...) {
    sink->Abort();
    throw;
  }
}

void RecordSettings(const JobState& job) {
  Options& settings = job.session.stats.settings;
  if (!settings.like_hadoop) settings.ring_bytes = job.plan.ring_bytes;
  settings.split_bytes = job.plan.split_bytes;
  settings.run_block_bytes = job.plan.run_format.block_bytes;
}

void RecordProfile(JobState& job) {
  if (!job.session.options.profile) return;
  job.profile.end_seconds = job.session.elapsed_seconds();
  job.session.stats.profile.jobs.push_back(std::move(job.profile));
}

class BatchedJob final : public OpenJob {
 public:
  BatchedJob(const JobOps& job, const Options& options) : running_(std::in_place, job, options) {}

  void Map(const MapInput& input) override {
    Running& running = StillRunning();
    running.session.Guard([&] {
      OpenInput open{&input, OpenSource(input, running.session)};
      running.map_side.Map({&open, 1}, false);
      if (input.finish) input.finish();
    });
  }

  Stats Finish(const OutputOps& output) override {
    Running& running = StillRunning();
    const auto end = [](std::optional<Running>* ended) { ended->reset(); };
    const std::unique_ptr<std::optional<Running>, decltype(end)> end_either_way(&running_);
    WriteOutput(running.session, false, output.sink.get(), [&] {
      running.session.Time(&Stats::map_seconds, [&] { running.map_side.Finish(); });
      RunReduceSide(running.job, output);
      RecordProfile(running.job);
    });
    return running.session.Finish();
  }

 private:
  struct Running {
    Running(const JobOps& ops, const Options& options)
        : session(options), job(ops, session, {.is_exact = false}), map_side(job, nullptr) {
      RecordSettings(job);
      session.progress.Begin(Phase::kMap, 0);
    }

    Session session;
    JobState job;
    MapSide map_side;
  };

  Running& StillRunning() {
    if (!running_) throw Error(ErrorCode::kUsage, "the aggregator has already finished");
    return *running_;
  }

  std::optional<Running> running_;
};

}  // namespace

void RunJob(const JobOps& job, std::span<const MapInput> inputs, const OutputOps& output,
            Session& session) {
  Distribution* const distribution = Distribution::of_process;
  const bool had_opened_output = distribution != nullptr && distribution->HasOpenedOutput();
  WriteOutput(session, job.map_only, output.sink.get(), [&] {
    if (distribution != nullptr) {
      session.writes_result |= !had_opened_output && distribution->HasOpenedOutput();
      if (distribution->TakeOver({job, inputs, output, session})) return;
    }
    std::vector<OpenInput> open;
    for (const MapInput& input : inputs) open.push_back({&input, OpenSource(input, session)});
    const InputSize size = SizeOf(open);
    JobState state(job, session, size);
    RecordSettings(state);
    session.Time(&Stats::map_seconds, [&] {
      session.progress.Begin(Phase::kMap, size.is_exact ? size.bytes : 0, job.map_only);
      MapSide map_side(state, &output);
      map_side.Map(open, true);
      map_side.Finish();
    });
    open.clear();
    for (const MapInput& input : inputs) {
      if (input.finish) input.finish();
    }
    if (!job.map_only) RunReduceSide(state, output);
    RecordProfile(state);
  });
}

Stats RunJob(const JobOps& job, std::span<const MapInput> inputs, const OutputOps& output,
             const Options& options) {
  Session session(options);
  RunJob(job, inputs, output, session);
  return session.Finish();
}

std::unique_ptr<OpenJob> StartJob(const JobOps& job, const Options& options) {
  if (job.map_only) throw Error(ErrorCode::kUsage, "a map-only job has nothing to aggregate");
  return std::make_unique<BatchedJob>(job, options);
}

}  // namespace spillway::detail
