#include "job_flags.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include <spillway/error.h>

#include "hadoop/defaults.h"

namespace spillway::detail {
namespace {

constexpr auto kJobFlags = std::to_array<JobFlag>({
    {"--reducers", "N", "Output", "Share the output among this many parts", "mapreduce.job.reduces",
     [](Command& command, FlagValue value) { command.options.reducers = value.Whole(0); }},
    {"--partitioner", "hash|range|hadoop", "Output", "How keys are shared among the parts", "",
     [](Command& command, FlagValue value) {
       command.options.partitioner = value.Choice<Partitioner>();
     }},
    {"--separator", "TEXT", "Output", "Between a key and its value (default a tab)",
     "mapreduce.output.textoutputformat.separator",
     [](Command& command, FlagValue value) { command.text_format.separator = value.text(); }},

    {"-j,--threads", "N", "Resources", "Use at most this many threads (default all cores)",
     "mapreduce.local.map.tasks.maximum",
     [](Command& command, FlagValue value) { command.options.threads = value.Whole(1); }},
    {"--memory", "SIZE", "Resources",
     "Stay within this, from 48M up (default half of what is free)", "",
     [](Command& command, FlagValue value) { command.options.memory_bytes = value.Size(); }},
    {"--temp-dir", "DIR", "Resources", "Spill here (default $TMPDIR, else /var/tmp)", "",
     [](Command& command, FlagValue value) { command.options.temp_dir = value.Directory(); }},

    {"--sort-mb", "N", "Tuning", "Each thread's sort buffer, in MiB", "mapreduce.task.io.sort.mb",
     [](Command& command, FlagValue value) { command.options.ring_bytes = value.Mebibytes(); }},
    {"--spill-percent", "F", "Tuning", "Sort the buffer when it is this full (default 0.80)",
     "mapreduce.map.sort.spill.percent",
     [](Command& command, FlagValue value) { command.options.spill_percent = value.Positive(); }},
    {"--sort-factor", "N", "Tuning", "Merge at most this many disk runs at once",
     "mapreduce.task.io.sort.factor",
     [](Command& command, FlagValue value) { command.options.sort_factor = value.Whole(2); }},
    {"--split-size", "SIZE", "Tuning", "Input for one map task",
     "mapreduce.input.fileinputformat.split.maxsize",
     [](Command& command, FlagValue value) { command.options.split_bytes = value.Size(); }},
    {"--spill", "auto|always", "Tuning", "Runs go to disk when memory is short, or always", "",
     [](Command& command, FlagValue value) { command.options.spill = value.Choice<Spill>(); }},
    {"--spill-codec", "none|lz4|zstd", "Tuning", "Compress the runs on disk", "",
     [](Command& command, FlagValue value) {
       command.options.spill_codec = value.Choice<SpillCodec>();
     }},
    {"--combiner", "on|off", "Tuning", "Whether to combine on the map side (default on)", "",
     [](Command& command, FlagValue value) { command.options.combines_in_map = value.IsOn(); }},
    {"--read", "mmap|pread", "Tuning", "How files are read", "",
     [](Command& command, FlagValue value) { command.options.read = value.Choice<ReadMethod>(); }},

    {"--max-attempts", "N", "Failure", "Try a task this often if the job's code throws (default 1)",
     "mapreduce.map.maxattempts",
     [](Command& command, FlagValue value) { command.options.max_attempts = value.Whole(1); }},
    {"--max-skipped", "N", "Failure", "Skip up to this many records at which the mapper throws",
     "mapreduce.map.skip.maxrecords",
     [](Command& command, FlagValue value) {
       command.options.max_skipped_records = value.Whole<std::uint64_t>();
     }},
});

std::optional<FlagValue> Find(const Settings& settings, std::string_view key) {
  const auto text = settings.Find(key);
  return text ? std::optional(FlagValue(key, *text)) : std::nullopt;
}

SpillCodec NearestCodec(const Settings& settings) {
  const auto codec = Find(settings, "mapreduce.map.output.compress.codec");
  const std::string_view name = codec ? codec->Trimmed() : "";
  return name.ends_with("Lz4Codec") || name.ends_with("SnappyCodec") ? SpillCodec::kLz4
                                                                     : SpillCodec::kZstd;
}

// The keys that mean something only under Hadoop's plan.
void ApplyPlanKeys(Options& options) {
  const auto find = [&](std::string_view key) { return Find(options.settings, key); };
  if (options.partitioner == Partitioner::kHash) options.partitioner = Partitioner::kHadoop;

  auto block = find("dfs.blocksize");
  if (!block) block = find("fs.local.block.size");
  const std::uint64_t block_bytes = block ? block->Size() : HadoopDefaults::kBlockBytes;
  if (options.split_bytes == 0 || options.split_bytes > block_bytes) {
    options.split_bytes = block_bytes;
  }
  if (const auto least = find("mapreduce.input.fileinputformat.split.minsize")) {
    options.split_bytes = std::max(options.split_bytes, least->Whole<std::uint64_t>());
  }
  if (const auto spills = find("mapreduce.map.combine.minspills")) {
    options.hadoop_min_spills_to_combine = spills->Whole(0);
  }
  if (const auto heap = find("mapreduce.reduce.memory.totalbytes")) {
    options.hadoop_reducer_heap_bytes = heap->Size();
  } else if (const auto container = find("mapreduce.reduce.memory.mb")) {
    // Hadoop ships with -1, for "not set".
    if (container->Trimmed() == "-1") return;
    options.hadoop_reducer_heap_bytes = static_cast<std::uint64_t>(
        static_cast<double>(container->Mebibytes()) * HadoopDefaults::kHeapShareOfContainer);
  }
}

}  // namespace

std::span<const JobFlag> JobFlags() { return kJobFlags; }

const JobFlag& JobFlagNamed(std::string_view long_name) {
  for (const JobFlag& flag : kJobFlags) {
    if (flag.names.ends_with(long_name)) return flag;
  }
  throw Error(ErrorCode::kUsage, "there is no flag " + std::string(long_name));
}

bool NeedsOutputDirectory(const Options& options, int usual_reducers) {
  return options.reducers > 1 && options.reducers != usual_reducers &&
         options.partitioner != Partitioner::kRange;
}

void ApplyHadoopKeys(Command& command) {
  Options& options = command.options;
  for (const JobFlag& flag : kJobFlags) {
    if (const auto value = Find(options.settings, flag.hadoop_key)) flag.set(command, *value);
  }
  if (const auto list = Find(options.settings, "mapreduce.cluster.local.dir")) {
    options.temp_dir = list->Trimmed().substr(0, list->Trimmed().find(','));
  }
  if (const auto compress = Find(options.settings, "mapreduce.map.output.compress")) {
    options.spill_codec = compress->Boolean() ? NearestCodec(options.settings) : SpillCodec::kNone;
  }
  if (options.like_hadoop) ApplyPlanKeys(options);
}

}  // namespace spillway::detail
