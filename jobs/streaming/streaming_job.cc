#include "streaming_job.h"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <fmt/core.h>
#include <spillway/spillway.h>

#include "aggregate.h"
#include "formats.h"
#include "java_classes.h"
#include "job_conf.h"
#include "shuffle.h"
#include "steps.h"
#include "workplace.h"

namespace spillway::jobs::streaming {
namespace {

using Text = std::string_view;

// A mapper may keep state, so by default the splits must not depend on the machine.
constexpr std::int64_t kBlockBytes = 32 << 20;

std::uint64_t SplitBytes(const JobConf& conf, const Files& input) {
  const std::int64_t maps = conf.Whole("mapreduce.job.maps", 1, 0);
  const auto total = static_cast<std::int64_t>(maps > 1 ? Summarize(input).bytes : 0);
  const std::int64_t goal =
      total == 0 ? kBlockBytes : std::clamp<std::int64_t>(total / maps, 1, kBlockBytes);
  return static_cast<std::uint64_t>(
      std::max(goal, conf.Whole("mapreduce.input.fileinputformat.split.minsize", 0, 0)));
}

// Main takes any word that is left over for a path, such as a second file after -files.
void RefuseStrayWords(const HadoopFlags& flags, const Files& input) {
  const auto stray = std::ranges::mismatch(input.paths, flags.inputs).in1;
  if (flags.inputs.empty() || stray == input.paths.end()) return;
  ThrowUsage(fmt::format("\"{}\" belongs to no flag; a list has commas and no spaces", *stray));
}

void SetOptions(const HadoopFlags& flags, const JobConf& conf, Command& command) {
  Options& options = command.options;
  if (options.partitioner != Partitioner::kHadoop)
    ThrowUsage("streaming has Hadoop's partitioners; choose one with -partitioner");
  if (options.max_skipped_records != 0)
    ThrowUsage("streaming cannot skip records, as it cannot tell which one a command failed at");
  if (flags.reducer == "NONE") options.reducers = 0;
  if (options.split_bytes == 0) options.split_bytes = SplitBytes(conf, command.input);
  const std::int64_t attempts = conf.Whole("mapreduce.reduce.maxattempts", 1, 1);
  options.max_attempts =
      static_cast<int>(std::clamp<std::int64_t>(attempts, options.max_attempts, INT32_MAX));
  command.input.exclude.insert(command.input.exclude.end(), {"_*", ".*"});
}

}  // namespace

Stats RunStreamingJob(const HadoopFlags& given, Command command) {
  const JobConf conf(command.options.settings);
  const HadoopFlags flags = given.CompletedBy(conf);
  RefuseStrayWords(flags, command.input);
  SetOptions(flags, conf, command);
  const Shuffle shuffle(flags, conf);
  const Workplace workplace(flags, conf, command);
  const auto stage = [&](Role role) { return Stage(role, flags, conf, workplace, command); };
  const auto output_after = [&](bool has_values) {
    return FormattedOutput<OutputFormat>{
        command.sink, {flags, conf, command.text_format, has_values}, flags.is_lazy};
  };

  const Stage mapper = stage(Role::kMapper);
  const auto input = Read(command.input, InputFormat(flags, conf, mapper.protocol.writes_keys));
  Options& options = command.options;
  options.splits_by_file = !input.format.shares_splits();

  const auto to_output = [](TextPair record, TextEmitter& emit) {
    emit(record.first, record.second);
  };
  if (options.reducers == 0) {
    return Run(Map<Text, Text>(Mapper(mapper, to_output)).MapOnly(), input,
               output_after(!mapper.protocol.reads_keys_only), options);
  }
  if (IsAggregate(flags.reducer))
    return RunAggregate(mapper, shuffle, input, output_after(true), options);

  const Stage combiner = stage(Role::kCombiner);
  const Stage reducer = stage(Role::kReducer);
  const auto output =
      output_after(!(reducer.is_identity() ? mapper : reducer).protocol.reads_keys_only);
  const auto identity = [&](Text group, Values<Text, Text>& values, TextEmitter& emit) {
    ForEachOfGroup(shuffle, group, values, std::ref(emit));
  };
  const auto reduce = [&](const auto& job) {
    return reducer.is_identity()
               ? Run(job.Reduce(identity), input, output, options)
               : Run(job.Reduce(Reducer(reducer, shuffle, to_output)), input, output, options);
  };
  const auto to_shuffle = [&](TextPair record, TextEmitter& emit) { shuffle.Emit(record, emit); };
  const auto job =
      Map<Text, Text>(Mapper(mapper, to_shuffle)).PartitionBy([&](Text key, Text value, int count) {
        return shuffle.Partition(shuffle.Record(key, value).first, count);
      });
  return combiner.is_identity() ? reduce(job)
                                : reduce(job.Combine(Reducer(combiner, shuffle, to_shuffle)));
}

}  // namespace spillway::jobs::streaming
