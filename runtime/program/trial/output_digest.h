// Tells whether two runs of a job wrote the same output, without keeping it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include <spillway/sink.h>
#include <spillway/types.h>

namespace spillway::detail {

// A sum of hashes, which stays the same however the records are shared among parts.
struct RecordSum {
  std::uint64_t all = 0;
  std::uint64_t header_once = 0;  // Without the repeats of a piece that begins every part.
  SPILLWAY_FIELDS(all, header_once)
};

struct OutputDigest {
  std::uint64_t bytes = 0;
  std::uint64_t exact = 0;  // Of every part's name, number and bytes.

  // These two are there only on request. Records that end with neither LF nor NUL cannot be told
  // apart, which leaves the sum over single bytes.
  std::optional<RecordSum> of_lines;
  std::optional<RecordSum> of_bytes;
  SPILLWAY_FIELDS(bytes, exact, of_lines, of_bytes)
};

// Whether both hold the same records, in whatever parts. False unless both have sums.
bool HaveSameRecords(const OutputDigest& a, const OutputDigest& b);

// Different parts may be added to from different threads at once.
class OutputDigester {
 public:
  // The sums take a few times as long as the rest.
  explicit OutputDigester(bool sums_records);
  ~OutputDigester();

  // `name` is empty for the main output. `piece` holds whole records.
  void Add(std::string_view name, Part part, std::string_view piece);
  OutputDigest Finish() const;

 private:
  struct Stream;
  using Key = std::tuple<std::string, bool, std::uint32_t>;

  Stream& StreamOf(std::string_view name, Part part);
  bool BeginsEveryPartAlike() const;

  bool sums_records_;
  std::mutex mutex_;
  std::map<Key, std::unique_ptr<Stream>> streams_;
};

}  // namespace spillway::detail
