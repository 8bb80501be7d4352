#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/byte_buffer.h>
#include <spillway/detail/engine.h>

#include "counters.h"
#include "job_state.h"
#include "split.h"

namespace spillway::detail {

// One run of the job's code over a split or a stream. It gathers what that code emits and counts,
// and tells the code's own exceptions from the engine's, which pass through it.
class TaskAttempt final : public Task {
 public:
  static constexpr TotalFinder kFindsNothing = {};

  struct Wiring {
    std::string_view activity;  // "mapping", "combining" or "reducing".
    // Takes padded, packed records, and returns how many there were.
    std::function<std::size_t(std::string_view)> consume;
    // The same for short records, of which it may take none. The finder says when to offer them.
    std::function<std::size_t(std::string_view)> consume_short = {};
    // Takes the bytes of a named output out of the buffer. Null where there can be none.
    std::function<void(std::string_view name, ByteBuffer&)> write_named = {};
    Split* split = nullptr;
    const TotalFinder* total_finder = &kFindsNothing;
    std::uint32_t partition = 0;
    int attempt = 1;
  };

  // `emit_buffer` is scratch space.
  TaskAttempt(JobState& job, ByteBuffer& emit_buffer, Wiring wiring);

  // Runs the job's code. Returns null, or the Error that describes what it threw; the engine's own
  // failures are thrown.
  std::exception_ptr Run(const std::function<void()>& code);
  std::exception_ptr Reduce(JobOps::ReduceFunction reduce, RecordStream& stream);

  Counters& counters() { return counters_; }
  // Those that went to `consume`, and those folded without it.
  std::uint64_t emitted_records() const { return emitted_records_; }
  std::uint64_t folded_records() const { return folded_records_; }

  const Options& options() const override { return job_.session.options; }
  std::size_t max_record_bytes() const override { return job_.plan.max_record_bytes; }
  void CheckCancelled() override;
  std::int64_t& Counter(std::string_view group, std::string_view name) override;
  ByteBuffer& NamedOutput(std::string_view name) override;

  Room MakeRoom(char* cursor, std::size_t bytes) override;
  Room MakeShortRoom(char* cursor) override;
  void EndEmits(char* cursor, std::uint64_t input_records) override;
  const TotalFinder& total_finder() const override { return *wiring_.total_finder; }
  void CountFolded(std::uint64_t records) override { folded_records_ += records; }
  void FailInCombiner() override;
  bool NextBlock(Block& block) override;
  Room Checkpoint(char* cursor) override;
  Room SkipRecord() override;
  void BlameKey(std::string key) override { blamed_key_ = std::move(key); }

 private:
  class GuardedStream;

  struct KnownCounter {
    std::string_view group, name;
    std::int64_t* value;
    std::int64_t at_checkpoint = 0;
  };
  struct Named {
    ByteBuffer bytes;
    std::size_t size_at_checkpoint = 0;
  };

  template <class Work>
  auto InEngine(Work work) -> decltype(work());
  void Consume(std::size_t bytes);
  void ConsumeShort(std::string_view records);
  std::size_t short_record_bytes() const;
  Room RoomAfter(std::size_t used_bytes, std::size_t wanted_bytes);
  std::exception_ptr DescribeFailure() const;

  JobState& job_;
  ByteBuffer& emitted_;
  Wiring wiring_;
  Room room_;
  ByteBuffer short_records_;
  ByteBuffer lengthened_;
  Counters counters_;
  std::uint64_t emitted_records_ = 0;
  std::uint64_t folded_records_ = 0;
  std::vector<KnownCounter> known_counters_;
  std::map<std::string, Named, std::less<>> named_;

  // Where the current record's emits begin, while it may yet be skipped.
  std::optional<std::size_t> checkpoint_;
  bool is_past_skip_limit_ = false;
  std::string file_name_;
  bool is_in_block_ = false;
  std::uint64_t block_bytes_ = 0;
  std::optional<std::string> blamed_key_;
  std::exception_ptr engine_failure_;
};

// Calls attempt(1), attempt(2), ... until one returns null, and throws the last failure if none
// of the allowed attempts does.
void Retry(const Options& options, const std::function<std::exception_ptr(int)>& attempt);

}  // namespace spillway::detail
