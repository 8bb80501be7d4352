// The boundary between the templates that a user's compiler instantiates and the compiled engine.
// The engine reaches user code through these function pointers, once per split or batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include <spillway/byte_buffer.h>
#include <spillway/context.h>
#include <spillway/detail/record.h>
#include <spillway/detail/total_finder.h>
#include <spillway/files.h>
#include <spillway/framing.h>
#include <spillway/gathering.h>
#include <spillway/options.h>
#include <spillway/sink.h>
#include <spillway/stats.h>

namespace spillway::detail {

// Padded space for an emitter to write packed records in.
struct Room {
  char* cursor = nullptr;
  char* limit = nullptr;
};

// One attempt at a split or a slice, as the templates see it.
class Task : public Context {
 public:
  // Passes on the records before `cursor`, and returns room for at least `bytes`.
  virtual Room MakeRoom(char* cursor, std::size_t bytes) = 0;
  // The same for short records (short_key.h). The room is for a whole number of them, or is null
  // while they are not wanted.
  virtual Room MakeShortRoom(char* cursor) = 0;
  virtual void EndEmits(char* cursor, std::uint64_t input_records) = 0;

  // Finds totals that emits may be folded into directly. MakeRoom may alter it.
  virtual const TotalFinder& total_finder() const = 0;
  virtual void CountFolded(std::uint64_t records) = 0;
  // Rethrows the exception in flight, and fails the job even if the mapper catches it.
  virtual void FailInCombiner() = 0;

  virtual bool NextBlock(Block& block) = 0;
  void set_offset(std::uint64_t offset) { offset_ = offset; }

  // While skipping is allowed, each record begins with a checkpoint. SkipRecord is called with the
  // mapper's exception in flight, and either undoes the record or rethrows.
  virtual Room Checkpoint(char* cursor) = 0;
  virtual Room SkipRecord() = 0;

  // Says which key the exception in flight arose at.
  virtual void BlameKey(std::string key) = 0;

 protected:
  ~Task() = default;
};

// Null where the job has no such step.
struct JobOps {
  const void* job = nullptr;
  bool map_only = false;
  KeyOrder order;
  std::size_t key_bytes = kVariableBytes;
  std::size_t value_bytes = kVariableBytes;

  // Of a key as the mapper emits it.
  std::string (*key_text)(std::string_view key) = nullptr;
  // Whether the mapper may fold emits into the combine table itself.
  bool folds_in_mapper = false;

  // Appends the records to `out` with the value's sort key added to the key.
  void (*extend_keys)(const void* job, std::span<const Record>, ByteBuffer& out) = nullptr;

  void (*partition)(const void* job, std::span<const Record>, Partitioner, std::uint32_t count,
                    std::uint32_t* out) = nullptr;
  bool has_own_partitioner = false;
  bool partition_needs_value = false;

  // A combiner of two values has `fold` if those have a fixed size. Otherwise `combine` leaves one
  // record per key at the front of the batch, keeps new values in `values`, and returns the count.
  bool combines_pairs = false;
  void (*fold)(const void* job, std::span<const Fold>) = nullptr;
  std::size_t (*combine)(const void* job, std::span<Record>, ByteBuffer& values) = nullptr;
  const Gathering* gathering = nullptr;
  bool allows_any_order = false;

  std::size_t emitted_value_bytes() const {
    return value_bytes + (gathering != nullptr ? sizeof(GatheredNumber) : 0);
  }

  // In these streams, a record that repeats_key() continues the group.
  using ReduceFunction = void (*)(const void* job, RecordStream&, Task&);
  ReduceFunction combine_groups = nullptr;  // A combiner written as a reducer.
  ReduceFunction reduce = nullptr;
  bool reducer_has_state = false;

  bool has_combiner() const { return combines_pairs || combine_groups != nullptr; }
};

// A job's budget, cancellation and running totals, which the jobs of a chain share.
class Session;

struct FileSpec {
  Files files;
  FramingPtr framing;
};

struct RangeSpec {
  std::uint64_t elements = 0;
  std::size_t element_bytes = 1;
};

// Runs an earlier job into the sink; blocks then hold its packed records.
using UpstreamSpec = std::function<void(SinkPtr, Session&)>;

struct MapInput {
  std::variant<FileSpec, RangeSpec, UpstreamSpec> spec;
  std::function<void(Task&)> map_split;
  // Optional: called once every split has been mapped.
  std::function<void()> finish = {};
};

struct OutputOps {
  SinkPtr sink;
  std::function<void(std::span<const Record>, ByteBuffer&)> format;
  // Optional: hears the most records there can be, where that is known beforehand.
  std::function<void(std::uint64_t)> expect_records = {};
  // Begins each part file, or a single output, even one without records.
  std::string header = {};
  // Optional: rewrites each piece of formatted records.
  std::function<void(std::string_view, ByteBuffer&)> pack = {};
  bool omits_empty_parts = false;
};

Stats RunJob(const JobOps& job, std::span<const MapInput> inputs, const OutputOps& output,
             const Options& options);
void RunJob(const JobOps& job, std::span<const MapInput> inputs, const OutputOps& output,
            Session& session);

// A job whose input arrives over time.
class OpenJob {
 public:
  virtual ~OpenJob() = default;

  // Any number of threads may call this at once.
  virtual void Map(const MapInput& input) = 0;
  virtual Stats Finish(const OutputOps& output) = 0;
};

std::unique_ptr<OpenJob> StartJob(const JobOps& job, const Options& options);

// Compiled helpers for the templates.
void PackRecords(std::span<const Record> records, ByteBuffer& out);
std::uint64_t PartitionHash(std::string_view key);
[[noreturn]] void ThrowIllegalPartition(std::string_view key, std::int64_t partition,
                                        std::uint32_t count);
[[noreturn]] void ThrowWrongValueSize(std::size_t bytes, std::size_t required_bytes);
void PrepareToFill(void* memory, std::size_t bytes);

}  // namespace spillway::detail
