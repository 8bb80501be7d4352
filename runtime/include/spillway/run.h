// Runs jobs. These calls block, may be made from any threads at once, and report failure by
// throwing Error, after which no thread is still at work and no temporary file remains.
#pragma once

#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include <spillway/detail/engine.h>
#include <spillway/detail/input_ops.h>
#include <spillway/detail/job_ops.h>
#include <spillway/detail/output_ops.h>
#include <spillway/error.h>
#include <spillway/job.h>

namespace spillway {
namespace detail {

template <class J, class Input>
std::vector<MapInput> EraseInput(const J& job, const Input& input) {
  std::vector<MapInput> inputs;
  AddInput(inputs, job, input, job.template step<kMapper>());
  return inputs;
}

// `scope` is the options, or the session of the job that this one feeds.
template <class J, class Input, class Output, class Scope>
auto RunIn(const J& job, const Input& input, const Output& output, Scope& scope)
    -> std::conditional_t<std::same_as<Scope, Session>, void, Stats>;

}  // namespace detail

// An input of std::pair<K, V> that another job writes, whatever that job's type.
template <class K, class V>
using JobOutput = detail::UpstreamInput<K, V>;

// Runs `job` when the result is read, under the reader's options and budget. Unlike Then, this can
// join several jobs, or chain ones that are chosen at run time. It keeps `input` as Inputs does.
template <class J, class Input>
JobOutput<typename J::OutputKey, typename J::OutputValue> OutputOf(J job, Input&& input) {
  return {
      [step = std::make_shared<std::tuple<J, Input>>(std::move(job), std::forward<Input>(input))](
          SinkPtr sink, detail::Session& session) {
        detail::RunIn(std::get<0>(*step), std::get<1>(*step), detail::PackedOutput{std::move(sink)},
                      session);
      }};
}

namespace detail {

template <class J, class Input, class Output, class Scope>
auto RunIn(const J& job, const Input& input, const Output& output, Scope& scope)
    -> std::conditional_t<std::same_as<Scope, Session>, void, Stats> {
  if constexpr (kIsInstance<J, Chain>) {
    return RunIn(job.second, OutputOf(job.first, input), output, scope);
  } else if constexpr (J::kIsRejected) {
    std::unreachable();
  } else {
    return RunJob(JobAdapter<J>::Erase(job), EraseInput(job, input),
                  EraseOutput<typename J::OutputKey, typename J::OutputValue>(output), scope);
  }
}

}  // namespace detail

// A job's output as owning pairs.
template <class J>
using Collected = std::vector<
    std::pair<detail::Owned<typename J::OutputKey>, detail::Owned<typename J::OutputValue>>>;

// See inputs.h and outputs.h for what `input` and `output` can be.
template <class J, class Input, class Output>
Stats Run(const J& job, const Input& input, const Output& output, const Options& options = {}) {
  return detail::RunIn(job, input, output, options);
}

// Returns the output, which with one reducer is sorted by key. It does not count towards the
// budget.
template <class J, class Input>
Collected<J> Collect(const J& job, const Input& input, const Options& options = {}) {
  Collected<J> records;
  Run(job, input, Into(records), options);
  return records;
}

// A job for data that arrives in batches. It keeps to its budget and spills like any other.
template <class J>
class Aggregator {
  static_assert(!detail::kIsInstance<J, Chain>,
                "spillway: an Aggregator takes one job; run the next on its result");

 public:
  explicit Aggregator(J job, const Options& options = {})
      : job_(std::make_unique<J>(std::move(job))),
        running_(detail::StartJob(detail::JobAdapter<J>::Erase(*job_), options)) {}

  // Maps a batch, which is any input and is not needed afterwards. Any threads may call this at
  // once; input order is the order in which the calls begin. After a failure every call throws.
  template <class Input>
  void Add(const Input& batch) {
    for (const detail::MapInput& input : detail::EraseInput(*job_, batch)) running_->Map(input);
  }

  // Call either form once, after every Add has returned.
  template <class Output>
  Stats Finish(const Output& output) {
    return running_->Finish(
        detail::EraseOutput<typename J::OutputKey, typename J::OutputValue>(output));
  }

  Collected<J> Finish() {
    Collected<J> records;
    Finish(Into(records));
    return records;
  }

 private:
  std::unique_ptr<J> job_;  // Stays in place when the aggregator moves.
  std::unique_ptr<detail::OpenJob> running_;
};

}  // namespace spillway
