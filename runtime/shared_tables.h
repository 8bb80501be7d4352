#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include <spillway/byte_buffer.h>

#include "counters.h"
#include "dealer.h"
#include "job_state.h"

namespace spillway::detail {

// Among many workers, each one's table meets most keys anew, and each key would be sorted and
// merged once for every worker. So what leaves those tables is combined again, in one table for
// each of a Dealer's buckets. Any thread may use it; it takes a bucket's lock once for each batch.
class SharedTables {
 public:
  explicit SharedTables(JobState& job);
  ~SharedTables();

  // Returns whether the bucket's table took the records. If it had to be emptied, what it held is
  // now in `drained`.
  bool Absorb(std::size_t bucket, std::string_view packed, ByteBuffer& drained);

  // The rest need all calls of Absorb to have ended.
  // Nothing if no table was ever used.
  std::optional<std::uint64_t> keys() const;
  // Frees a bucket's table, and returns its packed records.
  ByteBuffer Drain(std::size_t bucket, Counters& counters);

 private:
  struct Table;
  struct alignas(64) Bucket {
    std::mutex mutex;
    std::unique_ptr<Table> table;
  };

  JobState& job_;
  std::array<Bucket, Dealer::kBuckets> buckets_;
};

}  // namespace spillway::detail
