#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <spillway/byte_buffer.h>
#include <spillway/options.h>
#include <spillway/text.h>

namespace spillway {

// What a running mapper or reducer can ask about and add to; `emit.context()` gives it. It belongs
// to one task, and so to one thread.
class Context {
 public:
  // In a mapper, where the current record came from: its file and byte offset, or no file and its
  // index in an in-memory input.
  std::string_view file() const { return file_; }
  std::uint64_t offset() const { return offset_; }
  // In a mapper. The numbers rise in input order, and may have gaps.
  std::uint64_t split() const { return split_; }
  // In a reducer.
  int partition() const { return partition_; }
  // From 1.
  int attempt() const { return attempt_; }

  virtual const Options& options() const = 0;
  // The record size limit, which the budget sets.
  virtual std::size_t max_record_bytes() const = 0;
  // Throws if the job has failed or is to stop. For code that waits a long time between emits.
  virtual void CheckCancelled() = 0;

  // One of Options::settings, which -D and --conf fill.
  std::string_view Setting(std::string_view name, std::string_view fallback = {}) const {
    return options().settings.Find(name).value_or(fallback);
  }

  // This task's share of a counter; the reference lasts as long as the task. Stats has the total
  // over successful tasks as "GROUP.NAME". A job has at most 10,000 counters.
  virtual std::int64_t& Counter(std::string_view group, std::string_view name) = 0;

  // Writes a line of text to NAME-r-00000 (from a mapper, NAME-m-00000) in the output directory.
  // A name is ASCII letters and digits, and not "part".
  template <class K, class V = Nothing>
  void Write(std::string_view name, const K& key, const V& value = {}) {
    TextFormat()(key, value, NamedOutput(name));
  }

  // The same for a format of your own: append whole records, before the next call.
  virtual ByteBuffer& NamedOutput(std::string_view name) = 0;

 protected:
  ~Context() = default;

  std::string_view file_;
  std::uint64_t offset_ = 0;
  std::uint64_t split_ = 0;
  int partition_ = 0;
  int attempt_ = 1;
};

}  // namespace spillway
