#include "task_attempt.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>
#include <spillway/detail/short_key.h>
#include <spillway/error.h>

#include "files_state.h"
#include "pages.h"

namespace spillway::detail {
namespace {

// Emits stay in the L1 cache until the table or the ring takes them.
constexpr std::size_t kEmitBufferBytes = 16 * kKiB;
// A mapper may emit an input record of the largest size with a little added.
constexpr std::size_t kRecordSlackBytes = 64 * kKiB;
constexpr std::size_t kNamedFlushBytes = 32 * kKiB;
constexpr std::size_t kMaxNamedOutputs = 256;
constexpr std::size_t kScannedCounters = 8;
constexpr std::size_t kMaxBlamedKeyBytes = 200;

void CheckOutputName(std::string_view name) {
  constexpr std::string_view kAllowed =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
  if (!name.empty() && name != "part" && name.find_first_not_of(kAllowed) == std::string_view::npos)
    return;
  throw Error(
      ErrorCode::kUsage,
      fmt::format(R"(an output's name is ASCII letters and digits, and not "part": "{}")", name));
}

}  // namespace

class TaskAttempt::GuardedStream final : public RecordStream {
 public:
  GuardedStream(TaskAttempt& attempt, RecordStream& source) : attempt_(attempt), source_(source) {}

  std::span<Record> NextBatch() override {
    return attempt_.InEngine([&] { return source_.NextBatch(); });
  }

 private:
  TaskAttempt& attempt_;
  RecordStream& source_;
};

TaskAttempt::TaskAttempt(JobState& job, ByteBuffer& emit_buffer, Wiring wiring)
    : job_(job), emitted_(emit_buffer), wiring_(std::move(wiring)) {
  partition_ = static_cast<int>(wiring_.partition);
  attempt_ = wiring_.attempt;
  if (wiring_.split != nullptr) split_ = wiring_.split->number();
}

// The job's code may catch what the engine throws, so the failure is remembered here.
template <class Work>
auto TaskAttempt::InEngine(Work work) -> decltype(work()) {
  if (engine_failure_) std::rethrow_exception(engine_failure_);
  try {
    job_.session.cancellation.Check();
    return work();
  } catch (...) {
    engine_failure_ = std::current_exception();
    throw;
  }
}

void TaskAttempt::CheckCancelled() {
  InEngine([] {});
}

std::exception_ptr TaskAttempt::Run(const std::function<void()>& code) {
  std::exception_ptr failure;
  try {
    code();
  } catch (const DamagedFile&) {
    // A format has found this while unpacking a block.
    if (wiring_.split != nullptr) wiring_.split->CheckUnchanged();
    throw;
  } catch (...) {
    if (!engine_failure_ && wiring_.split != nullptr) wiring_.split->CheckUnchanged();
    failure = DescribeFailure();
    job_.session.skipped_records -= counters_.map_skipped_records;
  }
  if (engine_failure_) std::rethrow_exception(engine_failure_);
  return failure;
}

std::exception_ptr TaskAttempt::Reduce(JobOps::ReduceFunction reduce, RecordStream& stream) {
  GuardedStream guarded(*this, stream);
  return Run([&] { reduce(job_.ops.job, guarded, *this); });
}

std::exception_ptr TaskAttempt::DescribeFailure() const {
  std::string activity(wiring_.activity);
  std::optional<InputPosition> position;
  if (is_in_block_) {
    position = {file_name_, offset_};
    activity += file_name_.empty() ? fmt::format(" element {}", offset_)
                                   : fmt::format(" {} at byte {}", file_name_, offset_);
  } else if (blamed_key_) {
    activity += fmt::format(" key \"{}\"", blamed_key_->substr(0, kMaxBlamedKeyBytes));
  }
  if (attempt_ > 1) activity += fmt::format(" (attempt {})", attempt_);
  if (is_past_skip_limit_) {
    activity += fmt::format(" (more than {} bad records)", options().max_skipped_records);
  }
  return std::make_exception_ptr(Error(std::current_exception(), activity, std::move(position)));
}

std::int64_t& TaskAttempt::Counter(std::string_view group, std::string_view name) {
  // Most jobs have a few counters, which a scan finds without building their full name.
  for (const KnownCounter& known :
       std::span(known_counters_).first(std::min(known_counters_.size(), kScannedCounters))) {
    if (known.name == name && known.group == group) return *known.value;
  }
  const std::string full_name = fmt::format("{}.{}", group, name);
  std::int64_t& value = InEngine([&]() -> std::int64_t& { return counters_.User(full_name); });
  if (counters_.user.size() > known_counters_.size()) {
    const std::string_view kept = counters_.user.find(full_name)->first;
    known_counters_.push_back(
        {kept.substr(0, group.size()), kept.substr(group.size() + 1), &value});
  }
  return value;
}

ByteBuffer& TaskAttempt::NamedOutput(std::string_view name) {
  auto found = named_.find(name);
  if (found == named_.end()) {
    InEngine([&] {
      CheckOutputName(name);
      if (!wiring_.write_named) {
        throw Error(ErrorCode::kUsage, fmt::format("named output {} needs an output directory, and "
                                                   "a mapper or reducer that Run called",
                                                   name));
      }
      if (named_.size() == kMaxNamedOutputs) {
        throw Error(ErrorCode::kLimit,
                    fmt::format("a task has at most {} named outputs", kMaxNamedOutputs));
      }
    });
    found = named_.try_emplace(std::string(name)).first;
  }
  ByteBuffer& bytes = found->second.bytes;
  if (bytes.size() >= kNamedFlushBytes && !checkpoint_)
    InEngine([&] { wiring_.write_named(name, bytes); });
  return bytes;
}

void TaskAttempt::Consume(std::size_t bytes) {
  if (bytes != 0) emitted_records_ += wiring_.consume({emitted_.data(), bytes});
}

Room TaskAttempt::RoomAfter(std::size_t used_bytes, std::size_t wanted_bytes) {
  const std::size_t bytes = std::max(kEmitBufferBytes, 2 * used_bytes + wanted_bytes);
  if (used_bytes == 0 && emitted_.capacity() > std::max(kMiB, 2 * bytes)) emitted_ = ByteBuffer();
  emitted_.Truncate(used_bytes);
  char* const cursor = emitted_.Reserve(bytes - used_bytes);
  return room_ = {cursor, emitted_.data() + bytes};
}

Room TaskAttempt::MakeRoom(char* cursor, std::size_t bytes) {
  return InEngine([&] {
    const std::size_t used =
        cursor == nullptr ? 0 : static_cast<std::size_t>(cursor - emitted_.data());
    const std::size_t done = checkpoint_.value_or(used);
    if (used - done + bytes > job_.plan.max_record_bytes + kRecordSlackBytes) {
      ThrowRecordTooLarge(is_in_block_ && !file_name_.empty()
                              ? fmt::format("the record at byte {} of {}", offset_, file_name_)
                              : "an emitted record",
                          job_.plan.max_record_bytes);
    }
    Consume(done);
    if (done != used) std::memmove(emitted_.data(), emitted_.data() + done, used - done);
    if (checkpoint_) checkpoint_ = 0;
    return RoomAfter(used - done, bytes);
  });
}

std::size_t TaskAttempt::short_record_bytes() const {
  return sizeof(ShortKey) + job_.ops.emitted_value_bytes();
}

void TaskAttempt::ConsumeShort(std::string_view records) {
  std::size_t count = wiring_.consume_short(records);
  if (count == 0) {
    const std::size_t value_bytes = job_.ops.emitted_value_bytes();
    char* const begin = lengthened_.Reserve(2 * records.size());
    char* to = begin;
    for (; !records.empty(); records.remove_prefix(short_record_bytes())) {
      to = WriteShortKey(to, Load<ShortKey>(records.data()), value_bytes);
      to = CopyPadded(to, records.substr(sizeof(ShortKey), value_bytes));
    }
    count = wiring_.consume({begin, to});
  }
  emitted_records_ += count;
}

Room TaskAttempt::MakeShortRoom(char* cursor) {
  return InEngine([&]() -> Room {
    if (cursor != nullptr && cursor != short_records_.data()) {
      ConsumeShort({short_records_.data(), cursor});
    }
    if (!total_finder().takes_short_records) return {};
    const std::size_t bytes = std::min(kBatchRecords * short_record_bytes(),
                                       RoundDown(kEmitBufferBytes, short_record_bytes()));
    char* const begin = short_records_.Reserve(bytes);
    return {begin, begin + bytes};
  });
}

void TaskAttempt::EndEmits(char* cursor, std::uint64_t input_records) {
  counters_.map_input_records += input_records - counters_.map_skipped_records;
  InEngine([&] {
    if (cursor != nullptr) Consume(static_cast<std::size_t>(cursor - emitted_.data()));
    for (auto& [name, named] : named_) wiring_.write_named(name, named.bytes);
  });
  if (emitted_.capacity() > kMiB) emitted_ = ByteBuffer();
}

void TaskAttempt::FailInCombiner() {
  InEngine([] { throw; });
}

bool TaskAttempt::NextBlock(Block& block) {
  checkpoint_.reset();
  return is_in_block_ = InEngine([&] {
           if (attempt_ == 1) job_.session.progress.Advance(block_bytes_);
           if (!wiring_.split->NextBlock(block)) return false;
           if (block.file != file_name_) file_name_ = block.file;
           file_ = file_name_;
           block.max_record_bytes = job_.plan.max_record_bytes;
           offset_ = block.offset;
           block_bytes_ = wiring_.split->InputBytes(block);
           counters_.bytes_read += block.bytes.size();
           return true;
         });
}

Room TaskAttempt::Checkpoint(char* cursor) {
  if (cursor == nullptr) cursor = RoomAfter(0, 0).cursor;
  checkpoint_ = static_cast<std::size_t>(cursor - emitted_.data());
  for (KnownCounter& known : known_counters_) known.at_checkpoint = *known.value;
  for (auto& entry : named_) {
    Named& named = entry.second;
    if (named.bytes.size() >= kNamedFlushBytes)
      InEngine([&] { wiring_.write_named(entry.first, named.bytes); });
    named.size_at_checkpoint = named.bytes.size();
  }
  return {cursor, room_.limit};
}

Room TaskAttempt::SkipRecord() {
  if (!checkpoint_ || engine_failure_) throw;
  ++counters_.map_skipped_records;
  is_past_skip_limit_ = ++job_.session.skipped_records > options().max_skipped_records;
  if (is_past_skip_limit_) throw;
  for (const KnownCounter& known : known_counters_) *known.value = known.at_checkpoint;
  for (auto& [name, named] : named_) named.bytes.Truncate(named.size_at_checkpoint);
  return {emitted_.data() + *checkpoint_, room_.limit};
}

void Retry(const Options& options, const std::function<std::exception_ptr(int)>& attempt) {
  for (int number = 1;; ++number) {
    const std::exception_ptr failure = attempt(number);
    if (!failure) return;
    if (number == options.max_attempts) std::rethrow_exception(failure);
  }
}

}  // namespace spillway::detail
